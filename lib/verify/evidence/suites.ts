import type { Checks, TestResult, TestRun } from "../../checks/results.ts";
import type { CheckRuns } from "../../checks/run_checks.ts";
import { allFinished } from "../../core/limiter.ts";
import { isTestPath, mayBeCode } from "../../languages/paths.ts";
import { assertsOutsideTests, failuresOf, hasFinished, isSameFailure } from "../reading/failures.ts";
import { failingAsBefore, failingSooner } from "../reading/old_failures.ts";
import { selects } from "../selector.ts";
import type { Bench } from "./bench.ts";
import type { Suites } from "./evidence.ts";
import { editsCopiedPackage, machineFailures, machineFault, stoppedShort } from "./machine_fault.ts";
import { placeCited } from "./place_cited.ts";

/** With more failures than this, the cause is not chance. */
const MAX_RERUN = 50;

/** Every test, and none of the linters that the command starts. The empty list keeps it apart from a plain run in the cache. */
export const PAST_LINTERS = { only: [], testsAlone: true } as const;

export async function runsOnChange({ trials, change, terms, get }: Bench): Promise<CheckRuns> {
  const isMeasured = terms.coverageFloor > 0 && (terms.task?.type ?? "implementation") === "implementation";
  const { inForce } = await get("commands");
  const coverage = isMeasured || terms.mutateSeconds !== null;
  if (terms.task) return await trials.ofChange(change.head.tree, inForce, { coverage });
  const measured = change.files.filter(({ path, after }) => after && mayBeCode(path)).map(({ path }) => path);
  return await trials.ofChange(change.head.tree, inForce, {
    coverage: coverage && measured.length > 0,
    measured,
  });
}

export async function gatherSuites(bench: Bench): Promise<Suites> {
  const { trials, change, store, terms, get } = bench;
  const commands = await get("commands");
  const [{ tests }, known] = await allFinished([
    runsOnChange(bench),
    commands.base.test === null ? null : trials.tests("the base", change.base.tree, commands.base),
  ]);
  const plain = known && tests && isStale(known, tests)
    ? await trials.tests("the base", change.base.tree, commands.base, { fresh: true })
    : known;
  const unlinted = plain && tests?.tests?.length && mayStopAtLinter(plain, change)
    ? await trials.tests("the base without its linters", change.base.tree, commands.base, PAST_LINTERS)
    : null;
  const isPastLinter = (unlinted?.tests?.length ?? 0) > (plain?.tests?.length ?? 0);
  const onBase = isPastLinter ? unlinted : plain;
  if (tests === null) return { head: null, base: onBase, sameFailures: [], machineFailures: [] };
  const { run: first, checks } = await followingMovedTests(bench, tests, onBase);
  const fault = await machineFault(bench, first, onBase) ?? await stoppedShort(bench, first, onBase);
  // A task's cited tests are meant to be red on one side.
  const isCited = (test: TestResult): boolean =>
    terms.task?.cited.some((cited) => selects(cited, test)) ?? false;
  const isAuthored = (test: TestResult): boolean => terms.task?.type === "test_authoring" && isCited(test);

  const base = onBase &&
    await rerun(bench, "base", commands.base, onBase, (test) => !fault && !isCited(test));
  if (base && onBase?.status === "failed" && !fault && !isPastLinter) {
    await trials.remember(change.base.tree, commands.base, base.run);
  }
  const [now, before] = [failuresOf(first), failuresOf(base?.run)];
  const edited = new Set(change.files.map(({ path }) => path));
  const asBefore = failingAsBefore(first, base?.run).difference(failingSooner(first, base?.run, edited));
  const alone = await rerun(
    bench,
    "head",
    checks,
    first,
    (test) => !fault && !asBefore.has(test.id) && !isAuthored(test),
  );
  const head = terms.task
    ? { ...alone, run: await lessOrderBound(bench, checks, alone.run, base?.run, isCited) }
    : alone;
  // A message that differs from run to run says nothing by differing from the base's.
  const varies = (id: string): boolean =>
    head.again.has(id) && !isSameFailure(head.again.get(id), now.get(id));
  return {
    head: await placeCited(store, change.head.tree, terms.task, head.run),
    base: base && await placeCited(store, change.base.tree, terms.task, base.run),
    fault,
    stoppedBy: isPastLinter ? plain?.output : undefined,
    copied: await editsCopiedPackage(bench),
    sameFailures: [...failuresOf(head.run).keys()].filter((id) =>
      asBefore.has(id) || (before.has(id) && varies(id))
    ),
    machineFailures: await machineFailures(bench, onBase),
  };
}

