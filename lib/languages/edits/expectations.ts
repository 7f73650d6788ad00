import type { Assertion, Source } from "../source.ts";
import { contrast } from "./contrast.ts";
import { canonical, matchBy, pairRoutines, pairTables } from "./pairing.ts";

export interface ChangedExpectation {
  test: string | null;
  line: number;
  /** What was expected and what is now, as part of a sentence. */
  text: string;
  /** Of a row in a table, its first literal. */
  row?: string;
}

/** A longer one is better known by its variable. */
const MAX_SUBJECT = 60;
/** What a variable was given says nothing of its value, if the test goes on to fill it or to work on it. */
const CONTAINER = /^(?:[[{]|(?:make|list|dict|set)\(|new (?:\w*List|\w*Map|\w*Set|StringBuilder)\b|Vec::new)/;
const CONSTRUCTED = /^(?:new |(?:[\w$]+(?:\.|::))*(?:[A-Z]\w*|new|fn|spy|stub|mock)[(<{])/;

/** Assertions about the same value that now expect another, and rows of a table that were edited in place. */
export function changedExpectations(before: Source, after: Source): ChangedExpectation[] {
  return pairRoutines(before, after).pairs.flatMap((pair) => {
    const test = pair.after.kind === "test" ? pair.after.name : null;
    const edited = matchBy(pair.lost, pair.gained, [
      ({ assertion }) => canonical(assertion?.subject ?? null) || undefined,
      ({ assertion }) => canonical(assertion?.actual ?? null) || undefined,
    ]).matched;
    const stated = [...pair.kept, ...edited].flatMap(([{ assertion: old }, { assertion: now }]) =>
      old && now && differ(old, now) ? { test, line: now.line, text: restated(old, now) } : []
    );
    const checked = pair.after.checks.find(({ assertion }) => assertion)?.assertion;
    const rows = pairTables(pair).flatMap(([old, now]) => {
      const { left, right } = matchBy(old.rows, now.rows, [({ text }) => canonical(text)]);
      return matchBy(left, right, [
        ({ literals }) => literals[0],
        () => left.length === right.length ? "" : undefined,
      ]).matched.map(([was, is]) => ({
        test,
        line: now.line,
        text: `a case of ${checked ? subjectOf(checked) : now.name} ${wasAndIs(was.text, is.text)}`,
        row: was.literals[0],
      }));
    });
    return [...stated, ...rows];
  }).sort((a, b) => a.line - b.line);
}

/** Two forms of one assertion, quoted. */
export function reasserted(old: Assertion, now: Assertion): string {
  const [was, is] = contrast(old.text, now.text);
  return `it asserted \`${was}\` and now asserts \`${is}\``;
}

function differ(old: Assertion, now: Assertion): boolean {
  const isPlain = old.relation === now.relation || (old.kind === "exact" && now.kind === "exact");
  const [was, is] = [old, now].map(({ kind, value, expected, relation }) =>
    canonical(
      isPlain || kind === "exact"
        ? value || (expected ?? relation)
        : `${relation} ${value}`.trim().replace(/\bok$/, "true"),
    )
  );
  return was !== is;
}

/** Only an equality says what a value is. A bound, a part, an error or a call is quoted as the test has it. */
function restated(old: Assertion, now: Assertion): string {
  const [was, is] = [valueIn(old), valueIn(now)];
  if (was && is) return `${subjectOf(now)} ${wasAndIs(was, is)}`;
  return old.text === now.text
    ? `in \`${now.text}\`, ${now.expected} ${wasAndIs(old.value, now.value)}`
    : reasserted(old, now);
}

function valueIn({ kind, relation, value, expected, text }: Assertion): string | null {
  if (kind === "truthy" && /^(?:not )?ok$/.test(relation)) return String(relation === "ok");
  const isEquality = kind === "exact" && !/len|size|call|await/.test(relation) && !/\.rejects\b/.test(text);
  return isEquality ? value || expected : null;
}

function subjectOf({ subject, actual }: Assertion): string {
  const isWorkedOn = CONTAINER.test(subject) || (CONSTRUCTED.test(subject) && /\W/.test(actual ?? ""));
  return subject.length > MAX_SUBJECT || isWorkedOn ? actual ?? "" : subject;
}

function wasAndIs(old: string, now: string): string {
  const [was, is] = contrast(old, now);
  return `was ${was} and is now ${is}`;
}
