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
  /** The change's own commits, oldest first, merges left out. */
  commits: Commit[];
  /** Never empty. */
  files: FileChange[];
  /** Untracked and ignored paths that a snapshot of the working tree left out. */
  omitted: string[];
  ignored: string[];
  warnings: string[];
}

/** How the command line names a change. */
export interface TargetRequest {
  /** A commit, `A..B`, `A...B` or `wip`. */
  target?: string;
  /** A ref, or `auto`. */
  base?: string;
  pr?: number;
  /** A plan file, in place of all the above. */
  plan?: string;
  /** False leaves all untracked files out. */
  untracked?: boolean;
}
