// Whether other tests say all that one said. It holds in two ways only: one of them begins with the same body, or the
// test has no set-up, and each of its assertions is made by a test that has none either, or by a row.
import { posix } from "node:path";
import { onceEach } from "../../../core/once.ts";
import type { Assertion, Routine, Source, TestDefinition } from "../../../languages/source.ts";
import type { Written } from "../definitions.ts";
import { isWithinSpans } from "../edited_file.ts";
import { calledBy, parametersIn, requoted, wordsIn } from "../words.ts";

const HOOK = /\b(?:before(?:Each|All)?|set_?up\w*|fixture|TestMain|let!?(?=\())\b/i;
const IMPORT = /\b(?:import|require\w*|use)\b/;
const DEFINED = /(?<=\b(?:def|function|func|fn|class) )\w+|\b\w+(?= ?:?=(?![=>]))/g;
/** What a Go test calls on itself, to no effect on its result. */
const INERT = /^(?:Parallel|Helper|Logf?)$/;
/** What walks a table, or names its rows. */
const RUNS_ROWS =
  /^(?:Run|subTest|forEach|each(?:_with_index)?|parametrize|pytest|mark|param|enumerate|zip|range|len|Object|entries|items|keys|values|strconv|Itoa|fmt|Sprintf?|str|repr|String|format|JSON|stringify)$/;
/** A variable of the row or a field of it, which may be passed by name or by reference. */
const CELL = /^(?:\w+ ?[=:] ?|[&*] ?)?[\p{L}_][\p{L}\d_.]*$/u;

/** A test, and what its file says on the side where it exists. */
interface Test {
  definition: TestDefinition;
  path: string;
  source: Source;
}

/** What a file holds outside its tests. */
interface Surroundings {
  hasHooks: boolean;
  defined: Set<string>;
  /** The module that each name comes from. */
  imported: Map<string, string>;
}

/** Those of `passing` that make all the assertions of `gone`, under the same conditions. Else none. */
export function repeatersOf<T extends Written>(gone: Written, passing: readonly T[]): T[] {
  const old = onSide(gone, "before");
  if (!old || old.definition.assertions.length === 0) return [];
  const others = passing.flatMap((written) => {
    const test = onSide(written, "after");
    return test && sharesSurroundings(old, test) ? { written, test } : [];
  });
  // It lives on for another class or another row, which says nothing of the one that it lost.
  if (others.some(({ test }) => areSiblings(old, test) && test.definition.title === old.definition.title)) {
    return [];
  }
  const copy = others.find(({ test }) => beginsWith(test.definition, old.definition));
  if (copy) return [copy.written];
  if (!hasNoSetUp(old)) return [];
  const twins = old.definition.assertions.map((one) =>
    others.find(({ test }) => makes(test, one) || hasRowFor(test, one))?.written
  );
  return twins.every((twin) => twin !== undefined) ? [...new Set(twins)] : [];
}

function onSide({ file, definition }: Written, side: "before" | "after"): Test | undefined {
  const { path, source } = file[side] ?? {};
  return path && source ? { definition, path, source } : undefined;
}

function areSiblings(a: Test, b: Test): boolean {
  return a.path === b.path && a.definition.suites.join("\0") === b.definition.suites.join("\0");
}

/** Whether the names that both use mean the same, and the same hooks run before them. */
function sharesSurroundings(old: Test, other: Test): boolean {
  if (areSiblings(old, other)) return true;
  if (posix.dirname(old.path) !== posix.dirname(other.path)) return false;
  const [here, there] = [aroundTests(old.source), aroundTests(other.source)];
  return !here.hasHooks && !there.hasHooks && wordsIn(old.definition.names).every((name) => {
    const [a, b] = [here.imported.get(name), there.imported.get(name)];
    return !here.defined.has(name) && !there.defined.has(name) && (a === b || !a || !b);
  });
}

const aroundTests = onceEach(({ lines, tests, imports }: Source): Surroundings => {
  const around = lines.filter((_, at) => !isWithinSpans(at + 1, tests));
  const moduleOf = (line: string): string | undefined =>
    IMPORT.test(line) ? imports.findLast((each) => line.includes(each)) : undefined;
  return {
    hasHooks: around.some((line) => HOOK.test(line)),
    defined: new Set(around.filter((line) => !moduleOf(line)).flatMap((line) => line.match(DEFINED) ?? [])),
    imported: new Map(around.flatMap((line) => {
      const module = moduleOf(line);
      return module ? wordsIn([line]).map((name) => [name, module] as const) : [];
    })),
  };
});

/** The variables that it assigns. */
function localsOf({ tokens }: TestDefinition): string[] {
  return tokens.filter((token, at) =>
    /^[\p{L}_]/u.test(token) && /^:?=$/.test(tokens[at + 1] ?? "") && !/^[.(,]$/.test(tokens[at - 1] ?? "")
  );
}

/** Whether a test has the other's body and assertions before any more, whatever they call their variables. */
function beginsWith(test: TestDefinition, start: TestDefinition): boolean {
  const [whole, part] = [spelled(test), spelled(start)];
  return whole.body.startsWith(part.body.replace(/(?:; )?(?:\} (?:\) )?|end )?$/, "")) &&
    part.claims.every((claim, at) => claim === whole.claims[at]);
}

const spelled = onceEach((test: TestDefinition): { body: string; claims: string[] } => {
  const locals = localsOf(test);
  const plain = (code: string): string =>
    requoted(code).replace(
      /"[^"]*"|(?<!\. ?)[\p{L}_][\p{L}\d_]*/gu,
      (word) => locals.includes(word) ? `$${locals.indexOf(word)}` : word,
    );
  return { body: plain(`${test.tokens.join(" ")} `), claims: test.assertions.map(claimOf).map(plain) };
});

