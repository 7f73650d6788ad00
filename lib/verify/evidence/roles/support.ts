// Code that only looks like source.
import { posix } from "node:path";
import { runsScript } from "../../../checks/settings/cmake_lists.ts";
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
import {
  hasOwnTests,
  isFolderNamedBySource,
  isForTestsAlone,
  isImportedBySource,
  MAX_USERS,
} from "./users.ts";

const CHECKER = /^_?(?:assert|expect|check|verify|must)/i;
/** At the top of the repository, where the product's own helpers seldom stand. */
const HELPERS = /^(?:support|helpers|matchers)\//;
const TEST_LIBRARY =
  /^(?:vitest|@jest\/|node:test$|sinon$|chai$|pytest$|unittest\b|mock$|testing$|github\.com\/stretchr\/|org\.(?:junit|mockito)\.|minitest\b|rspec\b|gtest\/)/;

/** As the standard library's `httptest`. */
const GO_PACKAGE = /^(?:.*\/)?\w+test\/(?=[^/]+\.go$)/;
const GO_FILE = /(?:^|\/)(?:testing|test_?(?:util|helper)s?)\.go$/;
const RUST_CRATE = /^(.*[-_]test(?:kit|[-_]?(?:utils?|support|helpers?))\/)src\/.*\.rs$/;
const IMPORT = /\b(?:import|require)\b/;
const TABLE = /\w[._-](?:cases|fixtures?)\.\w+$/;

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
    const isSupport = JAVASCRIPT.files.test(path) && (await setsUp())(path)
      ? !await isImportedBySource(bench, path)
      : source && await servesTests(bench, path, source);
    if (isSupport && !await hasOwnTests(bench, path)) found.add(path);
  }
  return found;
}

/** Each of these could also be a product that is made for others' tests, which is why each asks for more than a name. */
async function servesTests(bench: Bench, path: string, source: Source): Promise<boolean> {
  const { store, change: { base } } = bench;
  const home = GO_PACKAGE.exec(path)?.[0] ?? RUST_CRATE.exec(path)?.[1];
  if (isMostlyTests(source)) return !await isImportedBySource(bench, path);
  if (GO_FILE.test(path)) return importsTestLibrary(source);
  if (home) {
    const hasTests = source.testRegions.length > 0 ||
      (await store.listTree(base.tree)).some((other) =>
        other.path.startsWith(home) && isTestPath(other.path)
      );
    return !hasTests && source.assertions.length > 0 && !await isFolderNamedBySource(bench, home);
  }
  const isHelper = isInSupportFolder(path) && importsTestLibrary(source) ||
    (TABLE.test(path) && !source.runnable) ||
    (HELPERS.test(path) && checkersIn(source).length > 0 &&
      !await isFolderNamedBySource(bench, path.replace(/\/.*/s, "/"))) ||
    (isOnlyFixtures(source) && (await store.filesNaming(base.tree, ["pytest11"])).length === 0);
  return isHelper && await isForTestsAlone(bench, path);
}

/** As a contract or shared examples, which test files run as their own. */
function isMostlyTests({ tests, testRegions, lines, imports }: Source): boolean {
  const asserting = tests.filter(({ assertions }) => assertions.length > 0);
  if (asserting.length === 0 || testRegions.length > 0) return false;
  const isImport = (text: string): boolean =>
    IMPORT.test(text) && imports.some((name) => text.includes(name));
  const code = lines.flatMap((text, at) => /\w/.test(text) && !isImport(text) ? at + 1 : []);
  return code.filter((line) => isWithinSpans(line, asserting)).length * 2 >= code.length;
}

function isOnlyFixtures({ lines }: Source): boolean {
  const fixtures = lines.filter((line) => line.startsWith("@pytest.fixture")).length;
  return fixtures > 0 && fixtures === lines.filter((line) => /^(?:async )?def |^\s*class /.test(line)).length;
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
