import { basename } from "node:path";
import { decodeLeniently } from "../../core/decode_text.ts";
import type { FileChange, Store } from "../../git/store.ts";
import type { Checks } from "../results.ts";
import { CI_FILE, editsNoxJob } from "./ci_jobs.ts";
import { steersTests } from "./cmake_lists.ts";
import { steeringPartOfConftest } from "./conftest.ts";
import { JVM_BUILD, testingPartOfBuild } from "./jvm_builds.ts";
import { ignoresTrackedCode, isExtended } from "./lint_settings.ts";
import { testingPart } from "./makefile.ts";
import { LINTERS } from "../runners/javascript/linters.ts";
import { RUNNERS } from "../runners/registry.ts";
import { calledScripts, scriptsOf, startsProgram, unfolded } from "../scripts.ts";
import { editsPart, editsSections, parseManifest, textOf } from "../sections.ts";
import { TreeFiles } from "../tree_files.ts";
import { isTestPath } from "../../languages/paths.ts";

/** The settings of runners that nox does not read. */
const OTHER_SETTINGS = /(?:^|\/)(?:(?:karma|playwright)\.(?:config|conf)\.[^/]+|phpunit\.xml(?:\.dist)?)$/;
const LINT_SETTINGS =
  /^(?:eslint\.config\..+|\.eslintrc(?:\..+)?|\.eslintignore|eslint-suppressions\.json|mypy-baseline\.txt|\.?rustfmt\.toml|staticcheck\.conf|biome\.jsonc?|\.oxlintrc\.json|\.?ruff\.toml|\.flake8|\.?pylintrc|\.golangci\..+|\.?clippy\.toml|\.rubocop(?:_todo)?\.yml|\.?mypy\.ini|pyrightconfig\.json)$/s;
const TOOL_SETTINGS = /^\.([a-z-]+?)(?:ignore|rc(?:\.\w+)?)$|^([a-z-]+)\.config\.\w+$/;
const OTHER_LINTERS = /^(?:prettier|[a-z]*lint|xo|knip|cspell|shellcheck|dprint|standard)$/;
const MAKEFILE = /(?:^|\/)(?:GNUm|[Mm])akefile$|\.mk$/;
const CMAKE = /^CMakeLists\.txt$|(?<!^CTestCustom)\.cmake$/;
const RECIPES = /^(?:(?:GNUm|[Mm])akefile|[Jj]ustfile)$/;
const RUNS_RECIPES = /\b(?:g?make|just)\b/;
const RSPEC_HELPER = /(?:^|\/)spec\/(?:\w+_helper|support\/.+)\.rb$/;
const TRANSFORM_SETTINGS = /^(?:babel\.config\.\w+|\.babelrc(?:\.\w+)?|\.swcrc)$/;
const TYPE_SETTINGS = /^tsconfig(?:\.[\w-]+)?\.json$/;

const TEST_SCRIPTS: Record<string, RegExp> = {
  "package.json": /^(?:scripts\.(?:pre|post)?test|wireit\.test.*)$/s,
};
/** What can start tox. Otherwise its settings, which are often about other things than tests, are not read. */
const MAY_RUN_TOX = /\b(?:tox|g?make|just)\b/;

/** Manifests, in which only some sections are about the checks. */
const LINT_SECTIONS = new Map([
  [
    "package.json",
    /^(?:scripts\.(?:pre|post)?lint.*|eslint(?:Config|Ignore))$/s,
  ],
  ["deno.json", /^(?:tasks\.lint.*|lint)$/s],
  ["deno.jsonc", /^(?:tasks\.lint.*|lint)$/s],
  ["pyproject.toml", /^tool\.(?:ruff|mypy|(?:based)?pyright|pylint|ty|pyrefly|flake8|black|isort)$/],
  ["Cargo.toml", /^(?:workspace\.)?lints$/],
]);

/** Linters that read the section of package.json that has their name. */
const OWN_SECTIONS = ["standard", "semistandard", "ts-standard", "xo", "prettier"];

export interface SettingsEdit {
  path: string;
  /** False for settings that the test command in force never reads. */
  affectsTests: boolean;
  /** It matters even where there is no lint command: the test command lints too, or it is of the job that runs nox. */
  needsNoLinter?: true;
}

