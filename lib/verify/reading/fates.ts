import type { TestResult, TestRun } from "../../checks/results.ts";
import type { Span, TestDefinition } from "../../languages/source.ts";
import { homeOf, isUntitled, locator, titleOf, type Written } from "./definitions.ts";
import { type EditedFile, isWithinSpans, linesOf } from "./edited_file.ts";
import { steadyGist } from "./failures.ts";
import { definitionsOf } from "./removed_code.ts";
import { calledBy, likeness, wordsIn } from "./words.ts";

/** Past this many comparisons of bodies, a rename is recognised only by an equal title or an equal body. */
const MAX_COMPARISONS = 50_000;
const ALIKE = 0.7;
/** How frameworks expect an error or give one, which is no call of the code under test. */
const FAILING = /^(?:fail|flunk|raises|raise_error|raise_exception)$/;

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
}

type Head = Pick<TestRun, "status" | "tests" | "loadErrors">;

interface Described {
  test: TestResult;
  written: Written | undefined;
  words: string[];
  /** It is one of several results that a single text generates. */
  isCase: boolean;
}

/** Matches the base's tests with the change's. `files` are the test files that have been read. */
export function compareTests(
  base: readonly TestResult[],
  head: Head,
  files: readonly EditedFile[],
): { fates: Fate[]; added: TestResult[] } {
  const [onBase, onHead] = [locator(files, "before"), locator(files, "after")];
  const before = new Map(base.map((test) => [test.id, test]));
  const after = new Map(head.tests?.map((test) => [test.id, test]));
  const edited = new Set(files.filter((file) => file.before !== file.after).map((file) => file.before?.path));
  const unloaded = new Set(head.loadErrors.map(({ file }) => file));
  const wasCutOff = (test: TestResult): boolean =>
    head.status !== "passed" && (unloaded.has(test.file) || head.tests === null ||
      !edited.has(onBase(test)?.file.before?.path ?? test.file));

  const ran = base.filter(({ status }) => status !== "skipped");
  const gone = ran.filter((test) => !after.has(test.id) && !wasCutOff(test)).map((test) =>
    describe(test, onBase)
  );
  const fresh = [...after.values()].filter(({ id }) => !before.has(id)).map((test) => describe(test, onHead));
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
  // A test that said, word for word, what another still says was a duplicate.
  const textOf = ({ written }: Described): string =>
    written && (written.definition.assertions.length > 0 || calledBy(written.definition).length > 0)
      ? [written.file.path, ...written.definition.suites, ...written.definition.tokens].join(" ")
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
    if (twin) return { test, written, now: "reworked", heirs: [twin] };
    if (old?.isCase && written && lostOnlyRepeats(written)) {
      const heirs = head.tests?.filter((each) =>
        each.file === test.file && titleOf(each) === titleOf(test)
      ) ?? [];
      if (heirs.length > 0) return { test, written, now: "reworked", heirs };
    }
    return { test, written, ...old ? inherit(old) : { now: "unreached", heirs: [] } };
  });
  const carrying = new Set(fates.filter(({ now }) => now === "reworked").flatMap(({ heirs }) => heirs));
  return { fates, added: free.map(({ test }) => test).filter((test) => !carrying.has(test)) };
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

