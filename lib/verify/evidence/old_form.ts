import type { TestResult, TestRun } from "../../checks/results.ts";
import { allFinished } from "../../core/limiter.ts";
import { isTestPath } from "../../languages/paths.ts";
import { followsFiles, isMakefile } from "../reading/build_scripts.ts";
import { INHERITS_TESTS } from "../reading/definitions.ts";
import { type EditedFile, editsSource, editsTests } from "../reading/edited_file.ts";
import { failuresOf, hasFinished } from "../reading/failures.ts";
import { outcomesIn } from "../reading/outcomes.ts";
import { followingMoves } from "../reading/vanished/moved_imports.ts";
import { inNewPackages, movedAlong, underOldPaths } from "../reading/vanished/moved_tests.ts";
import { removedCode } from "../reading/vanished/removed_code.ts";
import { filesAtFault } from "../reading/unreached.ts";
import { underKnownNames } from "../reading/unsteady_names.ts";
import type { Bench } from "./bench.ts";
import type { OldForm } from "./evidence.ts";
import {
  affectedFiles,
  editedHelpers,
  filesOf,
  isRustModule,
  restoring,
  splicing,
  wanting,
  withOldDoctests,
  writing,
} from "./mixed_trees.ts";
import { PAST_LINTERS } from "./suites/suites.ts";