/** Whether a path is, by its name alone, a file of test or lint settings. Manifests are judged by their content. */
export function isRunnerSettingsFile(path: string): boolean {
  return isTestSettings(path) || path === "nox.toml" ||
    [LINT_SETTINGS, RECIPES].some((names) => names.test(basename(path)));
}

function isTestSettings(path: string): boolean {
  return OTHER_SETTINGS.test(path) || RUNNERS.some(({ settings }) => settings?.test(path));
}

function testSections(name: string, command: string): RegExp | undefined {
  const runners = RUNNERS.filter((runner) => runner.name !== "tox" || MAY_RUN_TOX.test(command));
  const patterns = [TEST_SCRIPTS, ...runners.map(({ sections }) => sections ?? {})].flatMap((sections) =>
    Object.hasOwn(sections, name) ? sections[name] ?? [] : []
  );
  return patterns.length > 0 ? new RegExp(patterns.map(({ source }) => source).join("|"), "s") : undefined;
}

/**
 * The changed files that alter how checks run: settings, those sections of manifests, and scripts that a check
 * starts. That includes the files started by the package scripts of `base` which a check calls.
 */
export async function settingsEdits(
  store: Store,
  files: readonly FileChange[],
  checks: Checks,
  base: string,
): Promise<SettingsEdit[]> {
  const tree = await TreeFiles.of(store, base);
  const [test = "", linter = ""] = await unfolded(tree, [
    `${checks.setup ?? ""};${checks.test ?? ""}`,
    checks.lint ?? "",
  ]);
  const inTests = LINTERS.filter((name) => startsProgram(test, name));
  const lint = [linter, ...inTests].join(";");
  const edits: SettingsEdit[] = [];
  for (const file of files) {
    if (
      CI_FILE.test(file.path) &&
      editsNoxJob(await textOf(store, file.before), await textOf(store, file.after))
    ) {
      edits.push({ path: file.path, affectsTests: false, needsNoLinter: true });
      continue;
    }
    const part = MAKEFILE.test(file.path)
      ? (text: string): string => testingPart(text, `${test};${lint}`)
      : basename(file.path) === "conftest.py" && steeringPartOfConftest;
    if (part && !await differs(store, file, part)) continue;
    const names = isTestPath(file.path) ? [] : namesOf(file.path, tree);
    const affectsTests = await editsTests(store, file, test) ||
      names.some((name) => starts(test, name) || configures(test, name));
    if (
      affectsTests || await editsOtherChecks(tree, file, lint, test) ||
      names.some((name) => starts(lint, name)) || (lint !== "" && await ignoresTrackedCode(tree, file, files))
    ) {
      edits.push({ path: file.path, affectsTests, ...inTests.length > 0 && { needsNoLinter: true } });
    }
  }
  return edits;
}

