import type { Language } from "../language.ts";
import type { Assertion, Check } from "../source.ts";
import { chainOf } from "../syntax/chain.ts";
import { bare, conditionOf, consequenceOf, statementsOf } from "../syntax/flow.ts";
import { contains, descendants, field, type Node, parts } from "../syntax/node.ts";
import { literalsOf, spell, textOf, tokensOf } from "../syntax/tokens.ts";

const ITERATOR = /\.(?:forEach|for_each|each\w*|map|times)$/;
const FAILURE =
  /^(?:(?:\w+\.)*(?:fail|flunk|FAIL|ADD_FAILURE|Fatalf?|Errorf?|reject)\b|done\([^)]|raise\b|(?:panic|unreachable)!|(?:\w+\.)?exit\([1-9])/;
const IDLE_HANDLER = /\.catch\((?:\(?\w*\)? ?=> ?(?:\{\s*\}|\w+)|noop|console\.\w+)\)$/;

/** Reads what stands between the checks of one file and a failure. */
export class CheckReader {
  readonly #exits = new Map<Node, Node[]>();

  constructor(readonly language: Language, readonly assertions: ReadonlyMap<Node, Assertion>) {}

  /** `limit` is the test or helper that the check belongs to. */
  read(node: Node, limit: Node, isStep: boolean): Check {
    const assertion = this.assertions.get(node) ?? null;
    const check: Check = {
      line: node.line,
      text: assertion?.text ?? textOf(node).replace(/;$/, ""),
      assertion,
      isStep,
      names: [...new Set(descendants(node).filter(({ role }) => role === "name").map(({ text }) => text))],
      literals: assertion && assertion.kind !== "other" ? [] : literalsOf(tokensOf(node)),
      guards: [],
      loops: [],
      swallowed: isCaught(node),
    };
    if (assertion && node.role === "if") check.guards.push(...this.#escapesFrom(node));
    for (let inner = node; inner.parent; inner = inner.parent) {
      const outer = inner.parent;
      const head = loopHead(outer);
      if (head && !head.includes(inner)) {
        check.loops.push({ line: outer.line, text: spell(head.flatMap(tokensOf)) });
      }
      if (!contains(limit, outer)) continue;
      check.swallowed ||= this.#swallows(outer, inner);
      const isBranch = outer.role === "if" || outer.type === "preproc_if";
      const condition = isBranch && !this.assertions.has(outer)
        ? conditionOf(outer)
        : this.language.runsIf?.(outer);
      if (condition && inner !== condition && inner.field !== "initializer") {
        const text = textOf(condition);
        check.guards.push({
          kind: "condition",
          line: outer.line,
          text,
          always: inner.field !== "alternative" && /^\(?(?:false|0|nil|none)\)?$/i.test(text),
        });
      }
      if (outer.role === "catch" || (inner.role === "arguments" && chainOf(outer).at(-1)?.name === "catch")) {
        check.guards.push({ kind: "handler", line: outer.line, text: "an error is thrown", always: false });
      }
      check.guards.push(...this.#exitsOf(outer).filter(({ index }) => index < inner.index).map(guardOf));
    }
    return check;
  }

  /** The ways out of an `if` that asserts, ahead of its failure. */
  #escapesFrom(node: Node): Check["guards"] {
    const statements = statementsOf(consequenceOf(node));
    const failure = statements.find((statement) => this.#fails(statement));
    return failure?.parent
      ? this.#exitsOf(failure.parent).filter(({ index }) => index < failure.index).map(guardOf)
      : [];
  }

  #exitsOf(block: Node): Node[] {
    if (block.role !== "block") return [];
    const leaves = (statement: Node): boolean => {
      const node = bare(statement);
      if (this.language.returnsFailure?.(node)) return false;
      if (node.role !== "if") {
        return node.role === "return" || /^(?:continue|break)\b/.test(node.type.replace("_", " "));
      }
      return !this.#fails(node) && statementsOf(consequenceOf(node)).some(leaves);
    };
    const exits = this.#exits.get(block) ?? parts(block).filter(leaves);
    this.#exits.set(block, exits);
    return exits;
  }

  #swallows(outer: Node, inner: Node): boolean {
    if (this.language.swallows?.(outer) || isCaught(outer)) return true;
    if (outer.type === "rescue_modifier") return inner.field === "body";
    if (inner.role === "catch" || /finally|ensure|else/.test(inner.type)) return false;
    if (outer.role !== "try" && outer.children.at(-1)?.role !== "catch") return false;
    // A handler that keeps the error for a later assertion does not swallow it.
    return outer.children.some((handler) =>
      handler.role === "catch" && !this.#fails(handler) &&
      !descendants(handler).some(({ role }) => role === "binding")
    );
  }

  #fails(node: Node): boolean {
    return descendants(node).some((inner) =>
      this.assertions.get(inner)?.vacuous === false || isFailure(inner)
    );
  }
}

function guardOf(exit: Node): Check["guards"][number] {
  const always = /^\(?(?:|true|1)\)?$/i.test(textOf(conditionOf(bare(exit))));
  return { kind: "exit", line: exit.line, text: textOf(exit), always };
}

/** A promise whose failure goes to a handler that does nothing with it. */
function isCaught({ role, text }: Node): boolean {
  return role === "call" && IDLE_HANDLER.test(text.slice(-60));
}

export function isFailure(node: Node): boolean {
  return node.role === "throw" ||
    (node.role === "call" && !/^(?:fmt|errors)\./.test(node.text) && FAILURE.test(node.text));
}

/** What a loop, or a call such as `rows.forEach(...)`, goes over. */
export function loopHead(node: Node): Node[] | undefined {
  if (node.role === "loop") return node.children.filter((child) => child.field !== "body");
  if (node.role !== "call") return undefined;
  const callee = field(node, "function");
  const name = callee?.text.slice(-20) ?? `.${field(node, "method", "name")?.text}`;
  const receiver = callee ?? field(node, "receiver", "object");
  return receiver && ITERATOR.test(name) ? [receiver] : undefined;
}
