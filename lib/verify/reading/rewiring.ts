import type { TestDefinition } from "../../languages/source.ts";
import { type EditedFile, editsTests, isWithinSpans, type Version } from "./edited_file.ts";
import { type RemovedCode, withNewNames } from "./removed_code.ts";
import { editsIn } from "./test_edits.ts";

/** A line that loads a module, or one of several lines that list what it loads. */
const LOADING =
  /^(?:(?:import|from|use|package|#include|require\w*)\b[^=;]*;?|(?:const|let|var) [\w\s,:{}$]+= require\([^()]*\);?|\} (?:from |= require\()\S+|[\w\s,{}$]*\)?|(?:\w+ )?"[\w./-]+")$/;

/**
 * Whether the edits to tests only reach the code in another way: by another path, name or signature. No check is weaker,
 * and what stands outside the tests is as it was, imports and renames aside.
 */
export function isOnlyRewired(testFiles: readonly EditedFile[], removed: RemovedCode): boolean {
  const edited = testFiles.filter(editsTests);
  const around = (side: "before" | "after"): string =>
    edited.flatMap((file) => outsideTests(file, file[side]))
      .map((line) => withNewNames(removed, line)).sort().join("\n");
  return around("before") === around("after") &&
    edited.every((file) => editsIn(file, edited).weakened.length === 0);
}

/** Whether a test still asserts in the same way, with all the numbers and strings that it had and no other. */
export function hasSameValues(old: TestDefinition, now: TestDefinition | undefined): boolean {
  // A failure's message may quote the call, under whichever name that has.
  const values = ({ tokens, names }: TestDefinition): string =>
    tokens.filter((token) => /^(?:\d|["'`]|(?:true|false)$)/i.test(token)).join().replace(/['`]/g, '"')
      .replace(/\b\w+(?=\()/g, (word) => names.includes(word) ? "" : word);
  const operators = ({ tokens }: TestDefinition): string =>
    tokens.filter((token) => /^(?:[-+*/%?<>]|[<>]=|\|\||or)$/.test(token)).join();
  const byKind = ({ assertions }: TestDefinition): Map<string, unknown[]> =>
    Map.groupBy(assertions, ({ kind, relation }) => `${kind} ${relation.startsWith("not ")}`);
  if (now === undefined) return false;
  // Where a helper of the project does the asserting, only names may differ.
  const isWhole = old.assertions.length > 0
    ? byKind(old).entries().every(([kind, { length }]) => length <= (byKind(now).get(kind)?.length ?? 0))
    : now.tokens.length === old.tokens.length;
  return isWhole && values(old) === values(now) && operators(old) === operators(now);
}

function outsideTests({ role }: EditedFile, version: Version | null): string[] {
  if (!version?.source) return version ? [version.id] : [];
  const { lines, tests, testRegions } = version.source;
  return lines.filter((text, at) =>
    (role === "test" || isWithinSpans(at + 1, testRegions)) && !isWithinSpans(at + 1, tests) &&
    !LOADING.test(text.trim())
  );
}
