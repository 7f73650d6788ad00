import { posix } from "node:path";
import { decodeLeniently } from "../core/decode_text.ts";
import type { FileChange, Store } from "../git/store.ts";
import { dependencySections, isLockfile, isManifest } from "../languages/manifests.ts";
import { setupNeeds } from "../languages/setup_needs.ts";
import { editsPart, editsSections } from "./sections.ts";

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
export async function keepsSetupNeeds(store: Store, file: FileChange): Promise<boolean> {
  const name = posix.basename(file.path);
  return /^setup\.(?:py|cfg)$/.test(name) &&
    !await editsPart(store, file, (bytes) => setupNeeds(name, bytes ? decodeLeniently(bytes) : ""));
}

/** A manifest less what it says of its own package, whose words are no dependencies. */
export function withoutOwnName(manifest: string): string {
  return manifest.replace(/^\s*"?(?:name|description)"?\s*[:=]\s*"[^"\n]*"/gm, "");
}
