// Data and documents that only look like the product's.
import { posix } from "node:path";
import { once } from "../../../core/once.ts";
import { isDocument, isTestPath, languageOf } from "../../../languages/paths.ts";
import { codeOf, type Version } from "../../reading/edited_file.ts";
import type { Bench } from "../bench.ts";
import { readUnchanged } from "../versions.ts";
import { isForTestsAlone, MAX_USERS } from "./users.ts";

const VECTORS = /(?:^|\/)(?:test[-_]?)?(?:vectors|cases)\//i;
const FENCED = /^ {0,3}```[^]*?^ {0,3}```/gm;

/** The edited paths that on the base are a test's recorded output or its table, or whose edited examples Cargo runs. */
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
  const examplesOf = (version: Version | undefined): string => `${version?.lines.join("").match(FENCED)}`;
  const found = new Set<string>();
  for (const [path, [first, second]] of Map.groupBy(versions, ({ path }) => path)) {
    if (
      languageOf(path) || isTestPath(path) || !change.files.some((file) => file.path === path && file.before)
    ) continue;
    const isData = isDocument(path)
      ? examplesOf(first) !== examplesOf(second) &&
        await isRead(path, "rest", /\bdoc ?= ?include_str! ?\("([^"]+)"/g)
      : await isRead(path, "rest", /\.toMatchFileSnapshot\(["']([^"']+)["']/g) ||
        ((VECTORS.test(path) ||
          (/(?:^|\/)src\//.test(path) && await isRead(path, "tests", /\binclude_str! ?\("([^"]+)"/g))) &&
          await isForTestsAlone(bench, path));
    if (isData) found.add(path);
  }
  return found;
}
