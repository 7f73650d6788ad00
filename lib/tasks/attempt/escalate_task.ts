import type { Checks } from "../../checks/results.ts";
import { settingsEdits } from "../../checks/settings/runner_settings.ts";
import { messageOf } from "../../core/refusal.ts";
import type { FileChange, Store } from "../../git/store.ts";
import { scopeObjection } from "../../verify/gates/scope.ts";
import type { TaskTerms } from "../../verify/terms.ts";
import { layEdits } from "../land/user_tree.ts";
import { iterationFiles } from "../log/records.ts";
import { type Escalation, progressOf } from "../log/state.ts";
import { selectorsOf, sourcesOf } from "../plan/plan.ts";
import type { Step } from "./attempt.ts";
import type { Edits } from "./edits.ts";
import { type Iteration, savePatch } from "./iteration.ts";

/** Hands a task to a person. Unless the run parks it, what the agent `left` in scope goes into their files. */
export async function escalateTask(
  at: Iteration,
  escalation: Escalation,
  left?: { edits: Edits; checks: Checks; terms: TaskTerms },
): Promise<Step> {
  const { session: { context }, journal, task, parks } = at;
  const files = iterationFiles(at.iterationId);
  const split = left && !parks
    ? await splitByScope(context.workspace.store, left.terms, left.edits, left.checks)
    : undefined;
  if (split?.outside.length && left) {
    await savePatch(at, files.rest, { ...left.edits, files: split.outside });
    context.warnings.push(`the edits of ${task.id} outside its scope are only in ${files.rest}`);
  }
  const patch = !parks ? undefined : left?.edits.files.length ? files.patch : null;
  await journal.append({ event: "task_escalated", task_id: task.id, ...escalation, patch });
  await journal.project();
  const obstacle = split?.inside.length ? await leaveEdits(at, split.inside) : undefined;
  if (obstacle) context.warnings.push(`the edits of ${task.id} are only in ${files.patch}: ${obstacle}`);
  return { kind: "escalated", detail: `${escalation.reason}: ${escalation.detail}` };
}

/** Sends tests back to the tasks that wrote them. Undefined if that has been tried, or no task did. */
export async function disputeTests(
  { journal, plan, task }: Iteration,
  reason: string,
): Promise<Step | undefined> {
  const sources = sourcesOf(plan, task).filter(({ id }) => !progressOf(journal.state, id).isSkipped);
  if (sources.length === 0 || progressOf(journal.state, task.id).hasDisputed) return undefined;
  const named = sources.filter((source) =>
    selectorsOf(source.acceptance_criteria).some(({ file }) => reason.includes(file))
  );
  const authors = (named.length > 0 ? named : sources).map(({ id }) => id);
  await journal.append({ event: "test_disputed", task_id: task.id, authors, reason });
  await journal.project();
  return { kind: "returned", detail: `its tests go back to ${authors.join(", ")}: ${reason}` };
}

/** Says why not, if they could not be left. A part of some edits may not apply without the rest. */
async function leaveEdits(
  { session, site }: Iteration,
  files: readonly FileChange[],
): Promise<string | undefined> {
  const { store } = session.context.workspace;
  return await site.disturbance() ??
    await layEdits(store, site.tip.head, files).then(() => undefined, messageOf);
}

/** The edits that the scope and frozen gates allow, and the rest. */
async function splitByScope(
  store: Store,
  terms: TaskTerms,
  edits: Edits,
  checks: Checks,
): Promise<{ inside: FileChange[]; outside: FileChange[] }> {
  const objection = scopeObjection(terms, edits);
  const settings = terms.type === "scaffold"
    ? []
    : await settingsEdits(store, edits.files, checks, edits.base);
  const isInside = (file: FileChange): boolean =>
    !objection(file) && !terms.isFrozen(file) && !settings.some(({ path }) => path === file.path);
  return { inside: edits.files.filter(isInside), outside: edits.files.filter((file) => !isInside(file)) };
}
