import { field, type Node, parts } from "./node.ts";
import { textOf, unquote } from "./tokens.ts";

/** A test's title as a template, with `${…}` for whatever is worked out as it runs. */
export function titleIn(node: Node | undefined): string {
  if (node === undefined || node.role === "string" || node.role === "literal") return unquote(textOf(node));
  const isJoined = node.role === "binary" && field(node, "operator")?.text === "+";
  return isJoined ? parts(node).map(titleIn).join("") : `\${${textOf(node).replace(/[{}]/g, "")}}`;
}
