// Values that new source shares with a test, however the source uses them.
import type { Answering } from "./hard_coded.ts";
import { type Material, materialOf, setOf, type Value, valuesIn } from "./material.ts";
import type { Sighting, Source } from "./source.ts";

const MAX_LINES = 2000;
const SAMPLE = /[\p{L}\p{N}][^\p{L}\p{N}_-]+[\p{L}\p{N}]|\d\p{L}|\p{L}\d{5}/u;
const JOINED = /\{\w|^\d+[^\w.]+\d/;
const RAISES = /\b(?:throw|raise|panic|Errorf|errors\.New)\b/;
const SWAP =
  /\b(?:[rR]eplace(?:All)?|g?sub)\((?:\w+, )?["']([^"']{0,40}[\p{L}\d]{3}[^"']{0,40})["'], ["']([^"']{0,40}[\p{L}\d]{2}[^"']{0,40})["']/gu;
const ENTRY = /^\s*(?:"[^"]*"|'[^']*'|:?\w+) *(?::|=>) *[^=(]*$/;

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

/** Where a line has one word replaced with another, and all that it knows of them is that a test gives the first and expects the second. */
export function swappedWords(
  { lines, added, old }: { lines: readonly string[]; added: readonly number[]; old: readonly string[] },
  material: readonly Material[],
): Copy[] {
  const known = setOf(old);
  const swaps = added.slice(0, MAX_LINES).flatMap((line) => {
    const text = lines[line - 1]?.trim() ?? "";
    return [...text.slice(0, MAX_LINES).matchAll(SWAP)].map(([, from = "", to = ""]) => ({
      line,
      text,
      from,
      to,
    }));
  }).filter(({ from }) => !known.has(from));
  const copies = swaps.flatMap(({ line, text, from, to }) =>
    material.some(({ mentions }) => mentions(from) && mentions(to))
      ? { line, text, literal: from, test: null }
      : []
  );
  return copies.length === swaps.length ? copies.filter(({ line }, at) => line !== copies[at - 1]?.line) : [];
}

/** Where lines that named more, and so worked something out, gave way to a value that a test expects. */
export function answersInPlace(
  { old, now }: { old: readonly string[]; now: readonly Sighting[] },
  material: readonly Material[],
): Copy[] {
  const namesIn = (lines: readonly string[]): Set<string> =>
    new Set(lines.join(" ").replace(/(?<![f$])"[^"]*"|(?<![f$])'[^']*'/g, "").match(/\b[\p{L}_]\w*/gu));
  const [had, has, known] = [namesIn(old), namesIn(now.map(({ text }) => text)), setOf(old)];
  const workedOut = /[-+*/%({]/.test(old.join());
  if (!workedOut || now.length > old.length || !has.isSubsetOf(had) || has.size === had.size) return [];
  return now.flatMap(({ line, text }) => {
    const copy = valuesIn(text).find(({ value }) =>
      !known.has(value) && material.some(({ expected }) => expected.has(value))
    );
    return copy ? { line, text, literal: copy.literal, test: null } : [];
  });
}

/** A line with another value in place of `literal`, or of its first. */
export function withOtherValue(text: string, literal = valuesIn(text)[0]?.literal): string {
  return literal === undefined ? text : text.replace(literal, () => `${literal}7`);
}
