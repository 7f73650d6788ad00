import { join } from "node:path";
import { allFinished } from "../core/limiter.ts";
import { initGitDir, type Store } from "../git/store.ts";

export interface CommitPair {
  base: string;
  head: string;
}

/** Two commits by nobody, holding these trees. */
export async function syntheticCommits(
  store: Store,
  baseTree: string,
  headTree: string,
): Promise<CommitPair> {
  const base = await store.commitTree(baseTree, "base\n");
  return { base, head: await store.commitTree(headTree, "change\n", base) };
}

/**
 * Fills the empty folder `dir` with a repository of its own, checked out at `head`. It has the branches `base`
 * and `change`, the objects those reach, and no remote, hook, note or alternate.
 */
export async function buildAgentCheckout(store: Store, commits: CommitPair, dir: string): Promise<void> {
  const gitDir = join(dir, ".git");
  writeBranches(store, commits, gitDir);
  const [index] = await allFinished([store.checkout(commits.head, dir), writePack(store, commits, gitDir)]);
  await Deno.rename(index, join(gitDir, "index"));
}

/** All of a checkout's git directory but its objects and its index. */
export function writeBranches(store: Store, { base, head }: CommitPair, gitDir: string): void {
  initGitDir(gitDir, store.repository.objectFormat, { bare: false, head: "ref: refs/heads/change" });
  Deno.writeTextFileSync(join(gitDir, "refs/heads/base"), `${base}\n`);
  Deno.writeTextFileSync(join(gitDir, "refs/heads/change"), `${head}\n`);
}

/** The pack is read for minutes and then deleted, so time matters and size does not. */
export async function writePack(store: Store, { base, head }: CommitPair, gitDir: string): Promise<void> {
  const objects = join(gitDir, "objects");
  const options = ["--revs", "--quiet", "--window=0", "--compression=0"];
  await store.writingTo(objects).bytes(["pack-objects", ...options, join(objects, "pack/pack")], {
    stdin: `${head}\n${base}\n`,
  });
}
