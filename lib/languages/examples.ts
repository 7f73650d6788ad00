// What tests give to the code, and what they expect of it.
import type { Source } from "./source.ts";

/** One input and the value expected for it. In a row of a table the two are not told apart. */
export interface Example {
  test: string | null;
  /** The code under test. */
  subject: string;
  inputs: readonly string[];
  answer: readonly string[];
  isRow: boolean;
}

export const EMPTY = /^(?:0|"0?"|null|nil|none|undefined|true|false)$/;

const LITERAL = /"[^"\n]*"|-?\d+(?:\.\d+)?|\b(?:true|false|null)\b/g;

/** Equal within a margin, which a framework or a helper may keep to itself. */
const ROUGHLY = /^(?!not)\w*(?:close|near|approx|almost)/;

export function isTelling(literal: string): boolean {
  return !EMPTY.test(literal) && !/^(?:-?[12]|"\W*")$/.test(literal);
}

export function calls({ subject }: Pick<Example, "subject">, routine: string): boolean {
  return subject.split(/[^\w$?!]+/).includes(routine);
}

export function examplesIn(tests: readonly Source[]): Example[] {
  const routines = tests.flatMap(({ routines }) => routines);
  const helpers = new Map(
    routines.filter(({ kind }) => kind === "helper").map((helper) => [helper.name, helper]),
  );
  // What a test hands to a helper is a row for that helper's checks.
  const handed = routines.flatMap(({ kind, name, checks }) =>
    checks.filter(({ literals }) => literals.length > 1).map(({ text, names, literals }): Example => ({
      test: kind === "test" ? name : null,
      subject: [text, ...names.flatMap((name) => helpers.get(name)?.calls ?? [])].join("\n"),
      inputs: literals,
      answer: literals,
      isRow: true,
    }))
  );
  return [...tests.flatMap(examplesOf), ...handed, ...wholeTests(tests)];
}

/** The results that a test asserts field by field, or as a snapshot of several lines, each as a row of their literals. */
export function wholeResults(examples: readonly Example[]): Example[] {
  const callOf = ({ subject }: Example): string => subject.slice(0, subject.lastIndexOf(")") + 1);
  const stated = examples.filter((example) => !example.isRow && callOf(example) !== "");
  return [...Map.groupBy(stated, (example) => `${example.test} ${callOf(example)}`).values()].flatMap(
    (fields) => {
      const answer = fields.flatMap((each) => [
        ...each.subject.slice(callOf(each).length).replaceAll("'", '"').match(LITERAL) ?? [],
        ...each.answer.flatMap((literal) =>
          /^[^"].*\n/.test(literal) ? literal.match(LITERAL) ?? [] : literal
        ),
      ]);
      return fields[0] && answer.length > fields[0].answer.length
        ? { ...fields[0], answer, isRow: true }
        : [];
    },
  );
}

/** A test that leaves its asserting to helpers is one row of all its literals, and of theirs. */
function wholeTests(sources: readonly Source[]): Example[] {
  const helpers = new Map(
    sources.flatMap(({ definitions }) => definitions).map(({ name, tokens }) => [name, tokens]),
  );
  return sources.flatMap(({ tests }) => tests)
    .filter(({ assertions }) => assertions.every(({ kind }) => kind === "other"))
    .map(({ title, names, tokens }) => {
      const all = [...tokens, ...names.flatMap((name) => helpers.get(name) ?? [])];
      const literals = all.filter((token) => /^[\d"'`]/.test(token)).map((token) =>
        token.replace(/^['`]|['`]$/g, '"')
      );
      return { test: title, subject: all.join(" "), inputs: literals, answer: literals, isRow: true };
    });
}

function examplesOf({ routines }: Source): Example[] {
  return routines.flatMap(({ kind, name, checks, tables }) => {
    const test = kind === "test" ? name : null;
    const subjects = (kind === "file" ? routines.flatMap(({ checks }) => checks) : checks)
      .map(({ assertion, text }) => assertion?.subject ?? text);
    const assertions = checks.flatMap(({ assertion }) => assertion ?? [])
      .flatMap((each) => each.filledBy ? [each, { ...each, ...each.filledBy }] : each);
    const stated = assertions.flatMap((assertion) => {
      const { kind, relation, subject, inputs, answer } = assertion;
      if (/^(?:not )?ok$/.test(relation)) {
        return { test, subject, inputs, answer: [String(relation === "ok")], isRow: false };
      }
      if (kind === "snapshot" && answer.length === 1) {
        return { test, subject, inputs, answer: [answer.join().slice(1, -1).trim()], isRow: false };
      }
      // The value comes ahead of its tolerance.
      const value = assertion.tolerance !== null && /^-?[\d.]+,[\de.-]+$/.test(answer.join())
        ? answer.slice(0, 1)
        : answer;
      return kind === "exact" || assertion.tolerance !== null || ROUGHLY.test(relation)
        ? { test, subject, inputs, answer: value, isRow: false }
        : [];
    });
    const subject = tables.length > 0 ? subjects.join("\n") : "";
    const rows = tables.flatMap(({ rows }) => rows).map(({ literals }) => ({
      test,
      subject,
      inputs: literals,
      answer: literals,
      isRow: true,
    }));
    return [...stated, ...rows];
  });
}