function describe(test: TestResult, locate: (test: TestResult) => Written | undefined): Described {
  const written = locate(test);
  const title = written?.definition.title.replaceAll("_", " ") ?? "\0";
  const isCase = !test.name.replace(/\(\)$/, "").replaceAll("_", " ").endsWith(title);
  return { test, written, words: wordsIn(written?.definition.tokens ?? []), isCase };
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

/** How far the new and edited tests together carry on a test that no single one continues. */
function inheritance(
  candidates: readonly Described[],
  files: readonly EditedFile[],
): (old: Described) => Pick<Fate, "now" | "heirs"> {
  // Generated and untitled tests, and a comment's examples, have all the text that no other test of their file has.
  const fileOf = ({ test, written }: Described): EditedFile | undefined =>
    written?.file ?? homeOf(files, test);
  const running = candidates.filter(({ test }) => test.status !== "skipped");
  const texts = [...Map.groupBy(running, (each) => each.written?.definition ?? fileOf(each)).values()]
    .flatMap((results) => {
      const [first] = results;
      const file = first && fileOf(first);
      if (!file) return [];
      const whole = { start: 1, end: file.role === "test" ? file.after?.lines.length ?? 0 : 0 };
      const words = new Set(first.written ? first.words : wordsIn(outsideTests(file, [whole])));
      return [{ title: first.written?.definition.title, file, results, words }];
    });
  // A test's values may have moved into new tables and helpers.
  const shared = new Map(
    files.map((file) => [file, new Set(wordsIn(outsideTests(file, file.hunks.map((hunk) => hunk.new))))]),
  );
  const defined = new Set(files.flatMap(({ after }) => definitionsOf(after)).map(({ name }) => name));
  const callers = new Map<EditedFile, Map<string, number>>();
  const callersIn = (file: EditedFile): Map<string, number> => {
    const counts = callers.get(file) ?? countCallers(file.before?.source?.tests ?? []);
    callers.set(file, counts);
    return counts;
  };
  let budget = MAX_COMPARISONS;

  return ({ written, isCase, test }) => {
    if (!written || (budget -= texts.length) < 0) return { now: "gone", heirs: [] };
    const { definition } = written;
    const cases = texts.find(({ file, title, results }) =>
      !isCase && file === written.file && title === definition.title &&
      results.every((result) => result.isCase && result.test.name.startsWith(test.name))
    );
    const [inputs, answers] = valuesOf(definition, isCase ? test.name : undefined);
    if (cases && inputs.every((word) => cases.words.has(word) || shared.get(cases.file)?.has(word))) {
      return { now: "reworked", heirs: cases.results.map((result) => result.test) };
    }
    // No new test can call a helper of the old one that has since been given another name.
    const isRenamedHelper = (name: string): boolean =>
      written.file.role === "test" && !defined.has(name) &&
      definitionsOf(written.file.before).some((each) => each.name === name);
    const lostHelper = calledBy(definition).some(isRenamedHelper);
    const calls = calledBy(definition).filter((name) => !isRenamedHelper(name) && !FAILING.test(name));
    const asserted = wordsIn(definition.assertions.map(({ subject }) => subject));
    // Where the assertions do not show the subject, it is among the calls that the file's other tests do not make.
    const own = calls.filter((name) => callersIn(written.file).get(name) === 1);
    const subject =
      [calls.filter((name) => asserted.includes(name)), own, calls].find(({ length }) => length > 0) ??
        asserted;
    // A case that went while its test stayed is a row taken out, which the other rows do not make up for.
    const isOwn = (text: typeof texts[number]): boolean =>
      isCase && text.file === written.file && (text.title ?? definition.title) === definition.title &&
      text.results.some((result) => result.isCase);
    const kin = texts.filter((text) =>
      !isOwn(text) && subject.some((word) => text.words.has(word) || shared.get(text.file)?.has(word))
    );
    const holds = (word: string): boolean =>
      kin.some((text) => text.words.has(word) || shared.get(text.file)?.has(word));
    const heirs = kin.flatMap(({ results }) => results.map((result) => result.test));
    if (kin.length === 0 || !subject.every(holds)) return { now: "gone", heirs: [] };
    return {
      now: !inputs.every(holds) ? "replaced" : answers.every(holds) && !lostHelper ? "reworked" : "rewritten",
      heirs,
    };
  };
}

/** How many of these tests call each function. */
function countCallers(tests: readonly TestDefinition[]): Map<string, number> {
  const calls = Map.groupBy(tests.flatMap((test) => [...new Set(calledBy(test))]), (name) => name);
  return new Map(calls.entries().map(([name, all]) => [name, all.length]));
}

/** The words of the literals that a test passes in, and of those that it expects. */
function valuesOf(
  { assertions, tokens, title }: TestDefinition,
  caseName: string | undefined,
): [string[], string[]] {
  const literals = wordsIn(tokens.filter((token) => /^(?:\d|["'`])/.test(token)));
  if (caseName !== undefined) {
    const named = new Set(wordsIn([caseName.replace(title, "").replaceAll("_", " ")]));
    return [literals.filter((word) => named.has(word)), []];
  }
  // The values of a loop stand outside its assertions.
  if (assertions.every(({ inputs, answer }) => inputs.length + answer.length === 0)) return [literals, []];
  const written = new Set(wordsIn(tokens));
  const spelled = (texts: string[]): string[] => wordsIn(texts).filter((word) => written.has(word));
  return [
    spelled(assertions.flatMap(({ inputs }) => inputs)),
    spelled(assertions.flatMap(({ answer }) => answer)),
  ];
}

/** The test code in these spans that is in no titled test, imports aside. */
function outsideTests({ role, after }: EditedFile, spans: readonly Span[]): string[] {
  const { lines = after?.lines ?? [], tests = [], testRegions = [], imports = [] } = after?.source ?? {};
  const inTest = new Set(tests.filter((test) => !isUntitled(test)).flatMap(linesOf));
  const isExample = (line: number): boolean => /^\s*\/\/[/!]/.test(lines[line - 1] ?? "");
  return spans.flatMap(linesOf)
    .filter((line) =>
      !inTest.has(line) && (role === "test" || isWithinSpans(line, testRegions) || isExample(line))
    )
    .map((line) => lines[line - 1] ?? "").filter((text) =>
      !imports.some((name) => text.includes(name) && /\b(?:import|require|use)\b/.test(text))
    );
}
