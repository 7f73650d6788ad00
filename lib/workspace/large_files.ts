// Git LFS keeps a pointer in the tree, and the content beside git's objects.
import { join } from "node:path";
import { encodeRecords } from "../git/path_bytes.ts";
import { readBlobs } from "../git/read_blobs.ts";
import { isRegular, type Store } from "../git/store.ts";
import { unlessMissing } from "../process/files.ts";
import type { Context } from "./context.ts";

const VERSION_LINE = "version https://git-lfs.github.com/spec/v1";
const OBJECT_ID = /^oid sha256:([0-9a-f]{64})\b/m;
const MAX_POINTER_BYTES = 1024;
/** Every run has a checkout of its own. */
const MAX_TOTAL_BYTES = 256 * 1024 ** 2;

interface LargeFile {
  path: string;
  source: string;
  /** Undefined if the content is not on this machine. */
  size: number | undefined;
}

/** The pointers of a tree that a checkout fills, smallest first. An edited file is filled on both sides or on neither. */
export async function largeFilesToFill(
  { workspace: { store }, change }: Context,
  tree: string,
): Promise<LargeFile[]> {
  if (!await unlessMissing(Deno.stat(objectsOf(store)))) return [];
  const paths = new Set(await store.filesNaming(tree, [VERSION_LINE]));
  const own = (await store.listTree(tree)).filter((entry) => paths.has(entry.path) && isRegular(entry));
  const edited = (change?.files ?? []).filter(({ path }) => paths.has(path))
    .flatMap(({ path, before, after }) =>
      [before, after].flatMap((side) => side && isRegular(side) ? { ...side, path } : [])
    );
  const lacking = new Set(
    (await pointersAmong(store, edited)).filter(({ size }) => size === undefined).map(({ path }) => path),
  );
  let room = MAX_TOTAL_BYTES;
  return (await pointersAmong(store, own)).filter(({ path, size }) =>
    size !== undefined && !lacking.has(path)
  )
    .sort((a, b) => Number(a.size) - Number(b.size)).filter(({ size = 0 }) => (room -= size) >= 0);
}

/** `indexes` are told to pass over those files, which would look as if the tests had written them. */
export async function fillLargeFiles(
  context: Context,
  tree: string,
  dir: string,
  indexes: readonly string[],
): Promise<void> {
  const files = await largeFilesToFill(context, tree);
  if (files.length === 0) return;
  // Written into the pointer's file, which has the right mode.
  for (const { path, source } of files) {
    await Deno.writeFile(join(dir, path), (await Deno.open(source)).readable);
  }
  const stdin = encodeRecords(files.map(({ path }) => path));
  for (const index of indexes) {
    await context.workspace.store.git.with({ GIT_WORK_TREE: dir, GIT_INDEX_FILE: index }, dir)
      .bytes(["update-index", "--assume-unchanged", "-z", "--stdin"], { stdin });
  }
}

async function pointersAmong(
  store: Store,
  entries: readonly { path: string; id: string }[],
): Promise<LargeFile[]> {
  const blobs = await readBlobs(store, entries.map(({ id }) => id), MAX_POINTER_BYTES);
  const found: LargeFile[] = [];
  for (const { path, id } of entries) {
    const text = new TextDecoder().decode(blobs.get(id));
    const [, name] = text.startsWith(VERSION_LINE) && OBJECT_ID.exec(text) || [];
    if (name === undefined) continue;
    const source = join(objectsOf(store), name.slice(0, 2), name.slice(2, 4), name);
    found.push({ path, source, size: (await unlessMissing(Deno.stat(source)))?.size });
  }
  return found;
}

function objectsOf({ repository }: Store): string {
  return join(repository.commonDir, "lfs/objects");
}
