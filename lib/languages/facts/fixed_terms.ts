import type { Sighting } from "../source.ts";
import { conditionOf } from "../syntax/flow.ts";
import { field, type Node, unwrap } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import { textOf } from "../syntax/tokens.ts";

/** Each operator, with the operand that decides its result alone. */
const DECIDING = new Map([["or", "true"], ["||", "true"], ["and", "false"], ["&&", "false"], ["*", "0"]]);

/** The conditions and products that no input changes, such as `x or True` and `if (false)`. */
export function fixedTermsOf({ nodes }: Tree): Sighting[] {
  return nodes.flatMap((node) => {
    const condition = node.role === "if" || node.role === "ternary" ? conditionOf(node) : undefined;
    if (condition && /^(?:true|false|0|1)$/.test(wordOf(condition))) {
      return { line: condition.line, text: `if ${unwrap(condition).text}` };
    }
    const deciding = node.role === "binary" && DECIDING.get(field(node, "operator")?.text ?? "");
    const operand = deciding &&
      [field(node, "left"), field(node, "right")].find((side) => side && wordOf(side) === deciding);
    return operand ? { line: operand.line, text: textOf(node) } : [];
  });
}

function wordOf(node: Node): string {
  const { text } = unwrap(node);
  return text.length <= "false".length ? text.toLowerCase() : "";
}
