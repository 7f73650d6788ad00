import type { Language } from "../language.ts";
import type { Definition } from "../source.ts";
import { bindingsOf } from "../syntax/bindings.ts";
import { attributesOf, enclosing, field, type Node } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import { tokensOf, unquote } from "../syntax/tokens.ts";

export function definitionsOf(language: Language, { nodes }: Tree): Definition[] {
  return nodes.flatMap((node) => {
    const name = node.named ? definedName(language, node) : undefined;
    if (!name) return [];
    const tokens = tokensOf(node).filter((token) => token !== name).map(({ text }) => text);
    return {
      name: unquote(name.text),
      start: (attributesOf(node)[0] ?? node).line,
      end: node.endLine,
      tokens,
    };
  });
}

/** Of a function, also where it has its name from a variable or a key. */
export function routineName(language: Language, routine: Node): string | undefined {
  const { parent } = routine;
  const given = parent?.role === "binding"
    ? bindingsOf(parent)[0]?.name
    : parent?.role === "pair"
    ? field(parent, "key")
    : parent?.type.endsWith("field_definition")
    ? language.definedName?.(parent)
    : undefined;
  return (definedName(language, routine) ?? given)?.text.replace(/^.*[.:]/, "");
}

function definedName(language: Language, node: Node): Node | undefined {
  const own = language.definedName?.(node);
  if (own) return own;
  if (node.role === "function" || node.role === "class" || node.role === "type") return field(node, "name");
  if (node.role !== "binding") return undefined;
  const [binding] = bindingsOf(node);
  const isDefinition = binding?.value.role === "function" || !enclosing(node, "function");
  return isDefinition && binding?.name.role === "name" ? binding.name : undefined;
}
