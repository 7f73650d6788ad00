import { type TestResult, testResult } from "../../checks/results.ts";
import { WHOLE_FILE } from "../../checks/results.ts";
import { onceEach } from "../../core/once.ts";
import { languageOf } from "../../languages/paths.ts";
import type { Source, TestDefinition } from "../../languages/source.ts";
import type { EditedFile, Version } from "./edited_file.ts";
import { fromMacro, oneLiner, unparsed } from "./unnamed_tests.ts";

/** Where a runner fills a parameter into a title. */
const PLACEHOLDER = /%[a-z#]|\$\{[^}]*\}|#\{[^}]*\}|\$\w+|\{\w*\}/g;

const NUMBERED = /#\d+$|\[(?:.*-)?[a-z_]+\d+(?:-.*)?\]$/i;

const DECLARED = /\b(?:void|int|bool) \w+ ?\(/g;

export const INHERITS_TESTS = /\.(?:java|py|rb)$/;

export type Side = "before" | "after";

/** A test's text, and the file that holds it. */
export interface Written {
  file: EditedFile;
  definition: TestDefinition;
}

interface Index {
  byTitle: Map<string, TestDefinition[]>;
  templates: { pattern: RegExp; definition: TestDefinition }[];
  /** Those whose titles could be any. */
  computed: TestDefinition[];
}

/** Finds where a runner's results are written, in those files that have been read. */
export function locator(files: readonly EditedFile[], side: Side): (test: TestResult) => Written | undefined {
  const byPath = new Map(files.map((file) => [file[side]?.path, file]));
  const known = new Map<string, Written | undefined>();
  const inFile = (file: EditedFile | undefined, name: string): Written | undefined => {
    const version = file?.[side];
    const definition = version && definitionIn(version, name);
    return definition ? { file, definition } : undefined;
  };
  const find = ({ file, name }: TestResult): Written | undefined => {
    // Cargo names the target, not the module's own file.
    const others = file.endsWith(".rs")
      ? files.filter((each) => holdsModuleOf(each[side]?.path ?? "", name))
      : [];
    const own = byPath.get(file) ?? compiledTo(files, side, file);
    const inherited = inheritedFrom(files, side, own, name);
    if (inherited) return inFile(inherited, name);
    const homes = others.length > 0 && !own?.[side]?.source?.tests.length ? others : [...others, own];
    return homes.map((each) => inFile(each, name)).find(Boolean);
  };
  return (test) => {
    if (!known.has(test.id)) known.set(test.id, find(test));
    return known.get(test.id);
  };
}

/** The TypeScript file of which a runner knows only the output, as `src/a.test.ts` is of `dist/a.test.js`. */
function compiledTo(files: readonly EditedFile[], side: Side, output: string): EditedFile | undefined {
  const [, home = "", rest] =
    /^(.*?)(?<=^|\/)(?:dist|build|built|out|lib)[\w-]*(\/.+)\.[cm]?js$/.exec(output) ?? [];
  const sources = rest === undefined ? [] : files.filter((file) => {
    const stem = /^(.*)\.[cm]?tsx?$/.exec(file[side]?.path ?? "")?.[1];
    return stem?.startsWith(home) && `/${stem}`.endsWith(rest);
  });
  return sources.length === 1 ? sources[0] : undefined;
}

/** A class runs the tests of those that it extends or includes, under its own name. */
function inheritedFrom(
  files: readonly EditedFile[],
  side: Side,
  own: EditedFile | undefined,
  name: string,
): EditedFile | undefined {
  const version = own?.[side];
  const title = /\w*/.exec(titleOf({ name }))?.[0] ?? "";
  const namesIt = (line: string): boolean => line.includes(title) && line.split(/\W+/).includes(title);
  if (!version || !INHERITS_TESTS.test(version.path) || version.lines.some(namesIt)) {
    return undefined;
  }
  return files.find((file) =>
    file[side]?.source?.tests.some((test) =>
      test.title === title && test.suites.some((suite) => version.lines.some((line) => line.includes(suite)))
    )
  );
}

/** The id that all the cases of a test share, if they are told apart only by their position. */
export function tableOf({ id, file }: TestResult): string | undefined {
  // A bare number is a position to JUnit, and a value to pytest.
  const number = /\.(?:java|kt)$/.test(file) ? /\[\d+\]$/ : NUMBERED;
  return number.test(id) ? id.replace(number, "") : undefined;
}

/** The file of the change that a result comes from, whether or not its text is found there. */
export function homeOf(files: readonly EditedFile[], { file, name }: TestResult): EditedFile | undefined {
  return files.find(({ path }) => file.endsWith(".rs") && holdsModuleOf(path, name)) ??
    files.find(({ after }) => after?.path === file);
}

/** The tests that one side of these files declares, as a runner would report them if all passed. */
export function declaredTests(files: readonly EditedFile[], side: Side): TestResult[] {
  return files.flatMap((file) => {
    const { path = "", source } = file[side] ?? {};
    if (source === undefined) return [];
    const isScript = source.tests.length === 0 && file.role === "test" && assertsAtTopLevel(source);
    if (isScript) return [testResult(path, WHOLE_FILE, "passed")];
    const uncalled = side === "after" ? noLongerCalled(file, files) : [];
    return source.tests.map(({ suites, title, skipped }) =>
      testResult(
        path,
        [...suites, title].join(" > "),
        skipped || uncalled.includes(title) ? "skipped" : "passed",
      )
    );
  });
}

/** The tests of a C program whose call was taken out. An edit that names anything new may reach them in another way. */
function noLongerCalled({ path, before, after }: EditedFile, files: readonly EditedFile[]): string[] {
  if (languageOf(path) !== "c" || !before?.source || !after?.source) return [];
  const words = (source: Source | undefined, except = /^$/g): Set<string> =>
    new Set(source?.lines.join(" ").replace(except, "").match(/[A-Za-z_]\w*/g));
  if (!words(after.source).isSubsetOf(words(before.source))) return [];
  const called = words(before.source, DECLARED);
  const still = files.map((file) => words(file.after?.source, DECLARED));
  return after.source.tests.filter(({ title, assertions }) =>
    assertions.length > 0 && called.has(title) && !still.some((names) => names.has(title))
  ).map(({ title }) => title);
}

/** A test's own name, without its suites or parameters. */
export function titleOf({ name }: Pick<TestResult, "name">): string {
  return name.replace(/(?<=\w)\[.*/s, "").split(/ > |::/).at(-1) ?? name;
}

/** Its title holds no text of its own. */
export function isUntitled({ title }: TestDefinition): boolean {
  return title.replace(PLACEHOLDER, "") === "";
}

export function hasFixedTitle({ title }: TestDefinition): boolean {
  return title !== "" && !title.includes("\\") && title.search(PLACEHOLDER) === -1;
}

/** Whether the change has a test of the base word for word, in its file. */
export function isStillWritten({ file, definition: old }: Written): boolean {
  const textOf = ({ suites, title, tokens }: TestDefinition): string =>
    [...suites, title, ...tokens].join(" ");
  return file.before === file.after ||
    (hasFixedTitle(old) && (file.after?.source?.tests.some((test) => textOf(test) === textOf(old)) ?? false));
}

function assertsAtTopLevel({ assertions, definitions }: Source): boolean {
  const helpers = definitions.filter(({ name }) => name !== "main");
  return assertions.some(({ line }) => !helpers.some(({ start, end }) => start <= line && line <= end));
}

function holdsModuleOf(path: string, name: string): boolean {
  const module = /([^/]+?)(?:\/mod)?\.rs$/.exec(path)?.[1];
  return module !== undefined && name.split("::").slice(0, -1).includes(module);
}

function definitionIn(version: Version, name: string): TestDefinition | undefined {
  const { source } = version;
  if (!source?.tests.length) {
    return source?.testRegions.length
      ? fromMacro(version, titleOf({ name }))
      : unparsed(version, titleOf({ name }));
  }
  const { byTitle, templates, computed } = indexOf(source);
  const parts = name.split(" > ");
  // Innermost first: a subtest or a case has no text of its own, and is written in the test around it.
  const titles = [
    ...parts.toReversed(),
    ...name.split(/::|[/[(]| > /).toReversed(),
    titleOf({ name }).split(".").at(-1) ?? "",
    // GoogleTest's `Prefix/Suite.Title/parameter`.
    /^(?:\w+\/)?\w+\.(\w+)\//.exec(name)?.[1] ?? name,
  ];
  const named = (title: string): TestDefinition | undefined => {
    const found = byTitle.get(title) ?? byTitle.get(title.replaceAll("_", " "));
    return found?.findLast(({ suites }) => suites.every((suite) => name.includes(suite))) ?? found?.[0];
  };
  return named(titles[0] ?? "") ??
    templates.find(({ pattern }) => pattern.test(titles[0] ?? ""))?.definition ??
    titles.map(named).find(Boolean) ?? oneLiner(byTitle.get("") ?? [], parts) ??
    fromMacro(version, titleOf({ name })) ??
    (computed.length === 1 ? computed[0] : undefined);
}

const indexOf = onceEach((source: Source): Index => {
  const literal = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return {
    byTitle: Map.groupBy(source.tests, ({ title }) => title),
    computed: source.tests.filter((test) => test.title !== "" && isUntitled(test)),
    templates: source.tests.map((definition) => ({ definition, parts: definition.title.split(PLACEHOLDER) }))
      .filter(({ parts }) => parts.length > 1 && parts.length <= 6 && parts.join("") !== "")
      .sort((a, b) => b.parts.join("").length - a.parts.join("").length)
      .map(({ definition, parts }) => ({
        definition,
        pattern: new RegExp(`^${parts.map(literal).join(".{0,200}?")}$`, "s"),
      })),
  };
});
