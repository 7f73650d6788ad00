import { join, posix } from "node:path";
import { decodeLeniently } from "../../core/decode_text.ts";
import { isWithin } from "../../core/paths.ts";
import { byteSize } from "../../core/wording.ts";
import type { Seen } from "../project.ts";
import { type Invocation, Unreadable } from "../runners/runner.ts";
import type { TreeFiles } from "../tree_files.ts";

const MAX_REPORT_BYTES = 64 * 1024 ** 2;
/** Beside Maven's reports, TestNG writes each result once more. */
const TESTNG_COPIES = "junitreports";

/** A test command that has ended. */
export interface Finished {
  seen: Seen;
  /** The checkout on the host. */
  checkout: string;
  files: TreeFiles;
  passed: boolean;
  output: string;
}

/** The view of a finished command from one report folder. */
export async function invocationAt(folder: string, finished: Finished): Promise<Invocation> {
  const { seen, checkout, files, passed, output } = finished;
  const read = (name: string): Promise<string | undefined> => readReport(join(folder, name));
  const cwd = (await read("cwd").catch(() => undefined))?.trimEnd() ?? seen.checkoutInside;
  const locate = (printed: string): string | undefined => {
    const path = printed.startsWith("file://")
      ? pathOfUrl(printed)
      : files.has(printed)
      ? printed
      : printed.replaceAll("\\", "/");
    const absolute = posix.resolve(cwd, path);
    const direct = posix.relative(seen.checkoutInside, absolute);
    if (files.has(direct)) return direct;
    // What a build or a submodule supplied is in the checkout without being in the tree.
    if (posix.isAbsolute(path)) return isWithin(seen.checkoutInside, absolute) ? direct : undefined;
    const matches = files.endingWith(posix.normalize(path));
    return matches.length === 1 ? matches[0] : undefined;
  };
  async function* written(below: string, names: RegExp, depth = 1): AsyncIterable<string> {
    for (const name of await namesIn(join(checkout, below))) {
      const path = posix.join(below, name);
      if (names.test(name) && !files.has(path)) yield await readReport(join(checkout, path)) ?? "";
      else if (depth > 0 && name !== TESTNG_COPIES) yield* written(path, names, depth - 1);
    }
  }
  const list = (below: string): Promise<string[]> => namesIn(join(folder, below));
  return { hasBegun: !folder.endsWith(".0"), read, list, written, locate, files, passed, output };
}

async function namesIn(folder: string): Promise<string[]> {
  return (await Array.fromAsync(Deno.readDir(folder)).catch(() => [])).map(({ name }) => name).sort();
}

function pathOfUrl(url: string): string {
  try {
    return decodeURIComponent(url.slice("file://".length));
  } catch {
    return url;
  }
}

/** The tested code could write here, so a link or a pipe is never opened. */
async function readReport(path: string): Promise<string | undefined> {
  const found = await Deno.lstat(path).catch(() => undefined);
  if (found === undefined) return undefined;
  if (!found.isFile || await Deno.realPath(path) !== path) throw new Unreadable("is not a regular file");
  if (found.size > MAX_REPORT_BYTES) {
    throw new Unreadable(`is over the limit of ${byteSize(MAX_REPORT_BYTES)}`);
  }
  const bytes = await Deno.readFile(path).catch(() => {
    throw new Unreadable("cannot be opened");
  });
  if (bytes.subarray(0, 2).includes(0)) {
    throw new Unreadable("starts with NUL bytes, as UTF-16 without a BOM does");
  }
  // Runners copy whatever a test printed into their reports, text or not.
  return decodeLeniently(bytes);
}
