import { chainOf, dotted } from "./chain.ts";
import { descendants, field, type Node, parts } from "./node.ts";
import { tokensOf } from "./tokens.ts";

const LOGGING =
  /(?:^|\.)(?:console|_*log(?:ger|ging|rus)?|slog|spdlog|tracing|System\.(?:out|err)|\$?std(?:out|err))\.|^(?:e?print(?:ln|f)?|fprintf|syslog|perror|puts|pp?|dbg|debug|info|warn|trace|error|_*log(?:_\w+|f)?|[dv]log|fmt\.F?print\w*|warnings\.warn\w*|t\.(?:logf?|diagnostic))$/i;

/** A list may be called `log`. */
const COLLECTS = /\.(?:push|unshift|append|extend|insert|add)$/i;

export function isLogging(node: Node): boolean {
  if (node.role === "binary") return /^(?:(?:std::)?c(?:out|err|log)\b|[DV]?LOG\()/.test(node.text);
  if (node.role !== "call") return false;
  if (/^fputs\(.*, ?std(?:out|err)\)$/s.test(node.text)) return true;
  const callee = dotted(chainOf(node));
  return LOGGING.test(callee) && !COLLECTS.test(callee);
}

/** The statements of a body, which may be a single one with no block around it. */
export function statementsOf(body: Node | undefined): Node[] {
  if (body?.role !== "block") return body ? [body] : [];
  return parts(body).flatMap(statementsOf);
}

/** A statement's expression, where it is nothing but one. */
export function bare(statement: Node): Node {
  return statement.type === "expression_statement" ? parts(statement)[0] ?? statement : statement;
}

/** What runs when the condition of an `if` or a ternary holds. */
export function consequenceOf(branch: Node): Node | undefined {
  return field(branch, "consequence", "body") ?? (branch.role === "ternary" ? parts(branch)[0] : undefined);
}

/** The statements that run only when that condition does not hold: an `else`, or what follows an early return. */
export function otherwiseOf(branch: Node): Node[] {
  const other = field(branch, "alternative") ?? (branch.role === "ternary" ? parts(branch)[2] : undefined);
  if (other) {
    return /^else(?:_clause)?$/.test(other.type) ? parts(other).flatMap(statementsOf) : statementsOf(other);
  }
  const last = statementsOf(consequenceOf(branch)).at(-1);
  const own = branch.parent?.type === "expression_statement" ? branch.parent : branch;
  return last && bare(last).role === "return" ? parts(own.parent).filter(({ from }) => from >= own.to) : [];
}

export function conditionOf(branch: Node): Node | undefined {
  return field(branch, "condition") ?? (branch.role === "ternary" ? parts(branch)[1] : undefined);
}

/** The tokens of the value that a `return`, or an expression that stands last, gives back. */
export function valueOf(statement: Node): Node[] {
  const node = bare(statement);
  return tokensOf(node).slice(node.role === "return" ? 1 : 0).filter(({ text }, index, all) =>
    text !== ";" || index < all.length - 1
  );
}

/** Every `return` of a function, and the expression that it ends with where the language returns that. */
export function resultsOf(routine: Node): Node[] {
  const body = field(routine, "body");
  if (!body) return [];
  const returns = descendants(body, ({ role }) => role !== "function").filter(({ role }) =>
    role === "return"
  );
  return [...returns, ...tailsOf(body)];
}

function tailsOf(body: Node | undefined): Node[] {
  const last = statementsOf(body).at(-1);
  if (!last) return [];
  const node = bare(last);
  if (node.role === "if") return [consequenceOf(node), field(node, "alternative")].flatMap(tailsOf);
  if (node.type === "else_clause" || node.role === "arm") return tailsOf(parts(node).at(-1));
  if (node.role === "switch") {
    return parts(field(node, "body") ?? node).filter(({ role }) => role === "arm" || role === "block")
      .flatMap(tailsOf);
  }
  const isValue = !/statement|declaration|definition/.test(last.type) &&
    !/^(?:return|throw|loop|try|binding)$/.test(node.role ?? "");
  return isValue ? [node] : [];
}