/** `go test` vets first. Where source is edited too, the base form of the tests runs without that anyway. */
function mayStopAtLinter({ status, runners, loadErrors }: TestRun, { files }: Bench["change"]): boolean {
  const mayBeVet = runners.includes("go") && loadErrors.length > 0 &&
    files.every(({ path }) => isTestPath(path) || !mayBeCode(path));
  return status === "failed" && (runners.length === 0 || mayBeVet);
}

/** An earlier nox may have cached the base with a runner that it could not read. And no change is blamed on an old result. */
function isStale(base: TestRun, head: TestRun): boolean {
  if (base.tests === null && base.status === "passed" && head.tests) return true;
  if (!base.mayBeStale) return false;
  if (head.runners.some((runner) => !base.runners.includes(runner))) return true;
  const passed = new Set(base.tests?.filter(({ status }) => status === "passed").map(({ id }) => id));
  if (head.tests?.some(({ id, status }) => status === "skipped" && passed.has(id))) return true;
  if (head.status !== "failed") return false;
  const before = failuresOf(base);
  return base.status === "passed" || [...failuresOf(head).keys()].some((id) => !before.has(id));
}

export async function gatherOwnRun({ trials, change, get }: Bench): Promise<TestRun | null> {
  const [{ own, inForce }, { head, fault }] = await allFinished([get("commands"), get("suites")]);
  if (own.test === null || own.test === inForce.test || !hasFinished(head) || fault) return null;
  return await trials.tests("the change's own test command", change.head.tree, own);
}

/** Where tests moved or changed runner and the command followed them, the base's command no longer finds them, and the change's own is used. */
async function followingMovedTests(
  { trials, change, get }: Bench,
  run: TestRun,
  base: TestRun | null,
): Promise<{ run: TestRun; checks: Checks }> {
  const { own, inForce } = await get("commands");
  const found = (each: TestRun | null): number => each?.tests?.length ?? 0;
  // Tests that were rewritten for another runner are lost on the base's as a whole.
  const movesTests = change.files.some(({ path, after }) =>
    isTestPath(path) && (after === null || found(run) === 0)
  );
  const isShort = found(run) < found(base) || (run.status === "failed" && run.tests === null);
  if (!movesTests || !isShort || own.test === null || own.test === inForce.test) {
    return { run, checks: inForce };
  }
  const ownRun = await trials.tests("the change's own test command", change.head.tree, own, {
    coverage: true,
  });
  // The base's command may also name a folder that has gone.
  const isMended = found(ownRun) === found(run) && ownRun.status === "passed" && run.status === "failed" &&
    failuresOf(run).size === 0 && !assertsOutsideTests(run);
  return found(ownRun) > found(run) || isMended ? { run: ownRun, checks: own } : { run, checks: inForce };
}

/** Runs the failed tests that `doubts` picks once more, alone. `again` are the failures of that second run. */
async function rerun(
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
async function lessOrderBound(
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

/** The commands under which the change's tests were found. */
export async function commandsOf({ get }: Bench): Promise<Checks> {
  const [{ own, inForce }, { head }] = await allFinished([get("commands"), get("suites")]);
  return head?.command === inForce.test ? inForce : own;
}
