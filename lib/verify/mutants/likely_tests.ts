import { posix } from "node:path";
import type { WantedTest } from "../../checks/results.ts";
import { allFinished } from "../../core/limiter.ts";
import { isTestPath } from "../../languages/paths.ts";
import type { Bench } from "../evidence/bench.ts";
import { wanting } from "../evidence/mixed_trees.ts";
import { editsTests, isWithinSpans, type Version } from "../reading/edited_file.ts";
import { definitionsOf } from "../reading/vanished/removed_code.ts";

/** A shorter suite takes less time whole than a second start of its runner does. */
const MIN_SPLIT_SECONDS = 2;

/**
 * The suite's files in the order in which they most likely notice a line: the change's own, those that name its function
 * or its file, and the rest. An undefined set is the whole suite.
 */
export async function testsInTurn(
  bench: Bench,
  version: Version,
  line: number,
): Promise<(WantedTest[] | undefined)[]> {
  const { head } = await bench.get("suites");
  if (!head?.tests || head.seconds < MIN_SPLIT_SECONDS) return [undefined];
  const sets = splitSuite(new Set(head.tests.map(({ file }) => file)), await nearTests(bench, version, line));
  return sets.length > 1 ? sets.map(wanting) : [undefined];
}

/** The change's own test files, and those that name a line's function or file. */
export async function nearTests(bench: Bench, version: Version, line: number): Promise<string[][]> {
  const [{ head }, files] = await allFinished([bench.get("suites"), bench.get("files")]);
  const names = definitionsOf(version).filter((definition) => isWithinSpans(line, [definition])).map((
    { name },
  ) => name);
  const reported = new Set(head?.tests?.map(({ file }) => file));
  const naming = await testFilesNaming(bench, [...names, posix.parse(version.path).name], reported);
  return [files.filter(editsTests).map(({ path }) => path), naming];
}

/** Each file once. A group that holds most of what is left narrows nothing down, and goes with the rest. */
export function splitSuite(all: ReadonlySet<string>, groups: readonly (readonly string[])[]): string[][] {
  let rest = new Set(all);
  const sets: string[][] = [];
  for (const group of groups) {
    const set = rest.intersection(new Set(group));
    if (set.size === 0 || set.size > rest.size / 2) continue;
    sets.push([...set]);
    rest = rest.difference(set);
  }
  return [...sets, [...rest]];
}

/** The change's test files that hold one of these words. `reported` are those in which the runner found tests. */
export async function testFilesNaming(
  { store, change }: Bench,
  words: readonly string[],
  reported: ReadonlySet<string>,
): Promise<string[]> {
  return (await store.filesNaming(change.head.tree, words)).filter((path) =>
    reported.has(path) || isTestPath(path)
  );
}
