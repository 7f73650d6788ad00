import { parse, TomlError } from "smol-toml";
import type * as z from "zod";
import { escapeName, oneLine } from "../core/plain_text.ts";
import { Refusal } from "../core/refusal.ts";
import { nearest } from "./nearest.ts";
import { TABLES } from "./schema.ts";

/** One known key of a `nox.toml`, not yet validated. `path` is `[table, key]` or `["harness", name, key]`. */
export interface Setting {
  path: readonly string[];
  value: unknown;
  schema: z.ZodType;
}

export function settingName({ path }: Pick<Setting, "path">): string {
  return escapeName(path.join("."));
}

/** The keys of a file that nox knows, and a warning for each that it does not. */
export function parseSettings(text: string, file: string): { settings: Setting[]; warnings: string[] } {
  const settings: Setting[] = [];
  const warnings: string[] = [];
  const unknown = (path: string[], known: string[]): void => {
    const key = path.at(-1) ?? "";
    const home = Object.entries(TABLES).find(([, { shape }]) => Object.hasOwn(shape, key))?.[0];
    const guess = known.includes(key) ? `a [${key}] table` : nearest(key, known);
    const hint = home && (path.length === 1 || !guess)
      ? `; it belongs under [${home === "harness" ? "harness.NAME" : home}]`
      : guess && `; did you mean ${guess}?`;
    warnings.push(`${file}: unknown key ${oneLine(settingName({ path }), 100)} was ignored${hint ?? ""}`);
  };
  const readTable = (path: string[], table: unknown, shape: Record<string, z.ZodType>): void => {
    if (!isTable(table)) return unknown(path, Object.keys(TABLES));
    for (const [key, value] of Object.entries(table)) {
      const schema = Object.hasOwn(shape, key) ? shape[key] : undefined;
      if (schema) settings.push({ path: [...path, key], value, schema });
      else unknown([...path, key], Object.keys(shape));
    }
  };

  for (const [name, table] of Object.entries(parseToml(text, file))) {
    const shape = Object.entries(TABLES).find(([known]) => known === name)?.[1].shape;
    if (shape === undefined) unknown([name], Object.keys(TABLES));
    else if (name !== "harness" || !isTable(table)) readTable([name], table, shape);
    else for (const [harness, keys] of Object.entries(table)) readTable([name, harness], keys, shape);
  }
  return { settings, warnings };
}

/** What is wrong with a setting's value, if anything. */
export function problemWith(setting: Setting): string | undefined {
  const message = setting.schema.safeParse(setting.value).error?.issues[0]?.message;
  return message && `${settingName(setting)} is not usable (${oneLine(message, 200)})`;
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

function parseToml(text: string, file: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = oneLine(error.message.split("\n")[0]?.replace("Invalid TOML document: ", "") ?? "", 200);
    throw new Refusal("invalid_config", `${file} is not valid TOML: ${cause}`, `Mend line ${error.line}.`);
  }
}

function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}
