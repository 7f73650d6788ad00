import { escapeName, oneLine } from "../../core/plain_text.ts";
import { canonical } from "../../languages/edits/pairing.ts";
import type { Sighting, TestDefinition } from "../../languages/source.ts";
import { codeOf, type EditedFile, editsTests, isWithinSpans, type Version } from "./edited_file.ts";
import { type RemovedCode, withNewNames } from "./removed_code.ts";
import { editsIn, type TestEdit } from "./test_edits.ts";
import { wordsIn } from "./words.ts";

/** A line that loads a module, or one of several lines that list what it loads. */
const LOADING =
  /^(?:(?:import|from|use|package|#include|require\w*)\b[^=;]*;?|(?:const|let|var) [\w\s,:{}$]+= require\([^()]*\);?|\} (?:from |= require\()\S+|[\w\s,{}$]*\)?|(?:\w+ )?"[\w./-]+")$/;

const VALUE = /"[^"]*"|'[^']*'|`[^`]*`|\b\d[\w.]*|\b(?:[tT]rue|[fF]alse)\b/g;
const SUBSTANCE = new RegExp(
  `${VALUE.source}|[-+*/%<>!=?&|]+|\\b(?:return|if|unless|try|catch|except|rescue|not|or|def|function|func|fn|lambda|None|null|nil)\\b`,
  "g",
);
const FIELD = /\b(\w+): ?(?:[\w.]+|"[^"]*"|'[^']*'|\[\])(?:, ?)?/g;

/** The words that the source did not have. A compiler makes tests give a value for a new field. */
export function freshWords(files: readonly EditedFile[]): Set<string> {
  const on = (side: "before" | "after"): Set<string> =>
    new Set(files.filter(({ role }) => role === "source").flatMap((file) => wordsIn(codeOf(file[side]))));
  return on("after").difference(on("before"));
}

/**
 * Whether the edits to tests only reach the code in another way: by another path, name or signature. No check is weaker,
 * and what stands outside the tests has the values and the logic that it had, values for `fresh` fields aside.
 */
export function isOnlyRewired(
  testFiles: readonly EditedFile[],
  removed: RemovedCode,
  fresh: ReadonlySet<string>,
): boolean {
  const edited = testFiles.filter(editsTests);
  const substance = (version: Version | null, file: EditedFile): string[] =>
    version && !version.source
      ? [version.id]
      : outsideTests(file, version).flatMap(({ text }) =>
        withNewNames(removed, text).replace(FIELD, (whole, name) => fresh.has(name) ? "" : whole).match(
          SUBSTANCE,
        ) ?? []
      );
  const around = (side: "before" | "after"): string =>
    edited.flatMap((file) => substance(file[side], file)).sort().join("\n");
  return around("before") === around("after") &&
    edited.every((file) => editsIn(file, edited).weakened.length === 0);
}

/** The first value that a snapshot, a data file, a helper or a table of these files had, and no edited file of the tests has. */
export function lostValue(
  files: readonly EditedFile[],
  edited: readonly EditedFile[],
  removed: RemovedCode,
): TestEdit | undefined {
  const valuesIn = (version: Version | null, text: string): string[] =>
    (version?.source ? text.match(VALUE) ?? [] : [text.trim()]).map(canonical);
  const kept = new Set(
    edited.flatMap(({ after }) => (after?.lines ?? []).flatMap((text) => valuesIn(after, text))),
  );
  for (const file of files.filter((file) => edited.includes(file))) {
    const isLost = (text: string): boolean => !valuesIn(file.before, text).every((value) => kept.has(value));
    const lost = outsideTests(file, file.before).find(({ text }) =>
      isLost(text) && isLost(withNewNames(removed, text))
    );
    if (!lost) continue;
    const text = `${escapeName(file.path)} no longer has \`${oneLine(lost.text, 80)}\``;
    return {
      file: file.path,
      line: file.hunks.find(({ old }) => old.end >= lost.line)?.new.start ?? 1,
      test: null,
      text,
    };
  }
  return undefined;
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

function outsideTests({ role }: EditedFile, version: Version | null): Sighting[] {
  const { lines = version?.lines ?? [], tests, testRegions } = version?.source ?? {};
  return lines.map((text, at) => ({ line: at + 1, text: text.trim() })).filter(({ line, text }) =>
    text !== "" && (!version?.source ||
      ((role === "test" || isWithinSpans(line, testRegions)) && !isWithinSpans(line, tests) &&
        !LOADING.test(text)))
  );
}
