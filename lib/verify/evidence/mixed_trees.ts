import type { TestRun, WantedTest } from "../../checks/results.ts";
import { encodePath } from "../../git/path_bytes.ts";
import type { FileChange, Store } from "../../git/store.ts";
import { docRoles, EXAMPLE_IMPORT, opensOrCloses } from "../../languages/doctests.ts";
import type { Definition, Span } from "../../languages/source.ts";
import { type EditedFile, type Version, withTestsOf } from "../reading/edited_file.ts";
import { type RemovedCode, withNewNames } from "../reading/vanished/removed_code.ts";
import { wordsIn } from "../reading/words.ts";

export type TreeEdit = Pick<FileChange, "path" | "after">;

/** The edits that give the change's tree this file as the base has it. */
export function restoring({ before, after }: EditedFile): TreeEdit[] {
  return [
    ...after && after.path !== before?.path ? [{ path: after.path, after: null }] : [],
    ...before ? [{ path: before.path, after: before }] : [],
  ];
}

export async function writing(
  store: Store,
  { path, mode }: Pick<Version, "path" | "mode">,
  text: string,
): Promise<TreeEdit> {
  return { path, after: { mode, id: await store.writeBlob(encodePath(text)) } };
}

export function splicing(store: Store, code: Version, tests: Version | null): Promise<TreeEdit> {
  return writing(store, code, withTestsOf(code, tests));
}

/** The change's version of a source file with the base's doctests. Undefined if it edits none, renames aside. */
export function withOldDoctests(
  { before, after, hunks }: EditedFile,
  removed: RemovedCode,
): Version | undefined {
  if (!before?.source || !after?.source) return undefined;
  const [was, is] = [docRoles(before.path, before.lines), docRoles(after.path, after.lines)];
  const within = <T>(all: readonly T[], { start, end }: Span): T[] => all.slice(start - 1, end);
  const edits = hunks.filter((hunk) => {
    const [old, now] = [within(before.lines, hunk.old), within(after.lines, hunk.new)];
    const onlyImports = [...old, ...now].every((line) => EXAMPLE_IMPORT.test(line));
    if (onlyImports && !now.some((line) => importsStandIn(line, after))) return false;
    const roles = old.length > 0 ? within(was, hunk.old) : [was[hunk.old.start - 1]];
    return roles.includes("example") && ![...roles, ...within(is, hunk.new)].includes(undefined) &&
      !opensOrCloses([...old, ...now]) &&
      !onlyRenames(withNewNames(removed, old.join("")), now.join(""), after);
  });
  // Every line keeps its number, by which inline tests are found.
  const lines = [...after.lines];
  for (const { old, new: { start, end } } of edits) {
    lines.fill("", start - 1, end);
    lines[start - 1] = within(before.lines, old).join("") + (lines[start - 1] ?? "");
  }
  return edits.length > 0 ? { ...after, lines } : undefined;
}

/** Whether an example takes a name that its own file defines from another package. */
function importsStandIn(line: string, { path, source }: Version): boolean {
  const [, root, names = ""] = /(?:from (\w+)\S* import|use (?=(?:std|core)::))(.*)/.exec(line) ?? [];
  const isOwn = root !== undefined && path.split(/[/.]/).includes(root);
  return !isOwn && names.split(/\W+/).some((word) => source?.definitions.some(({ name }) => name === word));
}

/** Whether an example differs only where it called something that its file does not have, as after a slip or a rename. */
function onlyRenames(old: string, now: string, { lines }: Version): boolean {
  const known = new Set(wordsIn(lines));
  const [was = [], is = []] = [old, now].map((text) => text.match(/\w+\(?|\S/g) ?? []);
  return was.length === is.length &&
    was.every((token, at) => token === is[at] || (/\w\($/.test(token) && !known.has(token.slice(0, -1))));
}

/**
 * The files whose tests these edits can affect, as one side has them. Null for all: any test may lean on a helper, a
 * fixture or a setting. `reported` are the files in which the runner found tests.
 */
export function affectedFiles(
  edited: readonly EditedFile[],
  side: "before" | "after",
  reported: ReadonlySet<string>,
): string[] | null {
  const isShared = (file: EditedFile): boolean =>
    isRustModule(file) || ![file.before, file.after].some((version) =>
      version && reported.has(version.path)
    ) ||
    editedHelpers(file).length > 0;
  return edited.some(isShared) ? null : edited.flatMap((file) => file[side]?.path ?? []);
}

/** Cargo reports its doctests under its own name, and its other tests under the root of its crate. */
export function isRustModule({ role, path }: EditedFile): boolean {
  return role === "source" && path.endsWith(".rs") && !/(?:^|\/)src\/lib\.rs$/.test(path);
}

/** The names that a test file defined beside its tests, and now lacks or defines in another way. */
export function editedHelpers({ role, before, after }: EditedFile): string[] {
  const helpersOf = (version: Version | null): Definition[] => {
    const { definitions = [], tests = [] } = version?.source ?? {};
    return definitions.filter(({ start, end }) =>
      !tests.some((test) => test.start <= end && start <= test.end)
    );
  };
  const textOf = ({ name, tokens }: Definition): string => `${name} ${tokens.join(" ")}`;
  if (role !== "test" || after === null) return [];
  const now = new Set(helpersOf(after).map(textOf));
  return helpersOf(before).filter((helper) => !now.has(textOf(helper))).map(({ name }) => name);
}

/** The files in which these runs found tests, or that they failed to load. */
export function filesOf(...runs: (TestRun | null)[]): Set<string> {
  return new Set(
    runs.flatMap((run) => [...run?.tests ?? [], ...run?.loadErrors ?? []]).map(({ file }) => file),
  );
}

export function wanting(files: readonly string[] | null): WantedTest[] | undefined {
  return files === null ? undefined : [...new Set(files)].sort().map((file) => ({ file }));
}
