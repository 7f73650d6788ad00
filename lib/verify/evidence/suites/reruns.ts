// Results that may come from chance, from the order of tests or from nox's own measuring, and are tried again.
import type { Checks, Measuring, TestResult, TestRun } from "../../../checks/results.ts";
import { allFinished } from "../../../core/limiter.ts";
import { failuresOf, hasFinished } from "../../reading/failures.ts";
import type { Bench } from "../bench.ts";

/** With more failures than this, the cause is not chance. */
const MAX_RERUN = 50;

/** Runs the failed tests that `doubts` picks once more, alone. `again` are the failures of that second run. */
export async function rerun(
  { trials, change }: Bench,
  side: "base" | "head",
  checks: Checks,
  run: TestRun,
  doubts: (test: TestResult) => boolean,
): Promise<{ run: TestRun; again: Map<string, string> }> {
  const doubted = run.tests?.filter((test) => test.status === "failed" && doubts(test)) ?? [];
  if (doubted.length === 0 || doubted.length > MAX_RERUN || !hasFinished(run)) {
    return { run, again: new Map() };
  }
  const purpose = `the failed tests of the ${side === "head" ? "change" : "base"}, again`;
  const only = doubted.map(({ file, name }) => ({ file, name }));
  // What has failed twice on the base is known for good.
  const options = { only, mayEndEarly: true, ...side === "base" ? { isMeantToFail: true } : { fresh: true } };
  const second = await trials.tests(purpose, change[side].tree, checks, options);
  const passed = new Set(second.tests?.filter(({ status }) => status === "passed").map(({ id }) => id));
  const tests = (run.tests ?? []).map((test): TestResult =>
    doubted.includes(test) && passed.has(test.id)
      ? { ...test, status: "passed", message: "", flaky: true }
      : test
  );
  const isGreen = failuresOf({ ...run, tests }).size === 0;
  return { run: { ...run, tests, status: isGreen ? "passed" : run.status }, again: failuresOf(second) };
}

/** Nobody reads a task's warnings in time. A test that passes alone, and fails in the suite twice, has failed. */
export async function lessOrderBound(
  { trials, change }: Bench,
  checks: Checks,
  run: TestRun,
  base: TestRun | undefined,
  isCited: (test: TestResult) => boolean,
): Promise<TestRun> {
  const wasFlaky = new Set(base?.tests?.filter(({ flaky }) => flaky).map(({ id }) => id));
  // The base says nothing of the old tests in a file that it cannot load.
  const isUnknown = (test: TestResult): boolean => failuresOf(base).has(test.file) && !isCited(test);
  const isDoubted = (test: TestResult): boolean =>
    test.flaky === true && !wasFlaky.has(test.id) && !isUnknown(test);
  if (!run.tests?.some(isDoubted)) return run;
  const again = failuresOf(
    await trials.tests("the change, again", change.head.tree, checks, { fresh: true }),
  );
  const failsAgain = (test: TestResult): boolean => isDoubted(test) && again.has(test.id);
  if (!run.tests.some(failsAgain)) return run;
  const tests = run.tests.map((test): TestResult => {
    const message = `it passes alone, and fails after other tests: ${again.get(test.id)}`;
    return failsAgain(test) ? { ...test, status: "failed", message, flaky: undefined } : test;
  });
  return { ...run, tests, status: "failed" };
}

/** A test may fail, or skip itself, only while coverage is measured. It then fares as in the project's own run. */
export async function lessMeasuring(
  { trials, change }: Bench,
  checks: Checks,
  run: TestRun,
  base: TestRun | undefined,
  measuring: Measuring,
): Promise<TestRun> {
  const ran = new Set(base?.tests?.filter(({ status }) => status !== "skipped").map(({ id }) => id));
  const doubted =
    run.tests?.filter(({ id, status, flaky }) => flaky || (status === "skipped" && ran.has(id))) ?? [];
  if (!run.tests || !measuring.coverage || doubted.length === 0 || doubted.length > MAX_RERUN) return run;
  const only = doubted.map(({ file, name }) => ({ file, name }));
  const again = async (how: string, options: Measuring): Promise<Map<string, TestResult>> => {
    const purpose = `the skipped or flaky tests of the change, ${how} coverage`;
    const { tests } = await trials.tests(purpose, change.head.tree, checks, {
      ...options,
      only,
      fresh: true,
    });
    return new Map(tests?.map((test) => [test.id, test]));
  };
  const [plain, measured] = await allFinished([again("without", {}), again("with", measuring)]);
  const tests = run.tests.map((test): TestResult => {
    const [own, status] = [plain.get(test.id), measured.get(test.id)?.status];
    if (!own || !doubted.includes(test)) return test;
    return (test.flaky ? status === "failed" && own.status === "passed" : status === "skipped") ? own : test;
  });
  const fails = tests.some((test, at) => test.status === "failed" && test !== run.tests?.[at]);
  return { ...run, tests, status: fails ? "failed" : run.status };
}
