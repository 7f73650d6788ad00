import { join } from "node:path";
import { Refusal } from "../../core/refusal.ts";
import { listNames } from "../../core/wording.ts";
import { isNoxRecord } from "../../git/nox_records.ts";
import type { Repository } from "../../git/repository.ts";
import { findCommit, headRef, shortId } from "../../git/revisions.ts";
import type { FileChange, Store } from "../../git/store.ts";
import { encryptedAmong, readWorkingTree, scratchView } from "../../git/working_tree.ts";
import { unlessMissing } from "../../process/files.ts";
import { bareSides } from "../attempt/edits.ts";

/** Sets aside all but nox's records. Older gits leave untracked files behind if the pathspec only excludes. */
export const STASH = "`git stash -u -- :/ ':/!.nox'`";

const UNFINISHED = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
};

/** Where the user's repository stands at one moment. */
export interface UserTree {
  head: string;
  /** The branch's ref; undefined when HEAD is detached. */
  branch: string | undefined;
  /** The files as they are on disk, nox's records included. */
  snapshot: string;
  /** What is uncommitted, nox's records aside. */
  dirty: string[];
  ignored: string[];
}

export async function requireHead(repository: Repository): Promise<string> {
  const head = await findCommit(repository, "HEAD");
  if (head) return head;
  const hint = "Make a first one; `git commit --allow-empty -m Start` will do.";
  throw new Refusal("invalid_config", "bad-repository", "the repository has no commit yet", hint);
}

export async function readUserTree(store: Store): Promise<UserTree> {
  const { repository } = store;
  const [head, branch] = await Promise.all([
    requireHead(repository),
    headRef(repository),
  ]);
  const { edited, untracked, ignored, snapshot } = await readWorkingTree(store, head);
  const { tree, asStored } = await snapshot({ untracked: true });
  // Without its filter an encrypted file looks edited once it is touched. No commit of nox's writes one.
  const sealed = asStored.length > 0 ? await encryptedAmong(store, head, asStored) : [];
  const staged = sealed.length > 0 ? await store.changedFiles(head, tree) : [];
  const isEdited = (path: string): boolean =>
    !sealed.includes(path) || staged.some((file) => file.path === path);
  const dirty = [...edited.filter(isEdited), ...untracked].filter((path) => !isNoxRecord(path));
  return { head, branch, dirty, ignored, snapshot: tree };
}

export async function unfinishedOperation({ gitDir }: Repository): Promise<string | undefined> {
  for (const [name, operation] of Object.entries(UNFINISHED)) {
    if (await unlessMissing(Deno.lstat(join(gitDir, name)))) return operation;
  }
  return undefined;
}

/** Refuses a repository in the middle of something that a commit of nox's would upset. */
export async function requireSettled(repository: Repository): Promise<void> {
  const operation = await unfinishedOperation(repository);
  if (operation === undefined) return;
  const hint = `Finish it, or \`git ${operation} --abort\`.`;
  throw new Refusal("invalid_config", "dirty-tree", `a ${operation} is in progress`, hint);
}

export function requireClean({ dirty }: UserTree): void {
  if (dirty.length === 0) return;
  throw new Refusal(
    "invalid_config",
    "dirty-tree",
    `the working tree is not clean (${listNames(dirty, 5)})`,
    `Commit those files, or set them aside with ${STASH}.`,
  );
}

/** What the user has done between two moments, in words; undefined if nothing. */
export async function interference(store: Store, then: UserTree, now: UserTree): Promise<string | undefined> {
  if (now.branch !== then.branch) return "another branch was checked out";
  if (now.head !== then.head) return `HEAD moved from ${shortId(then.head)} to ${shortId(now.head)}`;
  const changed = (await store.changedFiles(then.snapshot, now.snapshot)).map(({ path }) => path);
  const paths = new Set([...changed, ...now.dirty.filter((path) => !then.dirty.includes(path))]);
  const edited = [...paths].filter((path) => !isNoxRecord(path));
  return edited.length > 0 ? `the working tree was edited (${listNames(edited, 5)})` : undefined;
}

/**
 * Writes edits into the user's files, leaving the index alone. One git process does it, which a kill of nox does
 * not reach, and it writes nothing if any of those files is no longer as `before` has it.
 */
export async function layEdits(store: Store, head: string, files: readonly FileChange[]): Promise<void> {
  if (files.length === 0) return;
  const [[before, after], view] = await Promise.all([bareSides(store, files), scratchView(store, head)]);
  const git = view.with({ GIT_INDEX_FILE: store.withIndex().env.GIT_INDEX_FILE ?? "" });
  await git.bytes(["read-tree", before]);
  await git.attempt(["update-index", "-q", "--refresh"]);
  await uninterrupted(git).bytes(["read-tree", "-m", "-u", before, after]);
}

/** Ctrl-C would kill git between two files, or with a lock of the user's held. */
export function uninterrupted<T extends { until(signal: AbortSignal): T }>(git: T): T {
  return git.until(new AbortController().signal);
}
