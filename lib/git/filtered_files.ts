import { join } from "node:path";
import type { Git } from "./git.ts";
import { encodeRecords } from "./path_bytes.ts";
import type { Store } from "./store.ts";

const MAX_COMPARED_BYTES = 1024 ** 2;
/** A shorter file is often rewritten whole. */
const MIN_COMPARED_BYTES = 12;

interface Staged {
  path: string;
  id: string;
  /** Of the file when git last read it; 0 if that is not known. */
  diskSize: number;
  storedSize: number;
}

/**
 * Those of `paths` that a filter may encrypt, as git-crypt's does. nox runs no filter, so it goes by what the filter has
 * made of the files that git holds. `view` is git on the user's files.
 */
export async function possiblyEncrypted(
  store: Store,
  view: Git,
  paths: readonly string[],
): Promise<string[]> {
  const drivers = paths.length > 0 ? await reversibleFilters(store.repository.git) : new Set();
  if (drivers.size === 0) return [];
  const usersOwn = ["-c", `core.attributesFile=${await attributesFile(store.repository.git)}`];
  const fields = await view.records([...usersOwn, "check-attr", "-z", "--stdin", "filter"], {
    stdin: encodeRecords(paths),
  });
  const filtered = fields.flatMap((path, at) => at % 3 === 0 ? [{ path, driver: fields[at + 2] ?? "" }] : []);
  const found: string[] = [];
  for (const [driver, files] of Map.groupBy(filtered, ({ driver }) => driver)) {
    if (!drivers.has(driver)) continue;
    const staged = await stagedUnder(view, usersOwn, driver);
    const changesSize = staged.some(({ diskSize, storedSize }) => diskSize > 0 && diskSize !== storedSize);
    const byPath = new Map(staged.map((each) => [each.path, each]));
    for (const { path } of files) {
      const own = byPath.get(path);
      if (staged.length === 0 || changesSize || (own && await isUnlike(store, own))) found.push(path);
    }
  }
  return found;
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

async function stagedUnder(view: Git, options: readonly string[], driver: string): Promise<Staged[]> {
  const listing = await view.with({ GIT_LITERAL_PATHSPECS: "0" })
    .optional([...options, "ls-files", "-z", "--stage", "--debug", "--", `:(attr:filter=${driver})`]);
  const entries = [...(listing ?? "").matchAll(/^100\d+ (\w+) \d\t([^\0]*)\0[^]*?size: (\d+)/gm)];
  const stdin = entries.map(([, id]) => `${id}\n`).join("");
  const sizes = (await view.text(["cat-file", "--batch-check=%(objectsize)"], { stdin })).split("\n");
  return entries.map(([, id = "", path = "", size], at) => ({
    path,
    id,
    diskSize: Number(size),
    storedSize: Number(sizes[at]),
  }));
}

/** Whether the stored file and the one on disk have no line in common, as under a cipher that keeps the length. */
async function isUnlike(store: Store, { path, id, storedSize }: Staged): Promise<boolean> {
  const file = join(store.repository.root, path);
  const { isFile, size } = await Deno.lstat(file);
  if (!isFile || storedSize < MIN_COMPARED_BYTES) return false;
  if (size > MAX_COMPARED_BYTES) return true;
  const linesOf = (bytes: Uint8Array): Set<string> =>
    new Set(new TextDecoder().decode(bytes).split("\n").filter((line) => /\p{L}/u.test(line)));
  return linesOf(await Deno.readFile(file)).isDisjointFrom(
    linesOf(await store.readBlob(id, MAX_COMPARED_BYTES)),
  );
}