/** What a test file does as it loads, and so does to every other test of its process. */
const SETS_FOR_ALL =
  /^(?:os\.environ\b|sys\.modules\b|setattr\(|func init\(\)|\w+(?:\.\w+)+ = |\S*patch\S*\(.*\)\.start\()/;

/** Runs the change's source under all that the base's tests are and lean on, where that could show anything. */
export async function gatherOldForm(bench: Bench): Promise<OldForm | null> {
  const { change, trials, terms, get } = bench;
  const [{ head, base, fault, stoppedBy }, files, settings, commands] = await allFinished([
    get("suites"),
    get("files"),
    get("settings"),
    get("commands"),
  ]);
  if (!hasFinished(head) || base === null || fault) return null;
  const ownsSettings = terms.task?.type === "scaffold";
  const steering = new Set(
    settings.filter(({ affectsTests }) => affectsTests && !ownsSettings).map(({ path }) => path),
  );
  const source = files.filter(({ role }) => role === "source");
  // A test may be listed under the same word as its source.
  const keepsTestFiles = files.every(({ role, before, after }) =>
    role !== "test" || !before || before.path === after?.path
  );
  // The base's list would not build the change's source.
  const listsSource = (file: EditedFile): boolean =>
    (file.path.endsWith("/CMakeLists.txt") || (isMakefile(file) && keepsTestFiles)) &&
    followsFiles(file, source);
  const reported = filesOf(base, head);
  const putBack = files.flatMap((file) => {
    const after = file.role === "source" && reported.has(file.path) &&
      withOldDoctests(file, removedCode(files));
    if (after) return { ...file, after };
    return (editsTests(file) || steering.has(file.path)) && !listsSource(file) ? file : [];
  });
  const red = filesOf(
    base.tests === null ? null : { ...base, tests: base.tests.filter(({ status }) => status === "failed") },
  );
  const hasSideEffects = ({ before, after }: EditedFile): boolean =>
    before === null && (after?.source?.lines.some((line) => SETS_FOR_ALL.test(line)) ?? false);
  // Any other new test file or fixture cannot bend an old test that was green.
  const isInert = ({ path, role, before, after }: EditedFile): boolean =>
    role === "test" && before === null && !steering.has(path) && (reported.has(path) || !after?.source);
  const telling = putBack.filter((file) => hasSideEffects(file) || !isInert(file));
  const known = (run: TestRun): OldForm => ({ run, reversal: null });
  if ((base.status === "passed" ? telling : putBack).length === 0) return known(head);
  if (base.status === "passed" && !files.some(editsSource)) return known(base);

  // The base's settings may not look for tests at a new place.
  const moved = putBack.every(({ path, role }) => role === "test" || !steering.has(path))
    ? movedAlong(files)
    : new Map<string, string>();
  const tree = await withPutBack(bench, putBack, moved);
  if (tree === change.base.tree) return known(base);
  const affected = base.tests === null || telling.some(hasSideEffects)
    ? null
    : affectedFiles(telling, "before", reported);
  const asked = affected && [...affected, ...await heirsOf(bench, telling, reported), ...red];
  const checks = ownsSettings ? commands.own : commands.base;
  const paths = new Map([
    ...moved,
    ...source.flatMap(({ before, path }) =>
      before && before.path !== path ? [[before.path, path] as const] : []
    ),
  ]);
  const only = wanting(asked && asked.map((path) => paths.get(path) ?? path));
  const options = stoppedBy !== undefined && !only ? PAST_LINTERS : { only };
  const runOn = async (tree: string, purpose: string): Promise<TestRun> =>
    underKnownNames(underOldPaths(await trials.tests(purpose, tree, checks, options), paths, base), base);
  let run = await runOn(tree, "the base's tests on the change");
  const unbuilt = await spoilers(bench, run, base, putBack, asked);
  if (unbuilt.length > 0) {
    const rest = await withPutBack(bench, putBack.filter((file) => !unbuilt.includes(file)), moved);
    const isHead = rest === change.head.tree && head.command === checks.test;
    run = beside(run, unbuilt, isHead ? head : await runOn(rest, "the base's other tests on the change"));
  }
  const wasRed = failuresOf(base);
  const newlyRed = [...failuresOf(run).keys()].filter((id) => !wasRed.has(id));
  if (newlyRed.length === 0 && (base.tests !== null || run.status === base.status)) {
    return { run, files: asked, reversal: null };
  }
  const reversal = await get("reversal");
  const lacksOne = new Set(newlyRed).intersection(idsOf(head)).difference(idsOf(reversal)).size > 0;
  return { run, files: asked, reversal: lacksOne ? await get("wholeReversal") : reversal };
}

function idsOf(run: TestRun | null): Set<string> {
  return new Set(run?.tests?.filter(({ status }) => status !== "skipped").map(({ id }) => id));
}

async function withPutBack(
  { store, change, get }: Bench,
  files: readonly EditedFile[],
  moved: ReadonlyMap<string, string>,
): Promise<string> {
  const all = await get("files");
  const edits = await allFinished(files.map(async (file) => {
    if (file.role === "source") return file.after ? [await splicing(store, file.after, file.before)] : [];
    const { before } = file;
    if (!before) return restoring(file);
    const path = moved.get(before.path) ?? before.path;
    const heir = all.find(({ after }) => after?.path === path)?.after;
    const text = (heir && inNewPackages(before, heir, all)) ?? followingMoves(file, all);
    const own = text ? await writing(store, { ...before, path }, text) : { path, after: before };
    return [...restoring({ ...file, before: null }), own];
  }));
  return await store.editTree(change.head.tree, edits.flat());
}

/** The test files that name a class of these files' tests, and so may inherit them. */
async function heirsOf(
  { store, change }: Bench,
  files: readonly EditedFile[],
  reported: ReadonlySet<string>,
): Promise<string[]> {
  const classes = files.flatMap(({ before }) =>
    before && INHERITS_TESTS.test(before.path)
      ? before.source?.tests.flatMap(({ suites }) => suites) ?? []
      : []
  ).filter((name) => /^\w*Test\w*$/.test(name));
  return (await store.filesNaming(change.base.tree, classes)).filter((path) => reported.has(path));
}

/** The edited test files that no longer compile, if they kept other files' tests from running and lend them nothing. */
async function spoilers(
  { store, change }: Bench,
  run: TestRun,
  base: TestRun,
  putBack: readonly EditedFile[],
  asked: readonly string[] | null,
): Promise<EditedFile[]> {
  const faulty = filesAtFault(run);
  const files = putBack.filter((file) => file.before && faulty.has(file.before.path) && !isRustModule(file));
  const outcomeOf = outcomesIn(run);
  const isCutOff = (test: TestResult): boolean =>
    !faulty.has(test.file) && (asked?.includes(test.file) ?? true) && outcomeOf(test).status === "unloaded";
  const withTests = new Set(base.tests?.map(({ file }) => file));
  if (files.length < faulty.size || !faulty.isSubsetOf(withTests) || !base.tests?.some(isCutOff)) return [];
  const helpers = files.flatMap(editedHelpers);
  const isLent = helpers.some((name) => name === "init" || name === "TestMain") ||
    (await store.filesNaming(change.base.tree, helpers)).some((path) =>
      !faulty.has(path) && isTestPath(path)
    );
  return isLent ? [] : files;
}

/** The results of `others`, which ran with those files as the change has them, beside the files' own errors. */
function beside(run: TestRun, files: readonly EditedFile[], others: TestRun): TestRun {
  if (!hasFinished(others) || !others.tests?.length) return run;
  const paths = new Set(files.flatMap(({ before, after }) => [before?.path, after?.path]));
  return {
    ...run,
    tests: others.tests.filter(({ file }) => !paths.has(file)),
    loadErrors: [...run.loadErrors.filter(({ file }) => paths.has(file)), ...others.loadErrors],
  };
}
