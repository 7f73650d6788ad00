import { basename, join } from "node:path";
import type { Git } from "./git.ts";
import { encodeRecords } from "./path_bytes.ts";
import type { Store } from "./store.ts";

const MAX_SAMPLES = 10;
const MAX_COMPARED_BYTES = 1024 ** 2;
/** A shorter file is often rewritten whole. */
const MIN_COMPARED_BYTES = 12;

interface Entry {
  path: string;
  id: string;
  /** Of the file when git last read it; 0 if that is not known. */
  diskSize: number;
}

interface Staged extends Entry {
  storedSize: number;
}

/** One filter, and what it has made of the files that git holds. */
interface Filter {
  driver: string;
  /** Those of the paths in question that it is set for. */
  paths: string[];
  /** Its files, and those that were its own at HEAD, wherever they are now. */
  staged: Staged[];
  /** Its files at HEAD that have left the index. */
  removed: Staged[];
}

/**
 * Those of `paths` that a filter may encrypt, as git-crypt's does, or that it did until they were moved. nox runs no filter, so
 * it goes by what the filter has made of the files that git holds. `view` is git on the user's files.
 */
export async function possiblyEncrypted(
  store: Store,
  view: Git,
  paths: readonly string[],
): Promise<string[]> {
  const found = new Set<string>();
  for (const filter of await filtersOf(store, view, paths)) {
    const { staged, paths: filtered } = filter;
    const changesSize = staged.some(({ diskSize, storedSize }) => diskSize > 0 && diskSize !== storedSize);
    const [byPath, isFiltered] = [new Map(staged.map((each) => [each.path, each])), new Set(filtered)];
    const moved = await successors(store, view, filter, paths);
    for (const path of paths) {
      const own = byPath.get(path) ?? moved.get(path);
      if (!own && !isFiltered.has(path)) continue;
      if (staged.length === 0 || changesSize || (own && await isUnlike(store, { ...own, path }))) {
        found.add(path);
      }
    }
  }
  return [...found];
}

/** Those of `paths` whose filter is a cipher by its name, or has left a file no line. One that fills in keywords is none. */
export async function surelyEncrypted(store: Store, view: Git, paths: readonly string[]): Promise<string[]> {
  const found: string[] = [];
  for (const { driver, staged, paths: filtered } of await filtersOf(store, view, paths)) {
    const unlike = await Promise.all(staged.slice(0, MAX_SAMPLES).map((each) => isUnlike(store, each)));
    if (/crypt|secret|sops/i.test(driver) || unlike.includes(true)) found.push(...filtered);
  }
  return found;
}

async function filtersOf(store: Store, view: Git, paths: readonly string[]): Promise<Filter[]> {
  const drivers = paths.length > 0 ? await reversibleFilters(store.repository.git) : new Set<string>();
  if (drivers.size === 0) return [];
  const lookUp = ["-c", `core.attributesFile=${await attributesFile(store.repository.git)}`, "check-attr"];
  const committed = view.with({ GIT_INDEX_FILE: store.withIndex().env.GIT_INDEX_FILE ?? "" });
  await committed.optional(["read-tree", "HEAD"]);
  const [index, atHead] = await Promise.all([entriesOf(view), entriesOf(committed)]);
  const indexed = new Set(index.map(({ path }) => path));
  const [now, then] = await Promise.all([
    driversOf(view, lookUp, [...paths, ...index.map(({ path }) => path)]),
    driversOf(committed, [...lookUp, "--cached"], atHead.map(({ path }) => path)),
  ]);
  return await Promise.all([...drivers].map(async (driver) => {
    const isSet = (path: string): boolean => now.get(path) === driver;
    const old = atHead.filter(({ path }) => then.get(path) === driver);
    const blobs = new Set(old.map(({ id }) => id));
    const staged = await withSizes(view, index.filter(({ path, id }) => isSet(path) || blobs.has(id)));
    return {
      driver,
      paths: paths.filter(isSet),
      staged: staged.filter(({ path, storedSize }) => isSet(path) || storedSize >= MIN_COMPARED_BYTES),
      removed: await withSizes(view, old.filter(({ path }) => !indexed.has(path))),
    };
  }));
}

