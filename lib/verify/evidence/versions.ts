import { decodePath } from "../../git/path_bytes.ts";
import { readBlobs } from "../../git/read_blobs.ts";
import { Remembered } from "../../git/remembered.ts";
import { isRegular, type Store, type TreeEntry } from "../../git/store.ts";
import { readSource } from "../../languages/read_source.ts";
import type { EditedFile, Version } from "../reading/edited_file.ts";

export const MAX_SOURCE_BYTES = 4 * 1024 ** 2;
const MAX_REMEMBERED_LINES = 200_000;
/** The runs that start ahead need the same files as the gates, and parsing is most of nox's own time. */
const SOURCES = new Remembered<Version["source"]>(
  MAX_REMEMBERED_LINES,
  (source) => source?.lines.length ?? 0,
);

export async function readVersions(
  store: Store,
  entries: readonly TreeEntry[],
): Promise<Map<TreeEntry, Version>> {
  const blobs = await readBlobs(store, entries.filter(isRegular).map(({ id }) => id), MAX_SOURCE_BYTES);
  const versions = new Map<TreeEntry, Version>();
  for (const entry of entries) {
    const bytes = isRegular(entry) ? blobs.get(entry.id) : undefined;
    const text = bytes && !bytes.includes(0) ? decodePath(bytes) : undefined;
    const lines = text?.split(/(?<=\n)/).filter(Boolean) ?? [];
    const source = text === undefined
      ? undefined
      : await SOURCES.get(`${entry.id} ${entry.path}`, () => readSource(entry.path, text));
    versions.set(entry, { ...entry, lines, source });
  }
  return versions;
}

/** Those of `paths` that a tree has, as files that the change leaves alone. */
export async function readUnchanged(
  store: Store,
  tree: string,
  paths: ReadonlySet<string>,
): Promise<EditedFile[]> {
  const entries = paths.size === 0 ? [] : (await store.listTree(tree)).filter(({ path }) => paths.has(path));
  return [...(await readVersions(store, entries)).values()]
    .map((version) => ({ path: version.path, role: "test", before: version, after: version, hunks: [] }));
}
