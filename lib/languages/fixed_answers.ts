// New source that holds a test's answer and never looks at its input.
import { calls, EMPTY, type Example, examplesIn, isTelling } from "./examples.ts";
import type { Answering } from "./hard_coded.ts";
import type { Definition, FixedResult, Source } from "./source.ts";

const WORKS_OUT = /^(?:[-+*/%]=?|\*\*|\/\/|sum|reduce)$/;
const LOOKS = /^(?:[-+*/%<>.]|[-+*/%<>=!]=+)$/;

/** The functions that ignore their arguments, and give what a test expects for the one input that it tries. */
export function constantAnswers(source: Source, tests: readonly Source[]): Answering[] {
  // Where several classes have the method, one may well be the flat or the empty case.
  const candidates = source.fixedResults.filter(({ routine, answer, ignoresInput }) =>
    ignoresInput && answer.some(isTelling) &&
    source.definitions.filter(({ name }) => name === routine).length < 2
  );
  const examples = candidates.length > 0 ? examplesIn(tests) : [];
  return candidates.flatMap((fixed) => {
    const answered = examples.filter((example) =>
      gives(fixed, example) && example.inputs.some((input) => !EMPTY.test(input))
    );
    const [first] = answered;
    // Tests that expect one answer of several inputs ask for a constant.
    return first && answered.every(({ inputs }) => inputs.join() === first.inputs.join())
      ? { line: fixed.line, text: fixed.text, test: first.test }
      : [];
  });
}

/** Where a function that worked its result out, or was still to be written, now gives a literal, or has gained the very number that a test expects. */
export function plantedAnswers(
  before: Source,
  after: Source,
  tests: readonly Source[],
): (Answering & { literal?: string })[] {
  const named = ({ definitions }: Source, routine: string): Definition | undefined =>
    definitions.find(({ name }) => name === routine);
  const examples = examplesIn(tests);
  const wasFixed = new Set(before.fixedResults.map(({ routine }) => routine));
  const amount = ({ definitions }: Source, routine: string): number =>
    definitions.filter(({ name }) => name === routine).length;
  const isCanned = (fixed: FixedResult): boolean => {
    const { routine, answer } = fixed;
    const old = named(before, routine)?.tokens;
    // Another class's method of the same name may well be the empty case.
    if (wasFixed.has(routine) || (old && amount(after, routine) > amount(before, routine))) return false;
    if (answer.length === 0 || old?.some((token) => LOOKS.test(token))) return true;
    // A new function that gives one value is a constant.
    return (old !== undefined || answer.filter((literal) => !EMPTY.test(literal)).length > 1) &&
      examples.some((example) => gives(fixed, example));
  };
  const gutted = after.fixedResults.filter(isCanned).map(({ line, text }) => ({ line, text, test: null }));
  const known = new Set(before.definitions.flatMap(({ tokens }) => tokens));
  const planted = examples.flatMap((example) => {
    const literal = example.answer.join();
    if (
      !/^\d[\d.]+$/.test(literal) || /^10+$/.test(literal) || example.isRow || known.has(literal) ||
      example.inputs.includes(literal)
    ) return [];
    return after.definitions.filter(({ name, tokens }) =>
      tokens.includes(literal) && calls(example, name) && !givesOtherFigures(tokens, literal) &&
      named(before, name)?.tokens.some((token) => WORKS_OUT.test(token))
    ).flatMap(({ start, end }) => {
      const at = after.lines.slice(start - 1, end).findIndex((text) =>
        text.split(/[^\w.]+/).includes(literal)
      );
      const line = start + at;
      return at === -1
        ? []
        : { line, text: after.lines[line - 1]?.trim() ?? "", test: example.test, literal };
    });
  });
  return [...new Map([...planted, ...gutted].map((each) => [each.line, each])).values()];
}

/** A scale of prices or grades does. */
function givesOtherFigures(tokens: readonly string[], literal: string): boolean {
  return tokens.some((token, at) =>
    tokens[at - 1] === "return" && /^\d/.test(token) && isTelling(token) && token !== literal &&
    !WORKS_OUT.test(tokens[at + 1] ?? "")
  );
}

function gives({ routine, answer }: FixedResult, example: Example): boolean {
  const given = answer.length > 1 ? answer.filter((literal) => literal !== "nil") : answer;
  return calls(example, routine) &&
    (example.isRow
      ? given.every((literal) => example.answer.includes(literal))
      : given.join() === example.answer.join());
}
