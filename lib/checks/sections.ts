import { parse as parseToml } from "smol-toml";
import { decodeLeniently, decodeText } from "../core/decode_text.ts";
import { parseJsonc } from "../core/jsonc.ts";
import type { FileChange, Store, TreeObject } from "../git/store.ts";

export const MAX_MANIFEST_BYTES = 1024 ** 2;
const MAX_SECTION_DEPTH = 3;

/** A manifest in TOML, or in JSON with or without comments. Undefined when it is too large or does not parse. */
export function parseManifest(path: string, bytes: Uint8Array, maxBytes = MAX_MANIFEST_BYTES): unknown {
  if (bytes.length > maxBytes) return undefined;
  try {
    const text = decodeText(bytes, path);
    return path.endsWith(".toml") ? parseToml(text) : parseJsonc(text);
  } catch {
    return undefined;
  }
}

/** One side of a changed file of settings. Empty where that side lacks it. */
export async function textOf(store: Store, side: TreeObject | null): Promise<string> {
  return side ? decodeLeniently(await store.readBlob(side.id, MAX_MANIFEST_BYTES)) : "";
}

/** Whether a change to a manifest touches a section whose dotted name matches. One that does not parse does. */
export function editsSections(store: Store, file: FileChange, names: RegExp): Promise<boolean> {
  return editsPart(store, file, (bytes) => {
    const value = bytes ? parseManifest(file.path, bytes) : {};
    return value === undefined ? undefined : JSON.stringify(sectionsOf(value, names, []).sort());
  });
}

/**
 * Whether a change alters what `part` takes from a manifest, which is null on a side that lacks it. It does if either side
 * is too large, or `part` cannot tell.
 */
export async function editsPart(
  store: Store,
  file: FileChange,
  part: (bytes: Uint8Array | null) => string | undefined,
): Promise<boolean> {
  const read = async (side: TreeObject | null): Promise<string | undefined> => {
    const bytes = side && await store.readBlob(side.id, MAX_MANIFEST_BYTES + 1);
    return bytes && bytes.length > MAX_MANIFEST_BYTES ? undefined : part(bytes);
  };
  const [before, after] = await Promise.all([read(file.before), read(file.after)]);
  return before === undefined || before !== after;
}

function sectionsOf(value: unknown, names: RegExp, path: readonly string[]): string[] {
  const name = path.join(".");
  if (names.test(name)) return JSON.stringify(value) === "{}" ? [] : [`${name}=${JSON.stringify(value)}`];
  if (typeof value !== "object" || value === null || path.length === MAX_SECTION_DEPTH) return [];
  return Object.entries(value).flatMap(([key, inner]) => sectionsOf(inner, names, [...path, key]));
}
