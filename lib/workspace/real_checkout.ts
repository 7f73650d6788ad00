import { join } from "node:path";
import { allFinished } from "../core/limiter.ts";
import type { TreeEntry } from "../git/store.ts";
import { removeTree } from "../process/files.ts";
import { buildAgentCheckout } from "./agent_checkout.ts";
import type { Context } from "./context.ts";
import { findDependencies } from "./dependencies.ts";
import { copyIgnoredFiles, isFree, listIgnored } from "./ignored_files.ts";
import { fillLargeFiles } from "./large_files.ts";
import { poetryEnvironment } from "./python_environment.ts";
import { fillSubmodules } from "./submodules.ts";

/** A tree on disk with nothing withheld, as a project's own commands need it. */
export interface RealCheckout extends AsyncDisposable {
  dir: string;
  tree: string;
  /** An index of the files as they were written, outside the checkout. */
  index: string;
  entries: TreeEntry[];
  /** What git ignores in the user's repository, as `listIgnored` gives it. */
  ignored: string[];
  /** The user's dependency folders that have a place in this tree. */
  dependencies: string[];
  /** The project's virtual environment, where Poetry keeps that outside it. */
  poetry: string | undefined;
  /** Submodules left empty, because their commit is not on this machine. */
  emptySubmodules: string[];
}

/** With `git`, it is also a repository of one synthetic commit, for builds and tests that ask git about it. */
export async function openRealCheckout(context: Context, tree: string, git: boolean): Promise<RealCheckout> {
  const { store, newDir } = context.workspace;
  const dir = await newDir("checkout");
  const write = async (): Promise<string> => {
    if (!git) return await store.checkout(tree, dir);
    const head = await store.commitTree(tree, "change\n");
    await buildAgentCheckout(store, { base: head, head }, dir);
    await Deno.copyFile(join(dir, ".git/index"), `${dir}.index`);
    return `${dir}.index`;
  };
  const [entries, ignored, index] = await allFinished([
    store.listTree(tree),
    listIgnored(context),
    write(),
  ]);
  const dependencies = (await findDependencies(context, ignored)).filter((folder) => isFree(folder, entries));
  await fillLargeFiles(context, tree, dir, git ? [index, join(dir, ".git/index")] : [index]);
  await copyIgnoredFiles(context, ignored, { dir, entries });
  for (const folder of dependencies) await Deno.mkdir(join(dir, folder, ".."), { recursive: true });
  return {
    dir,
    tree,
    index,
    entries,
    ignored,
    dependencies,
    poetry: await poetryEnvironment(context.host.env, context.repository.root),
    emptySubmodules: await fillSubmodules(context, entries, dir),
    [Symbol.asyncDispose]: () => context.workspace.keep ? Promise.resolve() : removeTree(dir),
  };
}
