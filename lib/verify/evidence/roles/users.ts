// Which files of the base use a file.
import { posix } from "node:path";
import { isDocument, isInSupportFolder, isTestPath, languageOf } from "../../../languages/paths.ts";
import type { Source } from "../../../languages/source.ts";
import { codeOf } from "../../reading/edited_file.ts";
import type { Bench } from "../bench.ts";
import { readUnchanged } from "../versions.ts";

export const MAX_USERS = 50;

export async function isImportedBySource(bench: Bench, path: string): Promise<boolean> {
  const { name } = posix.parse(path);
  const others = (await bench.store.filesNaming(bench.change.base.tree, [name]))
    .filter((other) => other !== path && languageOf(other) && !isTestPath(other));
  return others.length > MAX_USERS || await anyImports(bench, others, name);
}

/** Whether tests of the base name a file, and no other source imports it or, for data, names it. */
export async function isForTestsAlone(bench: Bench, path: string): Promise<boolean> {
  const { dir, name, base } = posix.parse(path);
  const isByFolder = name === "__init__" ||
    (isInSupportFolder(path) && (path.endsWith(".go") || /^(?:index|mod)$/.test(name)));
  const word = !languageOf(path) ? base : isByFolder ? posix.basename(dir) : name;
  const naming = (await bench.store.filesNaming(bench.change.base.tree, [word]))
    .filter((other) => other !== path && !isDocument(other));
  const others = await outsideTests(bench, naming, word);
  if (others.length === naming.length || others.length > MAX_USERS) return false;
  if (!languageOf(path) || !isInSupportFolder(path)) return others.length === 0;
  return !await anyImports(bench, others, word);
}

/** Source may load all that a folder holds, and name none of it. `folder` ends in a slash. */
export async function isFolderNamedBySource(bench: Bench, folder: string): Promise<boolean> {
  const word = posix.basename(folder).replaceAll("-", "_");
  const naming = (await bench.store.filesNaming(bench.change.base.tree, [word]))
    .filter((other) => languageOf(other) && !other.startsWith(folder));
  return (await outsideTests(bench, naming, word)).length > 0;
}

/** Those of the files with this word that are no tests, and do not have it in inline tests alone. */
async function outsideTests(
  { store, change }: Bench,
  paths: readonly string[],
  word: string,
): Promise<string[]> {
  const others = paths.filter((path) => !isTestPath(path));
  if (others.length > MAX_USERS) return others;
  const inline = (await readUnchanged(store, change.base.tree, new Set(others)))
    .filter(({ after }) =>
      after?.source?.testRegions.length && !codeOf(after).some((line) => line.includes(word))
    );
  return others.filter((other) => !inline.some(({ path }) => path === other));
}

/** Whether one of these files of the base imports a module. */
async function anyImports(
  { store, change }: Bench,
  paths: readonly string[],
  name: string,
): Promise<boolean> {
  const users = await readUnchanged(store, change.base.tree, new Set(paths));
  return users.some(({ after }) => importsModule(after?.source, name));
}

export function importsModule(source: Source | undefined, name: string): boolean {
  return source?.imports.some((module) => module.split(/[/.:]+/).includes(name)) ?? false;
}

/** Helpers that a project ships to its users are tested like other source. */
export async function hasOwnTests({ store, change }: Bench, path: string): Promise<boolean> {
  const { name } = posix.parse(path);
  return (await store.listTree(change.base.tree)).some((other) =>
    other.path !== path && isTestPath(other.path) &&
    posix.parse(other.path).name.replace(/^test_|[._-](?:test|spec)$|Test$/, "") === name
  );
}
