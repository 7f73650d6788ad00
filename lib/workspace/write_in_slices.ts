import { allFinished } from "../core/limiter.ts";
import type { Git } from "../git/git.ts";
import { encodeRecords } from "../git/path_bytes.ts";

/** Fewer files are written in less time than another git takes to start and read the index. */
const MIN_SLICE_FILES = 1000;
const MAX_SLICES = 8;

/**
 * Writes the files of an index, whose `paths` are in order, with one git for each core. git's own workers pass every
 * file through a pipe, which in memory costs half as much again as writing it.
 */
export async function writeInSlices(git: Git, dir: string, paths: readonly string[]): Promise<void> {
  const most = Math.min(navigator.hardwareConcurrency, MAX_SLICES, Math.ceil(paths.length / MIN_SLICE_FILES));
  const size = Math.ceil(paths.length / most);
  const [first = [], ...later] = Array.from(
    { length: most },
    (_, at) => paths.slice(at * size, (at + 1) * size),
  );
  const write = (some: readonly string[]): Promise<Uint8Array> =>
    git.bytes(["--work-tree", dir, "checkout-index", "-z", "--stdin"], { stdin: encodeRecords(some) });
  // A git dies if another makes a folder just before it. Those that two slices share lead to the file between them.
  if (later.length > 0) await write(later.flatMap((slice) => slice.slice(0, 1)));
  await allFinished([first, ...later.map((slice) => slice.slice(1))].map(write));
}
