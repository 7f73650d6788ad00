import { oneLine } from "../core/plain_text.ts";
import type { Change } from "../git/change.ts";
import { findCommit, firstParent, shortId } from "../git/revisions.ts";
import type { Store } from "../git/store.ts";
import { type Gloss, MAX_GLOSS_BYTES, parseGloss } from "./gloss.ts";
import { type Hunk, readHunks } from "./hunks.ts";
import { readNotes } from "./notes.ts";

const GLOSS_REFS = ["refs/notes/gloss", "refs/notes/gloss-wip"];
const SNAPSHOT_REF = "refs/worktree/gloss/wip";

/** A piece of a change that can carry a gloss and review records: a commit, or the uncommitted work. */
export interface Subject {
  /** "commit 0123456789ab" or "the uncommitted work". */
  name: string;
  /** The first line of a commit's message. */
  title: string;
  /** What notes hang on. For uncommitted work it is git-gloss's latest snapshot, if there is one. */
  commit: string | undefined;
  /** The live working tree, for uncommitted work. */
  tree?: string;
  /** The snapshot is of work on top of a commit other than HEAD, so it may be of other work altogether. */
  isLeftover?: boolean;
  gloss?: Gloss;
  /** Why a note that is there cannot be read. */
  problem?: string;
}

/** Oldest first. A plan has none. */
export async function subjectsOf(store: Store, change: Change): Promise<Subject[]> {
  const [subjects, notes] = await Promise.all([
    bareSubjects(store, change),
    Promise.all(GLOSS_REFS.map((ref) => readNotes(store, ref))),
  ]);
  for (const subject of subjects) {
    const note = notes.map(({ entries }) => entries.get(subject.commit ?? "")).find(Boolean);
    if (note) Object.assign(subject, parseGloss(await store.readBlob(note.id, MAX_GLOSS_BYTES + 1)));
  }
  return subjects;
}

/** A commit against its first parent; uncommitted work as it is now, against HEAD. */
export async function currentHunks(store: Store, change: Change, subject: Subject): Promise<Hunk[]> {
  const after = subject.tree ?? subject.commit ?? "";
  const before = subject.tree ? change.tip : await firstParent(store, after);
  return await readHunks(store, before ?? store.repository.emptyTree, after);
}

async function bareSubjects(store: Store, change: Change): Promise<Subject[]> {
  if (change.kind === "plan") return [];
  const { commit: head } = change.head;
  // A merge that brings in no other commit is its own subject.
  const commits = head && change.commits.length === 0 ? [{ id: head, message: "" }] : change.commits;
  const subjects = commits.map(({ id, message }) => ({
    name: `commit ${shortId(id)}`,
    title: oneLine(message.split("\n", 1)[0] ?? "", 200),
    commit: id,
  }));
  if (change.kind !== "wip") return subjects;
  const snapshot = await findCommit(store.repository, SNAPSHOT_REF);
  const isLeftover = snapshot !== undefined && await firstParent(store, snapshot) !== change.tip;
  const { tree } = change.head;
  return [...subjects, { name: "the uncommitted work", title: "", commit: snapshot, tree, isLeftover }];
}
