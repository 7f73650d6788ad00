import { escapeName, oneLine } from "../../core/plain_text.ts";
import { isDocument } from "../../languages/paths.ts";
import type { Source, TestDefinition } from "../../languages/source.ts";
import { followsFiles, isCmakeList } from "./build_scripts.ts";
import { type EditedFile, editsTests, isWithinSpans, type Version } from "./edited_file.ts";
import { reachedFrom } from "./new_code.ts";
import { type RemovedCode, removedWord, withNewNames } from "./vanished/removed_code.ts";
import { editsIn, type TestEdit } from "./test_edits.ts";
import { wordsIn } from "./words.ts";

/** A line that loads a module, or one of several lines that list what it loads. */
export const LOADING =
  /^(?:(?:import|from|use|package|#include|require\w*)\b[^=;]*;?|(?:const|let|var) [\w\s,:{}$]+= require\([^()]*\);?|\} (?:from |= require\()\S+|[\w\s,{}$]*\)?|(?:\w+ )?"[\w./-]+")$/;

/** What differs between CommonJS and an ES module, in one spelling. */
const MODULE_SYNTAX: readonly [RegExp, string][] = [
  [/^["']use strict["'];?$|^(?:module\.exports =|export) \{[\w\s,$]*(?:\};?)?$/, ""],
  [/^(?:module\.)?exports\.(?=[\w$]+ = )/, "const "],
  [/^(?:module\.exports =|export default|export) /, ""],
  [
    /= JSON\.parse\((?:fs\.)?readFileSync\(new URL\((["'][^"']+["']), import\.meta\.url\)(?:, ["'][\w-]+["'])?\)\)/,
    "= require($1)",
  ],
];

const VALUE = /\b(?:\d[\d.]*|[tT]rue\b|[fF]alse\b)/g;
const SNAPSHOT_TITLE = /^exports\[`.*?`\]/;
const FIELD = /\b(\w+): ?(?:[\w.]+|"[^"]*"|'[^']*'|\[\])(?:, ?)?/g;

/**
 * Whether the edits to tests only reach the code in another way: by another path, name or signature. No check is weaker,
 * and what stands outside the tests is as it was, imports, renames and values for `fresh` fields aside.
 */
export function isOnlyRewired(
  testFiles: readonly EditedFile[],
  removed: RemovedCode,
): boolean {
  const edited = testFiles.filter(editsTests);
  const added = removed.fresh.difference(
    new Set(edited.flatMap((file) => wordsIn(linesAround(file, file.before)))),
  );
  const respelled = (line: string): string =>
    withNewNames(removed, line).replace(FIELD, (text, name) => added.has(name) ? "" : text)
      .replace(/,? {0,2}(?=[})]|$)/g, "");
  const around = (side: "before" | "after"): string =>
    edited.flatMap((file) => linesAround(file, file[side]).map(respelled))
      .filter((line) => !LOADING.test(line)).sort().join("\n");
  return around("before") === around("after") &&
    edited.every((file) => editsIn(file, edited).weakened.length === 0);
}

/**
 * For each file of the tests, its first line outside a test that none of them has now, even by the new names. Where
 * every rename left its code as it was, only data counts, such as a snapshot, and the assertions, figures and truth
 * values of lines that are not about removed code. What only the `gone` tests used may leave with them.
 */
export function lostLines(
  edited: readonly EditedFile[],
  removed: RemovedCode,
  gone: readonly TestDefinition[],
): Map<EditedFile, TestEdit> {
  const isPure = removed.names.isDisjointFrom(new Set(removed.renamed.keys()));
  const heeded = edited.filter((file) =>
    !isDocument(file.path) && !(isCmakeList(file) && followsFiles(file, edited))
  );
  const figuresOf = (line: string): string[] =>
    removedWord(removed, [line]) ? [] : line.replace(/"[^"]*"|'[^']*'/g, "").match(VALUE) ?? [];
  const assertionsOf = ({ role }: EditedFile, { assertions, tests, testRegions }: Source): string[] =>
    assertions.filter(({ line, text }) =>
      (role === "test" || isWithinSpans(line, testRegions)) && !isWithinSpans(line, tests) &&
      !removedWord(removed, [text])
    ).map(({ text }) => text);
  const linesOn = (file: EditedFile, version: Version | null): string[] =>
    (version?.source
      ? linesAround(file, version).filter((line) => !LOADING.test(line)).flatMap((line) =>
        isPure ? figuresOf(line) : line
      ).concat(isPure ? assertionsOf(file, version.source) : [])
      : version?.lines ?? [])
      .map((line) => line.replace(SNAPSHOT_TITLE, "").trim().replace(/,$/, "")).filter(Boolean);
  const left = Map.groupBy(heeded.flatMap((file) => linesOn(file, file.after)), (line) => line);
  const isKept = (line: string): boolean => left.get(line)?.pop() !== undefined;
  return new Map(heeded.flatMap((file): [EditedFile, TestEdit][] => {
    const [lost] = linesOn(file, withoutOrphans(file, gone)).filter((line) =>
      !isKept(line) && !isKept(withNewNames(removed, line))
    );
    const text = `${escapeName(file.path)} no longer has \`${oneLine(lost ?? "", 80)}\``;
    return lost ? [[file, { file: file.path, line: file.hunks[0]?.new.start ?? 1, test: null, text }]] : [];
  }));
}

/** The base's version of a file, without the helpers and values that were deleted and that only its `gone` tests used. */
function withoutOrphans({ before, after }: EditedFile, gone: readonly TestDefinition[]): Version | null {
  if (!before?.source) return before;
  const { source } = before;
  const leavers = source.tests.filter((test) => gone.some((each) => each.tokens === test.tokens));
  if (leavers.length === 0) return before;
  const kept = new Set(after?.source?.definitions.map(({ name }) => name));
  const deleted = source.definitions.filter(({ name }) => !kept.has(name));
  const spans = [...leavers, ...deleted];
  const rest = source.lines.filter((_, at) => !isWithinSpans(at + 1, spans));
  const orphans = [
    ...reachedFrom(leavers.flatMap(({ names }) => names), deleted)
      .difference(reachedFrom(rest.join(" ").match(/[\p{L}\p{N}_$]+/gu) ?? [], deleted)),
  ];
  const lines = source.lines.map((text, at) => isWithinSpans(at + 1, orphans) ? "" : text);
  const assertions = source.assertions.filter(({ line }) => !isWithinSpans(line, orphans));
  return { ...before, source: { ...source, lines, assertions } };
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
  const handsAnswerOver = ({ assertions }: TestDefinition): boolean =>
    assertions.some(({ actual, expected }) =>
      expected !== null && wordsIn([actual ?? ""]).includes(expected)
    );
  if (now === undefined || (handsAnswerOver(now) && !handsAnswerOver(old))) return false;
  // Where a helper of the project does the asserting, only names may differ.
  const isWhole = old.assertions.length > 0
    ? byKind(old).entries().every(([kind, { length }]) => length <= (byKind(now).get(kind)?.length ?? 0))
    : now.tokens.length === old.tokens.length;
  return isWhole && values(old) === values(now) && operators(old) === operators(now);
}

/** A file with no grammar is one line, its id. */
function linesAround({ role }: EditedFile, version: Version | null): string[] {
  if (!version?.source) return version ? [`<${version.id}>`] : [];
  const { lines, tests, testRegions } = version.source;
  return lines.filter((_, at) =>
    (role === "test" || isWithinSpans(at + 1, testRegions)) && !isWithinSpans(at + 1, tests)
  ).map((text) => MODULE_SYNTAX.reduce((line, [old, now]) => line.replace(old, now), text.trim()));
}
