import { Buffer } from "node:buffer";
import { limiter } from "../../core/limiter.ts";
import { holds } from "../../core/paths.ts";
import { type Change, uncommittedChange } from "../../git/change.ts";
import { encodeRecords } from "../../git/path_bytes.ts";
import { type FileChange, MODE, type Store, unborrowed } from "../../git/store.ts";
import type { Work } from "../../verify/evidence/evidence.ts";
import { RECORDS } from "../log/records.ts";

const MAX_PATCH_BYTES = 8 * 1024 ** 2;

/** What an attempt changed, and where. */
export interface Edits extends Work {
  /** The real tree before and after, both without `.nox/`. */
  base: string;
  tree: string;
  /** New files that git ignores. They are left behind. */
  ignored: string[];
}

/** Edits as the change that gates, reviews and replays take. `tip` is the commit under them. */
export function asChange({ base, tree, files }: Edits, label: string, tip: string): Change {
  return uncommittedChange({ label, base: { commit: tip, tree: base }, tree, tip, files });
}

export function plainEdits(base: string, tree: string, files: FileChange[]): Edits {
  return { base, tree, files, withheld: [], leaks: [], ignored: [], problems: [] };
}

/** The same edits on another base. Undefined if that has changed any of their files. */
export async function rebased(store: Store, edits: Edits, base: string): Promise<Edits | undefined> {
  const moved = await store.changedFiles(edits.base, base);
  const clashes = edits.files.some(({ path }) =>
    moved.some((file) => holds(path, file.path) || holds(file.path, path))
  );
  return clashes ? undefined : { ...edits, base, tree: await store.editTree(base, edits.files) };
}

/** The project as agents and checks see it. nox's records change at every step and are no part of it. */
export async function withoutRecords(store: Store, tree: string): Promise<string> {
  const top = await store.git.records(["ls-tree", "-z", tree]);
  const kept = top.filter((entry) => entry.slice(entry.indexOf("\t") + 1) !== RECORDS.folder);
  return await unborrowed(store.git).text(["mktree", "-z", "--missing"], { stdin: encodeRecords(kept) });
}

/** Two trees that hold only these files, as they were and as they are. */
export function bareSides(store: Store, files: readonly FileChange[]): Promise<[string, string]> {
  const side = (name: "before" | "after"): Promise<string> =>
    store.editTree(store.repository.emptyTree, files.map((file) => ({ path: file.path, after: file[name] })));
  return Promise.all([side("before"), side("after")]);
}

/** A patch that `git apply` takes, or a note when it is too large. It is kept, so files that hold a login stay out. */
export async function patchOf(store: Store, { files, leaks }: Edits): Promise<Uint8Array> {
  const sides = await bareSides(store, files.filter(({ path }) => !leaks.includes(path)));
  const patch = await store.git.upTo(MAX_PATCH_BYTES, ["diff-tree", "-r", "-p", "--binary", ...sides]);
  return patch.length > MAX_PATCH_BYTES
    ? Buffer.from(`# Not kept: the patch is over ${MAX_PATCH_BYTES} bytes.\n`)
    : patch;
}

/** The files whose name or new content holds one of these values. */
export async function filesHolding(
  store: Store,
  files: readonly FileChange[],
  values: readonly string[],
): Promise<string[]> {
  if (values.length === 0) return [];
  const inTurn = limiter(4);
  const holds = await Promise.all(files.map(({ path, after }) =>
    inTurn(async () => {
      const content = after && after.mode !== MODE.submodule ? await store.readBlob(after.id) : [];
      const bytes = Buffer.from(content);
      return values.some((value) => path.includes(value) || bytes.includes(value));
    })
  ));
  return files.filter((_, at) => holds[at]).map(({ path }) => path);
}
