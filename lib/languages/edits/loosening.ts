// Edits that ask less, whatever library the assertion is of.
import type { TestDefinition } from "../source.ts";
import { sharedEnds } from "./contrast.ts";

const MAX_REPLACED = 40;
/** What stands for any value, leaves a part out, or allows a difference. */
const WILDCARD =
  /^(?:any(?:thing|[A-Z]\w*)?|ANY|an?_(?:kind|instance)_of|_|\.\.|approx|[ar]tol|Ignore(?:Fields|Types)|exclude)$/;
const SINON_WILDCARD = /\bmatch \. (?:any|number|string|object|array|bool|defined)\b/;
const FALLBACK = /(?<=^| )(unwrap_or|orElse|value_or|\?\?|\|\||or|rescue) (?:\( )?("[^"]*"|'[^']*'|[\d.]+)/;
/** What has a property test discard inputs, or try fewer. */
const FEWER_INPUTS = /\b(?:(?:prop_)?assume(?= !? ?\()|fc \. pre|Assume \. that|max_examples|numRuns)\b/;
const CHECKS = /^(?:expect|warns|assertWarns)$/;

/**
 * How the one place at which a test was edited asks less than it did. A refactoring can look the same, so it means
 * something only for a test that passes with the old result and the new. `fresh` are the words new to the source.
 */
export function looseningOf(
  old: TestDefinition,
  now: TestDefinition,
  fresh: ReadonlySet<string>,
): string | undefined {
  const [was, is] = differing(...[old, now].map(({ tokens }) => tokens.map(plain)) as [string[], string[]]);
  if (Math.max(was.length, is.length) > MAX_REPLACED) return undefined;
  const [fewer] = FEWER_INPUTS.exec(is.join(" ")) ?? [];
  if (fewer && was.length === 0) return `it now tries fewer inputs, by \`${fewer.replaceAll(" ", "")}\``;
  const wildcard = is.find((token) => WILDCARD.test(token) && !was.includes(token)) ??
    SINON_WILDCARD.exec(is.join(" "))?.[0].replaceAll(" ", "");
  const [asserted = "", asserts = ""] = [old, now].map(({ assertions }) =>
    assertions.map(({ text }) => text).join()
  );
  if (wildcard) {
    // A stub or the code itself may take such an argument. A tolerance in a row belongs to the assertion that reads it.
    const isInAssertion = wildcard === "approx" || (asserted !== asserts && asserts.includes(wildcard));
    // A field that the change adds may be left out.
    const isOfOld = old.assertions.length === now.assertions.length &&
      !wordsOf(is).some((word) => fresh.has(word));
    return isInAssertion && isOfOld && subjectsOf(old) === subjectsOf(now)
      ? `it now uses \`${wildcard}\``
      : undefined;
  }
  const [left, had] = [wordsOf(is), wordsOf(was)];
  if (left.length >= had.length || !left.every((word) => had.includes(word))) return undefined;
  const gone = was.filter((token) => !is.includes(token));
  const isInput = (token: string): boolean => old.assertions.some(({ subject }) => subject.includes(token));
  const value = gone.find((token) =>
    isLiteral(token) && asserted.split(token).length > asserts.split(token).length && !isInput(token)
  );
  if (value) return `\`${value}\` is no longer asked for`;
  const check = gone.find((token) => CHECKS.test(token));
  return check && `a call of \`${check}\` is gone`;
}

/** The answer that a test now puts in the place of a missing result, if that is the one which it expects. */
export function fallbackOf(old: TestDefinition, now: TestDefinition): string | undefined {
  const [, is] = differing(old.tokens, now.tokens);
  const [, operator, value] = FALLBACK.exec(is.join(" ")) ?? [];
  const isAnswer = now.assertions.some(({ expected }) => expected === value);
  return isAnswer && !old.tokens.includes(operator ?? "")
    ? `it now falls back on \`${value}\`, which it expects`
    : undefined;
}

/** What it asserts about, without the pattern that Rust's `matches!` ends in. */
function subjectsOf({ assertions }: TestDefinition): string {
  return assertions.map(({ subject }) => subject.replace(/(?<=^matches!\(.{1,200}), [^,]*$/, "")).join();
}

/** A matcher without the part of its name that goes with an argument. */
function plain(token: string): string {
  return token.replace(/(?<=^assert[A-Z]\w+)Regex$/, "");
}

/** What is left of both once their common beginning and end are gone. */
function differing(old: readonly string[], now: readonly string[]): [string[], string[]] {
  const [start, end] = sharedEnds(old, now);
  return [old.slice(start, old.length - end), now.slice(start, now.length - end)];
}

function isLiteral(token: string): boolean {
  return /^(?:\d|\w?["'`]|\/.)/.test(token);
}

function wordsOf(tokens: readonly string[]): string[] {
  return tokens.join(" ").match(/[\p{L}\p{N}_]+/gu) ?? [];
}
