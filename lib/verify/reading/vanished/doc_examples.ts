// What an edit did to the examples in a source file's documentation, which have no text of their own among the tests.
import type { TestResult } from "../../../checks/results.ts";
import { docRoles, EXAMPLE_IMPORT } from "../../../languages/doctests.ts";
import { type EditedFile, linesOf, type Version } from "../edited_file.ts";
import { itemOf, type RemovedCode, removedWord } from "./removed_code.ts";

const MUTES = /\s*# *doctest: *\+(?:SKIP|ELLIPSIS|IGNORE_EXCEPTION_DETAIL)\b.*/;

/** The new test that documents the same item in another file, and whether the examples came along as they were. */
export function movedExample(
  test: TestResult,
  added: readonly TestResult[],
  files: readonly EditedFile[],
): { heir: TestResult; isWhole: boolean } | undefined {
  const source = files.filter(({ role }) => role === "source");
  const home = source.find(({ before }) => before?.path === test.file);
  const heir = added.find(({ file, name, status }) =>
    status === "passed" && file !== test.file && itemOf(name) === itemOf(test.name) &&
    source.some(({ path }) => path === file)
  );
  const old = examplesIn(home?.before);
  const stays = home?.after?.source?.definitions.some(({ name }) => name === itemOf(test.name));
  if (!heir || stays || old.length === 0) return undefined;
  const now = new Set(source.flatMap(({ after }) => examplesIn(after)));
  return { heir, isWhole: old.every((example) => now.has(example)) };
}

/** Where a file's examples were edited, if each edit only takes lines out or tells the runner to check less. */
export function weakenedExample(
  file: EditedFile | undefined,
  removed: RemovedCode,
): { file: string; line: number; text: string } | undefined {
  if (!file?.before || !file.after) return undefined;
  const [was, is] = [exampleLines(file.before), exampleLines(file.after)];
  const edits = file.hunks.map((hunk) => ({
    line: hunk.new.start,
    old: linesOf(hunk.old).flatMap((line) => was[line - 1] || []),
    now: linesOf(hunk.new).flatMap((line) => is[line - 1] || []),
  })).filter(({ old, now }) => old.join() !== now.join());
  const onlyWeakens = edits.every(({ old, now }) =>
    now.length === 0
      ? removedWord(removed, old) === undefined
      : now.every((line) => old.includes(line.replace(MUTES, "")) || line.includes("...")) &&
        now.some((line) => MUTES.test(line) && !old.includes(line))
  );
  const [first] = edits;
  return first && onlyWeakens
    ? {
      file: file.path,
      line: first.line,
      text: `an example was ${first.now.length > 0 ? "muted" : "taken out"}`,
    }
    : undefined;
}

/** Each line of a file, trimmed where it is part of an example and otherwise empty. */
function exampleLines({ path, lines }: Version): string[] {
  return docRoles(path, lines).map((role, at) => role === "example" ? lines[at]?.trim() ?? "" : "");
}

/** Each example as one text, without its imports. */
function examplesIn(version: Version | null | undefined): string[] {
  const lines = version ? exampleLines(version).filter((line) => !EXAMPLE_IMPORT.test(line)) : [];
  return lines.join("\n").split(/\n\n+/).map((example) => example.trim()).filter(Boolean);
}
