import { join } from "node:path";
import { listNames } from "../core/wording.ts";
import { unlessMissing } from "../process/files.ts";
import { encodeRecords } from "./path_bytes.ts";
import { findCommit } from "./revisions.ts";
import { MODE, Store } from "./store.ts";
import { readWorkingTree, scratchView } from "./working_tree.ts";

/** Warnings about edits on disk that a snapshot of the working tree lacks, as `git commit -a` would. */
export async function unseenEdits(store: Store, head: string | undefined): Promise<string[]> {
  const git = await scratchView(store, head);
  const entries = (await git.records(["ls-files", "-z", "-v", "--stage"]))
    .map((record) => ({
      tag: record[0],
      mode: record.slice(2, 8),
      path: record.slice(record.indexOf("\t") + 1),
    }));

  const marked = new Set(entries.filter(({ tag }) => tag !== "H" && tag !== "M").map(({ path }) => path));
  let hidden: string[] = [];
  if (marked.size > 0) {
    for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"]) {
      await git.bytes(["update-index", flag, "-z", "--stdin"], { stdin: encodeRecords([...marked]) });
    }
    // A sparse checkout lacks most of them.
    const differing = await git.records([
      "diff",
      "-z",
      "--name-only",
      "--diff-filter=MT",
      "--ignore-submodules",
    ]);
    hidden = differing.filter((path) => marked.has(path));
  }

  const dirty: string[] = [];
  for (const { path } of entries.filter(({ mode }) => mode === MODE.submodule)) {
    if (await hasEdits(store, path)) dirty.push(path);
  }
  return [
    hidden.length > 0 &&
    `edits to ${
        listNames(hidden, 5)
      } were left out, as git is told not to look (assume-unchanged, skip-worktree ` +
      "or a sparse checkout); `git update-index --no-assume-unchanged FILE` or `--no-skip-worktree` brings them in",
    dirty.length > 0 &&
    `uncommitted work in submodule ${listNames(dirty, 5)} was left out; commit it there first`,
  ].filter((warning) => warning !== false);
}

/** Through a store of its own, because git would look into a submodule with that one's filters. */
async function hasEdits({ repository, dir }: Store, path: string): Promise<boolean> {
  const root = join(repository.root, path);
  if (!await unlessMissing(Deno.lstat(join(root, ".git")))) return false;
  const git = repository.git.with({}, root);
  const folders = await git.optional([
    "rev-parse",
    "--path-format=absolute",
    "--git-dir",
    "--git-common-dir",
  ]);
  const [gitDir, commonDir] = folders?.split("\n") ?? [];
  if (gitDir === undefined || commonDir === undefined) return false;
  const inner = { ...repository, root, gitDir, commonDir, git };
  const store = await Store.create(inner, join(dir, `submodule-${crypto.randomUUID()}`));
  return (await readWorkingTree(store, await findCommit(inner, "HEAD"))).edited.length > 0;
}
