import { Buffer } from "node:buffer";
import { diffTooLarge, requireDiffable } from "./diff_ceiling.ts";
import { decodePath } from "./path_bytes.ts";
import type { Store } from "./store.ts";

/** One file's section of a unified diff. */
export interface FileDiff {
  path: string;
  /** Set for a rename. */
  from?: string;
  status: "added" | "deleted" | "modified" | "renamed";
  binary: boolean;
  /** A view of the one buffer that holds the whole diff. */
  patch: Buffer;
}

const STATUSES: Record<string, FileDiff["status"]> = { A: "added", D: "deleted", R: "renamed" };

/** Past the ceiling, a diff is still counted this far so that the refusal can name its exact size. */
const COUNTED_BYTES = 64 * 1024 ** 2;
const WATCH_MS = 50;

/** The whole diff between two trees. One of more than `maxBytes` is refused, never trimmed. */
export async function readDiff(
  store: Store,
  base: string,
  head: string,
  maxBytes: number,
): Promise<FileDiff[]> {
  const countedBytes = Math.max(maxBytes, COUNTED_BYTES);
  const largestText = await requireDiffable(store, base, head, maxBytes, countedBytes);
  // git calls any file past this threshold binary, which would drop its lines without a word.
  const settings = ["-c", "core.quotePath=false", "-c", `core.bigFileThreshold=${largestText + 1}`];
  const args = [...settings, "diff-tree", "-r", "-z", "--raw", "--patch", "--find-renames", base, head];
  // The raw records that precede the patch are no part of its size, so some room is left for them.
  const stopAt = 1.1 * countedBytes;
  const { path, size } = await writeOutput(store, args, stopAt);
  if (size > stopAt) throw diffTooLarge("the diff is at least", size, maxBytes);
  const { buffer, byteOffset, length } = await Deno.readFile(path);
  const files = parseDiff(Buffer.from(buffer, byteOffset, length));
  if (diffSize(files) > maxBytes) throw diffTooLarge("the diff is", diffSize(files), maxBytes);
  return files;
}

/** Has git write to a file, and stops it past `stopAt` bytes. Read from there, a diff is allocated only once. */
async function writeOutput(
  { dir, git }: Store,
  args: string[],
  stopAt: number,
): Promise<{ path: string; size: number }> {
  const path = await Deno.makeTempFile({ dir, prefix: "diff-" });
  const size = (): number => Deno.statSync(path).size;
  const enough = new AbortController();
  const watch = setInterval(() => size() > stopAt && enough.abort(), WATCH_MS);
  try {
    // Not git's own --output, which exits 0 after a full disk has cut the diff short.
    await git.until(AbortSignal.any([git.signal, enough.signal])).bytes(args, { toFile: path });
  } catch (error) {
    if (!enough.signal.aborted) throw error;
  } finally {
    clearInterval(watch);
  }
  return { path, size: size() };
}

export function diffSize(files: readonly FileDiff[]): number {
  return files.reduce((sum, { patch }) => sum + patch.length, 0);
}

/** Reads `--raw --patch -z` output. Names come from the raw records, where they are never quoted. */
export function parseDiff(output: Buffer): FileDiff[] {
  let at = 0;
  const field = (): string =>
    decodePath(output.subarray(at, (at = output.indexOf(0, at) + 1 || output.length) - 1));
  const records: { letter: string; path: string; from?: string }[] = [];
  while (output[at] === ":".charCodeAt(0)) {
    const letter = field().split(" ")[4]?.[0] ?? "M";
    const first = field();
    records.push(letter === "R" ? { letter, from: first, path: field() } : { letter, path: first });
  }
  at += 1;

  // Every line of content has a prefix, so only git's own headers can start a line this way.
  const sectionEnd = (start: number): number => output.indexOf("\ndiff --git ", start) + 1 || output.length;
  return records.map(({ letter, ...names }) => {
    // A file that became a link, or the reverse, is printed as a deletion and then an addition.
    const patch = output.subarray(at, at = letter === "T" ? sectionEnd(sectionEnd(at)) : sectionEnd(at));
    const binary = !patch.includes("\n@@ ") && patch.includes("\nBinary files ");
    return { ...names, status: STATUSES[letter] ?? "modified", binary, patch };
  });
}
