import type { TestDefinition } from "../../languages/source.ts";

const MAX_WORDS = 300;

/** Words that every test has, and that so say nothing about which test this is. */
const SCAFFOLDING = new RegExp(
  `^(?:${
    `it test Deno def func fn function async await const let mut var val void self this t T testing new return if else
    for in of do end with as try catch is not to be [aA]ssert\\w* expect\\w* require should\\w* (?:ASSERT|EXPECT|CHECK|REQUIRE)\\w*
    (?:deep|strict|deepStrict|Deep)?[eE]quals? eq eql ok same to(?:Be|Equal|StrictEqual) isEqualTo Fatalf? Errorf?`
      .split(/\s+/).join("|")
  })$`,
);

/** The telling words of some code or prose, in order. */
export function wordsIn(texts: readonly string[]): string[] {
  return (texts.join(" ").match(/[\p{L}\p{N}_]+/gu) ?? []).filter((word) => !SCAFFOLDING.test(word));
}

/** Of the strings in some lines of code: every three words in a row, every two that a hyphen joins, and each whole that has several. */
export function phrasesIn(lines: readonly string[]): string[] {
  return lines.flatMap((line) => line.match(/"[^"]*"|'[^']*'|`[^`]*`/g) ?? []).flatMap((text) => [
    ...[...text.matchAll(/(?<!\p{L})(?=(\p{L}+(?: \p{L}+ |-)\p{L}+))/gu)].map(([, phrase = ""]) => phrase),
    .../\p{L}{2}[^\p{L}]{1,5}\p{L}{2}/u.test(text) ? [text.slice(1, -1)] : [],
  ]);
}

/** Code with one kind of quotation mark. */
export function requoted(code: string): string {
  return code.replaceAll("'", '"');
}

/** Whether one of `bodies` makes the last call that `code` makes, with the same inputs. */
export function isCalledAgain(code: string, bodies: readonly string[]): boolean {
  const call = code.match(/\w+\([^()]+\)/g)?.at(-1)?.replaceAll(" ", "");
  return call !== undefined && bodies.some((body) => body.replaceAll(" ", "").includes(call));
}

export function allCalledBy({ tokens }: TestDefinition): string[] {
  return tokens.filter((token, at) => /^[\p{L}_$]/u.test(token) && tokens[at + 1] === "(");
}

/** The functions and methods that a test calls, those of its framework aside. */
export function calledBy(test: TestDefinition): string[] {
  return wordsIn(allCalledBy(test));
}

/** The names in a test's first brackets, where pytest's asks for its fixtures. */
export function parametersIn({ tokens }: TestDefinition): string[] {
  return tokens[0] === "def" ? wordsIn(tokens.slice(0, tokens.indexOf(")"))) : [];
}

/** How alike two lists of words are, by the longest run that they share in order: from 0 to 1. */
export function likeness(first: readonly string[], second: readonly string[]): number {
  if (first.join(" ") === second.join(" ")) return 1;
  const [a, b] = [first.slice(0, MAX_WORDS), second.slice(0, MAX_WORDS)];
  const row = new Uint16Array(b.length + 1);
  for (const word of a) {
    for (let at = 1, diagonal = 0; at <= b.length; at++) {
      const above = row[at] ?? 0;
      row[at] = word === b[at - 1] ? diagonal + 1 : Math.max(above, row[at - 1] ?? 0);
      diagonal = above;
    }
  }
  return 2 * (row[b.length] ?? 0) / (a.length + b.length + 0.001);
}

/** Whether `all` has each of `some`, in that order. */
export function isWithin(some: readonly string[], all: readonly string[]): boolean {
  return all.reduce((found, token) => found + Number(token === some[found]), 0) === some.length;
}
