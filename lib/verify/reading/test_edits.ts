import { posix } from "node:path";
import { escapeName, oneLine } from "../../core/plain_text.ts";
import { languageOf } from "../../languages/paths.ts";
import type { Assertion, Routine, Source, Span, TestDefinition } from "../../languages/source.ts";
import { contrast } from "../../languages/edits/contrast.ts";
import { changedExpectations } from "../../languages/edits/expectations.ts";
import { type WeakeningKind, weakenings } from "../../languages/weakening.ts";
import type { Written } from "./definitions.ts";
import { type EditedFile, isWithinSpans, linesOf, type Version } from "./edited_file.ts";
import { type RemovedCode, removedWord } from "./vanished/removed_code.ts";
import { isCalledAgain, phrasesIn, wordsIn } from "./words.ts";

const MAX_DATA = 10_000;
/** A shorter line may be in a failure by chance. */
const MIN_QUOTED = 8;

/** One thing that an edit did to a test, or with a null `test` to what tests lean on. */
export interface TestEdit {
  file: string;
  line: number;
  test: string | null;
  text: string;
  kind?: WeakeningKind;
  /** Of an edited row in a table, its first literal. */
  row?: string;
}

export interface TestEdits {
  weakened: TestEdit[];
  /** Each expected value that changed, with the old value and the new. */
  expectations: TestEdit[];
}

/** What the edit to one file did. `after` is where its tests are now, and `others` where their checks may be. */
export function editsIn(file: EditedFile, others: readonly EditedFile[], after = file.after): TestEdits {
  const now = after?.source;
  const old = file.before === null && now ? emptied(now) : file.before?.source;
  if (!old || !now || file.before === after) return { weakened: [], expectations: [] };
  const elsewhere = others.filter((other) => other.after !== after).flatMap((other) =>
    other.after?.source ?? []
  );
  const place = { file: after.path };
  return {
    weakened: weakenings(old, now, elsewhere).map(({ line, test, detail, kind }) => ({
      ...place,
      line,
      test,
      text: detail,
      kind,
    })),
    expectations: changedExpectations(old, now).map((expectation) => ({ ...place, ...expectation })),
  };
}

/** What a test lost as it took another name or place. What was about removed code may go. */
export function weakenedOnTheWay(old: Written, now: Written, removed: RemovedCode): string | undefined {
  const [before, after] = [old.file.before?.source, now.file.after?.source];
  const routineOf = (source: Source | undefined, { title, suites }: TestDefinition): Routine | undefined =>
    source?.routines.find((each) => each.name === title && each.suites.join() === suites.join());
  const [was, is] = [routineOf(before, old.definition), routineOf(after, now.definition)];
  if (!before || !after || !was || !is) return undefined;
  const known = new Set(now.file.before?.source?.routines.map(({ name }) => name));
  return weakenings(
    { ...before, routines: [{ ...was, name: is.name, suites: is.suites }] },
    { ...after, routines: after.routines.filter((each) => each === is || !known.has(each.name)) },
  ).find(({ test, names }) => test === is.name && !removedWord(removed, names))?.detail;
}

/** Whether some of `others` make the last call of each assertion that a test has lost, with the same inputs. */
export function isRestated(
  old: Written | undefined,
  now: Written | undefined,
  others: readonly TestDefinition[],
): boolean {
  const kept = new Set(now?.definition.assertions.map(({ text }) => text));
  const lost = old?.definition.assertions.filter(({ text }) => !kept.has(text)) ?? [];
  return lost.length > 0 &&
    lost.every(({ subject }) => isCalledAgain(subject, others.map(({ tokens }) => tokens.join(""))));
}

/**
 * The old and new lines of a test's entry in an edited file of snapshots, or of a data file that is the test's: one that
 * it names, that is named after it, whose edit its `failure` quotes, or that is all that was edited.
 */
