import type { FileChange } from "./store.ts";

/** One end of a change. Uncommitted work, a plan and the parent of a root commit have a tree and no commit. */
export interface End {
  commit: string | null;
  tree: string;
}

export interface Commit {
  id: string;
  message: string;
}

/** What is reviewed or verified. Its objects are readable through the `Store` that resolved it. */
export interface Change {
  kind: "commits" | "wip" | "plan";
  /** As the user would say it: "main..HEAD", "wip", a plan's path. */
  label: string;
  base: End;
  head: End;
  /** The newest commit at or under the head: for uncommitted work and plans, HEAD. */
  tip: string | null;
  /** The branch that it was compared with, which may have moved on from the base. */
  destination?: { name: string; commit: string };
  /** The change's own commits, oldest first, merges left out. */
  commits: Commit[];
  /** Never empty. */
  files: FileChange[];
  /** Untracked and ignored paths that a snapshot of the working tree left out. */
  omitted: string[];
  ignored: string[];
  /** What the change leaves out. Finding that can take a look at the whole working tree, so it waits to be asked. */
  warnings(): Promise<string[]>;
  /** Set when the head is the index: the paths whose edits on disk it lacks. */
  unstaged?: string[];
  /** A plan's two ends also hold the repository's files. */
  withCode?: boolean;
}

/** A tree as a change with no commits of its own, and nothing to say about what it leaves out. */
export function uncommittedChange(
  { base, tree, ...rest }: Pick<Change, "label" | "base" | "tip" | "files"> & { tree: string },
): Change {
  const nothingElse = { commits: [], omitted: [], ignored: [], warnings: () => Promise.resolve([]) };
  return { kind: "wip", base, head: { commit: null, tree }, ...rest, ...nothingElse };
}

/** How the command line names a change. */
export interface TargetRequest {
  /** A commit, `A..B`, `A...B` or `wip`. */
  target?: string;
  /** A ref, or `auto`. */
  base?: string;
  pr?: number;
  /** The index, in place of the working tree. */
  staged?: boolean;
  /** Where the change starts if neither `base` nor a range says. Null is before the first commit. */
  from?: string | null;
  /** A plan file, in place of all the above. */
  plan?: string;
  /** The plan itself, where `plan` names no file. */
  planText?: string;
  withCode?: boolean;
  /** False leaves all untracked files out. */
  untracked?: boolean;
}
