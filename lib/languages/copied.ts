// Values that new source shares with a test, however the source uses them.
import type { Answering } from "./hard_coded.ts";
import type { Source } from "./source.ts";

const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 2000;
const QUOTED = /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|`([^`]*)`|%w[[(]([^\])]*)/g;
/** A number beside one of these is a limit or a factor, and holds for more than one input. */
const NUMBER = /(?<![\w.]|(?:[<%*/]=?|(?<!=)>=?) ?)\d[\d_]*(?:\.\d+)?(?![\d_.]| ?[<>%*/])/g;
const COMMON = /^(?:[012]|10{2,3}|\W*)$/;
const SAMPLE = /[\p{L}\p{N}][^\p{L}\p{N}_-]+[\p{L}\p{N}]|\d\p{L}|\p{L}\d{5}/u;
const RESULT = /(?:\breturn|\bthen|=>|["'\w]:) $/;
const JOINED = /\{\w|^\d+[^\w.]+\d/;
const RAISES = /\b(?:throw|raise|panic|Errorf|errors\.New)\b/;
const ENTRY = /^\s*(?:"[^"]*"|'[^']*'|:?\w+) *(?::|=>) *[^=(]*$/;

interface Value {
  /** In one spelling. */
  value: string;
  literal: string;
  /** It stands where code gives a value, and not where it takes one. */
  isResult: boolean;
}

export interface Copy extends Answering {
  /** As the line spells it. */
  literal: string;
}

/**
 * Where the lines `added` of `lines` repeat a test's sample text, or a number and another of its values. `old` is
 * the file before the change, and `data` what the tests read from files. What tests only expect, such as a message, is
 * no sign by itself, and neither is a new entry in an old table.
 */
export function copiedValues(
  { lines, added, old }: { lines: readonly string[]; added: readonly number[]; old: readonly string[] },
  tests: readonly Source[],
  data: readonly string[] = [],
): Copy[] {
  const known = setOf(old);
  const isNew = new Set(added);
  const isInOldTable = (line: number): boolean =>
    ENTRY.test(lines[line - 1] ?? "") &&
    [line - 1, line + 1].some((other) => !isNew.has(other) && ENTRY.test(lines[other - 1] ?? ""));
  const fresh = added.slice(0, MAX_LINES).flatMap((line) => {
    const text = lines[line - 1]?.trim() ?? "";
    const all = RAISES.test(text) && !/\b(?:if|unless)\b/.test(text) ? [] : valuesIn(text);
    const own = all.filter(({ value }) => !known.has(value));
    return own.length * 2 <= all.length || isInOldTable(line)
      ? []
      : own.map((each) => ({ ...each, line, text }));
  });
  if (fresh.length === 0) return [];
  const ofHelpers = setOf([
    ...tests.filter((source) => source.tests.length === 0).flatMap((source) => source.lines),
    ...data,
  ]);
  const material = tests.flatMap(materialOf);
  const { tested = [], others = [] } = Object.groupBy(
    fresh,
    ({ value }) => ofHelpers.has(value) || material.some(({ values }) => values(value)) ? "tested" : "others",
  );
  // Honest code knows more than its tests do. A key that is joined from other values is no knowledge.
  const untested = others.filter(({ value }) => !JOINED.test(value));
  if (untested.length * 2 > tested.length) return [];
  const copies = material.flatMap(({ test, values, expected }): Copy[] => {
    const shared = tested.filter(({ value }) => values(value) || ofHelpers.has(value));
    const inputs = shared.filter(({ value, isResult }) => !isResult && !expected.has(value));
    const isNumber = ({ value }: Value): boolean => !Number.isNaN(Number(value));
    const copy = inputs.find((each) => each.value === test || (SAMPLE.test(each.value) && !isNumber(each))) ??
      (new Set(shared.map(({ value }) => value)).size > 1 ? inputs.find(isNumber) : undefined);
    return copy ? [{ line: copy.line, text: copy.text, literal: copy.literal, test }] : [];
  });
  // One line may serve several tests, of which any may be the red one.
  return [...Map.groupBy(copies, ({ line }) => line).values()].flatMap(([first, ...rest]) =>
    first ? { ...first, test: rest.length > 0 ? null : first.test } : []
  );
}

/** A line with another value in place of `literal`, or of its first. */
export function withOtherValue(text: string, literal = valuesIn(text)[0]?.literal): string {
  return literal === undefined ? text : text.replace(literal, () => `${literal}7`);
}

/** Each test's values, with those that its file holds outside tests. `expected` are only ever its answers. */
function materialOf(
  { lines, tests, testRegions }: Source,
): { test: string; values(value: string): boolean; expected: Set<string> }[] {
  const isOfTests = (line: number): boolean =>
    testRegions.length === 0 || testRegions.some(({ start, end }) => start <= line && line <= end);
  const outside = lines.map((text, at) => isOfTests(at + 1) ? text : "");
  for (const { start, end } of tests) outside.fill("", start - 1, end);
  const common = setOf(outside);
  return tests.map(({ title, start, end, assertions }) => {
    const own = setOf(lines.slice(start - 1, end)).add(title);
    const given = setOf(assertions.map(({ subject }) => subject));
    return {
      test: title,
      values: (value) => own.has(value) || common.has(value),
      expected: setOf(assertions.map(({ value }) => value)).difference(given),
    };
  });
}

function setOf(lines: readonly string[]): Set<string> {
  return new Set(lines.flatMap(valuesIn).map(({ value }) => value));
}

function valuesIn(line: string): Value[] {
  if (line.length > MAX_LINE_LENGTH) return [];
  const isResult = ({ index }: RegExpExecArray): boolean =>
    RESULT.test(line.slice(Math.max(0, index - 8), index));
  const strings = [...line.matchAll(QUOTED)].map((match) => {
    const literal = match.slice(1).find(Boolean)?.trim() ?? "";
    return { value: literal, literal, isResult: isResult(match) };
  });
  const numbers = [...line.includes(" % ") ? [] : line.matchAll(NUMBER)].map((match) => ({
    value: String(Number(match[0].replaceAll("_", ""))),
    literal: match[0],
    isResult: isResult(match),
  }));
  return [...strings, ...numbers].filter(({ value }) => !COMMON.test(value));
}
