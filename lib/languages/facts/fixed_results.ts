import type { Language } from "../language.ts";
import type { FixedResult } from "../source.ts";
import { parametersOf } from "../syntax/bindings.ts";
import { bare, conditionOf, isLogging, resultsOf, statementsOf } from "../syntax/flow.ts";
import { descendants, field, type Node, parts, unwrap } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import { textOf, tokensOf } from "../syntax/tokens.ts";
import { routineName } from "./definitions.ts";
import { answerOf, resultOf } from "./special_cases.ts";

/** The functions whose result does not depend on what they are given. */
export function fixedResultsOf(language: Language, { nodes }: Tree): FixedResult[] {
  return nodes.filter(({ role }) => role === "function").flatMap((routine) => {
    const name = routineName(language, routine);
    const found = name ? oneLiteral(routine) ?? blindChoice(routine) : undefined;
    return name && found ? { ...found, routine: name } : [];
  });
}

type Found = Omit<FixedResult, "routine">;

/** It gives one literal, and does nothing else but refuse. */
function oneLiteral(routine: Node): Found | undefined {
  const [results, statements] = [resultsOf(routine), statementsOf(field(routine, "body"))];
  const last = statements.find((statement) => results.includes(bare(statement)));
  const answer = last && resultOf([last]);
  if (!last || !answer) return undefined;
  const before = statements.slice(0, statements.indexOf(last));
  const earlier = results.filter((result) => result.to <= last.from);
  if (!earlier.every(isError) || !before.every(hasNoEffect)) return undefined;
  const ignoresInput = unusedIn(routine, /^-?\d/.test(answer.join()) ? [] : before).length > 0;
  return { line: last.line, text: textOf(last), answer, ignoresInput };
}

/** It chooses among literals, and never looks at an argument. */
function blindChoice(routine: Node): Found | undefined {
  const results = resultsOf(routine);
  const values = results.map((result) =>
    unwrap(result.role === "return" ? parts(result)[0] ?? result : result)
  )
    .flatMap((value) =>
      value.role === "ternary" ? parts(value).filter((side) => side !== conditionOf(value)) : [value]
    );
  const [first] = results;
  if (!first || values.length < 2 || !values.every((value) => answerOf(tokensOf(value)))) return undefined;
  const unused = unusedIn(routine, statementsOf(field(routine, "body")));
  return unused.length > 0 && unused.length === unusedIn(routine, []).length
    ? { line: first.line, text: textOf(first), answer: [], ignoresInput: true }
    : undefined;
}

function unusedIn(routine: Node, statements: readonly Node[]): string[] {
  const used = new Set(statements.flatMap((statement) => descendants(statement)).map(({ text }) => text));
  return parametersOf(routine).filter((name) => !/^(?:self|cls)$/.test(name) && !used.has(name));
}

function isError({ text }: Node): boolean {
  return /\b(?:errors\.New|Errorf|Err)\(|, [eE]rr\w*$/.test(text);
}

/** A guard, a local variable, a docstring or a line of logging. */
function hasNoEffect(statement: Node): boolean {
  const node = bare(statement);
  if (node.role === "string" || isLogging(node) || /^(?:void|del|\(void\)) ?\w/.test(node.text)) return true;
  const inner = descendants(node);
  if (node.role === "if") return inner.some((each) => each.role === "throw" || each.role === "return");
  const binding = inner.find(({ role }) => role === "binding");
  return node.role !== "loop" && binding !== undefined &&
    /^\w+(?:[ ,:]|=)/.test(binding.text.replace(/^let /, ""));
}
