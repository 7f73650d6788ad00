import type { TestResult, TestRun } from "../../checks/results.ts";
import { oneLine } from "../../core/plain_text.ts";
import { count, listNames } from "../../core/wording.ts";
import type { Evidence, Suites } from "../evidence/evidence.ts";
import { defineGate } from "../gate.ts";
import {
  type Complaint,
  fail,
  type Judgement,
  laterSteps,
  notApplicable,
  note,
  type Remark,
  type Rule,
  warn,
} from "../judgement.ts";
import { locator } from "../reading/definitions.ts";
import type { EditedFile } from "../reading/edited_file.ts";
import {
  ending,
  failedSubtests,
  failuresOf,
  gist,
  hasFinished,
  hidesFailures,
  newTypeError,
  placeNamed,
  steadyGist,
  unhandledErrors,
} from "../reading/failures.ts";
import { newRows } from "../reading/old_failures.ts";
import { sharedFault } from "../reading/shared_faults.ts";
import { type Failure, nameOf, redOn, standingOf } from "../reading/standing.ts";
import type { TaskTerms } from "../terms.ts";

/** pytest's exit code for "no tests", which is where a new project starts. */
const NO_TESTS_COLLECTED = 5;

const IDLE_MAKE = /^g?make: (?:.+ is up to date|Nothing to be done for .+)\.$/;

const UNRUN = {
  advice: "Make the test command run to its end and report its tests.",
  binding: true,
} as const;
const NO_COMMAND: Rule = {
  name: "no_test_command",
  advice: "Set `test` under [checks] in nox.toml.",
  binding: true,
};
const COULD_NOT_RUN: Rule = { name: "could_not_run", ...UNRUN };
const NO_RESULTS: Rule = { name: "no_results", ...UNRUN };
const NO_TESTS_YET: Rule = { ...NO_RESULTS, advice: "Write a test that the test command runs." };
const EXIT_CODE: Rule = { name: "exit_code", ...UNRUN };
const LOAD_ERROR: Rule = { name: "load_error", advice: "Make the file load.", binding: true };
const FAILED: Rule = { name: "test_failed", advice: "Mend the code, so that the test passes as it is." };
const NEW_FAILED: Rule = {
  ...FAILED,
  advice: "Mend the code or, if this new test expects the wrong thing, the test.",
};
const OTHER_STEP: Rule = { name: "type_error", advice: "Mend the code, so that the type check passes." };
const COPIED: Rule = {
  name: "package_copied",
  advice: "Install again, and run the tests that use it by hand.",
};
const STILL_RED: Rule = {
  name: "still_red",
  advice:
    "If it fails in your shell too, mend it in a change of its own. If not, it needs something that nox's checkout lacks, and has checked nothing.",
  routine: true,
};
const FLAKY: Rule = { name: "flaky", advice: "Find what it depends on: time, order or chance." };
const EXIT_CODE_ALONE: Rule = {
  name: "exit_code_alone",
  advice: "Have the runner write JUnit XML to $NOX_JUNIT.",
  binding: true,
};

/** The whole suite on the change. A failure is let through only if the change left it as it was, or is there to write it. */
export const tests = defineGate(
  ["suites", "testFiles", "files", "chained"],
  ({ suites, testFiles, files, chained }, { task, raised }) => {
    const { head: run, base } = suites;
    if (run === null) {
      if (task && !base && task.cited.length === 0) return notApplicable("the project has no test command");
      const terse = "nox found none; set test under [checks] in nox.toml";
      return {
        remarks: [
          fail(NO_COMMAND, "no test command was found; set `test` under [checks] in nox.toml", { terse }),
        ],
      };
    }
    const judged: Judgement = hasFinished(run)
      ? {
        ...judgeRun(run, { suites, testFiles, files }, task),
        ...chained.test && { ifWaived: laterSteps(run.command) },
      }
      : { remarks: [fail(COULD_NOT_RUN, ending(run), { terse: ending(run) })], output: run.output };
    const isFailed = judged.remarks.some(({ level }) => level === "fail");
    // A task goes on beside old tests that need something of the machine, as long as its own can run.
    const fault = task && !isFailed
      ? undefined
      : suites.fault ?? sharedFault(run, suites, testFiles, task, isFailed) ?? testsOnlyACopy(run, suites);
    if (fault) return { ...judged, fault, output: run.output };
    if (suites.copied) {
      const { folder, problem } = suites.copied;
      return { ...judged, remarks: [...judged.remarks, warn(COPIED, problem, { about: [folder] })] };
    }
    if (isFailed || run.tests !== null || raised !== "all") return judged;
    return {
      remarks: [...judged.remarks, warn(EXIT_CODE_ALONE, "an exit code alone does not show which tests ran")],
    };
  },
);

