// A failure may end a run before its later tests. Those then say nothing on either side, whatever a change does to them.
import { isTestPath } from "../languages/paths.ts";
import { testResult, type TestRun, type WantedTest, WHOLE_FILE } from "./results.ts";
import { RUNNERS } from "./runners/registry.ts";
import { calledScripts, scriptsOf } from "./scripts.ts";
import type { TreeFiles } from "./tree_files.ts";

/** What starts one step after another, and stops at the first that fails. */
const IN_STEPS = /&&|\.sh\b|\bbail\b|\b(?:make|rake|run-s|npm-run-all|lerna|turbo|nx|pnpm|workspaces)\b/;
const DECLARES_TESTS =
  "^[[:space:]]*((it|test|describe|suite|Deno\\.test|RSpec\\.describe)[.( ]|(async )?def test|func Test)";
/** A compiled runner that is given a file may run it although the command never would. */
const SELECTABLE = /\.(?:[cm]?[jt]sx?|py|rb|go)$/;
const UNMEASURED = "a failure cut the run short, so no coverage was measured";

/**
 * Adds to a failed run the tests that it never reached. `runOnly` runs just some, and is called until no more report
 * or `seconds` are spent, after which the rest count as skipped. `wanted` is what the run was narrowed to.
 */
export async function completed(
  first: TestRun,
  { files, wanted, seconds }: {
    files: TreeFiles;
    wanted: readonly WantedTest[] | undefined;
    seconds: number;
  },
  runOnly: (only: WantedTest[]) => Promise<TestRun | null>,
): Promise<TestRun> {
  let [run, last] = [first, first];
  while (last.status === "failed" && last.tests?.some(({ status }) => status === "failed")) {
    const afterCrash = await unreachedByRunner(run, last, files);
    if (afterCrash) run = unmeasured(run);
    const only = [...afterCrash ?? [], ...await laterSteps(run, files)].filter((test) =>
      wanted?.some(({ file, name = test.name }) =>
        file === test.file && (test.name === undefined || name?.split("/")[0] === test.name)
      ) ?? true
    );
    if (only.length === 0) break;
    const rest = run.seconds < seconds ? await runOnly(only) : null;
    if (rest === null || rest.status === "timed-out") {
      const skipped = only.map(({ file, name = WHOLE_FILE }) => testResult(file, name, "skipped"));
      return { ...unmeasured(run), tests: [...run.tests ?? [], ...skipped] };
    }
    const [known, asked] = [new Set(run.tests?.map(({ id }) => id)), new Set(only.map(({ file }) => file))];
    const tests = rest.tests?.filter(({ id, file }) => asked.has(file) && !known.has(id)) ?? [];
    const loadErrors = rest.loadErrors.filter(({ file }) => asked.has(file));
    if (tests.length + loadErrors.length === 0) break;
    last = { ...rest, tests };
    run = {
      ...unmeasured(run),
      seconds: run.seconds + rest.seconds,
      runners: [...new Set([...run.runners, ...rest.runners])],
      tests: [...run.tests ?? [], ...tests],
      loadErrors: [...run.loadErrors, ...loadErrors],
    };
  }
  return run;
}

async function unreachedByRunner(
  { tests }: TestRun,
  last: TestRun,
  files: TreeFiles,
): Promise<WantedTest[] | undefined> {
  const used = RUNNERS.filter(({ name }) => last.runners.includes(name));
  const lists = await Promise.all(used.map(({ endedEarly }) => endedEarly?.(last, files)));
  const known = new Set(tests?.map(({ id }) => id));
  return lists.find(Boolean)?.filter(({ file, name }) => !known.has(`${file}::${name}`));
}

/** The test files of which a command of several steps reported nothing. */
async function laterSteps({ command, tests, loadErrors }: TestRun, files: TreeFiles): Promise<WantedTest[]> {
  const scripts = calledScripts(scriptsOf(await files.manifest("package.json")), command);
  if (!scripts.values().some((script) => IN_STEPS.test(script))) return [];
  const reported = new Set([...tests ?? [], ...loadErrors].map(({ file }) => file));
  const silent = files.paths.filter((path) =>
    SELECTABLE.test(path) && isTestPath(path) && !reported.has(path)
  );
  if (silent.length === 0) return [];
  const declaring = new Set((await files.grep(DECLARES_TESTS, "*")).map(({ path }) => path));
  return silent.filter((path) => declaring.has(path)).map((file) => ({ file }));
}

function unmeasured(run: TestRun): TestRun {
  return run.coverage
    ? { ...run, coverage: null, unreadable: { ...run.unreadable, coverage: [UNMEASURED] } }
    : run;
}
