import type { Language } from "../language.ts";
import type { FixedResult } from "../source.ts";
import { parametersOf } from "../syntax/bindings.ts";
import { bare, isLogging, resultsOf, statementsOf } from "../syntax/flow.ts";
import { descendants, field, type Node } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import { textOf } from "../syntax/tokens.ts";
import { routineName } from "./definitions.ts";
import { resultOf } from "./special_cases.ts";

/** The functions that give one literal whatever they are given, and do nothing else but refuse. */
export function fixedResultsOf(language: Language, { nodes }: Tree): FixedResult[] {
  return nodes.filter(({ role }) => role === "function").flatMap((routine) => {
    const [name, results] = [routineName(language, routine), resultsOf(routine)];
    const statements = statementsOf(field(routine, "body"));
    const last = statements.find((statement) => results.includes(bare(statement)));
    const answer = last && resultOf([last]);
    if (!name || !last || !answer) return [];
    const before = statements.slice(0, statements.indexOf(last));
    const earlier = results.filter((result) => result.to <= last.from);
    if (!earlier.every(isError) || !before.every(hasNoEffect)) return [];
    const used = new Set(before.flatMap((statement) => descendants(statement)).map(({ text }) => text));
    const parameters = parametersOf(routine).filter((name) => !/^(?:self|cls)$/.test(name));
    const ignoresInput = parameters.some((name) => !used.has(name) || /^-?\d/.test(answer.join()));
    return { line: last.line, text: textOf(last), routine: name, answer, ignoresInput };
  });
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
    /^\w+(?:[ ,:]|=)/.test(binding.text.replace(/^let /, "")) &&
    !/\bawait\b/.test(node.text);
}
