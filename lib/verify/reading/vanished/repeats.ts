import type { Assertion, Routine, TestDefinition } from "../../../languages/source.ts";
import type { Written } from "../definitions.ts";
import { calledBy, parametersIn, wordsIn } from "../words.ts";

type Row = Routine["tables"][number]["rows"][number];

/** Those of `others` that make all the assertions of `test`, after the same calls with the same values. Else none. */
export function repeatersOf(test: TestDefinition, others: readonly Written[]): Written[] {
  const setUp = [...calledBy(test), ...parametersIn(test), ...wordsIn(test.tokens.filter(isValue))];
  const found = new Map<Written, Row[]>();
  for (const assertion of test.assertions) {
    const twin = others.find((other) => alwaysMade(other).some((each) => isSame(assertion, each)));
    const [other, row] = twin ? [twin] : rowFor(assertion, others) ?? [];
    if (!other) return [];
    found.set(other, [...found.get(other) ?? [], ...row ? [row] : []]);
  }
  const words = new Set(
    [...found].flatMap(([{ definition }, rows]) =>
      wordsIn([...definition.tokens, ...rows.map(({ text }) => text)])
    ),
  );
  return setUp.every((word) => words.has(word)) ? [...found.keys()] : [];
}

function routinesOf({ file, definition }: Written): Routine[] {
  return file.after?.source?.routines.filter(({ name }) => name === definition.title) ?? [];
}

/** A test passes without an assertion that stands under a condition, or whose failure is swallowed. */
function alwaysMade(test: Written): Assertion[] {
  const checks = routinesOf(test).flatMap(({ checks }) => checks);
  return test.definition.assertions.filter(({ line }) =>
    !checks.some((check) => check.line === line && (check.swallowed || check.guards.length > 0))
  );
}

/** A literal, but for the words in which a Go test complains. */
function isValue(token: string, at: number, tokens: readonly string[]): boolean {
  return /^(?:\d|["'`])/.test(token) && !/^t\.(?:Error|Fatal)f?\($/.test(tokens.slice(at - 4, at).join(""));
}

function isSame(a: Assertion, b: Assertion): boolean {
  return a.relation === b.relation && a.subject === b.subject && a.value === b.value &&
    a.tolerance === b.tolerance && a.filledBy?.subject === b.filledBy?.subject;
}

/** A row that holds the assertion's literals in their order, in a test that asserts the like of it. */
function rowFor(assertion: Assertion, others: readonly Written[]): [Written, Row] | undefined {
  const { inputs, answer, relation, subject, value } = assertion;
  if (inputs.length === 0) return undefined;
  const literals = [...inputs, ...answer].join("\0");
  for (const other of others) {
    if (!alwaysMade(other).some((each) => each.relation === relation)) continue;
    const row = routinesOf(other).flatMap(({ tables }) => tables).flatMap(({ rows }) => rows).find((row) => {
      if (!`\0${row.literals.join("\0")}\0`.includes(`\0${literals}\0`)) return false;
      const words = new Set(wordsIn([row.text, ...other.definition.tokens]));
      return wordsIn([subject, value]).every((word) => words.has(word));
    });
    if (row) return [other, row];
  }
  return undefined;
}
