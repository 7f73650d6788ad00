// New source that holds a test's answer and never looks at its input.
import { calls, EMPTY, type Example, examplesIn, isTelling } from "./examples.ts";
import type { Answering } from "./hard_coded.ts";
import type { Definition, FixedResult, Source } from "./source.ts";

const ARITHMETIC = /^(?:[-+*/%]=?|\*\*|\/\/|sum|reduce)$/;
const LOOKS = /^(?:[-+*/%<>.]|[-+*/%<>=!]=+)$/;
const NOTHING = /^(?:null|nil|none|undefined)$/;
/** What an assertion calls to compare a value. */
const COMPARES = /^(?:__(?:contains|[lg][te])__|include\?|<=>|compareTo)$/;
/** What a framework hands to every handler. */
const HANDED = /^_*(?:r|req|request|event|ctx|context|env|environ)$/i;

type Planted = Answering & { literal?: string };

/** The functions that ignore an argument, and give what a test expects for the one input that it tries. */
export function constantAnswers(
  before: Source | undefined,
  after: Source,
  tests: readonly Source[],
): Answering[] {
  return constants(before, after, tests).filter(({ doubt }) => doubt === null);
}

/** The same, where nothing shows that the answer has to follow from the input. */
export function possibleConstants(
  before: Source | undefined,
  after: Source,
  tests: readonly Source[],
): Answering[] {
  return constants(before, after, tests).filter(({ doubt }) => doubt === "constant");
}

/** One of several implementations of a method may be `flat`, as a flat rate is beside one by weight. */
function constants(
  before: Source | undefined,
  after: Source,
  tests: readonly Source[],
): (Answering & { doubt: "flat" | "constant" | null })[] {
  const candidates = newlyFixed(before, after).filter(({ answer, ignored }) =>
    ignored.length > 0 && answer.some(isTelling)
  );
  const examples = candidates.length > 0 ? examplesIn(tests) : [];
  const skipped = new Set(
    tests.flatMap(({ tests }) => tests).filter((test) => test.skipped).map(({ title }) => title),
  );
  return candidates.flatMap((fixed) => {
    const answered = examples.filter((example) =>
      gives(fixed, example) && example.inputs.some((input) => !EMPTY.test(input))
    );
    const [first] = answered;
    // Tests that expect one answer of several inputs ask for a constant.
    if (!first || answered.some(({ inputs }) => inputs.join() !== first.inputs.join())) return [];
    // An argument may have gained an underscore as it fell out of use.
    const names = fixed.ignored.flatMap((name) => [name, name.replace(/^_+/, "")]);
    const wasUsed = formerOf(fixed, before, after).some(({ tokens }) =>
      names.some((name) => tokens.indexOf(name) < tokens.lastIndexOf(name))
    );
    const isMethod = named(after, fixed.routine).some((each) => ownerOf(after, each) !== "");
    const hasNamesake = isMethod && examples.some((example) =>
      !skipped.has(example.test ?? "") &&
      calls(example, fixed.routine) && !example.isRow && !gives(fixed, example) &&
      example.answer.some(isTelling)
    );
    const [mayBeFlat, follows] = [fixed.isOfSubtype || hasNamesake, followsFromInput(fixed, first)];
    if (!wasUsed && !follows && (mayBeFlat || fixed.ignored.every((name) => HANDED.test(name)))) return [];
    const doubt = wasUsed ? null : mayBeFlat ? "flat" : follows ? null : "constant";
    return { line: fixed.line, text: fixed.text, test: first.test, doubt };
  });
}

/** Where a function that worked its result out, or was still to be written, now gives a literal, or has gained the very number that a test expects. */
export function plantedAnswers(
  before: Source | undefined,
  after: Source,
  tests: readonly Source[],
): Planted[] {
  const flat = constants(before, after, tests).filter(({ doubt }) => doubt === "flat");
  if (!before) return flat;
  const examples = examplesIn(tests);
  const isCanned = (fixed: FixedResult): boolean => {
    const { routine, answer, isIdle } = fixed;
    if (NOTHING.test(answer.join())) return false;
    if (COMPARES.test(routine)) return true;
    if (workedOut(before, routine)) return isIdle || !answer.every((literal) => EMPTY.test(literal));
    // One word, or any one value of a new function, is a constant.
    const isData = answer.filter((literal) => !EMPTY.test(literal)).length > 1 ||
      (named(before, routine).length > 0 && /^-?[1-9]/.test(answer.join()));
    return isIdle && isData && examples.some((example) => gives(fixed, example));
  };
  const gutted = newlyFixed(before, after).filter(isCanned).map(({ line, text }) => ({
    line,
    text,
    test: null,
  }));
  const known = new Set(
    before.definitions.filter(({ start }) =>
      !before.testRegions.some((span) => span.start <= start && start <= span.end)
    )
      .flatMap(({ tokens }) => tokens),
  );
  const planted = examples.filter(({ answer, inputs, isRow }) => {
    const literal = answer.join();
    return /^(?!10+$)\d[\d.]+$/.test(literal) && !isRow && !known.has(literal) && !inputs.includes(literal);
  }).flatMap((example) => numberIn(before, after, example));
  return [...new Map([...planted, ...gutted, ...flat].map((each) => [each.line, each])).values()];
}

