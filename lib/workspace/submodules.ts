import { join } from "node:path";
import type { Git } from "../git/git.ts";
import { MODE, Store, type TreeEntry } from "../git/store.ts";
import { unlessMissing } from "../process/files.ts";
import type { Context } from "./context.ts";

const MAX_DEPTH = 8;

/**
 * Fills the submodules among `entries` in the checkout at `dir`, from objects that are already on this machine.
 * `.gitmodules` is never read, so no URL of the change's is fetched. Returns the paths it had no commit for.
 */
export async function fillSubmodules(
  context: Context,
  entries: readonly TreeEntry[],
  dir: string,
  depth = 0,
): Promise<string[]> {
  const missing: string[] = [];
  for (const { path, id } of entries.filter(({ mode }) => mode === MODE.submodule)) {
    const store = depth < MAX_DEPTH ? await storeHolding(context, path, id) : undefined;
    if (store === undefined) {
      missing.push(path);
      continue;
    }
    await store.checkout(id, join(dir, path));
    const inner = (await store.listTree(id)).map((entry) => ({ ...entry, path: `${path}/${entry.path}` }));
    missing.push(...await fillSubmodules(context, inner, dir, depth + 1));
  }
  return missing;
}

/** The submodules of a tree that a checkout would leave empty. */
export async function absentSubmodules(context: Context, tree: string): Promise<string[]> {
  const absent: string[] = [];
  for (const { mode, path, id } of await context.workspace.store.listTree(tree)) {
    if (mode === MODE.submodule && await storeHolding(context, path, id) === undefined) absent.push(path);
  }
  return absent;
}

async function storeHolding(context: Context, path: string, commit: string): Promise<Store | undefined> {
  const { repository, workspace } = context;
  const places = [
    await gitDirAt(repository.git, join(repository.root, path)),
    join(repository.commonDir, "modules", path),
  ];
  for (const commonDir of places) {
    if (commonDir === undefined || !await unlessMissing(Deno.stat(join(commonDir, "objects")))) continue;
    const dir = join(await workspace.newDir("submodule"), "store");
    const store = await Store.create({ ...repository, commonDir }, dir);
    if (await store.git.optional(["cat-file", "-e", `${commit}^{tree}`]) !== undefined) return store;
  }
  return undefined;
}

async function gitDirAt(git: Git, folder: string): Promise<string | undefined> {
  if (!await unlessMissing(Deno.lstat(join(folder, ".git")))) return undefined;
  return await git.with({}, folder).optional(["rev-parse", "--path-format=absolute", "--git-common-dir"]);
}
