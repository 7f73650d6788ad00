// Files whose names mislead as to whether they are tests or source.
import { posix } from "node:path";
import { runsScript } from "../../checks/cmake_lists.ts";
import { isRunnerSettingsFile } from "../../checks/runner_settings.ts";
import { JAVASCRIPT } from "../../checks/runners/javascript/ecosystem.ts";
import { setupFilesOf } from "../../checks/runners/javascript/setup_files.ts";
import { TreeFiles } from "../../checks/tree_files.ts";
import { once } from "../../core/once.ts";
import type { Store } from "../../git/store.ts";
import {
  isDocument,
  isInSupportFolder,
  isTestPath,
  languageOf,
  mayBeMisnamed,
} from "../../languages/paths.ts";
import type { Definition, Source } from "../../languages/source.ts";
import { isWithinSpans, type Version } from "../reading/edited_file.ts";
import type { Bench } from "./bench.ts";
import { readUnchanged } from "./versions.ts";

const MAX_USERS = 50;
const CHECKER = /^_?(?:assert|expect|check|verify|must)/i;
/** At the top of the repository, where the product's own helpers seldom stand. */
const HELPERS = /^(?:support|helpers|matchers)\//;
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

/**
 * The changed paths that only look like source, and on the base serve only tests: they stand among helpers and load a
 * test library or assert, the runner's settings have them set it up or run them, or they are compiled for tests alone.
 */
export async function misnamedSupport(bench: Bench, versions: Iterable<Version>): Promise<Set<string>> {
  const old = new Map(bench.change.files.map(({ path, before }) => [path, before?.id]));
  const { store, change: { base, head } } = bench;
  const setsUp = once(async () => setupFilesOf(await TreeFiles.of(store, base.tree)));
  const found = new Set<string>();
  for (const { path, id, source } of versions) {
    if (old.get(path) === undefined && await isTestModule(store, head.tree, path)) found.add(path);
    if (old.get(path) !== id) continue;
    if (await isTestModule(store, base.tree, path) || await isCtestScript(store, base.tree, path)) {
      found.add(path);
    }
    const isSupport = JAVASCRIPT.files.test(path) && (await setsUp())(path)
      ? !await isImportedBySource(bench, path)
      : looksLikeHelper(path, source) && await isForTestsAlone(bench, path);
    if (isSupport && !await hasOwnTests(bench, path)) found.add(path);
  }
  return found;
}

function looksLikeHelper(path: string, source: Source | undefined): boolean {
  return isInSupportFolder(path) && importsTestLibrary(source) ||
    (HELPERS.test(path) && checkersIn(source).length > 0);
}

/** The functions that assert, and are named for it. */
export function checkersIn(source: Source | undefined): Definition[] {
  return source?.definitions.filter((definition) =>
    CHECKER.test(definition.name) && source.assertions.some(({ line }) => isWithinSpans(line, [definition]))
  ) ?? [];
}

async function isImportedBySource(bench: Bench, path: string): Promise<boolean> {
  const { name } = posix.parse(path);
  const others = (await bench.store.filesNaming(bench.change.base.tree, [name]))
    .filter((other) => other !== path && languageOf(other) && !isTestPath(other));
  return others.length > MAX_USERS || await anyImports(bench, others, name);
}

export function importsTestLibrary(source: Source | undefined): boolean {
  return source?.imports.some((name) => TEST_LIBRARY.test(name)) ?? false;
}

/** Whether tests of the base name a file, and no other source imports it or, for data, names it. */
export async function isForTestsAlone(bench: Bench, path: string): Promise<boolean> {
  const { store, change } = bench;
  const { dir, name, base } = posix.parse(path);
  const isByFolder = isInSupportFolder(path) &&
    (path.endsWith(".go") || /^(?:index|mod|__init__)$/.test(name));
  const word = !languageOf(path) ? base : isByFolder ? posix.basename(dir) : name;
  const naming = (await store.filesNaming(change.base.tree, [word]))
    .filter((other) => other !== path && !isDocument(other));
  const others = naming.filter((other) => !isTestPath(other));
  if (others.length === naming.length || others.length > MAX_USERS) return false;
  if (!languageOf(path) || !isInSupportFolder(path)) return others.length === 0;
  return !await anyImports(bench, others, word);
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

/** Whether only a `#[cfg(test)] mod` leads to a Rust file. */
async function isTestModule(store: Store, tree: string, path: string): Promise<boolean> {
  const [, folder = "", name] = /^(.*?)\/(\w+)(?:\/mod)?\.rs$/.exec(path) ?? [];
  if (name === undefined || name === "lib" || name === "main") return false;
  const parents = [...["lib", "main", "mod"].map((stem) => `${folder}/${stem}.rs`), `${folder}.rs`];
  const declares = new RegExp(`\\bmod ${name};`);
  const verdicts: boolean[] = [];
  for (const { path: parent, after } of await readUnchanged(store, tree, new Set(parents))) {
    const at = after?.source?.lines.findIndex((line) => declares.test(line)) ?? -1;
    if (at === -1) continue;
    verdicts.push(
      isWithinSpans(at + 1, after?.source?.testRegions) || await isTestModule(store, tree, parent),
    );
  }
  return verdicts.length > 0 && verdicts.every(Boolean);
}

async function isCtestScript(store: Store, tree: string, path: string): Promise<boolean> {
  if (!path.endsWith(".cmake")) return false;
  const name = posix.basename(path);
  const naming = await readUnchanged(
    store,
    tree,
    new Set((await store.filesNaming(tree, [name])).slice(0, MAX_USERS)),
  );
  return naming.some(({ after }) => runsScript(after?.lines.join("") ?? "", name));
}
