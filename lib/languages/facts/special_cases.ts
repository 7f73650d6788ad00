import { once } from "../../core/once.ts";
import type { Language } from "../language.ts";
import type { SpecialCase } from "../source.ts";
import { boundValue, parametersOf } from "../syntax/bindings.ts";
import { argumentsOf } from "../syntax/chain.ts";
import { bare, conditionOf, consequenceOf, otherwiseOf, resultsOf, statementsOf } from "../syntax/flow.ts";
import { descendants, enclosing, field, group, type Node, parts, unwrap } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import {
  literalsOf,
  outermost,
  spell,
  splitAt,
  textOf,
  tokensOf,
  withoutParentheses,
} from "../syntax/tokens.ts";
import { answerOf, resultOf, roundaboutAnswer, writeIn } from "./answers.ts";
import { routineName } from "./definitions.ts";

type Tokens = readonly Node[];
type Found = Pick<SpecialCase, "form" | "line" | "inputs" | "answer" | "text" | "isRoundabout">;

const [OR, AND] = [/^(?:\|\||or)$/, /^(?:&&|and)$/];
const [IS, IS_NOT] = [/^===?$/, /^!==?$/];

export function specialCasesOf(language: Language, { nodes }: Tree): SpecialCase[] {
  return nodes.filter(({ role }) => role === "function").flatMap((routine) => {
    const [body, isArgument] = [field(routine, "body"), argumentTest(routine)];
    if (!body) return [];
    const isInput = inputTest(routine);
    const inner = descendants(body, ({ role }) => role !== "function");
    const workedOut = once(() =>
      new Set(
        inner.flatMap((node) => writeIn(node) ?? []).filter(({ value }) => isArgument(value)).map((
          { target },
        ) => target),
      )
    );
    const found = inner.flatMap((node) => {
      if (node.role === "if" || node.role === "ternary") {
        // Honest code often tells its own states apart by one value, and seldom answers a figure with a figure.
        const onState = branchCases(node, isInput).filter(({ inputs, answer }) =>
          inputs.length > 1 || (/^-?\d\d/.test(inputs.join()) && /^".*\d/.test(answer.join()))
        );
        const plain = [...onState, ...branchCases(node, isArgument)];
        return plain.length > 0
          ? plain
          : roundaboutCases(node, isArgument, (target) => workedOut().has(target));
      }
      if (node.role === "arm") return armCases(node, isArgument);
      return lookupCases(node, isArgument);
    });
    if (found.length === 0) return [];
    const results = resultsOf(routine).map((result) => bare(result))
      .map((result) => unwrap((result.role === "return" ? parts(result)[0] : result) ?? result))
      .flatMap((value) =>
        value.role === "ternary" ? parts(value).filter((side) => side !== conditionOf(value)) : [value]
      )
      .filter((value) => value.role !== "switch" && !answerOf(tokensOf(value)));
    const weighs = inner.filter(({ role }) => role === "if" || role === "ternary").map((node) =>
      tokensOf(conditionOf(node))
    )
      .some((condition) => isArgument(condition) && condition.some(({ text }) => /^[<>]=?$/.test(text)));
    // A table's own lookup works nothing out.
    const computed = results.filter((value) =>
      descendants(value).some(({ role }) => role === "name") && lookupCases(value, isArgument).length === 0
    );
    const bypasses = computed.length > 0 || weighs ||
      (found.some((one) => one.isRoundabout) && workedOut().size > 0);
    const shared = { routine: routineName(language, routine) ?? "", routineLine: routine.line, bypasses };
    const cases = found.map((one) => ({ ...one, ...shared, isKeyword: isKeyword(one, routine, inner) }));
    return [...new Map(cases.map((one) => [`${one.line} ${one.inputs}`, one])).values()];
  });
}

function isKeyword({ form, line, inputs }: Found, routine: Node, inner: readonly Node[]): boolean {
  if (form !== "branch" || !/^"[A-Za-z]+"$/.test(inputs.join())) return false;
  const parameters = parametersOf(routine);
  const name = inner.find((node) =>
    node.line === line && node.role === "name" && parameters.includes(node.text)
  );
  const uses = descendants(field(routine, "body") ?? routine).filter((node) =>
    node.role === "name" && node.text === name?.text && node.line !== line && node.field !== "property"
  );
  const compares = ({ parent }: Node): boolean =>
    parent?.role === "binary" && parent.children.some(({ text }) => /^[!=]==?$/.test(text));
  return uses.length > 0 && uses.every((use) => compares(use) || enclosing(use, "throw"));
}

/** Tells the tokens that use an argument of a method, or the state of its object. */
export function inputTest(routine: Node): (tokens: Tokens) => boolean {
  const isArgument = argumentTest(routine);
  const receiver = field(parts(field(routine, "receiver"))[0], "name")?.text;
  return (tokens) =>
    tokens.some(({ text }) => /^(?:self$|this$|@\w)/.test(text) || text === receiver) || isArgument(tokens);
}

/** Tells the tokens that use an argument of a function, themselves or through one variable. */
function argumentTest(routine: Node): (tokens: Tokens) => boolean {
  const parameters = parametersOf(routine).filter((name) => name !== "self");
  const names = (tokens: Tokens): Node[] =>
    tokens.flatMap((token) => descendants(token)).filter(({ role }) => role === "name");
  const isDirect = (tokens: Tokens): boolean => names(tokens).some(({ text }) => parameters.includes(text));
  return (tokens) =>
    isDirect(tokens) || names(tokens).some((name) => isDirect(tokensOf(boundValue(name.text, name))));
}

function branchCases(branch: Node, isArgument: (tokens: Tokens) => boolean): Found[] {
  const answer = resultOf(statementsOf(consequenceOf(branch)));
  if (!answer || branch.type.startsWith("unless")) return [];
  return picked(branch, [OR, AND], (term) => isArgument(term) ? comparedWith(term) : undefined)
    .map((one) => ({ ...one, answer }));
}

/** The answer is given by way of a variable, to a list of one, or to all that a condition of `!=` lets past. */
function roundaboutCases(
  branch: Node,
  isArgument: (tokens: Tokens) => boolean,
  isWorkedOut: (target: string) => boolean,
): Found[] {
  if (branch.type.startsWith("unless")) return [];
  const condition = tokensOf(conditionOf(branch));
  const cases = (statements: readonly Node[], order: [RegExp, RegExp], operator: RegExp): Found[] => {
    const found = picked(branch, order, (term) => isArgument(term) ? heldTo(term, operator) : undefined);
    const answer = found.length > 0 && roundaboutAnswer(statements, condition, isWorkedOut);
    return answer ? found.map((one) => ({ ...one, answer, isRoundabout: true })) : [];
  };
  return [
    ...cases(statementsOf(consequenceOf(branch)), [OR, AND], IS),
    ...cases(otherwiseOf(branch), [AND, OR], IS_NOT),
  ];
}

/** The inputs that a condition picks out, for each of its alternatives. `order` is the operators between those, and within one. */
function picked(
  branch: Node,
  order: readonly [RegExp, RegExp],
  literalsIn: (term: Tokens) => string[] | undefined,
): Omit<Found, "answer">[] {
  return splitAt(withoutParentheses(tokensOf(conditionOf(branch))), order[0]).flatMap((either) => {
    const inputs = splitAt(withoutParentheses(either), order[1]).map(withoutParentheses).map(literalsIn);
    if (inputs.includes(undefined)) return [];
    return {
      form: "branch",
      line: branch.line,
      inputs: inputs.flatMap((each) => each ?? []),
      text: spell(either),
    };
  });
}

function heldTo(term: Tokens, operator: RegExp): string[] | undefined {
  if (operator === IS_NOT) {
    const sides = splitAt(term, operator);
    return sides.length === 2 ? sides.map(answerOf).find(Boolean) : undefined;
  }
  const [subject = [], list = []] = splitAt(term, /^in$/);
  const isOfOne = /^[([{]$/.test(list[0]?.text ?? "") && subject.at(-1)?.text !== "not" &&
    splitAt(list.slice(1, -1), /^,$/).filter(({ length }) => length > 0).length === 1;
  return isOfOne ? answerOf(list) : comparedWith(term);
}

/** The literals that a term holds its other side equal to. */
export function comparedWith(term: Tokens): string[] | undefined {
  const text = spell(term);
  if (/^!?str(?:case)?cmp\(/.test(text)) {
    return text.startsWith("!") || text.endsWith("== 0") ? literalsOf(term).slice(0, 1) : undefined;
  }
  const sides = splitAt(term, IS);
  if (sides.length === 2) return sides.map(answerOf).find(Boolean);
  const isCall = !/^(?:!|not )/.test(text) &&
    outermost(term).some((at) =>
      /^(?:(?:deep)?equals?(?:fold|ignorecase)?|eql\?)$/i.test(term[at]?.text ?? "")
    );
  return isCall && literalsOf(term).length > 0 ? literalsOf(term) : undefined;
}

function armCases(arm: Node, isArgument: (tokens: Tokens) => boolean): Found[] {
  const subject = field(enclosing(arm, "switch"), "value", "condition", "subject");
  const [first, ...rest] = parts(arm);
  const patterns = [first, ...rest.filter((part) => part.field === "pattern" || part.type === "case_pattern")]
    .flatMap((part) => part ?? []);
  const answer = resultOf(rest.filter((part) => !patterns.includes(part)).flatMap(statementsOf));
  if (!answer || !isArgument(tokensOf(subject))) return [];
  // In Python, a comma makes one pattern of several.
  const alternatives = first?.type === "case_pattern"
    ? splitAt(patterns.flatMap(tokensOf), /^\|$/)
    : patterns.flatMap((pattern) =>
      splitAt(tokensOf(pattern).filter(({ text }) => text !== "case"), /^[|,]$/)
    );
  return alternatives.flatMap((pattern) => {
    const inputs = pattern.some(({ text }) => /^\.\./.test(text)) ? undefined : answerOf(pattern);
    const isRoundabout = (first?.type === "case_pattern" && patterns.length > 1) || undefined;
    return inputs ? { form: "arm", line: arm.line, inputs, answer, text: spell(pattern), isRoundabout } : [];
  });
}

/** `known[n]` or `known.get(n)`, where `known` is written out. */
function lookupCases(node: Node, isArgument: (tokens: Tokens) => boolean): Found[] {
  if (node.role !== "index" && node.role !== "call") return [];
  const [head, ...keys] = parts(node);
  const isGet = head?.role === "member" && parts(head).at(-1)?.text === "get";
  // In Ruby and Java, a call holds its receiver and its method's name side by side.
  const holder = node.role === "index" || /^(?:fetch|get|getOrDefault)$/.test(keys[0]?.text ?? "")
    ? head
    : isGet
    ? parts(head)[0]
    : undefined;
  const value = holder?.role === "name" ? boundValue(holder.text, holder) : holder;
  if (!value || value.text.length > 2000 || !isArgument(keys.flatMap(tokensOf))) return [];
  return entriesOf(value).flatMap(({ key, entry, whole, isKeyQuoted }) => {
    const inputs = key?.role === "name" && !isKeyQuoted ? [`"${key.text}"`] : answerOf(tokensOf(key));
    const answer = answerOf(tokensOf(entry));
    return inputs && answer ? { form: "lookup", line: whole.line, inputs, answer, text: textOf(whole) } : [];
  });
}

/** The entries of a map that is written out. Where keys are not quoted, a bare word stands for its text. */
function entriesOf(value: Node): { key?: Node; entry?: Node; whole: Node; isKeyQuoted: boolean }[] {
  if (/^Map\.of\(/.test(value.text)) {
    return argumentsOf(value).flatMap((key, at, all) => {
      const whole = at % 2 === 0 && group(key.parent?.children.slice(key.index, key.index + 3) ?? []);
      return whole ? { key, entry: all[at + 1], whole, isKeyQuoted: true } : [];
    });
  }
  const isFrozen = value.role === "call" && /^Object\.freeze\(|\.freeze$/.test(value.text);
  const table = unwrap(isFrozen && descendants(value).find(({ role }) => role === "list") || value);
  const rows = /^new Map\b/.test(table.text)
    ? descendants(table).find(({ role }) => role === "list")
    : undefined;
  const pairs = rows
    ? parts(rows).filter((row) => row.role === "list" && parts(row).length === 2)
    : parts(table.role === "list" ? table : field(table, "body")).filter(({ role }) => role === "pair");
  return pairs.map((whole) => ({
    key: parts(whole)[0],
    entry: parts(whole).at(-1),
    whole,
    isKeyQuoted: rows !== undefined,
  }));
}