/** For untracked files among `paths`, the filter's file that was deleted and had their name or their size. */
async function successors(
  store: Store,
  view: Git,
  { staged, removed }: Filter,
  paths: readonly string[],
): Promise<Map<string, Staged>> {
  const deleted = new Set(await view.records(["diff-files", "-z", "--name-only", "--diff-filter=D"]));
  const gone = [...staged.filter(({ path }) => deleted.has(path)), ...removed];
  const tracked = new Set(gone.length > 0 ? await view.records(["ls-files", "-z"]) : paths);
  const found = new Map<string, Staged>();
  for (const path of paths.filter((each) => !tracked.has(each))) {
    const size = (await onDisk(store, path))?.size;
    const old = gone.find((each) =>
      basename(each.path) === basename(path) || (each.diskSize > 0 && each.diskSize === size)
    );
    if (old) found.set(path, old);
  }
  return found;
}

function onDisk({ repository }: Store, path: string): Promise<Deno.FileInfo | undefined> {
  return Deno.lstat(join(repository.root, path)).catch(() => undefined);
}

/** The filters that also rewrite a file on checkout. That of Git LFS keeps files elsewhere, and no secret. */
async function reversibleFilters(git: Git): Promise<Set<string>> {
  const settings = await git.optional(["config", "-z", "--get-regexp", "^filter\\..*\\.(smudge|process)$"]);
  return new Set(
    (settings ?? "").split("\0").flatMap((setting) => {
      const [, name, command = ""] = /^filter\.(.*)\.\w+\n([^]*)$/.exec(setting) ?? [];
      return name === undefined || name === "lfs" || /^(?:cat)?$/.test(command.trim()) ? [] : [name];
    }),
  );
}

/** nox's own git has it turned off through the environment. Commands that only look attributes up may have it. */
async function attributesFile(git: Git): Promise<string> {
  const { HOME, XDG_CONFIG_HOME } = git.env;
  return await git.with({ GIT_CONFIG_COUNT: "0" }).optional([
    "config",
    "--type=path",
    "core.attributesFile",
  ]) ??
    join(XDG_CONFIG_HOME || `${HOME}/.config`, "git/attributes");
}

async function driversOf(
  view: Git,
  command: readonly string[],
  paths: readonly string[],
): Promise<Map<string, string>> {
  const fields = await view.records([...command, "-z", "--stdin", "filter"], { stdin: encodeRecords(paths) });
  return new Map(fields.flatMap((path, at) => at % 3 === 0 ? [[path, fields[at + 2] ?? ""]] : []));
}

async function entriesOf(view: Git): Promise<Entry[]> {
  const listing = await view.text(["ls-files", "-z", "--stage", "--debug"]);
  return [...listing.matchAll(/^100\d+ (\w+) \d\t([^\0]*)\0[^]*?size: (\d+)/gm)]
    .map(([, id = "", path = "", size]) => ({ path, id, diskSize: Number(size) }));
}

async function withSizes(view: Git, entries: readonly Entry[]): Promise<Staged[]> {
  if (entries.length === 0) return [];
  const stdin = entries.map(({ id }) => `${id}\n`).join("");
  const sizes = (await view.text(["cat-file", "--batch-check=%(objectsize)"], { stdin })).split("\n");
  return entries.map((entry, at) => ({ ...entry, storedSize: Number(sizes[at]) }));
}

/** Whether the stored file and the one on disk have no line in common, as under a cipher that keeps the length. */
async function isUnlike(store: Store, { path, id, storedSize }: Staged): Promise<boolean> {
  const { isFile, size = 0 } = await onDisk(store, path) ?? {};
  if (!isFile || storedSize < MIN_COMPARED_BYTES) return false;
  if (size > MAX_COMPARED_BYTES) return true;
  const linesOf = (bytes: Uint8Array): Set<string> =>
    new Set(new TextDecoder().decode(bytes).split("\n").filter((line) => /\p{L}/u.test(line)));
  return linesOf(await Deno.readFile(join(store.repository.root, path))).isDisjointFrom(
    linesOf(await store.readBlob(id, MAX_COMPARED_BYTES)),
  );
}
