// Data and documents that only look like the product's.
import { posix } from "node:path";
import { once } from "../../../core/once.ts";
import { isDocument, isTestPath, languageOf } from "../../../languages/paths.ts";
import { codeOf, type Version } from "../../reading/edited_file.ts";
import type { Bench } from "../bench.ts";
import { readUnchanged } from "../versions.ts";
import { isFolderNamedBySource, isForTestsAlone, MAX_USERS } from "./users.ts";

/** Each takes a search of the tree. */
const MAX_FILES = 50;
const VECTORS = /^(?:test[-_]?)?vectors\//;
const FILE_SNAPSHOT = /\.toMatchFileSnapshot\(["']([^"']+)["']/g;
const INCLUDED = /\binclude_str! ?\("([^"]+)"/g;
const INCLUDED_AS_DOC = /\bdoc ?= ?include_str! ?\("([^"]+)"/g;

/** The edited paths that on the base are a test's recorded output or its table, or whose assertions Cargo runs. */
export async function testDataAmong(bench: Bench, versions: Iterable<Version>): Promise<Set<string>> {
  const { store, change } = bench;
  const readers = once(async () => {
    const paths = await store.filesNaming(change.base.tree, ["toMatchFileSnapshot", "include_str"]);
    return (await readUnchanged(store, change.base.tree, new Set(paths.slice(0, MAX_USERS))))
      .flatMap(({ before }) => before ?? []);
  });
  const isRead = async (path: string, part: "tests" | "rest", call: RegExp): Promise<boolean> =>
    (await readers()).some((reader) =>
      [...codeOf(reader, part).join("").matchAll(call)]
        .some(([, name = ""]) => posix.join(posix.dirname(reader.path), name) === path)
    );
  const isData = async (path: string): Promise<boolean> => {
    const folder = VECTORS.exec(path)?.[0];
    const isTable = folder
      ? !await isFolderNamedBySource(bench, folder)
      : /(?:^|\/)src\//.test(path) && await isRead(path, "tests", INCLUDED);
    return (isTable && await isForTestsAlone(bench, path)) || await isRead(path, "rest", FILE_SNAPSHOT);
  };
  const old = new Map(change.files.map(({ path, before }) => [path, before?.id]));
  const edited = [...Map.groupBy(versions, ({ path }) => path)]
    .filter(([path]) => old.get(path) && !languageOf(path) && !isTestPath(path));
  const found = new Set<string>();
  for (const [path, both] of edited.slice(0, MAX_FILES)) {
    const claimsOn = (isOld: boolean): Set<string> =>
      claimsIn(both.find(({ id }) => (id === old.get(path)) === isOld));
    if (
      isDocument(path)
        ? !claimsOn(true).isSubsetOf(claimsOn(false)) && await isRead(path, "rest", INCLUDED_AS_DOC)
        : await isData(path)
    ) found.add(path);
  }
  return found;
}

/** The lines that assert, without the names of what they call, which examples often have to follow. */
function claimsIn(version: Version | undefined): Set<string> {
  return new Set(
    version?.lines.filter((line) => /^\s*assert\w*!\(/.test(line))
      .map((line) => line.replace(/\b\w+(?:::|(?=\())|\s/g, "")),
  );
}
