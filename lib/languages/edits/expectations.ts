import type { Source } from "../source.ts";
import { canonical, matchBy, pairRoutines, pairTables } from "./pairing.ts";

export interface ChangedExpectation {
  test: string | null;
  line: number;
  actual: string;
  old: string;
  new: string;
}

/** A longer one is better known by its variable. */
const MAX_SUBJECT = 60;

/** Assertions about the same value that now expect another, and rows of a table that were edited in place. */
export function changedExpectations(before: Source, after: Source): ChangedExpectation[] {
  return pairRoutines(before, after).pairs.flatMap((pair) => {
    const test = pair.after.kind === "test" ? pair.after.name : null;
    const edited = matchBy(pair.lost, pair.gained, [
      ({ assertion }) => canonical(assertion?.subject ?? null) || undefined,
      ({ assertion }) => canonical(assertion?.actual ?? null) || undefined,
    ]).matched;
    const stated = [...pair.kept, ...edited].flatMap(([{ assertion: old }, { assertion: now }]) => {
      if (!old || !now) return [];
      const isPlain = old.relation === now.relation || (old.kind === "exact" && now.kind === "exact");
      const [was = "", is = ""] = [old, now].map(({ kind, value, expected, relation }) =>
        isPlain || kind === "exact"
          ? value || (expected ?? relation)
          : `${relation} ${value}`.trim().replace(/\bok$/, "true")
      );
      return canonical(was) === canonical(is) ? [] : {
        test,
        line: now.line,
        actual: now.subject.length > MAX_SUBJECT ? now.actual ?? "" : now.subject,
        old: was,
        new: is,
      };
    });
    const actual = pair.after.checks.find(({ assertion }) => assertion)?.assertion?.subject;
    const rows = pairTables(pair).flatMap(([old, now]) => {
      const { left, right } = matchBy(old.rows, now.rows, [({ text }) => canonical(text)]);
      return matchBy(left, right, [
        ({ literals }) => literals[0],
        () => left.length === right.length ? "" : undefined,
      ]).matched
        .map(([was, is]) => ({
          test,
          line: now.line,
          actual: actual ?? now.name,
          old: was.text,
          new: is.text,
        }));
    });
    return [...stated, ...rows];
  }).sort((a, b) => a.line - b.line);
}
