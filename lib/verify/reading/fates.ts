import type { TestResult, TestRun } from "../../checks/results.ts";
import { once } from "../../core/once.ts";
import { isStillWritten, locator, titleOf, type Written } from "./definitions.ts";
import type { EditedFile } from "./edited_file.ts";
import { steadyGist } from "./failures.ts";
import {
  describe,
  type Described,
  inheritance,
  MAX_COMPARISONS,
  readersOfRows,
} from "./vanished/inheritance.ts";
import type { RemovedCode } from "./vanished/removed_code.ts";
import { inheritanceThroughHelpers } from "./vanished/through_helpers.ts";
import { calledBy, likeness, wordsIn } from "./words.ts";

const ALIKE = 0.7;
/** Mocha reports a hook that fails as a test, with no file if it is for all, and drops the tests that it was for. */
const HOOK = /"(?:before|after) (?:all|each)" hook/;

/** What became of one test that ran on the base. */
export interface Fate {
  test: TestResult;
  written: Written | undefined;
  /**
   * `renamed` is also moved. `reworked`: split, merged or parametrised, with all its calls and values. `rewritten`: other
   * tests make its calls with its inputs. `replaced`: they only call the same code. `unreached`: the run failed first.
   */
  now: "same" | "renamed" | "reworked" | "rewritten" | "replaced" | "gone" | "unreached";
  /** The results on the change that stand for it. */
  heirs: TestResult[];
  /** It is gone, and its heirs are old tests that say the same. */
  wasDuplicate?: true;
}

type Head = Pick<TestRun, "status" | "tests" | "loadErrors">;

/** Matches the base's tests with the change's. `files` are the test files that have been read, and `support` may add some for their helpers. */
export function compareTests(
  base: readonly TestResult[],
  head: Head,
  files: readonly EditedFile[],
  { renamed: newNames, names }: Pick<RemovedCode, "renamed" | "names">,
  support: readonly EditedFile[] = files,
): { fates: Fate[]; added: TestResult[] } {
  const [onBase, onHead] = [locator(files, "before"), locator(files, "after")];
  const before = new Map(base.map((test) => [test.id, test]));
  const after = new Map(head.tests?.map((test) => [test.id, test]));
  const edited = new Set(files.filter((file) => file.before !== file.after).map((file) => file.before?.path));
  const unloaded = new Set(head.loadErrors.map(({ file }) => file));
  const hooked = new Set(
    head.tests?.filter(({ name, status }) => status === "failed" && HOOK.test(name)).map(({ file }) => file),
  );
  const isBehindHook = (test: TestResult, written = onBase(test)): boolean =>
    (hooked.has(test.file) || hooked.has("")) && written !== undefined && isStillWritten(written);
  const wasCutOff = (test: TestResult): boolean =>
    head.status !== "passed" && (unloaded.has(test.file) || head.tests === null || isBehindHook(test) ||
      !edited.has(onBase(test)?.file.before?.path ?? test.file));

  const ran = base.filter(({ status }) => status !== "skipped");
  const fresh = [...after.values()].filter(({ id }) => !before.has(id)).map((test) => describe(test, onHead));
  // What new tests still name is something else of that name.
  const named = new Set(fresh.flatMap(({ words }) => words));
  const current = (word: string): string => named.has(word) ? word : newNames.get(word) ?? word;
  const gone = ran.filter((test) => !after.has(test.id) && !wasCutOff(test)).map((test) =>
    // A red test would be failed for not fitting a successor, which may well be another feature.
    describe(test, () =>
      respelled(onBase(test), (word) =>
        test.status === "failed" && names.has(word) ? word : current(word)))
  );
  const renamed = pairUp(gone, fresh);
  pairByName(gone.filter(({ test }) => !edited.has(test.file)), fresh, renamed);
  const taken = new Set(renamed.values());
  const free = fresh.filter(({ test }) => !taken.has(test));
  const grown = gone.length === renamed.size ? [] : ran.flatMap((test) => {
    const now = after.get(test.id) ?? renamed.get(test);
    const isEdited = now &&
      onBase(test)?.definition.tokens.join(" ") !== onHead(now)?.definition.tokens.join(" ");
    return isEdited ? [describe(now, onHead)] : [];
  });
  const inherit = inheritance([...free, ...grown], files);
  const throughHelpers = once(() => inheritanceThroughHelpers([...free, ...grown], files, support));
  // A test that said, word for word, what another still says was a duplicate, unless two suites ran one text.
  const textOf = ({ test, written }: Described): string =>
    written && !written.definition.isWholeFile &&
      (written.definition.assertions.length > 0 || calledBy(written.definition).length > 0)
      ? [
        written.file.path,
        ...test.name.split(/ > |::/).slice(0, -1),
        ...written.definition.suites,
        ...written.definition.tokens,
      ].join(" ")
      : "";
  const twins = new Map(
    gone.length === renamed.size
      ? []
      : [...after.values()].filter(({ id, status }) => status === "passed" && before.has(id))
        .map((test) => [textOf(describe(test, onHead)), test]),
  );
  twins.delete("");
  const vanished = new Map(gone.map((old) => [old.test, old]));

  const fates = ran.map((test): Fate => {
    const [written, same, successor, old] = [
      onBase(test),
      after.get(test.id),
      renamed.get(test),
      vanished.get(test),
    ];
    if (same) return { test, written, now: "same", heirs: [same] };
    if (successor) return { test, written, now: "renamed", heirs: [successor] };
    const twin = old && !old.isCase && !hasOtherNamesake(written) && twins.get(textOf(old));
    if (twin) return { test, written, now: "reworked", heirs: [twin], wasDuplicate: true };
    const inherited = old && inherit(old);
    const readers = old && inherited?.now === "gone" ? readersOfRows(old, head.tests ?? [], onHead) : [];
    if (readers.length > 0) return { test, written, now: "rewritten", heirs: readers };
    if (old?.isCase && written && lostOnlyRepeats(written)) {
      const heirs = head.tests?.filter((each) =>
        each.file === test.file && titleOf(each) === titleOf(test)
      ) ?? [];
      if (heirs.length > 0) return { test, written, now: "reworked", heirs, wasDuplicate: true };
    }
    if (old && inherited?.now === "gone") return { test, written, ...throughHelpers()(old) };
    return { test, written, ...inherited ?? { now: "unreached", heirs: [] } };
  });
  const carrying = new Set(fates.filter(({ now }) => now === "reworked").flatMap(({ heirs }) => heirs));
  return { fates, added: free.map(({ test }) => test).filter((test) => !carrying.has(test)) };
}