export function changedData(
  files: readonly EditedFile[],
  name: string,
  written: Written | undefined,
  failure: string,
): TestEdit[] {
  const code = written?.definition.tokens.join(" ") ?? "";
  const isUnedited = !written?.file.hunks.length;
  return files.filter(({ path }) => !languageOf(path)).flatMap(({ path, before, after, hunks }) => {
    const text = (version: Version | null, { start, end }: Span): string =>
      oneLine(version?.lines.slice(start - 1, end).join("") ?? "", MAX_DATA);
    const entryAt = (line: number): string | undefined =>
      before?.lines.findLast((each, at) => at < line && each.startsWith("exports[`"));
    const isSnapshot = before?.lines.some((line) => line.startsWith("exports[`")) ?? false;
    const isItsOwn = code.includes(posix.basename(path)) ||
      (isUnedited && (files.length === 1 || wordsIn([name]).includes(posix.parse(path).name)));
    const isQuoted = (line: string): boolean => line.length >= MIN_QUOTED && failure.includes(line);
    const own = hunks.filter(({ old }) =>
      isSnapshot
        ? entryAt(old.start)?.startsWith(`exports[\`${name} `)
        : before && after && (isItsOwn || isQuoted(text(before, old)))
    );
    return own.map((hunk) => {
      const [old, now] = contrast(text(before, hunk.old), text(after, hunk.new));
      const parts = [old && `had \`${old}\``, now ? `now has \`${now}\`` : "lost it"].filter(Boolean);
      const said = old === now ? "changed in its white space" : parts.join(" and ");
      return {
        file: path,
        line: hunk.new.start,
        test: null,
        text: `${isSnapshot ? "its snapshot" : escapeName(path)} ${said}`,
      };
    });
  });
}

/** The names of the tests that left with their code, if an edit takes out no more than those and the lines that name them or that code. */
export function leftWithCode(file: EditedFile, removed: RemovedCode): string[] | undefined {
  const [old, now] = [file.before?.source, file.after?.source];
  const isOfRemoved = ({ subject }: Assertion): boolean =>
    wordsIn([subject]).some((word) => removed.names.has(word));
  if (file.after === null && old?.assertions.length && old.assertions.every(isOfRemoved)) return [file.path];
  if (!old || !now || !onlyRemoves(file)) return undefined;
  const gone = old.tests.filter((definition) =>
    !now.tests.some(({ title }) => title === definition.title) && definition.assertions.length > 0 &&
    definition.assertions.every(isOfRemoved)
  );
  const names = new Set([...removed.names, ...gone.map(({ title }) => title)]);
  const rest = old.lines.filter((line, at) =>
    !isWithinSpans(at + 1, gone) &&
    !(/^[^;]*;?$/.test(line) && wordsIn([line]).some((word) => names.has(word)))
  );
  return gone.length > 0 && rest.filter(Boolean).join() === now.lines.filter(Boolean).join()
    ? gone.map(({ title }) => title)
    : undefined;
}

/** Whether an edit takes lines out and puts none in. It holds for any format, data files too. */
export function onlyRemoves({ after, before, hunks }: EditedFile): boolean {
  const isBlank = (line: number): boolean =>
    (after?.source?.lines ?? after?.lines)?.[line - 1]?.trim() === "";
  // Dropping the last item of a list also drops the comma before it.
  const bare = (text = ""): string => text.trim().replace(/,$/, "");
  return before !== null && (after === null || hunks.length > 0) &&
    hunks.every((hunk) =>
      linesOf(hunk.new).every((line) =>
        isBlank(line) ||
        linesOf(hunk.old).some((old) => bare(before.lines[old - 1]) === bare(after?.lines[line - 1]))
      ) && linesOf(hunk.old).length > linesOf(hunk.new).filter((line) => !isBlank(line)).length
    );
}

/** Whether what an edit took out of a test was about code that the change takes out too. */
export function followsRemoval(
  { before, after, hunks }: EditedFile,
  removed: RemovedCode,
  within?: { start: number; end: number },
): boolean {
  const textOf = (version: typeof before, line: number): string =>
    (version?.source?.lines ?? version?.lines)?.[line - 1] ?? "";
  return hunks.some((hunk) => {
    const now = linesOf(hunk.new).map((line) => textOf(after, line));
    const kept = new Set(phrasesIn(now));
    const lost = linesOf(hunk.old).filter((line) => !within || isWithinSpans(line, [within])).map((line) =>
      textOf(before, line)
    );
    return removedWord(removed, lost, now) !== undefined ||
      phrasesIn(lost).some((phrase) => !kept.has(phrase) && removed.phrases.has(phrase));
  });
}

/** A source with nothing in it, for a file that the base does not have. */
function emptied(source: Source): Source {
  return Object.fromEntries(
    Object.entries(source).map(([key, value]) => [key, Array.isArray(value) ? [] : value]),
  ) as unknown as Source;
}
