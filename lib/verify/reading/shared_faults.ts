// Ways in which a run fails on both sides, and so says nothing about the change.
import { unmetNeed } from "../../checks/absent/unmet_need.ts";
import type { LoadError, TestRun } from "../../checks/results.ts";
import { escapeName, oneLine } from "../../core/plain_text.ts";
import { listNames } from "../../core/wording.ts";
import type { Suites } from "../evidence/evidence.ts";
import type { TaskTerms } from "../terms.ts";
import type { EditedFile } from "./edited_file.ts";
import { ending, failuresOf, gist, isSameFailure, printsAssertion } from "./failures.ts";

const CRASH =
  /^\s*(?!Assertion)\w*(?:Error|Exception)\b.*\n(?:.*\n){0,8}?\s+at |^Traceback \(most recent|Segmentation fault|^panic: /m;

/** The cause and the next step, if there is such a fault. `isFailed`: the run would otherwise be held against the change. */
export function sharedFault(
  run: TestRun,
  suites: Suites,
  files: readonly EditedFile[],
  task: TaskTerms | null,
  isFailed: boolean,
): string | undefined {
  const { base } = suites;
  const fault = crashOnBothSides(run, base, task) ?? otherStepOnBothSides(run, base) ??
    unbuiltModule(run, suites);
  return task
    ? fault
    : fault ?? unloadedAlike(run, suites, files) ?? (isFailed ? unmetAlike(run, base) : undefined);
}

/** A suite that dies in the same way on both sides, before any test has a result, says nothing about the change. */
function crashOnBothSides(run: TestRun, base: TestRun | null, task: TaskTerms | null): string | undefined {
  if (run.status !== "failed" || base?.status !== "failed" || run.tests?.length || base.tests?.length) {
    return undefined;
  }
  const isCited = ({ file }: LoadError): boolean => task?.cited.some((cited) => cited.file === file) ?? false;
  if (base.loadErrors.some(isCited) || task?.type === "scaffold") return undefined;
  const cause = ({ loadErrors, output }: TestRun): string =>
    loadErrors[0]?.message ?? output.slice(Math.max(0, output.search(CRASH)));
  const hasCrashed = run.loadErrors.length > 0 || run.tests !== null || (run.exitCode ?? 0) > 128 ||
    (CRASH.test(run.output) && !printsAssertion(run));
  const isShared = [cause(base), ...base.loadErrors.map(({ message }) => message)].some((old) =>
    isSameFailure(cause(run), old)
  );
  return hasCrashed && isShared
    ? `\`${oneLine(run.command, 80)}\` stops before any test has run, on the base too (${
      gist(cause(run))
    }); make it run by hand first`
    : undefined;
}

/** Every test passes, and the command goes on to fail in some other step, as it does on the base. */
function otherStepOnBothSides(run: TestRun, base: TestRun | null): string | undefined {
  const failsElsewhere = (each: TestRun | null): boolean =>
    each?.status === "failed" && each.exitCode === run.exitCode && failuresOf(each).size === 0 &&
    Boolean(each.tests?.length) && each.unreadable.tests.length === 0 && !printsAssertion(each);
  if (!base || !failsElsewhere(run) || !failsElsewhere(base)) return undefined;
  const errors = ({ output }: TestRun): string[] => output.split("\n").filter((line) => /error/i.test(line));
  const steady = (line: string): string => line.replace(/\d+/g, "");
  const old = new Set(errors(base).map(steady));
  if (errors(run).length > errors(base).length || !errors(run).every((line) => old.has(steady(line)))) {
    return undefined;
  }
  return `the tests pass, but ${ending(run)} in another step, on the base too (${
    gist(errors(run).at(-1) ?? run.output.trimEnd().split("\n").at(-1) ?? "")
  }); mend that step, or name the tests alone as \`test\` under [checks] in nox.toml`;
}

/** Maven and Gradle stop at a module that does not compile, so nothing says which tests never ran. */
function unbuiltModule(run: TestRun, { sameFailures }: Suites): string | undefined {
  const error = run.loadErrors.find(({ file }) => /(?:^|\/)src\/main\//.test(file));
  return error && [...failuresOf(run).keys()].every((id) => sameFailures.includes(id))
    ? `${escapeName(error.file)} does not compile, on the base too (${
      gist(error.message)
    }), so the build stops before all tests have run; make it pass by hand first`
    : undefined;
}

/** New test files stop at the very error that an old one has on the base, so it is not of their making. */
function unloadedAlike(
  run: TestRun,
  { base, sameFailures }: Suites,
  files: readonly EditedFile[],
): string | undefined {
  const isNew = ({ file }: LoadError): boolean => files.some(({ path, before }) => path === file && !before);
  const fresh = run.loadErrors.filter(isNew);
  const old = base?.loadErrors.find(({ message }) =>
    fresh.every((each) => gist(each.message) === gist(message))
  );
  const isAllElseOld = [...failuresOf(run).keys()].every((id) =>
    sameFailures.includes(id) || fresh.some(({ file }) => file === id)
  );
  return old && fresh.length > 0 && isAllElseOld
    ? `${listNames(fresh.map(({ file }) => file), 3)} did not load, just as ${
      escapeName(old.file)
    } does not on the base (${gist(old.message)}); make that load by hand first`
    : undefined;
}

/** Every failure is for want of something that the base's tests lack too. */
function unmetAlike(run: TestRun, base: TestRun | null): string | undefined {
  const needsOf = (each: TestRun | null): (string | undefined)[] =>
    [...failuresOf(each).values()].map(unmetNeed);
  const [needs, old] = [needsOf(run), new Set(needsOf(base))];
  const passed = new Set(base?.tests?.filter(({ status }) => status === "passed").map(({ id }) => id));
  return needs.length > 0 && needs.every((need) => need && old.has(need)) &&
      passed.isDisjointFrom(failuresOf(run))
    ? `tests fail with \`${
      oneLine(needs[0] ?? "", 80)
    }\`, on the base too; checks get no server, no git history and none of your variables, ` +
      "so provide what they need in `test` under [checks] in nox.toml"
    : undefined;
}
