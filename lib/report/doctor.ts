import { oneLine } from "../core/plain_text.ts";
import type { HarnessStatus } from "../turn/harness_status.ts";

/** One thing that `nox doctor` looked at. Only `failed` makes nox unhealthy. */
export interface Examined {
  name: string;
  status: "ok" | "warning" | "failed";
  detail: string;
}

/** Field names are those of `nox doctor --json`. */
export interface Diagnosis {
  version: 1;
  nox: string;
  healthy: boolean;
  checks: Examined[];
  harnesses: HarnessStatus[];
  /** The keys that a file sets; all others have their defaults. */
  config: { key: string; value: unknown; source: string }[];
  warnings: string[];
}

export function renderDiagnosis({ nox, healthy, checks, harnesses, config, warnings }: Diagnosis): string {
  const sources = [...new Set(config.map(({ source }) => source))];
  const settings = sources.flatMap((file) => [
    `from ${file}`,
    ...config.filter(({ source }) => source === file).map(({ key, value }) =>
      `  ${key} = ${oneLine(JSON.stringify(value))}`
    ),
  ]);
  return [
    `nox ${nox}: ${healthy ? "healthy" : "not healthy"}`,
    columns(checks.map(({ name, status, detail }) => [name, status, detail])).join("\n"),
    section("harnesses", harnessLines(harnesses)),
    section("configuration", settings.length > 0 ? settings : ["no nox.toml sets anything"]),
    section("warnings", warnings),
  ].filter(Boolean).join("\n\n");
}

/** A row for each harness, with its notes below it. */
export function harnessLines(harnesses: readonly HarnessStatus[]): string[] {
  const rows = columns(harnesses.map(({ name, state, version, login, program }) => [
    name,
    state,
    version ?? "",
    login === null ? program ?? "" : `login from ${login}`,
  ]));
  return harnesses.flatMap(({ notes }, index) => [rows[index] ?? "", ...notes.map((note) => `    ${note}`)]);
}

function section(title: string, lines: readonly string[]): string {
  return lines.length === 0 ? "" : [`${title}:`, ...lines.map((line) => `  ${line}`)].join("\n");
}

function columns(rows: readonly string[][]): string[] {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) => row.map((cell, column) => cell.padEnd(width(column))).join("  ").trimEnd());
}