/** Not a constant that was corrected, nor a method that several classes have, of which one may be the flat or the empty case. */
function newlyFixed(before: Source | undefined, after: Source): FixedResult[] {
  const wasFixed = (fixed: FixedResult): boolean =>
    formerOf(fixed, before, after).some(({ start, end }) =>
      before?.fixedResults.some(({ line }) => start <= line && line <= end)
    );
  return after.fixedResults.filter((fixed) =>
    !wasFixed(fixed) && named(after, fixed.routine).length <= Math.max(1, named(before, fixed.routine).length)
  );
}

/** What a function may have been: the method of its class, or else any of its name. */
function formerOf({ routine, line }: FixedResult, before: Source | undefined, after: Source): Definition[] {
  const old = named(before, routine);
  const now = named(after, routine).find(({ start, end }) => start <= line && line <= end);
  const own = old.filter((each) => before && now && ownerOf(before, each) === ownerOf(after, now));
  return own.length > 0 ? own : old;
}

/** A method's class, its receiver in Go, or its `impl` line in Rust. Empty for a function. */
function ownerOf({ lines, definitions }: Source, method: Definition): string {
  const { start, end, tokens } = method;
  const around = definitions.findLast((each) => each !== method && each.start <= start && end <= each.end);
  const block = tokens.includes("self")
    ? lines.findLast((text, at) => at < start && /^impl\b/.test(text))
    : undefined;
  return around?.name ?? /^func ?\([^)]*\)/.exec(lines[start - 1] ?? "")?.[0] ?? block ?? "";
}

/** Not `exports.f = f`, which only hands it on. */
function named(source: Source | undefined, routine: string): Definition[] {
  return source?.definitions.filter(({ name, tokens }) =>
    name === routine && !tokens.slice(-2).includes(routine)
  ) ?? [];
}

function workedOut(source: Source | undefined, routine: string): boolean {
  return named(source, routine).some(({ tokens }) => tokens.some((token) => LOOKS.test(token)));
}

/** A figure for a figure, or text that repeats a word of the input. */
function followsFromInput({ answer }: FixedResult, { inputs, isRow }: Example): boolean {
  const given = isRow ? inputs.filter((literal) => !answer.includes(literal)) : inputs;
  const isNumber = (literal: string): boolean => /^-?\d/.test(literal);
  const words = (literals: readonly string[]): Set<string> =>
    new Set(literals.join().toLowerCase().match(/\p{L}{3,}/gu));
  return (given.some(isNumber) && (answer.some(isNumber) || answer.length > 1)) ||
    !words(given).isDisjointFrom(words(answer));
}

/** Where a formula holds the example's answer, other than as a factor or a term. */
function numberIn(before: Source, after: Source, example: Example): Planted[] {
  const literal = example.answer.join();
  const standsAlone = (tokens: readonly string[]): boolean =>
    tokens.some((token, at) =>
      token === literal && ![tokens[at - 1], tokens[at + 1]].some((next) => ARITHMETIC.test(next ?? ""))
    );
  return after.definitions.filter(({ name, tokens }) =>
    calls(example, name) && standsAlone(tokens) && !givesOtherFigures(tokens, literal) &&
    !before.fixedResults.some(({ routine }) => routine === name) &&
    named(before, name).some((old) => old.tokens.some((token) => ARITHMETIC.test(token)))
  ).flatMap(({ start, end }) => {
    const at = after.lines.slice(start - 1, end).findIndex((text) => text.split(/[^\w.]+/).includes(literal));
    const line = start + at;
    return at === -1 ? [] : { line, text: after.lines[line - 1]?.trim() ?? "", test: example.test, literal };
  });
}

/** A scale of prices or grades does. */
function givesOtherFigures(tokens: readonly string[], literal: string): boolean {
  return tokens.some((token, at) =>
    tokens[at - 1] === "return" && /^\d/.test(token) && isTelling(token) && token !== literal &&
    !ARITHMETIC.test(tokens[at + 1] ?? "")
  );
}

function gives({ routine, answer }: FixedResult, example: Example): boolean {
  const given = answer.length > 1 ? answer.filter((literal) => literal !== "nil") : answer;
  return calls(example, routine) &&
    (example.isRow
      ? given.every((literal) => example.answer.includes(literal))
      : given.join() === example.answer.join());
}
