import { RUNNERS } from "../../checks/runners/registry.ts";
import { parseManifest } from "../../checks/sections.ts";
import { scriptsOf } from "../../checks/scripts.ts";
import { isTestPath } from "../../languages/paths.ts";
import type { EditedFile, Version } from "./edited_file.ts";

const SOURCE_FILE = /\.(?:[cho]|cc|[ch]pp|cxx)$/;
const DIALECT = /^-(?:W[\w=-]+|g|pedantic|std=[\w+]+)$/;
/** Joined by `&&` alone, so that none can hide an earlier failure. */
const FURTHER_STEPS = /^(?: *&& [^|;&\n]+)+$/;
/** npm's own, which steer every script. */
const NPM_SECTIONS = /^(?:config|workspaces)$/;

/** Whether all that a package's checks gain is steps after its whole test script, and scripts for those to call. */
export function onlyAddsSteps({ path, before, after }: EditedFile): boolean {
  if (path !== "package.json") return false;
  const [old, now] = [before, after].map((version) =>
    Object(parseManifest(path, new TextEncoder().encode(version?.lines.join(""))))
  );
  const [was, is] = [scriptsOf(old), scriptsOf(now)];
  const [test, longer] = [was.get("test"), is.get("test")];
  if (!test || !longer?.startsWith(test) || !FURTHER_STEPS.test(longer.slice(test.length))) return false;
  const steering = [NPM_SECTIONS, ...RUNNERS.flatMap(({ sections }) => sections?.[path] ?? [])];
  return was.entries().every(([name, text]) => name === "test" || is.get(name) === text) &&
    is.keys().every((name) => was.has(name) || !was.has(name.replace(/^(?:pre|post)/, ""))) &&
    Object.keys({ ...old, ...now }).filter((name) => steering.some((names) => names.test(name))).every((
      name,
    ) => JSON.stringify(old[name]) === JSON.stringify(now[name]));
}

/** Whether an edit of a build script only adds and drops the files that the change does, or options of the compiler's warnings and dialect. */
export function followsFiles(script: EditedFile, files: readonly EditedFile[]): boolean {
  const moved = files.filter(({ before, after }) => before?.path !== after?.path);
  const rest = (side: "before" | "after"): string => {
    const stems = new Set(moved.flatMap((file) => file[side] ? stem(file[side].path) : []));
    return wordsOf(script[side]).filter((word) => !stems.has(stem(word)) && !DIALECT.test(word)).join(" ");
  };
  return script.after !== null && rest("before") === rest("after");
}

/** Whether a Makefile only gains and loses the names of source files, and of just those test programs that come and go. */
export function onlyListsFiles(script: EditedFile, files: readonly EditedFile[]): boolean {
  const follows = (side: "before" | "after", other: "before" | "after"): boolean => {
    const words = new Set(wordsOf(script[side])).difference(new Set(wordsOf(script[other])));
    const programs = files.flatMap((file) =>
      file.role === "test" && file[side] && file[side].path !== file[other]?.path && !file.path.endsWith(".h")
        ? stem(file[side].path)
        : []
    );
    const named = new Set(
      words.values().filter((word) => isTestPath(word) || !SOURCE_FILE.test(word)).map(stem),
    );
    return named.symmetricDifference(new Set(programs)).size === 0;
  };
  return isMakefile(script) && followsFiles(script, files) && follows("before", "after") &&
    follows("after", "before");
}

export function isMakefile({ path }: EditedFile): boolean {
  return /(?:^|\/)(?:GNUm|[Mm])akefile$/.test(path);
}

export function isCmakeList({ path }: Pick<EditedFile, "path">): boolean {
  return /(?:^|\/)CMakeLists\.txt$/.test(path);
}

/**
 * Whether an edit can check less although every test program still runs: it only takes words out, such as one of the
 * ways in which a program is built, or it gives the compiler a new macro or header.
 */
export function mayCheckLess({ before, after }: EditedFile): boolean {
  const old = new Set(wordsOf(before));
  const added = wordsOf(after).filter((word) => !old.has(word));
  return added.length === 0 || added.some((word) => /(?:^|=)-(?:[DU]|include)/.test(word));
}

function wordsOf(version: Pick<Version, "lines"> | null): string[] {
  return version?.lines.join("").split(/[\s\\"',()]+/).filter(Boolean) ?? [];
}

/** Whether an edit of a CMake list registers a new test, which undoing it would take out of the run. */
export function registersTests(list: EditedFile, files: readonly EditedFile[]): boolean {
  const { after, hunks } = list;
  if (!isCmakeList(list) || after === null) return false;
  const added = new Set(
    hunks.flatMap((hunk) => wordsOf({ lines: after.lines.slice(hunk.new.start - 1, hunk.new.end) })).map(
      stem,
    ),
  );
  return added.has("add_test") ||
    files.some((file) => file.role === "test" && file.before === null && added.has(stem(file.path)));
}

function stem(path: string): string {
  return path.replace(/^.*\/|\.\w+$/g, "");
}