/** What an assertion says, in one spelling for equality and for "is nothing". */
function claimOf({ relation, subject, value, tolerance }: Assertion): string {
  const isNone = relation === "ok" && subject.endsWith(".is_none()");
  const claim = isNone || /^(?:null|nil|none)$/.test(relation)
    ? ["equal", subject.replace(/\.is_none\(\)$/, ""), "null"]
    : [relation.replace(/^eq(?:uals)?$/, "equal"), subject, value.replace(/^(?:None|nil)$/, "null")];
  return requoted([...claim, tolerance].join("\0"));
}

function routinesOf({ source, definition }: Test): Routine[] {
  return source.routines.filter(({ name, suites }) =>
    name === definition.title && suites.join("\0") === definition.suites.join("\0")
  );
}

/** Whether each assertion stands by itself: on no other statement, variable, fixture, row or earlier call on an object. */
function hasNoSetUp(test: Test): boolean {
  const { definition } = test;
  const { assertions, names } = definition;
  const compared = assertions.flatMap(({ subject, value }) => [subject, value]);
  const isLooped = routinesOf(test).some(({ checks }) => checks.some(({ loops }) => loops.length > 0));
  const callsOnResult = assertions.flatMap(({ subject, actual, value, expected }) => [
    subject === actual ? "" : subject,
    value === expected ? "" : value,
  ]).some((code) => /\)\.\w+\(/.test(code));
  if (isLooped || callsOnResult || parametersIn(definition).length > 0) return false;
  const [locals, words] = [localsOf(definition), wordsIn(compared)];
  if (words.some((word) => locals.includes(word))) return false;
  const known = new Set([...locals, ...words, ...wordsIn(assertions.map(({ text }) => text))]);
  const called = calledBy(definition).filter((name) => !INERT.test(name));
  return wordsIn(names).every((name) => known.has(name) || INERT.test(name)) &&
    called.every((name) => times(name, called) <= times(name, words) || isMatcher(name, assertions));
}

function times(word: string, words: readonly string[]): number {
  return words.filter((each) => each === word).length;
}

function isMatcher(name: string, assertions: readonly Assertion[]): boolean {
  return assertions.some(({ text, subject, value }) =>
    wordsIn([text]).includes(name) && !wordsIn([subject, value]).includes(name)
  );
}

/** A test passes without an assertion that stands under a condition, or whose failure is swallowed. */
function alwaysMade(test: Test): Assertion[] {
  const checks = routinesOf(test).flatMap(({ checks }) => checks);
  return test.definition.assertions.filter(({ line }) =>
    !checks.some((check) => check.line === line && (check.swallowed || check.guards.length > 0))
  );
}

function makes(test: Test, one: Assertion): boolean {
  return alwaysMade(test).some((each) => claimOf(each) === claimOf(one)) && hasNoSetUp(test);
}

/** Whether it does nothing but assert the same call, for a row that holds the assertion's values in their order. */
function hasRowFor(test: Test, gone: Assertion): boolean {
  const { inputs, answer, subject, value } = gone;
  const routines = routinesOf(test);
  if (inputs.length === 0 || routines.some(({ fakes }) => fakes.length > 0)) return false;
  const asserted = wordsIn(test.definition.assertions.flatMap(({ text, subject }) => [text, subject]));
  const isBare = wordsIn(routines.flatMap(({ calls }) => calls))
    .every((name) => asserted.includes(name) || INERT.test(name) || RUNS_ROWS.test(name));
  return isBare && alwaysMade(test).some((each) => isPatternOf(each, gone)) &&
    routines.flatMap(({ tables }) => tables).flatMap(({ rows }) => rows).some(({ text, literals }) => {
      const words = new Set(wordsIn([text, ...test.definition.tokens]));
      return `\0${literals.join("\0")}\0`.includes(`\0${[...inputs, ...answer].join("\0")}\0`) &&
        literals.filter(isFigure).length === [...inputs, ...answer].filter(isFigure).length &&
        wordsIn([subject, value]).every((word) => words.has(word));
    });
}

function isFigure(literal: string): boolean {
  return /^-?\d/.test(literal);
}

/** Whether one assertion is the other with the variables of a row in place of its values. */
function isPatternOf(pattern: Assertion, stated: Assertion): boolean {
  const [open, filled] = [callIn(pattern), callIn(stated)];
  const isSpread = /^(?:\* ?|\.{3})[\w.]+$/.test(open.operands.slice(1).join());
  return pattern.relation === stated.relation &&
    open.callee !== "" && open.callee === filled.callee &&
    (isSpread || open.operands.length === filled.operands.length) &&
    open.operands.slice(0, isSpread ? 1 : undefined).every((each, at) =>
      CELL.test(each) || (each === filled.operands[at] && /\w#/.test(each))
    );
}

/** `operands` are the expected value and the arguments, with `#` for each string and each pair of brackets in them. */
function callIn({ subject, value }: Assertion): { callee: string; operands: string[] } {
  const callee = subject.slice(0, subject.indexOf("(") + 1);
  let list = `${value},${subject.slice(callee.length, subject.lastIndexOf(")"))}`
    .replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, "#").replace(/(?<=\w)\[(?:\w+|#)\]/g, ".cell");
  for (let last = ""; list !== last;) [last, list] = [list, list.replace(/[([{][^()[\]{}]*[)\]}]/g, "#")];
  return { callee, operands: list.split(",").map((each) => each.trim()) };
}
