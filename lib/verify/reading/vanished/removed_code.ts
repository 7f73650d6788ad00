import { posix } from "node:path";
import type { TestResult } from "../../../checks/results.ts";
import { onceEach } from "../../../core/once.ts";
import { isTestPath } from "../../../languages/paths.ts";
import type { Definition } from "../../../languages/source.ts";
import type { Written } from "../definitions.ts";
import { codeOf, type EditedFile, editedText, isWithinSpans, linesOf, type Version } from "../edited_file.ts";
import { renames, successors } from "../renames.ts";
import { phrasesIn, wordsIn } from "../words.ts";

/** Any code raises or answers with these, so that they leave the source says nothing of a feature. */
const GENERAL = /^(?:throw|raise|panic|[tT]rue|[fF]alse|None|null|nil|undefined)$|(?:Error|Exception)$/;
const IMPLICIT =
  /^(?:__(?!init)\w+__|(?:operator ?)?\W+|to(?:String|JSON|_s|_h|_a)|valueOf|hashCode|compareTo|String|(?:Unm|M)arshal\w+|fmt|from_str|each)$/;
const NAMESPACE = /^\s*module [\w:]+\s+(?:module|class) /;
const KEY = /(?<=["'`]|(?<![\w:]):)\p{L}{1,2}(?=["'`]| *=>)|(?<=^\s*|[{,] ?)\p{L}{1,2}(?= ?: ?[\d"'])/gu;

/** What a change takes out of the source. */
export interface RemovedCode {
  /** Functions, classes and constants that are no longer defined under any name. */
  names: Set<string>;
  /** The new names of those that got one. One that was edited too is also among `names`, as it may have been replaced. */
  renamed: Map<string, string>;
  /** Deleted files, without folder and extension. */
  modules: Set<string>;
  /** The new path of each moved file, and null for a deleted one. */
  paths: Map<string, string | null>;
  /** One of `names` that the language calls by itself, as for an operator, where no function that stays was edited. */
  implicit: string | undefined;
  /** Other words, such as an option's name, that the edited files no longer hold. */
  words: Set<string>;
  /** Likewise, words of one or two letters that stood as a string, a key or a symbol, such as a unit. */
  keys: Set<string>;
  /** Likewise, three words in a row of a message, two that a hyphen joins, or a whole string of several. */
  phrases: Set<string>;
  /** Those of `words`, in lower case, that the change's edits of its documents speak of. */
  announced: Set<string>;
  /** The words that came in instead. A compiler makes tests give a value for a new field. */
  fresh: Set<string>;
}

/** What a version defines outside its inline tests. */
export function definitionsOf(version: Version | null): Definition[] {
  const { definitions = [], testRegions } = version?.source ?? {};
  return definitions.filter(({ start }) => !isWithinSpans(start, testRegions));
}

/** Those but the modules that only wrap others, which many files open. */
function ownedBy(version: Version | null): Definition[] {
  const opening = ({ start }: Definition): string =>
    version?.source?.lines.slice(start - 1, start + 2).join(" ") ?? "";
  return definitionsOf(version).filter((definition) => !NAMESPACE.test(opening(definition)));
}

