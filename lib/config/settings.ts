import * as z from "zod";
import { escapeName, oneLine } from "../core/plain_text.ts";
import { count, listNames } from "../core/wording.ts";
import { nearest } from "../core/nearest.ts";
import { parseToml } from "./parse_toml.ts";
import { configSchema } from "./schema.ts";

const MAX_WARNINGS = 20;

/** Keys that are often given in another form. */
const FORMS = new Map([
  ["timeout", "; give seconds, such as 900"],
  ["coverage_floor", "; give a share, such as 0.8"],
  ["model", "; for a model's own name, use model_literal"],
]);

/** One known key of a `nox.toml`, not yet validated. `path` is its tables, then its own name. */
export interface Setting {
  path: readonly string[];
  value: unknown;
  schema: z.ZodType;
}

export function settingName({ path }: Pick<Setting, "path">): string {
  return escapeName(path.join("."));
}

/** Every key that `schema` has, with `NAME` in its path where the user chooses a name. */
export function knownKeys(schema: z.ZodType = configSchema, path: string[] = []): Omit<Setting, "value">[] {
  const members = membersOf(schema, ["NAME"]);
  return members
    ? [...members].flatMap(([name, inner]) => knownKeys(inner, [...path, name]))
    : [{ path, schema }];
}

/** The keys of a file that nox knows, and a warning for each that it does not. */
export function parseSettings(text: string, file: string): { settings: Setting[]; warnings: string[] } {
  const settings: Setting[] = [];
  const warnings: string[] = [];
  let unnamed = 0;
  const unknown = (path: string[], known: string[]): void => {
    if (warnings.length >= MAX_WARNINGS) return void unnamed++;
    const key = path.at(-1) ?? "";
    const home = knownKeys().find((other) => other.path.at(-1) === key)?.path.slice(0, -1).join(".");
    const guess = known.includes(key) ? `a [${key}] table` : nearest(key, known);
    const hint = home && (path.length === 1 || !guess)
      ? `; it belongs under [${home}]`
      : guess && `; did you mean ${guess}?`;
    warnings.push(`${file}: unknown key ${oneLine(settingName({ path }), 100)} was ignored${hint ?? ""}`);
  };
  const read = (path: string[], value: unknown, schema: z.ZodType): void => {
    const members = membersOf(schema, isTable(value) ? Object.keys(value) : []);
    if (members === undefined) return void settings.push({ path, value, schema });
    if (!isTable(value)) return unknown(path, Object.keys(configSchema.shape));
    for (const [name, inner] of Object.entries(value)) {
      const member = members.get(name);
      if (member) read([...path, name], inner, member);
      else unknown([...path, name], [...members.keys()]);
    }
  };
  read([], parseToml(text, file), configSchema);
  if (unnamed > 0) warnings.push(`${file}: ${count(unnamed, "more unknown key")} went the same way`);
  const pasted = settings.filter(({ value }) => [value].flat().some(hasOddSpace)).map(settingName);
  if (pasted.length > 0) {
    const names = listNames(pasted);
    warnings.push(`${file}: ${names} has a no-break space, which no shell takes for a space; type it again`);
  }
  return { settings, warnings };
}

function hasOddSpace(value: unknown): boolean {
  return typeof value === "string" && /[\u00a0\u202f]/.test(value.trim());
}

/** The first warnings of a kind, and how many more a file has earned. */
export function firstWarnings(warnings: readonly string[]): string[] {
  const more = warnings.length - MAX_WARNINGS;
  return [...warnings.slice(0, MAX_WARNINGS), ...more > 0 ? [`and ${more} more of that kind`] : []];
}

/** What a table holds, or undefined for a key. A table whose members the user names holds `names`. */
function membersOf(schema: z.ZodType, names: readonly string[]): Map<string, z.ZodType> | undefined {
  const inner = schema instanceof z.ZodPrefault || schema instanceof z.ZodDefault ? schema.unwrap() : schema;
  if (inner instanceof z.ZodObject) return new Map(Object.entries(inner.shape));
  return inner instanceof z.ZodRecord
    ? new Map(names.map((name) => [name, inner.valueType as z.ZodType]))
    : undefined;
}

/** What is wrong with a setting's value, if anything. */
export function problemWith(setting: Setting): string | undefined {
  const [issue] = setting.schema.safeParse(setting.value).error?.issues ?? [];
  if (issue === undefined) return undefined;
  const isQuoted = issue.code === "invalid_type" && ["number", "int", "boolean"].includes(issue.expected) &&
    typeof setting.value === "string" && /^\s*(?:[\d._]+|true|false)\s*$/.test(setting.value);
  const hint = isQuoted ? "; write it without quotes" : FORMS.get(setting.path.at(-1) ?? "") ?? "";
  return `${settingName(setting)} is not usable (${oneLine(issue.message, 200)}${hint})`;
}

/** Settings as nested tables. A later one replaces an earlier one of the same name. */
export function asTables(settings: readonly Setting[]): unknown {
  const root: Record<string, unknown> = Object.create(null);
  for (const { path, value } of settings) {
    let table = root;
    for (const name of path.slice(0, -1)) table = (table[name] ??= Object.create(null)) as typeof root;
    table[path.at(-1) ?? ""] = value;
  }
  return root;
}

function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}
