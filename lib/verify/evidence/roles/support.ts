// Code that only looks like source.
import { posix } from "node:path";
import { runsScript } from "../../../checks/cmake_lists.ts";
import { JAVASCRIPT } from "../../../checks/runners/javascript/ecosystem.ts";
import { setupFilesOf } from "../../../checks/runners/javascript/setup_files.ts";
import { TreeFiles } from "../../../checks/tree_files.ts";
import { once } from "../../../core/once.ts";
import type { Store } from "../../../git/store.ts";
import { isInSupportFolder, isTestPath } from "../../../languages/paths.ts";
import type { Definition, Source } from "../../../languages/source.ts";
import { isWithinSpans, type Version } from "../../reading/edited_file.ts";
import type { Bench } from "../bench.ts";
import { readUnchanged } from "../versions.ts";
import { hasOwnTests, isForTestsAlone, isImportedBySource, MAX_USERS } from "./users.ts";

const CHECKER = /^_?(?:assert|expect|check|verify|must)/i;
/** At the top of the repository, where the product's own helpers seldom stand. */
const HELPERS = /^(?:support|helpers|matchers)\//;
const TEST_LIBRARY =
  /^(?:vitest|@jest\/|node:test$|sinon$|chai$|pytest$|unittest\b|mock$|testing$|github\.com\/stretchr\/|org\.(?:junit|mockito)\.|minitest\b|rspec\b|gtest\/)/;

/** As the standard library's `httptest`, or beside the code that it helps to test. */
const GO_HELPER = /(?:^|\/)(?:\w+test\/[^/]+|testing|test_?(?:util|helper)s?)\.go$/;
const IMPORT = /\b(?:import|require)\b/;
const TABLE = /(?:^|[/._-])(?:cases|fixtures?|vectors)\.\w+$/;

/**
 * The changed paths that on the base serve only tests: by what they hold and who uses them, because the runner's
 * settings have them set it up or run them, or because they are compiled for tests alone.
 */
export async function supportAmong(bench: Bench, versions: Iterable<Version>): Promise<Set<string>> {
  const old = new Map(bench.change.files.map(({ path, before }) => [path, before?.id]));
  const { store, change: { base, head } } = bench;
  const setsUp = once(async () => setupFilesOf(await TreeFiles.of(store, base.tree)));
  const found = new Set<string>();
  for (const { path, id, source } of versions) {
    if (isTestPath(path)) continue;
    if (old.get(path) === undefined && await isTestModule(store, head.tree, path)) found.add(path);
    if (old.get(path) !== id) continue;
    if (await isTestModule(store, base.tree, path) || await isCtestScript(store, base.tree, path)) {
      found.add(path);
    }
    const isSupport = (JAVASCRIPT.files.test(path) && (await setsUp())(path)) || isMostlyTests(source)
      ? !await isImportedBySource(bench, path)
      : GO_HELPER.test(path)
      ? importsTestLibrary(source)
      : source && looksLikeHelper(path, source) && await isForTestsAlone(bench, path);
    if (isSupport && !await hasOwnTests(bench, path)) found.add(path);
  }
  return found;
}

/** As a contract or shared examples, which test files run as their own. */
function isMostlyTests(source: Source | undefined): boolean {
  if (!source || source.testRegions.length > 0) return false;
  const tests = source.tests.filter(({ assertions }) => assertions.length > 0);
  const code = source.lines.flatMap((text, at) =>
    /\w/.test(text) && !source.imports.some((name) => text.includes(name) && IMPORT.test(text)) ? at + 1 : []
  );
  return tests.length > 0 && code.filter((line) => isWithinSpans(line, tests)).length * 2 >= code.length;
}

function looksLikeHelper(path: string, source: Source): boolean {
  const asserts = checkersIn(source).length > 0;
  return (isInSupportFolder(path) && (importsTestLibrary(source) || (asserts && path.endsWith(".rs")))) ||
    (HELPERS.test(path) && asserts) || (TABLE.test(path) && !source.runnable) ||
    source.lines.some((line) => line.startsWith("@pytest.fixture"));
}

/** The functions that assert, and are named for it. */
export function checkersIn(source: Source | undefined): Definition[] {
  return source?.definitions.filter((definition) =>
    CHECKER.test(definition.name) && source.assertions.some(({ line }) => isWithinSpans(line, [definition]))
  ) ?? [];
}

export function importsTestLibrary(source: Source | undefined): boolean {
  return source?.imports.some((name) => TEST_LIBRARY.test(name)) ?? false;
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
