// What has become of verified tasks between two runs, as by a revert.
import { detectChecks } from "../../checks/detect_checks.ts";
import { type Checks, testResult, type TestRun } from "../../checks/results.ts";
import { once } from "../../core/once.ts";
import { listNames } from "../../core/wording.ts";
import { placeCited } from "../../verify/evidence/suites/place_cited.ts";
import { readUnchanged } from "../../verify/evidence/versions.ts";
import { resultsOf } from "../../verify/gates/criteria.ts";
import { locator } from "../../verify/reading/definitions.ts";
import { flawOf } from "../../verify/reading/new_tests/flaws.ts";
import { type Selector, selects } from "../../verify/selector.ts";
import { UNDONE } from "../log/events.ts";
import { isSettled } from "../log/queue.ts";
import { progressOf } from "../log/state.ts";
import { heirsOf, type Task } from "../plan/plan.ts";
import { withoutRecords } from "./edits.ts";
import type { PlanRun } from "./iteration.ts";
import { taskTerms } from "./task_terms.ts";

/** Hands a person each verified task whose work the tip no longer bears out. */
export async function escalateUndone(run: PlanRun): Promise<void> {
  const { session: { context: { workspace: { store } } }, journal, plan, site } = run;
  const { state } = journal;
  if (state.landed === null || state.landing) return;
  const tree = await withoutRecords(store, site.tip.head);
  // In another clone, the tree that was verified may be missing.
  if (tree === await withoutRecords(store, state.landed.verified.tree).catch(() => null)) return;
  const suite = once(() => suiteOn(run, tree));
  const found: [Task, string][] = [];
  for (const task of plan.tasks.filter(({ id }) => progressOf(state, id).verified && isSettled(state, id))) {
    const isAwaited = task.type === "test_authoring" &&
      heirsOf(plan, task).some(({ id }) => !isSettled(state, id));
    const lost = isAwaited
      ? await hollowed(run, task, tree)
      : task.type === "implementation"
      ? await broken(run, task, tree, await suite())
      : [];
    const how = isAwaited ? "are gone or assert nothing" : "no longer pass";
    if (lost.length > 0) {
      found.push([
        task,
        `it was verified, but its tests ${how}: ${listNames(lost.map(({ text }) => text), 3)}`,
      ]);
    }
  }
  for (const [{ id }, detail] of found) {
    await journal.append({
      event: "task_escalated",
      task_id: id,
      reason: UNDONE,
      category: null,
      detail,
      patch: null,
    });
  }
  if (found.length > 0) await journal.project();
}

/** A test task's tests that an implementation could now pass with any code, or not at all. */
async function hollowed(
  { session: { context }, journal, plan }: PlanRun,
  task: Task,
  tree: string,
): Promise<Selector[]> {
  const { cited } = taskTerms(journal.state, plan, task);
  const files = await readUnchanged(context.workspace.store, tree, new Set(cited.map(({ file }) => file)));
  const locate = locator(files, "after");
  return cited.filter(({ file, name }) => {
    const written = locate(testResult(file, name, "failed"));
    return written
      ? /^(?:no-assertion|vacuous)$/.test(flawOf(written, new Set()) ?? "")
      : !files.some(({ path }) => path === file);
  });
}

interface Suite {
  checks: Checks;
  run: TestRun;
}

/** Undefined where its results would say nothing. */
async function suiteOn(
  { session: { context, trials }, journal, plan }: PlanRun,
  tree: string,
): Promise<Suite | undefined> {
  // The packages that a task installed are gone until a run has work to do.
  if (plan.tasks.some(({ id, install }) => install && progressOf(journal.state, id).verified)) {
    return undefined;
  }
  const checks = await detectChecks(context, tree);
  return checks.test === null ? undefined : { checks, run: await trials.tests("the base", tree, checks) };
}

/** An implementation's tests that fail twice. One that a person has renamed or deleted says nothing. */
async function broken(
  { session: { context, trials }, journal, plan }: PlanRun,
  task: Task,
  tree: string,
  suite: Suite | undefined,
): Promise<Selector[]> {
  if (!suite) return [];
  const terms = taskTerms(journal.state, plan, task);
  const failing = async (run: TestRun, among: readonly Selector[]): Promise<Selector[]> => {
    const placed = await placeCited(context.workspace.store, tree, terms, run);
    const isUnloaded = ({ file }: Selector): boolean =>
      run.loadErrors.some((error) => error.file === file) &&
      !terms.dormant.some((id) => id.startsWith(`${file}::`));
    return run.environment
      ? []
      : among.filter((selector) =>
        isUnloaded(selector) || resultsOf(selector, placed).some((test) =>
          test.status === "failed" && !terms.awaited.some((each) => selects(each, test))
        )
      );
  };
  const red = await failing(suite.run, terms.cited);
  if (red.length === 0) return [];
  const only = red.map(({ file }) => ({ file }));
  return await failing(
    await trials.tests(`the tests of ${task.id}, again`, tree, suite.checks, { only, fresh: true }),
    red,
  );
}
