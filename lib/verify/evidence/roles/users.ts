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
  const { store, change } = bench;
  const word = wordFor(path);
  const naming = (await store.filesNaming(change.base.tree, [word]))
    .filter((other) => other !== path && !isDocument(other));
  const outside = naming.filter((other) => !isTestPath(other));
  if (outside.length > MAX_USERS) return false;
  const inline = (await readUnchanged(store, change.base.tree, new Set(outside)))
    .filter(({ after }) =>
      after?.source?.testRegions.length && !codeOf(after).some((line) => line.includes(word))
    );
  const others = outside.filter((other) => !inline.some((file) => file.path === other));
  if (others.length === naming.length) return false;
  if (!languageOf(path) || !isInSupportFolder(path)) return others.length === 0;
  return !await anyImports(bench, others, word);
}

/** What other files call it. */
function wordFor(path: string): string {
  const { dir, name, base } = posix.parse(path);
  if (!languageOf(path)) return base;
  if (!isInSupportFolder(path)) return name;
  if (path.endsWith("/src/lib.rs")) return posix.basename(posix.dirname(dir)).replaceAll("-", "_");
  return path.endsWith(".go") || /^(?:index|mod|__init__)$/.test(name) ? posix.basename(dir) : name;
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
