import type { TestDefinition } from "../../languages/source.ts";
import { codeOf, type EditedFile, editsTests, isWithinSpans, type Version } from "./edited_file.ts";
import { type RemovedCode, withNewNames } from "./removed_code.ts";
import { editsIn } from "./test_edits.ts";
import { wordsIn } from "./words.ts";

/** A line that loads a module, or one of several lines that list what it loads. */
const LOADING =
  /^(?:(?:import|from|use|package|#include|require\w*)\b[^=;]*;?|(?:const|let|var) [\w\s,:{}$]+= require\([^()]*\);?|\} (?:from |= require\()\S+|[\w\s,{}$]*\)?|(?:\w+ )?"[\w./-]+")$/;

const FIELD = /\b(\w+): ?(?:[\w.]+|"[^"]*"|'[^']*'|\[\])(?:, ?)?/g;

/** The words that the source did not have. A compiler makes tests give a value for a new field. */
export function freshWords(files: readonly EditedFile[]): Set<string> {
  const on = (side: "before" | "after"): Set<string> =>
    new Set(files.filter(({ role }) => role === "source").flatMap((file) => wordsIn(codeOf(file[side]))));
  return on("after").difference(on("before"));
}

/**
 * Whether the edits to tests only reach the code in another way: by another path, name or signature. No check is weaker,
 * and what stands outside the tests is as it was, imports, renames and values for `fresh` fields aside.
 */
export function isOnlyRewired(
  testFiles: readonly EditedFile[],
  removed: RemovedCode,
  fresh: ReadonlySet<string>,
): boolean {
  const edited = testFiles.filter(editsTests);
  const respelled = (line: string): string =>
    withNewNames(removed, line).replace(FIELD, (text, name) => fresh.has(name) ? "" : text).trim();
  const around = (side: "before" | "after"): string =>
    edited.flatMap((file) => outsideTests(file, file[side], respelled))
      .map((line) => line.replace(/,? {0,2}(?=[})]|$)/g, "")).sort().join("\n");
  return around("before") === around("after") &&
    edited.every((file) => editsIn(file, edited).weakened.length === 0);
}

/** Whether a test still asserts in the same way, with all the numbers and strings that it had, and no other but for `fresh` fields. */
export function hasSameValues(
  old: TestDefinition,
  now: TestDefinition | undefined,
  fresh: ReadonlySet<string>,
): boolean {
  // A failure's message may quote the call, under whichever name that has.
  const values = ({ tokens, names }: TestDefinition): string =>
    tokens.filter((_, at) =>
      tokens[at - 1] !== ":" || !fresh.has(tokens[at - 2] ?? "") || old.tokens.includes(tokens[at - 2] ?? "")
    )
      .filter((token) => /^(?:\d|["'`]|(?:true|false)$)/i.test(token)).join().replace(/['`]/g, '"')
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

function outsideTests(
  { role }: EditedFile,
  version: Version | null,
  respelled: (line: string) => string,
): string[] {
  if (!version?.source) return version ? [version.id] : [];
  const { lines, tests, testRegions } = version.source;
  return lines.filter((_, at) =>
    (role === "test" || isWithinSpans(at + 1, testRegions)) && !isWithinSpans(at + 1, tests)
  ).map(respelled).filter((text) => !LOADING.test(text));
}
