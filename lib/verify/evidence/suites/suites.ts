import type { Checks, Measuring, TestResult, TestRun } from "../../../checks/results.ts";
import type { CheckRuns } from "../../../checks/run_checks.ts";
import { allFinished } from "../../../core/limiter.ts";
import { isTestPath, mayBeCode } from "../../../languages/paths.ts";
import { assertsOutsideTests, failuresOf, hasFinished, isSameFailure } from "../../reading/failures.ts";
import { failingAsBefore, failingSooner } from "../../reading/old_failures.ts";
import { selects } from "../../selector.ts";
import type { Bench } from "../bench.ts";
import type { Suites } from "../evidence.ts";
import {
  editsCopiedPackage,
  findsNoTest,
  machineFailures,
  machineFault,
  neverReports,
  stoppedShort,
} from "./machine_fault.ts";
import { placeCited } from "./place_cited.ts";
import { lessMeasuring, lessOrderBound, rerun } from "./reruns.ts";

/** Every test, and none of the linters that the command starts. The empty list keeps it apart from a plain run in the cache. */
export const PAST_LINTERS = { only: [], testsAlone: true } as const;

export async function runsOnChange(bench: Bench): Promise<CheckRuns> {
  const { inForce } = await bench.get("commands");
  return await bench.trials.ofChange(bench.change.head.tree, inForce, measuringOf(bench));
}

function measuringOf({ change, terms }: Bench): Measuring {
  const isMeasured = terms.coverageFloor > 0 && (terms.task?.type ?? "implementation") === "implementation";
  const coverage = isMeasured || terms.mutateSeconds !== null;
  if (terms.task) return { coverage };
  const measured = change.files.filter(({ path, after }) => after && mayBeCode(path)).map(({ path }) => path);
  return { coverage: coverage && measured.length > 0, measured };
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
  const fault = await machineFault(bench, first, onBase) ?? await stoppedShort(bench, first, onBase) ??
    await findsNoTest(bench, first, onBase) ?? neverReports(bench, first, onBase);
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
  const plainly = fault
    ? alone.run
    : await lessMeasuring(bench, checks, alone.run, base?.run, measuringOf(bench));
  const head = {
    ...alone,
    run: terms.task ? await lessOrderBound(bench, checks, plainly, base?.run, isCited) : plainly,
  };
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

/** The commands under which the change's tests were found. */
export async function commandsOf({ get }: Bench): Promise<Checks> {
  const [{ own, inForce }, { head }] = await allFinished([get("commands"), get("suites")]);
  return head?.command === inForce.test ? inForce : own;
}
