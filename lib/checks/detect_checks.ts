import { basename, dirname, join, posix, resolve } from "node:path";
import { once } from "../core/once.ts";
import { shellQuote } from "../core/wording.ts";
import { isTestPath, languageOf } from "../languages/paths.ts";
import { findProgram } from "../process/find_program.ts";
import type { Context } from "../workspace/context.ts";
import { pythonEnvironment } from "../workspace/python_environment.ts";
import { neededBuild } from "./build_step.ts";
import { ECOSYSTEMS, RUNNERS } from "./runners/registry.ts";
import type { Machine } from "./runners/runner.ts";
import type { Checks } from "./results.ts";
import { allOf, makeTarget, scriptsOf } from "./scripts.ts";
import { TreeFiles } from "./tree_files.ts";

const IN_SUBFOLDER = /^(?:[^/]+\/){1,3}[^/]+$/;
/** A step around the tests that only asks a registry about the dependencies, which no offline run can. */
const AUDIT = /^(?:aud|(?:npm|pnpm|yarn|npx [^;&|]*) audit)(?: [^;&|]*)?$/;
const NOT_A_PROJECT = /(?:^|\/)(?:\.[^/]+|examples?|docs?|templates?|vendor|third[-_]party|node_modules)\//;

/**
 * The checks as `tree` defines them, under whatever `[checks]` sets. A package script is given as its text, so
 * running these on another tree runs this tree's definition.
 */
export async function detectChecks(context: Context, tree: string): Promise<Checks> {
  const { store } = context.workspace;
  const { setup, lint, test } = context.config.checks;
  const files = new TreeFiles(store, tree, lint && test ? [] : await store.listTree(tree));
  const [linting, testing] = await Promise.all([
    lint ?? detectLint(context, files),
    test ?? detectTest(context, files),
  ]);
  const build = setup === undefined && test === undefined && testing
    ? await neededBuild(files, testing)
    : undefined;
  return {
    setup: setup ?? (build && await script(files, build)) ?? null,
    lint: linting ?? null,
    test: testing ?? null,
  };
}

async function detectTest(context: Context, files: TreeFiles): Promise<string | undefined> {
  const subprojects = once(() => subprojectFolders(files));
  const isProject = files.topPaths.some(isProjectFile);
  const own = isProject || subprojects().length === 0
    ? await testCommands(files, await machineAt(context, "."))
    : [];
  if (own.some(isMain)) return joined(own);
  const inner: Found[] = [];
  for (const folder of subprojects()) {
    const machine = await machineAt(context, folder);
    if (own.length > 0 && await isUninstalled(files.below(folder), machine, context.repository.root)) {
      continue;
    }
    const all = await testCommands(files.below(folder), machine);
    // The root's build takes in its own modules.
    const found = own.length > 0 ? all.filter(isMain) : all;
    const enter = `cd ${shellQuote(`./${folder}`)} && PATH="$PATH:$PWD/node_modules/.bin"${
      activation(join(context.repository.root, folder), machine)
    }`;
    if (found.length > 0) {
      inner.push({ command: `${enter} && (${joined(found)})`, isBeside: !found.some(isMain) });
    }
  }
  if (own.length > 0 || inner.some(isMain)) return joined([...own, ...inner]);
  // With no code of its own at the root, `make check` may only lint.
  const hasOwnCode = files.paths.some((path) =>
    languageOf(path) && !subprojects().some((folder) => path.startsWith(`${folder}/`))
  );
  const check = await makeTarget(files, "check");
  return await makeTarget(files, "test") ??
    joined([...check && hasOwnCode ? [] : inner, ...check ? [{ command: check, isBeside: false }] : []]);
}

/** As a website beside the project often is. */
async function isUninstalled(files: TreeFiles, { list }: Machine, root: string): Promise<boolean> {
  return /"(?:devD|d)ependencies"/.test(await files.text("package.json")) &&
    ![...await list("."), ...await list(root)].includes("node_modules");
}

/** Shell that turns on a project's own virtual environment, if it has one. */
function activation(project: string, { python }: Machine): string {
  return python && dirname(python) === project
    ? ` && export VIRTUAL_ENV="$PWD"/${shellQuote(basename(python))} && PATH="$VIRTUAL_ENV/bin:$PATH"`
    : "";
}

interface Found {
  command: string;
  isBeside: boolean;
}

function isMain({ isBeside }: Found): boolean {
  return !isBeside;
}

function joined(found: readonly Found[]): string | undefined {
  return allOf(found.map(({ command }) => command));
}

/** The project's script, and one command for each ecosystem at its root that the script does not test. */
async function testCommands(files: TreeFiles, machine: Machine): Promise<Found[]> {
  const own = await script(files, "test");
  const commands = own === undefined ? [] : [{ command: own, isBeside: false }];
  for (
    const [{ testedBy, isOftenBeside = false }, runners] of Map.groupBy(RUNNERS, ({ ecosystem }) => ecosystem)
  ) {
    if (own !== undefined && testedBy(own)) continue;
    let command: string | undefined;
    for (const { detect } of runners) command ??= await detect?.(files, machine);
    if (command !== undefined) commands.push({ command, isBeside: isOftenBeside });
  }
  return commands;
}

async function machineAt({ host: { env }, repository }: Context, folder: string): Promise<Machine> {
  const project = join(repository.root, folder);
  const python = await pythonEnvironment(env, project) ?? await pythonEnvironment(env, repository.root);
  return {
    home: env.HOME ?? "/",
    python,
    has: (program) => findProgram(program, `${python ? `${python}/bin:` : ""}${env.PATH}`) !== undefined,
    list: (path) => Array.fromAsync(Deno.readDir(resolve(project, path)), ({ name }) => name).catch(() => []),
  };
}

function isProjectFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return ECOSYSTEMS.some(({ manifests }) => manifests.test(name));
}

/** The outermost projects below the root. */
export function subprojectFolders({ paths }: Pick<TreeFiles, "paths">): string[] {
  const manifests = paths.filter((path) =>
    isProjectFile(path) && IN_SUBFOLDER.test(path) && !NOT_A_PROJECT.test(path) && !isTestPath(path)
  );
  const folders = [...new Set(manifests.map((path) => posix.dirname(path)))];
  return folders.filter((folder) => !folders.some((outer) => folder.startsWith(`${outer}/`)));
}

async function detectLint({ host, repository }: Context, files: TreeFiles): Promise<string | undefined> {
  const declared = await script(files, "lint");
  if (declared) return declared;
  // Many projects configure ruff and leave installing it to a hook manager, so settings alone are not a command.
  const hasSettings = files.has("ruff.toml") || files.has(".ruff.toml") ||
    /^\[tool\.ruff[.\]]/m.test(await files.text("pyproject.toml"));
  const path = `${join(repository.root, ".venv/bin")}:${host.env.PATH}`;
  return hasSettings && findProgram("ruff", path) ? "ruff check --no-fix ." : undefined;
}

async function script(files: TreeFiles, name: string): Promise<string | undefined> {
  const scripts = scriptsOf(await files.manifest("package.json"));
  if (scripts.get(name)?.includes("no test specified") === false) {
    const steps = [`pre${name}`, name, `post${name}`].flatMap((key) => scripts.get(key) ?? [])
      .filter((step) => step === scripts.get(name) || !AUDIT.test(step));
    if (steps.some((step) => /\$\{?npm_|^wireit$/.test(step))) return `npm run ${name}`;
    return steps.length === 1 ? steps[0] : steps.map((step) => `(${step})`).join(" && ");
  }
  return scriptsOf(await files.manifest("deno.json") ?? await files.manifest("deno.jsonc")).get(name);
}
