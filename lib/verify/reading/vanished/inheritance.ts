// How other tests carry on one that is gone, where no single one is its successor.
import type { TestResult } from "../../../checks/results.ts";
import type { Span, TestDefinition } from "../../../languages/source.ts";
import { homeOf, isStillWritten, isUntitled, type Written } from "../definitions.ts";
import { type EditedFile, isWithinSpans, linesOf } from "../edited_file.ts";
import { definitionsOf } from "./removed_code.ts";
import { calledBy, wordsIn } from "../words.ts";

/** Past this many comparisons of bodies, a rename is recognised only by an equal title or an equal body. */
export const MAX_COMPARISONS = 50_000;
/** How tests expect an error, give one, or unpack or measure a result, which is no call of the code under test. */
const INCIDENTAL =
  /^(?:fail|flunk|raises|raise_error|raise_exception|should_panic|unwrap|len|(?:lastI|i)ndexOf|Print(?:ln|f)?)$/;
const SET_UP = /^\s*(?:before(?:Each|All)?\b|def set[uU]p|@Before)/;

export interface Described {
  test: TestResult;
  written: Written | undefined;
  words: string[];
  /** It is one of several results that a single text generates. */
  isCase: boolean;
}

export function describe(test: TestResult, locate: (test: TestResult) => Written | undefined): Described {
  const written = locate(test);
  const title = written?.definition.title.replaceAll("_", " ") ?? "\0";
  const isCase = !test.name.replace(/\(\)$/, "").replaceAll("_", " ").endsWith(title);
  return { test, written, words: wordsIn(written?.definition.tokens ?? []), isCase };
}

/** How far the new and edited tests together carry on a test that no single one continues. */
export function inheritance(
  candidates: readonly Described[],
  files: readonly EditedFile[],
): (old: Described) => { now: "reworked" | "rewritten" | "replaced" | "gone"; heirs: TestResult[] } {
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
      return [{ own: first.written?.definition, file, results, words }];
    });
  // A test's values may have moved into new tables and helpers.
  const shared = new Map(
    files.map((file) => [file, new Set(wordsIn(outsideTests(file, newSpans(file))))]),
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
    const cases = texts.find(({ file, own, results }) =>
      !isCase && file === written.file && own?.title === definition.title &&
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
    const calls = calledBy(definition).filter((name) => !isRenamedHelper(name) && !INCIDENTAL.test(name));
    const asserted = wordsIn(definition.assertions.map(({ subject }) => subject));
    // Where the assertions do not show the subject, it is among the calls that the file's other tests do not make.
    const own = calls.filter((name) => callersIn(written.file).get(name) === 1);
    const called = [calls.filter((name) => asserted.includes(name)), own, calls].find(({ length }) =>
      length > 0
    );
    const subject = called ?? asserted;
    if (subject.length === 0 && !definition.isWholeFile) {
      // A macro's row calls nothing itself, and is known by its values alone.
      const holders = texts.filter(({ file, own, words }) =>
        own?.assertions.length && file === written.file && inputs.length > 1 &&
        inputs.every((word) => words.has(word))
      );
      if (holders.length > 0) {
        return {
          now: "rewritten",
          heirs: holders.flatMap(({ results }) => results.map((result) => result.test)),
        };
      }
    }
    // A case that went while its test stayed is a row taken out, which the other rows do not make up for.
    const isOwn = (text: typeof texts[number]): boolean =>
      isCase && text.file === written.file && (text.own?.title ?? definition.title) === definition.title &&
      text.results.some((result) => result.isCase);
    // Nor does the test around a subtest that is still written there, and no longer runs.
    const holdsIt = ({ own, file }: typeof texts[number]): boolean =>
      own !== undefined && file === written.file && own.title !== definition.title &&
      (file.after?.source?.tests.some(({ title, start }) =>
        title === definition.title && isWithinSpans(start, [own])
      ) ?? false);
    const kin = texts.filter((text) =>
      !isOwn(text) && !holdsIt(text) &&
      subject.some((word) => text.words.has(word) || shared.get(text.file)?.has(word))
    );
    const holds = (word: string): boolean =>
      kin.some((text) => text.words.has(word) || shared.get(text.file)?.has(word));
    const heirs = kin.flatMap(({ results }) => results.map((result) => result.test));
    const isOther = ({ own }: typeof texts[number]): boolean =>
      own !== undefined && own.title !== definition.title;
    if (!isCase && isStillWritten(written) && kin.every(isOther)) return { now: "gone", heirs: [] };
    if (kin.length === 0 || !subject.every(holds)) {
      // It may only have read members, as Ruby calls methods, of an object that has another name now.
      const members = called ? [] : membersIn(definition);
      // Or it began with a helper that made its object, which the new tests make themselves.
      const onResult = called && answers.length > 0 && !holds(called[0] ?? "") ? called.slice(1) : [];
      const rest = [...members, ...onResult.every((name) => isMember(name, definition)) ? onResult : []];
      const isCarried = rest.length > 0 && [...rest, ...inputs, ...answers].every(holds);
      if (isCarried) return { now: "rewritten", heirs };
      // Matchers and conversions, such as `toBeLessThan`, only look at a result.
      const onlyLooks = calls.every((name) => /^to[A-Z]/.test(name) && isMember(name, definition));
      const suite = onlyLooks && !isCase ? suiteThatCallsFor(written) : undefined;
      const beside = texts.filter(({ file, own }) => suite && file === written.file && isIn(own, suite));
      return {
        now: beside.length > 0 ? "replaced" : "gone",
        heirs: beside.flatMap(({ results }) => results.map((result) => result.test)),
      };
    }
    return {
      now: definition.isWholeFile || !inputs.every(holds)
        ? "replaced"
        : answers.every(holds) && !lostHelper
        ? "reworked"
        : "rewritten",
      heirs,
    };
  };
}

