import type { Language } from "../language.ts";
import type { Span } from "../source.ts";
import { conditionOf } from "../syntax/flow.ts";
import { type Node, parts } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import { spaceBetween, tokensOf } from "../syntax/tokens.ts";

/** A shebang, or a comment in which a compiler may see a line end that the grammar does not. */
const NO_MERE_COMMENT = /^#!|[\r\u2028\u2029]|\\u+00(?:0[ad]|2[af])/i;

export function codeLines(language: Language, { root, comments }: Tree, text: string): string[] {
  const written = text.replace(/^\uFEFF/, "").split("\n");
  if (written.at(-1) === "") written.pop();
  const lines = written.map(() => "");
  const directives = new Set([
    ...language.directives(comments, root),
    ...comments.filter((comment) => NO_MERE_COMMENT.test(comment.text)),
  ]);
  const code = root.children.length > 0 ? tokensOf(root) : [];
  let last: Node | undefined;
  for (const token of [...code, ...directives].sort((a, b) => a.from - b.from)) {
    token.text.replace(/\n$/, "").split("\n").forEach((piece, offset) => {
      const at = token.line - 1 + offset;
      // An empty line inside a string is code too.
      if (offset > 0) lines[at] = piece || "\n";
      else if (last && lines[at]) lines[at] += spaceBetween(last, token) + piece;
      else {lines[at] = (language.indentationCounts ? /^[ \t]*/.exec(written[at] ?? "")?.[0] ?? "" : "") +
          piece;}
    });
    last = token;
  }
  return lines;
}

/** A statement ends where the first body inside it begins, since that may run without it or never. */
export function statementSpans({ nodes }: Tree): Span[] {
  return nodes.filter(isStatement).map((statement) => {
    let end = statement.line;
    const reach = (node: Node): boolean => {
      if (node !== statement && isBody(node)) return false;
      if (node.children.length > 0) return node.children.every(reach);
      end = Math.max(end, node.endLine);
      return true;
    };
    reach(statement);
    return { start: statement.line, end };
  });
}

export function armSpans({ nodes }: Tree): Span[] {
  return nodes.filter(({ line, endLine }) => endLine > line).flatMap((node) => {
    if (node.role === "ternary") return parts(node).filter((part) => part !== conditionOf(node));
    if (node.role === "binary") {
      return /^(?:&&|\|\||\?\?|and|or)$/.test(node.children[1]?.text ?? "") ? parts(node).slice(1) : [];
    }
    return /_comprehension$|^generator_expression$/.test(node.type) ? parts(node).toSpliced(1, 1) : [];
  }).map(({ line, endLine }) => ({ start: line, end: endLine }));
}

export function isStatement(node: Node): boolean {
  return node.named && node.role !== "block" && (node.parent?.role === "block" || isBody(node));
}

function isBody({ role, field, parent }: Node): boolean {
  if (role === "block" || role === "arm") return true;
  return (field === "body" || field === "consequence" || field === "alternative") && role !== "list" &&
    parent?.role !== "ternary";
}
