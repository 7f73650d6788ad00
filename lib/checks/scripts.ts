import * as z from "zod";
import { isTestPath } from "../languages/paths.ts";
import { MAX_MANIFEST_BYTES, parseManifest } from "./sections.ts";
import type { TreeFiles } from "./tree_files.ts";

const MAX_PACKAGES = 200;
const INTO_PACKAGES =
  /\b(?:turbo|lerna|nx|workspaces?|cd)\b|\b(?:p?npm|bun)\b[^;&|]*\s(?:-ws?|-r|-F|-C|--recursive|--filter|--prefix)\b/;

const table = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({ scripts: table, tasks: table }).catch({ scripts: {}, tasks: {} });
const taskSchema = z.object({ command: z.string() });

/** The scripts of a `package.json`, or the tasks of a `deno.json`, that are not blank. */
export function scriptsOf(manifest: unknown): Map<string, string> {
  const { scripts, tasks } = manifestSchema.parse(manifest);
  const commands = Object.entries({ ...tasks, ...scripts })
    .map(([name, value]) =>
      [name, typeof value === "string" ? value : taskSchema.safeParse(value).data?.command ?? ""] as const
    );
  return new Map(commands.filter(([, command]) => command.trim() !== ""));
}

/** `command` under the empty name, the scripts that it calls as in `npm run a`, and those that they call in turn. */
export function calledScripts(scripts: ReadonlyMap<string, string>, command: string): Map<string, string> {
  const called = new Map([["", command]]);
  for (const text of called.values()) {
    if (!/\b(?:npm|pnpm|yarn|bun|task|turbo|lerna|nx|run-[sp]|concurrently)\b|--run\b/.test(text)) continue;
    const words = text.split(/[^\w:.*-]+/).map((word) => word.replace(/^npm:/, ""));
    const isNamed = (name: string): boolean =>
      words.some((word) => word.endsWith(":*") ? name.startsWith(word.slice(0, -1)) : word === name);
    for (const [name, body] of scripts) {
      if (isNamed(name) || isNamed(name.replace(/^(?:pre|post)/, ""))) called.set(name, body);
    }
  }
  return called;
}

/** Each command with the text of the scripts that it calls: the root's and, if it goes into packages, theirs. */
export async function unfolded(files: TreeFiles, commands: readonly string[]): Promise<string[]> {
  const through = (
    scripts: ReadonlyMap<string, string>,
    command: string,
  ): string[] => [...calledScripts(scripts, command).values()];
  const root = scriptsOf(await files.manifest("package.json"));
  const own = commands.map((command) => through(root, command).join(";"));
  const paths = own.some((text) => INTO_PACKAGES.test(text))
    ? files.endingWith("package.json").filter((path) => !isTestPath(path)).slice(0, MAX_PACKAGES)
    : [];
  const packages = [...(await files.texts(paths, MAX_MANIFEST_BYTES)).values()]
    .map((text) => scriptsOf(parseManifest("package.json", new TextEncoder().encode(text))));
  return own.map((text) =>
    INTO_PACKAGES.test(text)
      ? [...new Set([text, ...packages.flatMap((scripts) => through(scripts, text))])].join(";")
      : text
  );
}

/** Whether a shell command names `program`, bare or in a `bin` folder, and then after any options `subcommand`. */
export function startsProgram(command: string, program: string, subcommand?: string): boolean {
  return command.split(/[\n;&|()]/).some((step) => {
    const words = step.split(/[\s"']+/);
    return words.some((word, at) => {
      if (word !== program && !word.endsWith(`bin/${program}`)) return false;
      // `-C` takes a folder, and `+nightly` picks a toolchain.
      const next = words.find((later, index) =>
        index > at && !/^[-+]/.test(later) && words[index - 1] !== "-C"
      );
      return subcommand === undefined || next === subcommand;
    });
  });
}

export async function makeTarget(files: TreeFiles, name: string): Promise<string | undefined> {
  const makefile = ["GNUmakefile", "makefile", "Makefile"].find((path) => files.has(path));
  return makefile && new RegExp(`^${name} *:(?!=)`, "m").test(await files.text(makefile))
    ? `make ${name}`
    : undefined;
}

/** Every command runs even when one fails, or the later ones' tests would look deleted. */
export function allOf(commands: readonly string[]): string | undefined {
  if (commands.length < 2) return commands[0];
  return `${commands.map((command) => `(${command}) || failed=$?; `).join("")}exit \${failed:-0}`;
}