function respelled(written: Written | undefined, current: (word: string) => string): Written | undefined {
  if (!written?.definition.tokens.some((token) => current(token) !== token)) return written;
  const { tokens, names } = written.definition;
  return {
    ...written,
    definition: { ...written.definition, tokens: tokens.map(current), names: names.map(current) },
  };
}

/** Results cannot tell it from another test of its file with the same title. */
function hasOtherNamesake(written: Written | undefined): boolean {
  const { title, suites = [], tokens = [] } = written?.definition ?? {};
  return written?.file.before?.source?.tests.some((other) =>
    other.title === title && other.suites.join() === suites.join() &&
    other.tokens.join(" ") !== tokens.join(" ")
  ) ?? false;
}

/** Whether a test's table has fewer rows, and each row that it had. */
function lostOnlyRepeats({ file, definition }: Written): boolean {
  const [old = [], now = []] = [file.before, file.after].map((version) =>
    version?.source?.routines.filter(({ name }) => name === definition.title)
      .flatMap(({ tables }) => tables).flatMap(({ rows }, at) => rows.map(({ text }) => `${at} ${text}`))
  );
  return now.length < old.length && new Set(old).isSubsetOf(new Set(now));
}

/** Matches each vanished test with at most one new one. A new test with another body is no stand-in for it. */
function pairUp(gone: readonly Described[], fresh: readonly Described[]): Map<TestResult, TestResult> {
  const pairs = new Map<TestResult, TestResult>();
  // A test that was always skipped may have the same title.
  const isSkipped = ({ test }: Described): number => Number(test.status === "skipped");
  const free = new Set(fresh.toSorted((a, b) => isSkipped(a) - isSkipped(b)));
  const take = (old: Described, candidates: Iterable<Described> = [], least = ALIKE): void => {
    if (pairs.has(old.test)) return;
    for (const candidate of candidates) {
      if (!free.has(candidate) || score(old, candidate) < least) continue;
      free.delete(candidate);
      return void pairs.set(old.test, candidate.test);
    }
  };
  const keys: ((each: Described) => string)[] = [
    // Among the rows of one table, a red one is known by its failure.
    ({ test }) => test.status === "failed" ? `${titleOf(test)} ${steadyGist(test.message)}` : test.id,
    ({ test }) => test.name,
    ({ test, words }) => [titleOf(test), ...words].join(" "),
    ({ test }) => titleOf(test),
    ({ words }) => words.join(" "),
  ];
  for (const key of keys) {
    const groups = Map.groupBy(free, key);
    for (const old of gone) take(old, groups.get(key(old)));
  }
  if ((gone.length - pairs.size) * free.size > MAX_COMPARISONS) return pairs;
  for (const least of [0.9, ALIKE]) for (const old of gone) take(old, free, least);
  return pairs;
}

/** A build script names a test program, and may put a prefix or a suffix on that name while the program stays as it was. */
function pairByName(
  untouched: readonly Described[],
  fresh: readonly Described[],
  pairs: Map<TestResult, TestResult>,
): void {
  const taken = new Set(pairs.values());
  const free = new Set(
    fresh.filter(({ test }) => test.file.endsWith("CMakeLists.txt") && !taken.has(test))
      .map(({ test }) => test).sort((a, b) => a.name.length - b.name.length),
  );
  const spaced = ({ name }: TestResult): string => ` ${name.replace(/[\W_]+/g, " ")} `;
  for (const { test } of untouched.length * free.size > MAX_COMPARISONS ? [] : untouched) {
    const heir = pairs.has(test)
      ? undefined
      : free.values().find((each) => spaced(each).includes(spaced(test)));
    if (heir && free.delete(heir)) pairs.set(test, heir);
  }
}

function score(old: Described, fresh: Described): number {
  const [a, b] = [old.written?.definition, fresh.written?.definition];
  if (!a || !b) {
    // Generated tests have no text of their own, so one may take the place of another in the same suite.
    const suiteOf = ({ test }: Described): string => test.id.slice(0, test.id.lastIndexOf(titleOf(test)));
    return titleOf(old.test) === titleOf(fresh.test)
      ? 1
      : !a && !b && suiteOf(old) === suiteOf(fresh)
      ? ALIKE
      : 0;
  }
  if (old.isCase !== fresh.isCase) return 0;
  // A test that was split is alike to each half, and is matched with all of them later.
  if (!old.isCase && b.assertions.length < a.assertions.length && a.title !== b.title) return 0;
  const titleWords = (title: string): string[] =>
    wordsIn([title.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase()]);
  const isRetitled = likeness(titleWords(a.title), titleWords(b.title)) >= 0.45 &&
    (a.title === b.title || calledBy(a).join() === calledBy(b).join());
  return Math.max(
    likeness(old.words, fresh.words),
    isRetitled && (calledBy(a).length > 0 || a.title === b.title) ? ALIKE : 0,
  );
}
