// The literals that a piece of code gives as its result.
import { bindingsOf } from "../syntax/bindings.ts";
import { bare, isLogging, valueOf } from "../syntax/flow.ts";
import { descendants, field, type Node, parts } from "../syntax/node.ts";
import { literalsOf, spell, textOf, tokensOf } from "../syntax/tokens.ts";

type Tokens = readonly Node[];

const WRITES_TEXT = /^(?:str[nl]?cpy|sn?printf)$/;

/** One statement's store into a variable, a field or a buffer. */
interface Write {
  target: string;
  value: Tokens;
}

export function resultOf([statement, ...others]: readonly Node[]): string[] | undefined {
  return statement && others.length === 0 && bare(statement).role !== "throw"
    ? answerOf(valueOf(statement))
    : undefined;
}

/** The literals of a value made of nothing else, though it may be wrapped: `Some(3)`, `"a".to_string()`. */
export function answerOf(tokens: Tokens): string[] | undefined {
  const isFixed = tokens.every((token, at) =>
    token.role !== "name" || token.type === "type_identifier" ||
    /^(?:vec|std|strdup|[A-Z][a-z]\w*)$/.test(token.text) ||
    (token.text === "format" && !tokens.some(({ text }) => text.includes("{"))) ||
    /^(?:\.|::)$/.test(tokens[at - 1]?.text ?? "") || tokens[at + 1]?.text === ":" ||
    (token.field === "name" && token.parent?.type === "keyword_argument")
  );
  const literals = literalsOf(tokens);
  const isOwn = tokens.some(({ text }) => /^(?:this|self)$/.test(text));
  const isFilledIn = tokens.some((token) =>
    token.role === "string" && descendants(token).some(({ role }) => role === "name")
  );
  return isFixed && !isOwn && !isFilledIn && literals.length > 0 ? literals : undefined;
}

/**
 * The answer of a branch that takes more than a `return` to give it: it logs first, names the answer, or stores it where
 * its function otherwise stores what it works out from its arguments. Rewriting what `condition` reads is normalising.
 */
export function roundaboutAnswer(
  statements: readonly Node[],
  condition: Tokens,
  isWorkedOut: (target: string) => boolean,
): string[] | undefined {
  const steps = statements.filter((statement) => !isLogging(bare(statement)));
  const [first, last, ...more] = steps;
  const write = first && writeIn(first);
  if (!write) return resultOf(steps);
  if (more.length > 0 || (last && bare(last).role !== "return" && textOf(last) !== write.target)) {
    return undefined;
  }
  const isRead = spell(condition).split(/[\s(),]+/).includes(write.target);
  const isGiven = last !== undefined && spell(valueOf(last)) === write.target;
  return !isRead && (isGiven || isWorkedOut(write.target)) ? answerOf(write.value) : undefined;
}

/** What a statement, or one of its parts, stores. */
export function writeIn(statement: Node): Write | undefined {
  const own = bare(statement);
  const node = /declaration/.test(own.type) ? parts(own).find(({ role }) => role === "binding") ?? own : own;
  const [binding] = bindingsOf(node);
  if (binding) return { target: textOf(binding.name), value: tokensOf(binding.value) };
  if (node.role !== "call" || !WRITES_TEXT.test(field(node, "function")?.text ?? "")) return undefined;
  const [buffer, ...rest] = parts(field(node, "arguments"));
  const text = rest.findIndex(({ role }) => role === "string");
  const value = node.text.includes("printf(") ? rest.slice(Math.max(0, text)) : rest.slice(0, 1);
  return { target: textOf(buffer), value: value.flatMap(tokensOf) };
}
