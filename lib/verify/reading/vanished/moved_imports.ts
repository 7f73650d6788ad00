// The imports of tests that only follow a source file to its new path.
import { posix } from "node:path";
import { type EditedFile, linesOf, type Version } from "../edited_file.ts";
import { LOADING } from "../rewiring.ts";
import { wordsIn } from "../words.ts";
import { definitionsOf, moduleOf } from "./removed_code.ts";

const MAX_IMPORTS = 20;

/** The base's text of a test file with those imports as the change has them. Undefined if there are none. */
export function followingMoves(
  { role, before, after, hunks }: EditedFile,
  files: readonly EditedFile[],
): string | undefined {
  if (role !== "test" || !before?.source || !after?.source || before.path !== after.path) return undefined;
  const [moves, was, is] = [movesIn(files), before.source.lines, after.source.lines];
  if (moves.length === 0) return undefined;
  // A name that the old import gave may be in use, or stand in the target of a patch.
  const used = new Set(
    was.filter((line) => !isImport(line)).flatMap((line) => line.match(/\w+(?=[.(])/g) ?? []),
  );
  const follows = (old: string, now: string): boolean => {
    const [gone, come] = [wordsOf(old).difference(wordsOf(now)), wordsOf(now).difference(wordsOf(old))];
    return gone.size + come.size > 0 && gone.isDisjointFrom(used) &&
      moves.some(([from, to]) =>
        names(old, from) && names(now, to) && gone.isSubsetOf(wordsOf(from)) && come.isSubsetOf(wordsOf(to))
      );
  };
  const lines = [...before.lines];
  for (const hunk of hunks) {
    const imports = linesOf(hunk.new).filter((line) => isImport(is[line - 1])).slice(0, MAX_IMPORTS);
    for (const old of linesOf(hunk.old).filter((line) => isImport(was[line - 1]))) {
      const now = imports.find((line) => follows(was[old - 1] ?? "", is[line - 1] ?? ""));
      if (now !== undefined) lines[old - 1] = after.lines[now - 1] ?? "";
    }
  }
  return lines.some((line, at) => line !== before.lines[at]) ? lines.join("") : undefined;
}

/** Whether a file of tests imports a source file by its new path, and so cannot load on the base's source. */
export function importsMovedFile(tests: Version | null | undefined, files: readonly EditedFile[]): boolean {
  const imports = tests?.source?.lines.filter(isImport) ?? [];
  return movesIn(files).some(([, to]) => imports.some((line) => names(line, to)));
}

/** Whether a failure is for want of a function that went, as it was, to another file. JavaScript's imports of it still load. */
export function missesMovedFunction(message: string, files: readonly EditedFile[]): boolean {
  const name = /([\w$]{1,200})\)? is not a (?:function|constructor)/.exec(message)?.[1];
  if (name === undefined) return false;
  const codeIn = (version: Version | null): string | undefined =>
    definitionsOf(version).find((each) => each.name === name)?.tokens.filter((token) => token !== "export")
      .join(" ");
  const source = files.filter(({ role }) => role === "source");
  const left = source.flatMap(({ before, after }) => codeIn(after) ? [] : codeIn(before) ?? []);
  return source.some(({ before, after }) => !codeIn(before) && left.includes(codeIn(after) ?? ""));
}

/** The old and new paths of the source files that moved with all that they defined. */
function movesIn(files: readonly EditedFile[]): [string, string][] {
  return files.flatMap(({ role, before, after }): [string, string][] => {
    if (role !== "source" || !before || !after || before.path === after.path) return [];
    const kept = new Set(definitionsOf(after).map(({ name }) => name));
    return definitionsOf(before).every(({ name }) => kept.has(name)) ? [[before.path, after.path]] : [];
  });
}

function isImport(line = ""): boolean {
  return LOADING.test(line.trim()) && /import|require|include|from|^use /.test(line);
}

/** Go imports a file's folder. */
function names(line: string, path: string): boolean {
  return wordsOf(path.endsWith(".go") ? posix.basename(posix.dirname(path)) : moduleOf(path)).isSubsetOf(
    wordsOf(line),
  );
}

function wordsOf(text: string): Set<string> {
  return new Set(wordsIn([text]));
}
