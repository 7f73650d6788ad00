import * as z from "zod";

type Schema = Record<string, unknown>;

/** How many braces that never close are tried as the start of an object. Each costs a pass over the answer. */
const MAX_UNCLOSED = 16;

/**
 * The JSON in an answer: all of it, or else its last object, with those that start a line (as a fenced one does)
 * ahead of those inside a sentence. Undefined if there is none.
 */
export function findJson(answer: string): unknown {
  const whole = parseJson(answer.trim());
  if (whole !== undefined) return whole;
  let [onItsOwn, inProse]: unknown[] = [];
  const opening = /(^[ \t]*)?\{\s*"/gm;
  for (let unclosed = 0, match; unclosed < MAX_UNCLOSED && (match = opening.exec(answer));) {
    const start = match.index + (match[1]?.length ?? 0);
    const end = endOfObject(answer, start);
    const value = end === undefined ? undefined : parseJson(answer.slice(start, end));
    // A reply that is broken or cut short must not yield a part of itself, or a draft that came before it.
    if (match[1] !== undefined && end === undefined) return undefined;
    if (match[1] !== undefined) [onItsOwn, inProse] = [value, undefined];
    else inProse = value ?? inProse;
    if (end === undefined) unclosed++;
    else opening.lastIndex = end;
  }
  return onItsOwn ?? inProse;
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function endOfObject(text: string, start: number): number | undefined {
  let [depth, quoted] = [0, false];
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) at += character === "\\" ? 1 : 0;
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) return at + 1;
  }
  return undefined;
}

/**
 * The JSON Schema of what `schema` accepts, in the subset that every provider takes: closed objects with every key
 * required, and no bounds or patterns. An optional key becomes nullable, so `schema` must accept null there.
 */
export function strictSchema(schema: z.ZodType): Schema {
  return strict(z.toJSONSchema(schema, { io: "input", target: "draft-7", unrepresentable: "any" }));
}

function strict(node: z.core.JSONSchema._JSONSchema): Schema {
  if (typeof node === "boolean") return {};
  const { type, description, items, properties, required = [] } = node;
  const choices = node.anyOf ?? node.oneOf;
  const values = node.const === undefined ? node.enum : [node.const];
  const members = Object.entries(properties ?? {}).map(([key, member]) =>
    [key, required.includes(key) ? strict(member) : nullable(strict(member))] as const
  );
  return {
    ...type && { type },
    ...description && { description },
    ...values && { enum: values },
    ...choices && { anyOf: choices.map(strict) },
    ...items && !Array.isArray(items) && { items: strict(items) },
    ...type === "object" && {
      properties: Object.fromEntries(members),
      required: members.map(([key]) => key),
      additionalProperties: false,
    },
  };
}

function nullable(schema: Schema): Schema {
  return isNullable(schema) ? schema : { anyOf: [schema, { type: "null" }] };
}

/** Whether a node of a strict schema accepts null. */
export function isNullable({ type, anyOf }: Schema): boolean {
  return [type].flat().includes("null") || (Array.isArray(anyOf) && anyOf.some(isNullable));
}
