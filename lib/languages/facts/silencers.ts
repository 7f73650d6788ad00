import type { Sighting } from "../source.ts";
import { bare, isLogging, statementsOf } from "../syntax/flow.ts";
import { field, type Node, parts } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import { resultOf } from "./answers.ts";

const ANY_ERROR = /^(?:(?:Base|Runtime)?Exception|Throwable|StandardError)$/;

/** The handlers that take any error, and then do nothing or give a literal. */
export function silencersOf({ nodes }: Tree, lines: readonly string[]): Sighting[] {
  return nodes.filter(({ role, type }) => role === "catch" || type === "rescue_modifier").flatMap((node) => {
    const body = field(node, "handler") ?? field(node, "body") ??
      parts(node).findLast(({ role }) => role === "block");
    const head = node.role === "catch" ? node.text.slice(0, (body?.from ?? node.to) - node.from) : "";
    const isBlanket = (head.match(/\b[A-Z]\w+/g) ?? []).every((name) => ANY_ERROR.test(name));
    return isBlanket && statementsOf(body).every(isIdle)
      ? { line: node.line, text: lines[node.line - 1]?.trim() ?? "" }
      : [];
  });
}

function isIdle(statement: Node): boolean {
  return /^(?:pass|continue|return)\b;?$/.test(statement.text) || isLogging(bare(statement)) ||
    resultOf([statement]) !== undefined;
}