export const removedCode = onceEach((files: readonly EditedFile[]): RemovedCode => {
  const source = files.filter(({ role }) => role === "source");
  const [before, after] = [
    source.flatMap((file) => ownedBy(file.before)),
    source.flatMap((file) => definitionsOf(file.after)),
  ];
  const [old, now] = [new Set(before.map(({ name }) => name)), new Set(after.map(({ name }) => name))];
  const vanished = before.filter(({ name }) => !now.has(name));
  const fresh = after.filter(({ name }) => !old.has(name));
  const renamed = renames(vanished, fresh);
  // A package that has another name now has not left.
  const wordsOn = (side: "before" | "after"): Set<string> =>
    new Set(
      source.flatMap((file) =>
        wordsIn(codeOf(file[side]).filter((line) => !file.before || !file.after || !/^package /.test(line)))
      ),
    );
  const phrasesOn = (side: "before" | "after"): Set<string> =>
    new Set(source.flatMap((file) => phrasesIn(codeOf(file[side]))));
  const [had, kept] = [wordsOn("before"), wordsOn("after")];
  const words = [...had.difference(kept)].filter((word) =>
    !renamed.has(word) && /^\p{L}.{2}/u.test(word) && !GENERAL.test(word)
  );
  const keysOn = (side: "before" | "after"): Set<string> =>
    new Set(source.flatMap((file) => codeOf(file[side])).flatMap((line) => line.match(KEY) ?? []));
  const told = new Set(
    wordsIn(files.filter(({ role }) => role === "document").flatMap(editedText)).map(singular),
  );
  return {
    names: new Set(vanished.map(({ name }) => name).filter((name) => !renamed.has(name))),
    renamed: new Map([...successors(vanished, fresh, files), ...renamed]),
    modules: new Set(source.filter(({ after }) => after === null).map(({ path }) => moduleOf(path))),
    paths: new Map(
      source.flatMap(({ before, after }) =>
        before && before.path !== after?.path ? [[before.path, after?.path ?? null]] : []
      ),
    ),
    implicit: vanished.map(({ name }) => name).find((name) =>
      IMPLICIT.test(name) && !source.some(editsWhatStays)
    ),
    words: new Set(words),
    keys: keysOn("before").difference(keysOn("after")),
    announced: new Set(
      words.map((word) => word.toLowerCase()).filter((word) => word.length > 3 && told.has(singular(word))),
    ),
    phrases: phrasesOn("before").difference(phrasesOn("after")),
    fresh: kept.difference(had),
  };
});

function editsWhatStays({ before, after }: EditedFile): boolean {
  const old = definitionsOf(before);
  const isInnermost = (outer: Definition): boolean =>
    !old.some((inner) => inner !== outer && isWithinSpans(inner.start, [outer]));
  const now = Map.groupBy(definitionsOf(after), ({ name }) => name);
  return old.filter(isInnermost).some(({ name, tokens }) =>
    now.get(name)?.every((each) => each.tokens.join(" ") !== tokens.join(" "))
  );
}

/** The removed function or file that a test was about, if there is one. */
export function removedSubject(
  { names, modules }: RemovedCode,
  { file, definition }: Written,
): string | undefined {
  const used = [...definition.names, ...definition.suites, definition.title];
  const named = used.find((name) => names.has(name)) ??
    wordsIn(definition.tokens).find((word) => modules.has(word));
  if (named !== undefined || file.after !== null) return named;
  // The tests of a file that went as a whole may reach their subject through a fixture or a helper.
  const { path = "", source } = file.before ?? {};
  const own = [/^tests?[-_]/, /[-_.]?(?:[tT]ests?|[sS]pec)$/].map((mark) => moduleOf(path).replace(mark, ""));
  return [...own, ...source?.imports.flatMap((name) => name.split(/[/.:]+/)) ?? []].find((name) =>
    modules.has(name)
  );
}

/** An example in a doc comment is named after what it documents, and goes when that or its file does. `now` are the change's tests. */
export function removedDocumented(
  { names, renamed, paths }: RemovedCode,
  { file, name }: TestResult,
  now: readonly TestResult[],
): string | undefined {
  const [item, moved] = [itemOf(name), paths.get(file)];
  const isThere = moved &&
    [item, ...item === moduleOf(file) ? [moduleOf(moved)] : []].some((own) =>
      now.some((test) => test.file === moved && itemOf(test.name) === own)
    );
  if (moved === null || isThere) return file;
  return !isTestPath(file) && (names.has(item) || renamed.has(item)) ? item : undefined;
}

/** What an example of this name documents. */
export function itemOf(name: string): string {
  return name.match(/\w+/g)?.at(-1) ?? "";
}

