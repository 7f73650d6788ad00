// What an edit did to the examples in a source file's documentation, which have no text of their own among the tests.
import type { TestResult } from "../../../checks/results.ts";
import { onceEach } from "../../../core/once.ts";
import { docRoles, EXAMPLE_IMPORT, opensOrCloses } from "../../../languages/doctests.ts";
import type { TestDefinition } from "../../../languages/source.ts";
import { locator, type Side } from "../definitions.ts";
import { type EditedFile, linesOf, type Version } from "../edited_file.ts";
import { isCalledAgain, requoted } from "../words.ts";
import { itemOf, type RemovedCode, removedWord } from "./removed_code.ts";

const CHECKS = /^>>>|\bassert/;
const VALUE = /"[^"\n]*"|\b(?:\d[\d.]*|[tT]rue|[fF]alse|None)\b/g;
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
  const stays = home?.after?.source?.definitions.some(({ name }) => name === itemOf(test.name));
  if (!home || !heir || stays) return undefined;
  const onSide = (side: Side, among: readonly EditedFile[]): Set<string> =>
    new Set(among.flatMap((file) => file[side] ?? []).flatMap(examplesIn));
  const [old, arrived] = [
    onSide("before", [home]),
    onSide("after", source.filter(({ path }) => path === heir.file)),
  ];
  if (old.size === 0) return undefined;
  return {
    heir,
    isWhole: old.isSubsetOf(onSide("after", source)) && arrived.isSubsetOf(onSide("before", source)),
  };
}

/** The new tests that make the calls of all the examples which left a test's file, and have their values. */
export function successorsOfExample(
  test: TestResult,
  added: readonly TestResult[],
  files: readonly EditedFile[],
): TestResult[] {
  const { before, after } =
    files.find(({ role, before }) => role === "source" && before?.path === test.file) ?? {};
  if (!before || !after) return [];
  const kept = new Set(exampleLines(after));
  const lost = exampleLines(before).filter((line) => !EXAMPLE_IMPORT.test(line) && !kept.has(line)).map(
    requoted,
  );
  const locate = locator(files, "after");
  const textOf = (each: TestResult): string => requoted(locate(each)?.definition.tokens.join(" ") ?? "");
  const asserting = added.filter((each) =>
    each.status === "passed" && locate(each)?.definition.assertions.length
  );
  const heirs = lost.filter((line) => CHECKS.test(line)).map((line) =>
    asserting.find((each) => isCalledAgain(line, [textOf(each)]))
  );
  if (!heirs.every((heir) => heir !== undefined)) return [];
  const valuesIn = (texts: readonly string[]): Set<string> => new Set(texts.join("\n").match(VALUE));
  return valuesIn(lost).isSubsetOf(valuesIn(heirs.map(textOf))) ? [...new Set(heirs)] : [];
}

/**
 * Where a file's examples were edited, if each edit only takes examples out or tells the runner to check less. An example
 * may give way to one of `noticing`, the new tests that fail on the base's source.
 */
export function weakenedExample(
  file: EditedFile | undefined,
  removed: RemovedCode,
  noticing: readonly TestDefinition[],
): { file: string; line: number; text: string } | undefined {
  if (!file?.before || !file.after) return undefined;
  const [was, is] = [exampleLines(file.before), exampleLines(file.after)];
  const edits = file.hunks.map((hunk) => ({
    line: hunk.new.start,
    old: linesOf(hunk.old).flatMap((line) => was[line - 1] || []),
    now: linesOf(hunk.new).flatMap((line) => is[line - 1] || []),
  })).filter(({ old, now }) => old.join() !== now.join());
  const isRestated = (line: string): boolean =>
    isCalledAgain(requoted(line), noticing.map(({ tokens }) => requoted(tokens.join(""))));
  const onlyWeakens = edits.every(({ old, now }) =>
    now.length === 0
      ? old.some((line) => CHECKS.test(line)) && removedWord(removed, old) === undefined &&
        !old.some(isRestated)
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
const exampleLines = onceEach(({ path, lines }: Version): string[] =>
  docRoles(path, lines).map((role, at) => role === "example" ? lines[at]?.trim() ?? "" : "")
);

/** The examples of each docstring or doc comment as one text, without their imports. */
export const examplesIn = onceEach((version: Version): string[] => {
  const roles = docRoles(version.path, version.lines);
  const marked = version.lines.map((line, at) => {
    const example = roles[at] === "example" && !EXAMPLE_IMPORT.test(line) ? line.trim() : "";
    return roles[at] === undefined || opensOrCloses([line]) ? `${example}\0` : example;
  });
  return marked.filter(Boolean).join("\n").split("\0").map((text) => text.trim()).filter(Boolean);
});
