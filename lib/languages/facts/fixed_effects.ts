// Code whose outcome is fixed, though it returns no literal: it throws, prints or stores.
import type { Language } from "../language.ts";
import type { FixedEffect } from "../source.ts";
import { parametersOf } from "../syntax/bindings.ts";
import { bare, conditionOf, consequenceOf, statementsOf } from "../syntax/flow.ts";
import { contains, descendants, field, type Node } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import { literalsOf, spell, textOf, tokensOf, withoutParentheses } from "../syntax/tokens.ts";
import { resultOf } from "./answers.ts";
import { routineName } from "./definitions.ts";
import { comparedWith } from "./special_cases.ts";

const REFUSES =
  /^(?:raise\b|panic!?\(|(?:return )?(?:Err\(|Promise\.reject\()|return (?:.*, )?(?:errors\.New\(|fmt\.Errorf\(|Err[A-Z]\w*$))/;
const STORES = /^[@$\w]+(?:[.[]|->).*[^=!<>]=[^=]|^@\w+ ?=/;
/** Such a function is there to fail, and an exit or the end of an iteration is no failure. */
const FAILS_ON_PURPOSE = /^_*(?:fail|die|fatal|abort|throw|raise|panic|unreachable|bail|err)/i;
const ENDS = /\b(?:SystemExit|Exit|Stop(?:Async)?Iteration)\b/;
const MAX_COMPARISON = 200;
const WORD = /^"[\p{L}_][\p{L}\p{N}_-]+"$/u;

export function fixedEffectsOf(language: Language, { nodes }: Tree): FixedEffect[] {
  return nodes.filter(({ role }) => role === "function").flatMap((node) => {
    const [routine, body] = [routineName(language, node), field(node, "body")];
    if (!routine || !body) return [];
    const parameters = parametersOf(node).filter((name) => name !== "self");
    if (parameters.length === 0 || FAILS_ON_PURPOSE.test(routine)) return [];
    const refusal = certainRefusal(body);
    return refusal
      ? { line: refusal.line, text: textOf(refusal), routine, word: null }
      : branchesOnWord(body, parameters).map((each) => ({ ...each, routine }));
  });
}

function refuses(statement: Node): boolean {
  const { role } = bare(statement);
  // Ruby puts a condition after its statement.
  return (role === "throw" || (role !== "if" && REFUSES.test(statement.text))) && !ENDS.test(statement.text);
}

/** The statement by which every call fails: no way out lies before it. */
function certainRefusal(body: Node): Node | undefined {
  const statements = statementsOf(body);
  const at = statements.findIndex(refuses);
  const leaves = (statement: Node): boolean =>
    descendants(statement, ({ role }) => role !== "function").some(({ role, text }) =>
      role === "return" || text === "yield"
    );
  return at === -1 || statements.slice(0, at).some(leaves) ? undefined : statements[at];
}

/**
 * The branches that hold an argument to one word and then act without it, where the rest of the function uses that argument
 * as data. One that is compared with further words is a command or an option.
 */
function branchesOnWord(body: Node, parameters: readonly string[]): Omit<FixedEffect, "routine">[] {
  const branches = descendants(body, ({ role }) => role !== "function")
    .filter(({ role, type }) => role === "if" && !type.startsWith("unless")).flatMap((branch) => {
      const [condition, then] = [conditionOf(branch), consequenceOf(branch)];
      const tokens = withoutParentheses(tokensOf(condition));
      const [word = "", ...more] = comparedWith(tokens) ?? [];
      const name = tokens.find(({ text }) => parameters.includes(text))?.text;
      return condition && then && name && more.length === 0 && WORD.test(word)
        ? { line: branch.line, text: spell(tokens), word, name, condition, then }
        : [];
    });
  return [...Map.groupBy(branches, ({ name }) => name).values()].flatMap(([only, other]) => {
    if (!only || other) return [];
    const { line, text, word, name, condition, then } = only;
    const uses = descendants(body).filter((use) =>
      use.role === "name" && use.text === name && !contains(condition, use)
    );
    const statements = statementsOf(then);
    const isFixed = statements.some(refuses) ||
      (!resultOf(statements) &&
        statements.some((statement) =>
          acts(statement) && literalsOf(tokensOf(statement)).length > 0 &&
          !uses.some((use) => contains(statement, use) && !isKey(use))
        ));
    const elsewhere = uses.filter((use) => !contains(then, use));
    return isFixed && elsewhere.length > 0 && !elsewhere.some(picksWay) ? { line, text, word } : [];
  });
}

function acts(statement: Node): boolean {
  return bare(statement).role === "call" || STORES.test(statement.text);
}

/** As in `prices[name] = 5` and `prices.set(name, 5)`. */
function isKey({ parent, from }: Node): boolean {
  return parent?.role === "index" ||
    (parent?.children[1]?.from === from && /^[\w.]+\.(?:set|put|insert)\(/.test(parent.parent?.text ?? ""));
}

function picksWay({ parent }: Node): boolean {
  const around = parent?.type === "parenthesized_expression" ? parent.parent : parent;
  return around?.role === "switch" ||
    [around, around?.parent].some((node) =>
      node && node.text.length < MAX_COMPARISON &&
      comparedWith(tokensOf(node))?.some((each) => WORD.test(each))
    );
}