/** Unless the package has tests of its own, or an old test has broken all the same. */
function testsOnlyACopy({ tests }: TestRun, { copied, base }: Suites): string | undefined {
  if (copied === undefined) return undefined;
  const passed = new Set(base?.tests?.filter(({ status }) => status === "passed").map(({ id }) => id));
  const tells = ({ id, file, status }: TestResult): boolean =>
    file.startsWith(copied.folder) || (status === "failed" && passed.has(id));
  return tests?.some(tells) ? undefined : copied.problem;
}

function judgeRun(
  run: TestRun,
  { suites, testFiles, files }: Pick<Evidence, "suites" | "testFiles" | "files">,
  task: TaskTerms | null,
): Judgement {
  const { base } = suites;
  const stop = (...remarks: Remark[]): Judgement => ({ remarks, output: run.output });
  const failures: Failure[] = [
    ...run.tests?.filter(({ status }) => status === "failed") ?? [],
    ...run.loadErrors,
  ];
  const missing = missingResults(run, base, task);
  if (missing.length > 0 && (task || run.status === "passed")) return stop(...missing);

  const locate = locator(testFiles, "after");
  const placeOf = (failure: Failure): Pick<Complaint, "file" | "line"> => {
    const written = "id" in failure ? locate(failure) : undefined;
    if (written) return { file: written.file.path, line: written.definition.start };
    const isOfTest = "id" in failure && failure.file !== "";
    return !isOfTest && placeNamed(failure.message, files) || { file: failure.file };
  };
  const wasRed = redOn(base);
  const standing = Map.groupBy(failures, standingOf(run, { suites, testFiles, files }, task));
  const stillRed = standing.get("old") ?? [];
  const [same, before] = [new Set([...suites.sameFailures, ...stillRed.map(nameOf)]), failuresOf(base)];
  const rows = newRows(run, base);
  const news = (failure: Failure): string => {
    const [row] = same.has(nameOf(failure)) ? [] : rows.get(nameOf(failure)) ?? [];
    return row ? `${oneLine(row.label, 60)} ${gist(row.message)}`.trim() : gist(failure.message);
  };
  const describe = (failure: Failure): string =>
    `${nameOf(failure)} ${"id" in failure ? "failed" : "did not load"}${
      same.has(nameOf(failure))
        ? ", as on the base"
        : before.has(nameOf(failure))
        ? ", and not as on the base"
        : ""
    }: ${news(failure)}`;
  const [blocking, subtests] = [standing.get("blocks") ?? [], failedSubtests(run)];
  const isToldBySubtest = (failure: Failure): boolean =>
    !task && (subtests.get(nameOf(failure))?.some((subtest) => blocking.includes(subtest)) ?? false);
  const fresh = task ? new Set() : surelyNew(run, base);
  const told = blocking.filter((failure) => !isToldBySubtest(failure));
  const broken = told.sort((a, b) => Number(wasRed(a)) - Number(wasRed(b))).map((failure) =>
    fail(!("id" in failure) ? LOAD_ERROR : fresh.has(failure.id) ? NEW_FAILED : FAILED, describe(failure), {
      about: [nameOf(failure), steadyGist(failure.message)],
      terse: `${nameOf(failure)}: ${failure.message}`,
      ...placeOf(failure),
    })
  );
  const problems = [
    ...task
      ? stillRed.slice(0, 1).map(() =>
        warn(
          STILL_RED,
          `red before this task, and still red: ${listNames([...new Set(stillRed.map(nameOf))])}`,
        )
      )
      : stillRed.map((failure) =>
        warn(STILL_RED, describe(failure), { about: [nameOf(failure)], ...placeOf(failure) })
      ),
    ...(run.tests ?? []).filter(({ flaky }) => flaky).map((test) =>
      warn(FLAKY, `${test.id} is flaky: it failed, and passed when it was run again`, {
        about: [test.id],
        ...placeOf(test),
      })
    ),
  ];
  const seen = note(tally(run, task));
  const warnings = [...problems, ...skippedHere(run, testFiles)];
  if (failures.length > 0) {
    const restsOnOldTests = task?.type === "scaffold" && task.awaited.length === 0;
    if (restsOnOldTests && broken.length === 0 && !run.tests?.some(({ status }) => status === "passed")) {
      const text = `no test passed, so nothing checks this task: ${
        run.environment ?? failures.slice(0, 1).map(describe)
      }`;
      return stop(fail(NO_RESULTS, text, { terse: text }));
    }
    // A failed test may be waived, so it must not hide these. A file that does not load is their likely cause.
    const isNews = broken.every(({ rule }) => rule !== LOAD_ERROR && !task);
    if (isNews && base && unhandledErrors(run) > unhandledErrors(base)) {
      const text = "the runner reports an error outside any test, which the base does not have";
      return stop(seen, ...broken, fail(EXIT_CODE, text, { terse: text }), ...warnings);
    }
    const typeError = isNews && base && task?.type !== "test_authoring" &&
      newTypeError(run, base);
    if (typeError) {
      const text = `another step of the command fails as it does not on the base: ${oneLine(typeError, 200)}`;
      return stop(
        seen,
        ...broken,
        fail(OTHER_STEP, text, { about: [typeError.replace(/\d+/g, "")], terse: text }),
        ...warnings,
      );
    }
    const lack = !task && broken.length > 0 && run.environment
      ? [note(`in this run, ${run.environment}`)]
      : [];
    const hidden = !task && hidesFailures(run, base)
      ? [note(`${ending(run)} although tests fail, which it did not on the base`)]
      : [];
    const old = blocking.map(nameOf).filter((name) => same.has(name));
    const edited = !task && hidden.length === 0 && old.length > 0 &&
        run.tests?.some(({ status }) => status === "passed")
      ? [note(`an old failure counts where the change edits its test: ${listNames(old, 3)}`)]
      : [];
    return {
      remarks: [seen, ...broken, ...hidden, ...edited, ...lack, ...warnings],
      ...task && { output: run.output },
    };
  }

  const isEmptyStart = task?.type === "scaffold" && run.tests?.length === 0 &&
    run.exitCode === NO_TESTS_COLLECTED;
  if (run.status === "failed" && !isEmptyStart) {
    const shared = base?.status === "failed" && failuresOf(base).size === 0 ? ", as on the base" : "";
    const rest = [...run.unreadable.tests.map(note), ...run.tests?.length ? [seen] : []];
    return stop(fail(EXIT_CODE, `${ending(run)}${shared}`, { terse: ending(run) }), ...rest);
  }
  if (!run.tests?.every(({ status }) => status === "skipped")) return { remarks: [seen, ...warnings] };
  if (task) return notApplicable(seen.text);
  const isUntested = run.tests.length === 0 && base?.tests?.length === 0 && base.loadErrors.length === 0;
  return stop(fail(isUntested ? NO_TESTS_YET : NO_RESULTS, `no test ran (${seen.text})`));
}

