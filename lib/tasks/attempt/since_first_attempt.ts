// What a person may have done to a task between its first attempt and a retry.
import type { Checks } from "../../checks/results.ts";
import { matcher } from "../../core/globs.ts";
import { findCommit } from "../../git/revisions.ts";
import type { FileChange } from "../../git/store.ts";
import { failuresOf } from "../../verify/reading/failures.ts";
import { progressOf } from "../log/state.ts";
import { writeGlobs } from "../plan/plan.ts";
import { type Edits, plainEdits, withoutRecords } from "./edits.ts";
import type { Iteration } from "./iteration.ts";

/** Whether a task was reopened with its files as its first attempt found them. */
export async function isUntouchedByHand(at: Iteration, base: string): Promise<boolean> {
  return !progressOf(at.journal.state, at.task.id).isRedone && (await committedSince(at, base))?.length === 0;
}

/** An implementation's edits, with all that was committed to its files since its first attempt. Undefined if nothing was. */
export async function withWorkByHand(at: Iteration, edits: Edits): Promise<Edits | undefined> {
  const own = at.task.type === "implementation" ? await committedSince(at, edits.base) : undefined;
  if (!own?.length) return undefined;
  const { store } = at.session.context.workspace;
  const base = await store.editTree(edits.base, own.map(({ path, before }) => ({ path, after: before })));
  return plainEdits(base, edits.tree, await store.changedFiles(base, edits.tree));
}

/** The changes to a reopened task's files since its first attempt. Undefined for any other task, or if that commit is gone, as after a rebase. */
async function committedSince(
  { session, journal, task }: Iteration,
  base: string,
): Promise<FileChange[] | undefined> {
  const { reopened, start } = progressOf(journal.state, task.id);
  if (!reopened || start === null) return undefined;
  const isOwn = matcher(writeGlobs(task));
  const files = await session.context.workspace.store.changedFiles(start, base).catch(() => undefined);
  return files?.filter(({ path }) => isOwn(path));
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
