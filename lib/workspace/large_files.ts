import { join } from "node:path";
import { decodeRecords, encodeRecords } from "../git/path_bytes.ts";
import type { Store } from "../git/store.ts";
import { unlessMissing } from "../process/files.ts";

const VERSION_LINE = "version https://git-lfs.github.com/spec/v1";
const POINTER = /^oid sha256:([0-9a-f]{64})\b/m;
const MAX_POINTER_BYTES = 1024;
/** Every run has a checkout of its own. */
const MAX_TOTAL_BYTES = 256 * 1024 ** 2;

/** Puts the content of Git LFS files in the place of their pointers, smallest first, from objects that are on this machine. */
export async function fillLargeFiles(
  store: Store,
  { dir, tree, index }: { dir: string; tree: string; index: string },
): Promise<void> {
  const objects = join(store.repository.commonDir, "lfs/objects");
  if (!await unlessMissing(Deno.stat(objects))) return;
  const { stdout } = await store.git.attempt(["grep", "-z", "-l", "-I", "-F", VERSION_LINE, tree]);
  const pointers: { path: string; source: string; size: number }[] = [];
  for (const path of decodeRecords(stdout).map((place) => place.slice(tree.length + 1))) {
    const found = await unlessMissing(Deno.lstat(join(dir, path)));
    const text = found?.isFile && found.size <= MAX_POINTER_BYTES
      ? await Deno.readTextFile(join(dir, path))
      : "";
    const [, id] = text.startsWith(VERSION_LINE) && POINTER.exec(text) || [];
    const source = id && join(objects, id.slice(0, 2), id.slice(2, 4), id);
    const object = source && await unlessMissing(Deno.stat(source));
    if (source && object) pointers.push({ path, source, size: object.size });
  }
  let room = MAX_TOTAL_BYTES;
  const filled = pointers.sort((a, b) => a.size - b.size).filter(({ size }) => (room -= size) >= 0);
  // Written into the pointer's file, which has the right mode.
  for (const { path, source } of filled) {
    await Deno.writeFile(join(dir, path), (await Deno.open(source)).readable);
  }
  // Or they would be taken for files that the tests wrote.
  await store.git.with({ GIT_WORK_TREE: dir, GIT_INDEX_FILE: index }, dir)
    .bytes(["update-index", "--assume-unchanged", "-z", "--stdin"], {
      stdin: encodeRecords(filled.map(({ path }) => path)),
    });
}
