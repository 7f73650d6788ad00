// What a person may have done to a task between its first attempt and a retry.
import type { Checks } from "../../checks/results.ts";
import { matcher } from "../../core/globs.ts";
import { findCommit } from "../../git/revisions.ts";
import { failuresOf } from "../../verify/reading/failures.ts";
import { progressOf } from "../log/state.ts";
import { writeGlobs } from "../plan/plan.ts";
import { type Edits, plainEdits, withoutRecords } from "./edits.ts";
import type { Iteration } from "./iteration.ts";

/** Whether a task was reopened with its files as its first attempt found them. */
export async function isUntouchedByHand(
  { session, journal, task }: Iteration,
  base: string,
): Promise<boolean> {
  const { reopened, isRedone, start } = progressOf(journal.state, task.id);
  if (!reopened || isRedone || start === null) return false;
  const isOwn = matcher(writeGlobs(task));
  // After a rebase the commit may be gone.
  return await session.context.workspace.store.changedFiles(start, base)
    .then((files) => !files.some(({ path }) => isOwn(path)), () => false);
}

/** An implementation's edits, with all that was committed to its files since its first attempt. Undefined if nothing was. */
export async function withWorkByHand(
  { session, journal, task }: Iteration,
  edits: Edits,
): Promise<Edits | undefined> {
  const { reopened, start } = progressOf(journal.state, task.id);
  if (task.type !== "implementation" || !reopened || start === null) return undefined;
  const [{ store }, isOwn] = [session.context.workspace, matcher(writeGlobs(task))];
  const own = (await store.changedFiles(start, edits.base).catch(() => [])).filter(({ path }) => isOwn(path));
  if (own.length === 0) return undefined;
  const base = await store.editTree(edits.base, own.map(({ path, before }) => ({ path, after: before })));
  return plainEdits(base, edits.tree, await store.changedFiles(base, edits.tree));
}

/** What was red before the first attempt at a task that has been rejected and reopened. */
export async function failuresAtStart(
  { session: { context, trials }, journal, task }: Iteration,
  checks: Checks,
): Promise<Map<string, string>> {
  const { reopened, start, judgements } = progressOf(journal.state, task.id);
  const wasRejected = judgements.some(({ event }) => event === "task_rejected");
  if (
    !reopened || !wasRejected || checks.test === null || !start ||
    !await findCommit(context.repository, start)
  ) return new Map();
  const tree = await withoutRecords(context.workspace.store, start);
  return failuresOf(await trials.tests("the base of its first attempt", tree, checks));
}