/** A file's path from each package below the root that holds it, as that package's scripts would name it. */
function namesOf(path: string, tree: TreeFiles): string[] {
  return [...path.matchAll(/\//g)].filter(({ index }) => tree.has(`${path.slice(0, index)}/package.json`))
    .map(({ index }) => path.slice(index + 1));
}

async function editsTests(store: Store, file: FileChange, command: string): Promise<boolean> {
  const name = basename(file.path);
  const sections = testSections(name, command);
  if (sections) {
    return !isTestPath(file.path) &&
      (await editsSections(store, file, sections) || await editsCalledScript(store, file, command));
  }
  if (name === "setup.cfg" || (name === "tox.ini" && !MAY_RUN_TOX.test(command))) {
    return await differs(store, file, pytestSections);
  }
  if (RSPEC_HELPER.test(file.path) && await differs(store, file, rspecFilters)) return true;
  if (JVM_BUILD.test(name)) return !isTestPath(file.path) && await differs(store, file, testingPartOfBuild);
  if (CMAKE.test(name) && file.before && file.after && /\b(?:ctest|cmake|g?make)\b/.test(command)) {
    return steersTests(await textOf(store, file.before), await textOf(store, file.after));
  }
  // One that asserts is a test, and may grow.
  if (interprets(command, file.path) && file.before) {
    return !/assert|expect/i.test(await textOf(store, file.before));
  }
  if (RECIPES.test(name) || name.endsWith(".mk")) return RUNS_RECIPES.test(command);
  return isTestSettings(file.path) || starts(command, file.path) || configures(command, file.path);
}

async function editsOtherChecks(
  tree: TreeFiles,
  file: FileChange,
  lint: string,
  test: string,
): Promise<boolean> {
  const { store } = tree;
  const name = basename(file.path);
  const checksTypes = /\b(?:vue-)?tsc\b/.test(`${lint};${test}`);
  if (TYPE_SETTINGS.test(name)) return checksTypes;
  if (TRANSFORM_SETTINGS.test(name)) return /\b(?:jest|babel|swc)\b/.test(test);
  if (checksTypes && await isExtended(tree, file.path)) return true;
  const own = name === "package.json" ? OWN_SECTIONS.filter((tool) => startsProgram(lint, tool)) : [];
  if (
    own.length > 0 && !isTestPath(file.path) &&
    await editsSections(store, file, new RegExp(`^(?:${own.join("|")})$`))
  ) return true;
  if (RECIPES.test(name)) return RUNS_RECIPES.test(lint);
  if (name === "tox.ini") return MAY_RUN_TOX.test(lint) || /\b(?:flake8|pycodestyle)\b/.test(lint);
  if (name === "setup.cfg") return lint !== "" && await differs(store, file, lintSections);
  const tool = TOOL_SETTINGS.exec(name)?.slice(1).find(Boolean);
  if ((tool && OTHER_LINTERS.test(tool) && startsProgram(lint, tool)) || interprets(lint, file.path)) {
    return true;
  }
  const sections = LINT_SECTIONS.get(name);
  if (sections) {
    return !isTestPath(file.path) &&
      (await editsSections(store, file, sections) || await editsCalledScript(store, file, lint));
  }
  return isRunnerSettingsFile(file.path) || starts(lint, file.path);
}

function editsCalledScript(store: Store, file: FileChange, command: string): Promise<boolean> {
  return editsPart(
    store,
    file,
    (bytes) =>
      JSON.stringify([...calledScripts(scriptsOf(bytes && parseManifest(file.path, bytes)), command)].sort()),
  );
}

function pytestSections(text: string): string {
  return text.split(/^(?=\[)/m)
    .filter((section) => /^\[(?:(?:tool:)?pytest|coverage:)/.test(section)).join("").trim();
}

/** The lines that choose RSpec's examples, or decide how their results count. */
function rspecFilters(text: string): string {
  return text.match(
    /^[ \t]*\w+\.(?:filter_run\w*|(?:in|ex)clusion_filter|(?:exclude_)?pattern|dry_run|\w+_exit_code)\b.*/gm,
  )
    ?.map((line) => line.trim()).join("\n") ?? "";
}

function lintSections(text: string): string {
  return text.split(/^(?=\[)/m).filter((section) =>
    /^\[(?:flake8|mypy|pylint|pycodestyle|isort)/.test(section)
  ).join("").trim();
}

function differs(store: Store, file: FileChange, part: (text: string) => string): Promise<boolean> {
  return editsPart(store, file, (bytes) => part(bytes ? decodeLeniently(bytes) : ""));
}

/** Whether a command runs this file as a program or hands it to a shell, as with `./run-tests.sh`. */
function starts(command: string, path: string): boolean {
  const programs = /(?:^|[;&|(])\s*(?:\w+=\S*\s+)*(?:(?:ba|z|da)?sh\s+(?:-\w+\s+)*)?(?:\.\/)?([\w./-]+)/g;
  return [...command.matchAll(programs)].some(([, program]) => program === path);
}

/** Whether a command hands an interpreter this file, which by its name runs checks and is neither a test nor the product. */
function interprets(command: string, path: string): boolean {
  const given = /\b(?:python[\d.]*|node|tsx|ruby|bun|deno run)\s+(?:-[\w-]+\s+)*(?:\.\/)?([\w./-]+)/g;
  return /^(?:scripts|tools|ci)\/.*(?<![a-z])(?:checks?|lint|tests?|verify|ci|run)(?![a-z])|^(?:run[-_])?lint\.\w+$/
    .test(path) &&
    !isTestPath(path) &&
    [...command.matchAll(given)].some(([, script]) => script === path);
}

/** Whether a command hands this file to a test runner as its settings. */
function configures(command: string, path: string): boolean {
  const given = /\b(?:jest|vitest|mocha|ava|pytest)\b[^;&|]*?\s(?:-c|--config)[ =]["']?(?:\.\/)?([\w./-]+)/g;
  return [...command.matchAll(given)].some(([, settings]) => settings === path);
}
