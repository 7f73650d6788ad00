import { subprojectFolders } from "../../checks/detect_checks.ts";
import { type TestResult, WHOLE_FILE } from "../../checks/results.ts";
import { allFinished } from "../../core/limiter.ts";
import { isTestPath, languageOf } from "../../languages/paths.ts";
import { testFilesNaming } from "../mutants/likely_tests.ts";
import { declaredTests, homeOf } from "../reading/definitions.ts";
import { codeOf, type EditedFile, editsTests } from "../reading/edited_file.ts";
import { failuresOf, hasFinished } from "../reading/failures.ts";
import { compareTests } from "../reading/fates.ts";
import { editedSource } from "../reading/new_code.ts";
import { removedCode } from "../reading/vanished/removed_code.ts";
import { withUnreached } from "../reading/unreached.ts";
import { calledBy } from "../reading/words.ts";
import type { Bench } from "./bench.ts";
import type { Comparison } from "./evidence.ts";
import { filesOf } from "./mixed_trees.ts";
import { readUnchanged } from "./versions.ts";

type Compared = ReturnType<typeof compareTests>;

const MAX_UNCHANGED = 200;
const MAX_HELPER_FILES = 50;
/** A module that is loaded under no name may be there for what it asserts. */
const NAMES_MODULES =
  /^(?:import [^;]+ from \S+|const [^=]+= require\([^()]*\)(?:, [^=]+= require\([^()]*\))*;?)$/;

export async function gatherTestFiles({ store, change, get }: Bench): Promise<EditedFile[]> {
  const [files, { head, base }] = await allFinished([get("files"), get("suites")]);
  const changed = files.filter((file) =>
    file.role === "test" || [file.before, file.after].some((side) => side?.source?.testRegions.length)
  );
  const fine = new Set(head?.tests?.filter(({ status }) => status === "passed").map(({ id }) => id));
  const troubled = [
    ...base?.loadErrors ?? [],
    ...head?.tests?.filter(({ status, flaky }) => status === "failed" || flaky) ?? [],
    ...base?.tests?.filter(({ id, status }) =>
      status === "failed" || (status === "passed" && !fine.has(id))
    ) ?? [],
  ];
  const known = new Set(change.files.map(({ path }) => path));
  const others = [...new Set(troubled.map(({ file }) => file))].filter((path) => !known.has(path));
  return [
    ...changed,
    ...await readUnchanged(store, change.head.tree, new Set(others.slice(0, MAX_UNCHANGED))),
  ];
}

/** The test files that have been read, and up to `most` others that hold one of these words. */
export async function withTestFilesNaming(
  bench: Bench,
  words: readonly string[],
  most: number,
): Promise<EditedFile[]> {
  const { store, change, get } = bench;
  const [known, { head }] = await allFinished([get("testFiles"), get("suites")]);
  const naming = await testFilesNaming(bench, words, filesOf(head));
  const unread = naming.filter((path) => !known.some((file) => file.path === path)).slice(0, most);
  return [...known, ...await readUnchanged(store, change.head.tree, new Set(unread))];
}

export async function gatherComparison(bench: Bench): Promise<Comparison | null> {
  const { get } = bench;
  const [{ head, base, fault, sameFailures }, files] = await allFinished([get("suites"), get("testFiles")]);
  if (base === null || !hasFinished(head) || fault) return null;
  if (head.tests === null && head.unreadable.tests.length > 0) return null;
  const removed = removedCode(await get("files"));
  if (base.tests !== null) {
    const moved = new Set(removed.paths.values());
    const oldForm = failuresOf(base).size > 0 ? (await get("oldForm"))?.run : undefined;
    // The inline tests of a moved file are the base's own, under another path.
    const known = withUnreached(
      base,
      oldForm?.tests?.filter((test) => !moved.has(homeOf(files, test)?.path ?? test.file)) ?? [],
      files,
    );
    // Failures that the base has too cut nothing off.
    const isWhole = sameFailures.length > 0 && sameFailures.length === failuresOf(head).size;
    const run = isWhole ? { ...head, status: "passed" as const } : head;
    const real = known.filter((test) => !isEmptyFile(test, files));
    const compared = await withHelpers(bench, (support) => compareTests(real, run, files, removed, support));
    return { ...compared, isDeclared: false };
  }
  const edited = files.filter(editsTests);
  const declared = { status: "passed" as const, loadErrors: [], tests: declaredTests(edited, "after") };
  return { ...compareTests(declaredTests(edited, "before"), declared, edited, removed), isDeclared: true };
}

/** Where one test has gone and another has come, the helper that links them may be in a file that was not read. */
async function withHelpers(bench: Bench, compare: (support?: EditedFile[]) => Compared): Promise<Compared> {
  const first = compare();
  const calls = first.fates.flatMap(({ now, written }) =>
    now === "gone" && written ? calledBy(written.definition) : []
  );
  if (calls.length === 0 || first.added.length === 0) return first;
  const words = [...new Set(calls)].slice(0, MAX_HELPER_FILES);
  return compare(await withTestFilesNaming(bench, words, MAX_HELPER_FILES));
}

/** node:test reports a file with no test as one that passes. If it does nothing but load modules, there is nothing to lose. */
function isEmptyFile({ file, name, status }: TestResult, files: readonly EditedFile[]): boolean {
  return name === WHOLE_FILE && status === "passed" &&
    files.some(({ before }) =>
      before?.path === file && before.source && codeOf(before).every((line) => NAMES_MODULES.test(line))
    );
}

export async function gatherUnrunProjects({ store, change, get }: Bench): Promise<string[]> {
  const [{ head }, files] = await allFinished([get("suites"), get("files")]);
  if (!head?.tests || head.loadErrors.length > 0) return [];
  const paths = (await store.listTree(change.head.tree)).map(({ path }) => path);
  const code = [...editedSource(files), ...files.filter(editsTests)].filter(({ path }) => languageOf(path));
  const { tests, command } = head;
  return subprojectFolders({ paths }).filter((folder) => {
    const isInside = (path: string): boolean => path.startsWith(`${folder}/`);
    // A step that gives only an exit code may run them.
    return code.some(({ path }) => isInside(path)) && !command.includes(folder) &&
      !tests.some(({ file }) => isInside(file)) &&
      paths.some((path) => isInside(path) && isTestPath(path) && languageOf(path));
  });
}