/** What of a removal one of these words names. */
export function narrowedTo(removed: RemovedCode, wanted: ReadonlySet<string>): RemovedCode {
  const { names, words, keys, modules } = removed;
  return {
    ...removed,
    names: names.intersection(wanted),
    words: words.intersection(wanted),
    keys: keys.intersection(wanted),
    modules: modules.intersection(wanted),
  };
}

/** Code with the new name in place of each that the change renames. */
export function withNewNames({ renamed }: RemovedCode, code: string): string {
  return code.replace(/[\p{L}\p{N}_$]+/gu, (word) => renamed.get(word) ?? word);
}

/** Whether two tokens are one, but for a rename. A variable may be named after a class, in another case. */
export function isRenamedTo(removed: RemovedCode, old: string, now: string): boolean {
  const bare = (name: string): string => name.replaceAll("_", "").toLowerCase();
  if (removed.renamed.has(old)) return removed.renamed.get(old) === now;
  return old === now || withNewNames(removed, old) === now ||
    removed.renamed.entries().some(([from, to]) => bare(from) === bare(old) && bare(to) === bare(now));
}

/** A word of these texts that the change took out of the source, and that `kept` does not hold. */
export function removedWord(
  { names, words, keys }: RemovedCode,
  texts: readonly string[],
  kept: readonly string[] = [],
): string | undefined {
  const quotedIn = (code: readonly string[]): string[] =>
    code.flatMap((text) => text.match(/"[^"]*"|'[^']*'|`[^`]*`|(?<![\w:]):\w+/g) ?? []).join(" ").match(
      /\p{L}+/gu,
    ) ??
      [];
  const staying = new Set([...wordsIn(kept), ...quotedIn(kept)]);
  return [
    ...wordsIn(texts).filter((word) => names.has(word) || words.has(word)),
    ...quotedIn(texts).filter((word) => keys.has(word)),
  ].find((word) => !staying.has(word));
}

/**
 * A removed word that a vanished test leant on: in its text, in the set-up that went with it, as the name of its case,
 * or as a name, or a part of a generated one, that its `failure` misses.
 */
export function leanedOn(
  removed: RemovedCode,
  test: TestResult,
  { file: { before, hunks }, definition }: Written,
  failure: string,
): string | undefined {
  const { lines = [], tests = [] } = before?.source ?? {};
  const setUp = hunks.filter(({ old }) =>
    definition.suites.length > 0 && isWithinSpans(definition.start, [old])
  )
    .flatMap(({ old }) => linesOf({ start: old.start, end: definition.start }))
    .filter((line) => !isWithinSpans(line, tests)).map((line) => lines[line - 1] ?? "");
  const parts = wordsIn([failure]).filter((word) => word.includes("_") && definition.names.includes(word))
    .flatMap((word) => word.split("_"));
  const written = new Set(wordsIn([definition.title, ...definition.suites]));
  const ofCase = wordsIn([test.name]).filter((word) => !written.has(word));
  const spellings = ofCase.flatMap((word) => [word, word.toUpperCase(), ...word.split("_")]);
  return removedWord(removed, [...definition.tokens, ...setUp, ...parts, ...spellings]) ??
    ofCase.find((word) => removed.modules.has(word)) ??
    wordsIn([failure]).find((word) => removed.names.has(word));
}

/** A word of a test's title that left the source, where the change's documents say so. */
export function announcedWord({ announced }: RemovedCode, title: string): string | undefined {
  const own = new Set(title.split(/[^\p{L}]+|(?<=\p{Ll})(?=\p{Lu})/u).map(singular));
  return announced.values().find((word) => own.has(singular(word)));
}

function singular(word: string): string {
  return word.toLowerCase().replace(/s$/, "");
}

export function moduleOf(path: string): string {
  const { name, dir } = posix.parse(path);
  return /^(?:index|mod|__init__)$/.test(name) ? posix.basename(dir) : name;
}
