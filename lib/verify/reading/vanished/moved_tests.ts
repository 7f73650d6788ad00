// Tests that move along with their source. Their base form belongs at the new place, since at the old it cannot load.
import { posix } from "node:path";
import type { TestRun } from "../../../checks/results.ts";
import type { EditedFile, Version } from "../edited_file.ts";
import { moduleOf } from "./removed_code.ts";

const PACKAGE = /^package +([\w.]+)/m;
const GO_IMPORT = /^(import +|\t)([\w.]+ )?"([^"\n]+)"(?=\r?$)/gm;

/** A source file that went to another folder. `from` and `to` are the parts in which the folders differ. */
interface Move {
  from: string;
  to: string;
  before: Version;
  after: Version;
}

/** The new path of each file of the tests that moves as some source file does, by its old path. */
export function movedAlong(files: readonly EditedFile[]): Map<string, string> {
  const moves = movesIn(files);
  if (moves.length === 0) return new Map();
  const tests = files.filter(({ role }) => role === "test");
  // Git sees no move in a short file that was also edited.
  const arrived = Map.groupBy(
    tests.flatMap(({ before, after }) => after && after.path !== before?.path ? after : []),
    ({ path }) => posix.basename(path),
  );
  const shifts = new Set(moves.map(({ from, to }) => `${from}\0${to}`));
  return new Map(tests.flatMap(({ before, after }): [string, string][] => {
    if (!before || before.path === after?.path) return [];
    const heir = arrived.get(posix.basename(before.path))?.find((each) =>
      shifts.has(shiftOf(before.path, each.path).join("\0")) &&
      (before.source?.imports ?? []).every((name) =>
        !name.startsWith(".") || each.source?.imports.includes(name)
      )
    );
    return heir ? [[before.path, heir.path]] : [];
  }));
}

/** The base's text of a Go or Java test, with the new names of moved packages. `heir` is the change's. */
export function inNewPackages(
  test: Version,
  heir: Version,
  files: readonly EditedFile[],
): string | undefined {
  if (!/\.(?:go|java)$/.test(test.path)) return undefined;
  const [old, imports] = [test.lines.join(""), heir.source?.imports ?? []];
  const moves = movesIn(files).filter(({ after }) => posix.extname(after.path) === posix.extname(test.path));
  let text = old;
  for (const { before, after } of moves) {
    const [was, is] = [packageOf(before), packageOf(after)];
    if (test.path.endsWith(".java")) {
      const { name } = posix.parse(before.path);
      text = text.replace(
        /(?<=^import (?:static )?)[\w.]+/gm,
        (path) => `${path}.`.startsWith(`${was}.${name}.`) ? is + path.slice(was.length) : path,
      );
    } else {
      const [from, to] = [posix.dirname(before.path), posix.dirname(after.path)];
      // Under its old name, so that the test's own words stay as they are.
      text = text.replace(GO_IMPORT, (line, start: string, alias: string | undefined, path: string) => {
        const moved = path.slice(0, -from.length) + to;
        const isFollowed = path.endsWith(`/${from}`) && imports.includes(moved) && !imports.includes(path);
        return isFollowed ? `${start}${alias ?? `${was} `}"${moved}"` : line;
      });
    }
  }
  if (
    heir.path !== test.path &&
    moves.some(({ after }) => packageOf(after) === packageOf(heir).replace(/_test$/, ""))
  ) {
    // What stayed behind in its old package has to be imported now.
    const stayed = imports.filter((name) =>
      test.path.endsWith(".java") && name.replace(/\.[A-Z]\w*$/, "") === packageOf(test)
    );
    text = text.replace(PACKAGE, `package ${[packageOf(heir), ...stayed].join("; import ")}`);
  }
  return text === old ? undefined : text;
}

/** The results under the paths that the base has for them. `paths` gives the new path of each old one. */
export function underOldPaths(run: TestRun, paths: ReadonlyMap<string, string>, base: TestRun): TestRun {
  if (paths.size === 0) return run;
  const old = new Map(paths.entries().map(([from, to]) => [to, from]));
  // Cargo names a test after its module.
  const modules = new Map(old.entries().map(([to, from]) => [moduleOf(to), moduleOf(from)]));
  const known = new Set(base.tests?.map(({ id }) => id));
  return {
    ...run,
    tests: run.tests?.map((test) => {
      const file = old.get(test.file) ?? test.file;
      const name = file.endsWith(".rs")
        ? test.name.replace(/\w+(?=::)/g, (word) => modules.get(word) ?? word)
        : test.name;
      const id = `${file}::${name}${test.id.slice(test.file.length + 2 + test.name.length)}`;
      return known.has(id) || base.loadErrors.some((error) => error.file === file)
        ? { ...test, id, file, name }
        : test;
    }) ?? null,
    loadErrors: run.loadErrors.map((error) => ({ ...error, file: old.get(error.file) ?? error.file })),
  };
}

function movesIn(files: readonly EditedFile[]): Move[] {
  return files.flatMap(({ role, before, after }) => {
    if (role !== "source" || !before || !after?.source) return [];
    const [from, to] = shiftOf(before.path, after.path);
    return from === to ? [] : { from, to, before, after };
  });
}

/** What is left of two files' folders without their common end and beginning. */
function shiftOf(old: string, now: string): [string, string] {
  const [was = [], is = []] = [old, now].map((path) => path.split("/").slice(0, -1));
  while (was.length > 0 && was.at(-1) === is.at(-1)) [was, is].forEach((parts) => parts.pop());
  while (was.length > 0 && was[0] === is[0]) [was, is].forEach((parts) => parts.shift());
  return [was.join("/"), is.join("/")];
}

function packageOf({ lines }: Version): string {
  return PACKAGE.exec(lines.join(""))?.[1] ?? "";
}
