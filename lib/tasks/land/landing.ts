import { count } from "../../core/wording.ts";
import { isNoxRecord } from "../../git/nox_records.ts";
import type { FileChange, Store, TreeObject } from "../../git/store.ts";
import type { Context } from "../../workspace/context.ts";
import type { EventOf } from "../log/events.ts";
import type { Journal } from "../log/journal.ts";
import { isAuditTrail, iterationFiles } from "../log/records.ts";
import type { State } from "../log/state.ts";
import type { Destination } from "./destination.ts";
import type { UserTree } from "./user_tree.ts";
import { searchFor } from "./commit_message.ts";

type Verified = EventOf<"task_verified">;

/**
 * Turns the log's last `task_verified` into a commit, from whatever point an earlier try reached. A run that was
 * never killed takes this same path. Where the user's own work is in the way, the task goes back into the queue
 * and the reason is returned.
 */
export async function land(
  { workspace: { store } }: Context,
  journal: Journal,
  destination: Destination,
): Promise<string | undefined> {
  const { landing: verified, keepsRecordsApart } = journal.state;
  if (verified === null) return undefined;
  const began = performance.now();
  await journal.project();
  const commit = await onLatest(destination, async (now) => {
    if (now.head !== verified.base_commit) return await commitHolding(store, now.head, verified);
    const edits = await verifiedEdits(store, verified);
    if (edits === undefined || !await holdsAll(store, now.snapshot, edits, ["before", "after"])) {
      return undefined;
    }
    const files = [...edits, ...keepsRecordsApart ? [] : await changedRecords(store, now)];
    if (files.length === 0) return now.head;
    return await destination.commit(now, await store.editTree(now.head, files), verified.message);
  });
  const { task_id, proof_id } = verified;
  const duration_ms = Math.round(performance.now() - began);
  if (commit) await journal.append({ event: "task_committed", task_id, commit, duration_ms });
  const reason = `your own work got in the way of committing ${task_id}; its edits are in ${
    iterationFiles(proof_id).patch
  }`;
  if (!commit) await journal.append({ event: "task_released", task_id, reason });
  await journal.project();
  return commit ? undefined : reason;
}

/** Commits what has changed in nox's records, and nothing else. */
export async function commitRecords(store: Store, state: State, destination: Destination): Promise<void> {
  const verified = [...state.progress.values()].filter((task) => task.verified).length;
  const tasks = count(state.plan?.tasks.length ?? 0, "task");
  const message = `Record the plan and its progress\n\nnox has verified ${verified} of ${tasks}.\n`;
  await onLatest(destination, async (now) => {
    const records = await changedRecords(store, now);
    if (records.length > 0) await destination.commit(now, await store.editTree(now.head, records), message);
  });
}

/** The commit at or under `head` that has a task's work: by its message, or else by its files. */
export async function commitHolding(
  store: Store,
  head: string,
  verified: Verified,
): Promise<string | undefined> {
  const made = await store.git.text(searchFor(verified, [head]));
  if (made) return made;
  const edits = await verifiedEdits(store, verified);
  return edits?.length && await holdsAll(store, head, edits, ["after"]) ? head : undefined;
}

/** Whether every file that a task edited is, at `head`, as it was before the task, and none has only moved. */
export async function lacksWork(store: Store, head: string, verified: Verified): Promise<boolean> {
  const edits = await verifiedEdits(store, verified) ?? [];
  const held = new Set((await store.listTree(head)).map(({ id }) => id));
  return edits.length > 0 && !edits.every(({ after }) => after && held.has(after.id)) &&
    await holdsAll(store, head, edits, ["before"]);
}

/** Undefined when the objects are gone: this is another clone, or `git gc` has pruned them. */
export async function verifiedEdits(
  store: Store,
  { base_commit, tree }: Verified,
): Promise<FileChange[] | undefined> {
  const present = await Promise.all(
    [base_commit, tree].map((id) => store.git.optional(["cat-file", "-e", id])),
  );
  if (present.includes(undefined)) return undefined;
  return (await store.changedFiles(base_commit, tree)).filter(({ path }) => !isNoxRecord(path));
}

/** The head can move at the last moment: by the user, or by the git that a killed run had started. */
async function onLatest<T>({ read }: Destination, work: (now: UserTree) => Promise<T>): Promise<T> {
  const now = await read();
  return await work(now).catch(async (error) => {
    const later = await read();
    if (later.head === now.head) throw error;
    return await work(later);
  });
}

async function changedRecords(store: Store, { head, snapshot }: UserTree): Promise<FileChange[]> {
  return (await store.changedFiles(head, snapshot)).filter(({ path }) => isAuditTrail(path));
}

async function holdsAll(
  store: Store,
  tree: string,
  edits: readonly FileChange[],
  sides: readonly ("before" | "after")[],
): Promise<boolean> {
  const held = new Map((await store.listTree(tree)).map((entry) => [entry.path, entry]));
  const same = (a?: TreeObject | null, b?: TreeObject | null): boolean =>
    a?.id === b?.id && a?.mode === b?.mode;
  return edits.every((edit) => sides.some((side) => same(held.get(edit.path), edit[side])));
}