/** For a test that calls nothing itself: its innermost suite that is left, if their file has set-up to do the calling. */
function suiteThatCallsFor(
  { file: { before, after }, definition: { suites } }: Written,
): string[] | undefined {
  if (!before?.source?.lines.some((text) => SET_UP.test(text))) return undefined;
  return suites.map((_, at) => suites.slice(0, at + 1))
    .findLast((suite) => after?.source?.tests.some((test) => isIn(test, suite)));
}

function isIn(test: TestDefinition | undefined, suite: readonly string[]): boolean {
  return suite.every((name, at) => test?.suites[at] === name);
}

/** A new helper may be made of an old test's lines. */
function newSpans({ before, after, hunks }: EditedFile): Span[] {
  const old = new Set(definitionsOf(before).map(({ name }) => name));
  return [...hunks.map((hunk) => hunk.new), ...definitionsOf(after).filter(({ name }) => !old.has(name))];
}

function isMember(name: string, { tokens }: TestDefinition): boolean {
  return tokens[tokens.indexOf(name) - 1] === ".";
}

function membersIn({ assertions }: TestDefinition): string[] {
  const each = assertions.map(({ subject }) =>
    subject.match(/(?<=\.)(?!(?:length|size|count|first|last)\b)\w+/g)
  );
  return each.includes(null) ? [] : each.flatMap((members) => members ?? []);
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

/** The tests that make a test's calls, if its inputs went into new lines of a table outside them. */
export function readersOfRows(
  { written, isCase }: Described,
  tests: readonly TestResult[],
  locate: (test: TestResult) => Written | undefined,
): TestResult[] {
  if (!written || isCase) return [];
  const { file, definition } = written;
  const rows = new Set(wordsIn(outsideTests(file, file.hunks.map((hunk) => hunk.new))));
  // A number beside texts is as likely an index into the result.
  const [given] = valuesOf(definition, undefined);
  const inputs = given.some((word) => /\D/.test(word)) ? given.filter((word) => /\D/.test(word)) : given;
  if (inputs.length === 0 || !inputs.every((word) => rows.has(word))) return [];
  const tables = definitionsOf(file.after).filter((each) =>
    file.hunks.some((hunk) => linesOf(hunk.new).some((line) => isWithinSpans(line, [each])))
  );
  const calls = calledBy(definition).filter((name) => !INCIDENTAL.test(name));
  return tests.filter((test) => {
    const reader = locate(test);
    if (test.status !== "passed" || reader?.file !== file) return false;
    const { names } = reader.definition;
    return tables.some(({ name }) => names.includes(name)) && calls.every((name) => names.includes(name));
  });
}
