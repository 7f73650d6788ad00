import { onceEach } from "../../core/once.ts";
import { ancestors, descendants, field, type Node, parts } from "./node.ts";

export interface Binding {
  name: Node;
  value: Node;
}

/** What a declaration or plain assignment binds. Of `a, err := f()` each name gets the whole call. */
export function bindingsOf(node: Node): Binding[] {
  const left = field(node, "name", "left", "pattern", "declarator");
  const right = field(node, "value", "right");
  if (node.role !== "binding" || !left || !right) return [];
  const each = (side: Node): Node[] => side.type === "expression_list" ? parts(side) : [side];
  const declared = (name: Node): Node => {
    const inner = field(name, "declarator");
    return inner ? declared(inner) : name;
  };
  const values = each(right);
  return each(left).map((name, index) => ({
    name: declared(name),
    value: values[index] ?? values[0] ?? right,
  }));
}

/** The value last given to a name before `place`, or else anywhere in a scope further out. */
export function boundValue(name: string, place: Node): Node | undefined {
  const scopes = ancestors(place).filter(({ role, parent }) => role === "function" || !parent);
  for (const scope of scopes) {
    const bindings = scopeOf(scope).get(name) ?? [];
    const found = bindings.findLast(({ value }) => value.to <= place.from) ??
      (scope === scopes[0] ? undefined : bindings[0]);
    if (found) return found.value;
    if (scope.parent && parametersOf(scope).includes(name)) break;
  }
  return undefined;
}

/** The call, at most three statements back, that was given this variable's address, or the variable as an empty buffer. */
export function fillerOf(name: Node): Node | undefined {
  const statement = name.role === "name"
    ? ancestors(name).find(({ parent }) => parent?.role === "block")
    : undefined;
  if (!statement) return undefined;
  const earlier = statement.parent?.children.slice(Math.max(0, statement.index - 3), statement.index) ?? [];
  const isBuffer = earlier.some(({ type, text }) =>
    type === "declaration" && text.includes(` ${name.text}[`)
  );
  return earlier.flatMap((each) => descendants(each)).findLast((node) =>
    node.role === "call" &&
    parts(field(node, "arguments")).some(({ text }) =>
      text === `&${name.text}` || (isBuffer && text === name.text)
    )
  );
}

export function parametersOf(routine: Node): string[] {
  let head: Node | undefined = routine;
  while (head && !field(head, "parameters", "parameter")) head = field(head, "declarator");
  const list = field(head, "parameters", "parameter");
  if (!list) return [];
  const isNoName = ({ field }: Node): boolean => field === "type" || field === "value" || field === "right";
  return descendants(list, (node) => !isNoName(node)).filter((node) =>
    node.role === "name" && !isNoName(node)
  )
    .map(({ text }) => text);
}

const scopeOf = onceEach((scope: Node): Map<string, Binding[]> => {
  const bindings = descendants(scope, ({ role }) => role !== "function").filter(({ role }) =>
    role === "binding"
  );
  return Map.groupBy(bindings.flatMap(bindingsOf), ({ name }) => name.text);
});
