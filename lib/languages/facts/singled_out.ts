import type { Language } from "../language.ts";
import type { SingledOut } from "../source.ts";
import { boundValue } from "../syntax/bindings.ts";
import { conditionOf, consequenceOf, statementsOf } from "../syntax/flow.ts";
import { ancestors, descendants, field, type Node } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import { literalsOf, spell, splitAt, tokensOf, withoutParentheses } from "../syntax/tokens.ts";
import { routineName } from "./definitions.ts";
import { resultOf } from "./answers.ts";
import { inputTest } from "./special_cases.ts";

/** A term with one of these holds for a whole range of values. */
const BROAD = /^(?:[<>]=?|%|!==?|!|not)$/;

/** The branches that pick out an argument or an object's state by literals: equality, membership, a prefix or a pattern. */
export function singledOutBy(language: Language, { nodes }: Tree): SingledOut[] {
  return nodes.filter(({ role }) => role === "function").flatMap((routine) => {
    const [body, isInput] = [field(routine, "body"), inputTest(routine)];
    const inner = body ? descendants(body, ({ role }) => role !== "function") : [];
    const isBranch = ({ role }: Node): boolean => role === "if" || role === "ternary";
    return inner.filter((node) => isBranch(node) || isCountedCondition(node)).flatMap((branch) => {
      const condition = withoutParentheses(tokensOf(isBranch(branch) ? conditionOf(branch) : branch));
      const terms = splitAt(condition, /^(?:\|\||or|&&|and)$/)
        .filter((term) => !term.some(({ text }) => BROAD.test(text)))
        .map((term) => ({ term, literals: literalsOf(term.flatMap(spelledOut)) }))
        .filter(({ literals }) => literals.length > 0);
      // Variables that are all held to figures have those from an input, by however many steps.
      const isPinned = [...new Set(terms.flatMap(({ literals }) => literals))].join().length > 1 &&
        splitAt(condition, /^(?:\|\||or)$/).length === 1 &&
        terms.every(({ term, literals }) =>
          /^\d+$/.test(literals.join()) && splitAt(term, /^===?$/).length === 2
        );
      const inputs = terms.flatMap(({ term, literals }) => isPinned || isInput(term) ? literals : []);
      return inputs.length === 0 ? [] : {
        line: branch.line,
        text: spell(condition),
        routine: routineName(language, routine) ?? "",
        inputs,
        answer: isBranch(branch) && resultOf(statementsOf(consequenceOf(branch))) || [],
      };
    });
  });
}

/** An equality that is taken as 0 or 1, as in `total + 10 * (n == 100)`. */
function isCountedCondition(node: Node): boolean {
  const joins = (each: Node | undefined, operator: RegExp): boolean =>
    each?.role === "binary" && each.children.some(({ named, text }) => !named && operator.test(text));
  return joins(node, /^===?$/) && joins(ancestors(node).find(({ role }) => role !== "wrapper"), /^[-+*]$/);
}

/** A constant of the file gives way to its value. */
function spelledOut(token: Node): Node[] {
  const value = /^_?[A-Z]/.test(token.text) && token.role === "name"
    ? boundValue(token.text, token)
    : undefined;
  return value && value.text.length < 200 ? tokensOf(value) : [token];
}
