import { posix } from "node:path";
import { decodeLeniently } from "../core/decode_text.ts";
import type { FileChange, Store, TreeObject } from "../git/store.ts";
import { dependencySections, isLockfile, isManifest } from "../languages/manifests.ts";
import { setupNeeds } from "../languages/setup_needs.ts";
import { editsSections, MAX_MANIFEST_BYTES } from "./sections.ts";

/** The changed files that alter what should be installed. A manifest counts only for its dependency sections. */
export async function dependencyEdits(store: Store, files: readonly FileChange[]): Promise<string[]> {
  const edited: string[] = [];
  for (const file of files) {
    const sections = dependencySections(file.path);
    if (
      sections ? await editsSections(store, file, sections) : isManifest(file.path) || isLockfile(file.path)
    ) edited.push(file.path);
  }
  return edited;
}

/** Whether a `setup.py` or `setup.cfg` is known to ask for the same packages on both sides. */
export async function keepsSetupNeeds(store: Store, { path, before, after }: FileChange): Promise<boolean> {
  if (!/(?:^|\/)setup\.(?:py|cfg)$/.test(path)) return false;
  const read = async (side: TreeObject | null): Promise<string | undefined> => {
    const bytes = side ? await store.readBlob(side.id, MAX_MANIFEST_BYTES + 1) : new Uint8Array();
    return bytes.length > MAX_MANIFEST_BYTES
      ? undefined
      : setupNeeds(posix.basename(path), decodeLeniently(bytes));
  };
  const old = await read(before);
  return old !== undefined && old === await read(after);
}
