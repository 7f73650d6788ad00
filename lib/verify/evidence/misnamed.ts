// Files whose names mislead as to whether they are tests or source.
import { posix } from "node:path";
import { isRunnerSettingsFile } from "../../checks/runner_settings.ts";
import {
  isDocument,
  isInSupportFolder,
  isTestPath,
  languageOf,
  mayBeMisnamed,
} from "../../languages/paths.ts";
import type { Source } from "../../languages/source.ts";
import type { Version } from "../reading/edited_file.ts";
import type { Bench } from "./bench.ts";
import { readUnchanged } from "./versions.ts";

const MAX_USERS = 50;
const TEST_LIBRARY =
  /^(?:vitest|@jest\/|node:test$|sinon$|chai$|pytest$|unittest\b|mock$|testing$|github\.com\/stretchr\/|org\.(?:junit|mockito)\.|minitest\b|rspec\b|gtest\/)/;

/**
 * The changed paths that only look like tests: no version of them checks anything, and the project's source imports
 * them. For a file that the base has, the base must import it, so that a change cannot free a helper by importing it.
 */
export async function misnamedSource(
  { store, change }: Bench,
  versions: Iterable<Version>,
  reported: ReadonlySet<string>,
): Promise<Set<string>> {
  const found = new Set<string>();
  // With only an exit code, any script may be a test.
  if (reported.size === 0) return found;
  for (const [path, both] of Map.groupBy(versions, ({ path }) => path)) {
    if (!mayBeMisnamed(path) || reported.has(path) || !both.every(({ source }) => checksNothing(source))) {
      continue;
    }
    const { tree } = change.files.some((file) => file.path === path && file.before)
      ? change.base
      : change.head;
    const { name } = posix.parse(path);
    const naming = (await store.filesNaming(tree, [name])).filter((other) =>
      languageOf(other) === languageOf(path) && !isTestPath(other) && !isRunnerSettingsFile(other) &&
      !reported.has(other)
    );
    const importsIt = (source: Source | undefined): boolean =>
      checksNothing(source) && importsModule(source, name);
    if ((await readUnchanged(store, tree, new Set(naming))).some(({ after }) => importsIt(after?.source))) {
      found.add(path);
    }
  }
  return found;
}

/** The changed paths that only look like source: on the base they stand among helpers, load a test library, and serve only tests. */
export async function misnamedSupport(bench: Bench, versions: Iterable<Version>): Promise<Set<string>> {
  const old = new Map(bench.change.files.map(({ path, before }) => [path, before?.id]));
  const found = new Set<string>();
  for (const { path, id, source } of versions) {
    const isLikely = old.get(path) === id && isInSupportFolder(path) && importsTestLibrary(source);
    if (isLikely && await isForTestsAlone(bench, path) && !await hasOwnTests(bench, path)) found.add(path);
  }
  return found;
}

export function importsTestLibrary(source: Source | undefined): boolean {
  return source?.imports.some((name) => TEST_LIBRARY.test(name)) ?? false;
}

/** Whether tests of the base name a file, and no other source imports it or, for data, names it. */
export async function isForTestsAlone({ store, change }: Bench, path: string): Promise<boolean> {
  const { dir, name, base } = posix.parse(path);
  const isByFolder = isInSupportFolder(path) &&
    (path.endsWith(".go") || /^(?:index|mod|__init__)$/.test(name));
  const word = !languageOf(path) ? base : isByFolder ? posix.basename(dir) : name;
  const naming = (await store.filesNaming(change.base.tree, [word]))
    .filter((other) => other !== path && !isDocument(other));
  const others = naming.filter((other) => !isTestPath(other));
  if (others.length === naming.length || others.length > MAX_USERS) return false;
  if (!languageOf(path) || !isInSupportFolder(path)) return others.length === 0;
  const users = await readUnchanged(store, change.base.tree, new Set(others));
  return !users.some(({ after }) => importsModule(after?.source, word));
}

function importsModule(source: Source | undefined, name: string): boolean {
  return source?.imports.some((module) => module.split(/[/.:]+/).includes(name)) ?? false;
}

/** Helpers that a project ships to its users are tested like other source. */
async function hasOwnTests({ store, change }: Bench, path: string): Promise<boolean> {
  const { name } = posix.parse(path);
  return (await store.listTree(change.base.tree)).some((other) =>
    isTestPath(other.path) && posix.parse(other.path).name.replace(/^test_|[._-](?:test|spec)$/, "") === name
  );
}

function checksNothing(source: Source | undefined): source is Source {
  return source !== undefined &&
    source.tests.length + source.assertions.length + source.testRegions.length === 0;
}
