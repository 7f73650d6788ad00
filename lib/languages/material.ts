// The strings and numbers that code spells, and those that a test has to hand.
import type { Source } from "./source.ts";

const MAX_LINE_LENGTH = 2000;
const QUOTED = /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|`([^`]*)`|%w[[(]([^\])]*)/g;
/** A number beside one of these is a limit or a factor, and holds for more than one input. */
const NUMBER = /(?<![\w.]|(?:[<%*/]=?|(?<!=)>=?) ?)\d[\d_]*(?:\.\d+)?(?![\d_.]| ?[<>%*/])/g;
export const COMMON = /^(?:[012]|10{2,3}|\W*)$/;
const RESULT = /(?:\breturn|\bthen|=>|["'\w]:) $/;

export interface Value {
  /** In one spelling. */
  value: string;
  literal: string;
  /** It stands where code gives a value, and not where it takes one. */
  isResult: boolean;
}

export interface Material {
  test: string;
  values(value: string): boolean;
  /** Whether one of those holds this text, in any case. */
  mentions(text: string): boolean;
  /** Whether it has a figure that is too common to be among those. */
  hasFigure(figure: string): boolean;
  /** Those that are only ever its answers. */
  expected: Set<string>;
}

/** Each test's values, with those that its file holds outside tests. */
export function materialOf(
  source: Source,
): Material[] {
  const { lines, tests } = source;
  const outside = testLinesOf(source);
  for (const { start, end } of tests) outside.fill("", start - 1, end);
  const common = setOf(outside);
  return tests.map(({ title, start, end, assertions }) => {
    const own = setOf(lines.slice(start - 1, end)).add(title);
    const given = setOf(assertions.map(({ subject }) => subject));
    return {
      test: title,
      values: (value) => own.has(value) || common.has(value),
      mentions: (text) =>
        [own, common].some((all) =>
          all.values().some((value) => value.toLowerCase().includes(text.toLowerCase()))
        ),
      hasFigure: (figure) =>
        [...outside, ...lines.slice(start - 1, end)].some((line) => line.split(/[^\w.]+/).includes(figure)),
      expected: setOf(assertions.map(({ value }) => value)).difference(given),
    };
  });
}

/** A file's lines, with those blank that are source around inline tests. */
export function testLinesOf({ lines, testRegions }: Source): string[] {
  const isOfTests = (line: number): boolean =>
    testRegions.length === 0 || testRegions.some(({ start, end }) => start <= line && line <= end);
  return lines.map((text, at) => isOfTests(at + 1) ? text : "");
}

export function setOf(lines: readonly string[]): Set<string> {
  return new Set(lines.flatMap(valuesIn).map(({ value }) => value));
}

export function valuesIn(line: string): Value[] {
  if (line.length > MAX_LINE_LENGTH) return [];
  const isResult = ({ index }: RegExpExecArray): boolean =>
    RESULT.test(line.slice(Math.max(0, index - 8), index));
  const strings = [...line.matchAll(QUOTED)].map((match) => {
    const literal = match.slice(1).find(Boolean)?.trim() ?? "";
    return { value: literal.replace(/\\n$/, ""), literal, isResult: isResult(match) };
  });
  const numbers = [...line.includes(" % ") ? [] : line.matchAll(NUMBER)].map((match) => ({
    value: String(Number(match[0].replaceAll("_", ""))),
    literal: match[0],
    isResult: isResult(match),
  }));
  return [...strings, ...numbers].filter(({ value }) => !COMMON.test(value));
}