/** None where an old test is gone, as it may only have another name now. */
function surelyNew(run: TestRun, base: TestRun | null): Set<string> {
  const idsOf = ({ tests }: TestRun): Set<string> => new Set(tests?.map(({ id }) => id));
  return base?.tests && base.status === "passed" && idsOf(base).isSubsetOf(idsOf(run))
    ? idsOf(run).difference(idsOf(base))
    : new Set();
}

/** A run in which the tests that are known to exist did not report is no pass, whatever its exit code. */
function missingResults(run: TestRun, base: TestRun | null, task: TaskTerms | null): Complaint[] {
  const complain = (text: string): Complaint => fail(NO_RESULTS, text, { terse: text });
  if (run.unreadable.tests.length > 0) return run.unreadable.tests.map(complain);
  if (run.tests !== null) return [];
  if (run.status === "passed" && IDLE_MAKE.test(run.output.trim())) {
    return [complain(`no test ran (${oneLine(run.output)}); if the target is no file, declare it .PHONY`)];
  }
  if (!task && /\bNOX_JUNIT\b/.test(run.command)) {
    return [complain("the command wrote no report to $NOX_JUNIT")];
  }
  if (!task?.cited.length && !base?.tests?.length && !base?.loadErrors.length) return [];
  const cause = task
    ? "a runner that nox does not know must write JUnit XML to $NOX_JUNIT"
    : "the base's run has them";
  return [complain(`${ending(run)} with no result for any single test; ${cause}`)];
}

/** A pass says nothing of these. Those in files that the change edits come first. */
function skippedHere({ tests }: TestRun, files: readonly EditedFile[]): Remark[] {
  const edited = new Set(files.filter(({ before, after }) => before !== after).map(({ path }) => path));
  const skipped = (tests ?? []).filter(({ status }) => status === "skipped")
    .sort((a, b) => Number(edited.has(b.file)) - Number(edited.has(a.file)));
  return skipped.length > 0 ? [note(`skipped here: ${listNames(skipped.map(({ id }) => id))}`)] : [];
}

function tally({ tests, loadErrors, runners, command }: TestRun, task: TaskTerms | null): string {
  if (tests === null) {
    return `\`${oneLine(command, 80)}\` exited 0${task ? "" : "; it gave no per-test results"}`;
  }
  const amountOf = (wanted: TestResult["status"]): number =>
    tests.filter(({ status }) => status === wanted).length;
  if (task) return `${count(amountOf("passed"), "test")} passed`;
  const counts = (["passed", "failed", "skipped"] as const).filter(amountOf).map((status) =>
    `${amountOf(status)} ${status}`
  );
  const unloaded = loadErrors.length > 0 ? `, and ${count(loadErrors.length, "file")} did not load` : "";
  return `${counts.join(", ") || count(0, "test")} with ${runners.join(" and ")}${unloaded}`;
}
