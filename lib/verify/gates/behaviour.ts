import type { TestResult, TestRun } from "../../checks/results.ts";
import { languageOf } from "../../languages/paths.ts";
import { defineGate } from "../gate.ts";
import { type Judgement, notApplicable, type Remark, type Rule, warn } from "../judgement.ts";
import { isCmakeList } from "../reading/build_scripts.ts";
import { locator, type Side, titleOf, type Written } from "../reading/definitions.ts";
import { type EditedFile, editsTests } from "../reading/edited_file.ts";
import {
  assertsOutsideTests,
  ending,
  failedSubtests,
  gist,
  hasFinished,
  placeNamed,
  steadyGist,
} from "../reading/failures.ts";
import type { Fate } from "../reading/fates.ts";
import { lacksNewCode } from "../reading/new_code.ts";
import { type Outcome, outcomesIn } from "../reading/outcomes.ts";
import { weakenedExample } from "../reading/vanished/doc_examples.ts";
import { importsMovedFile, missesMovedFunction } from "../reading/vanished/moved_imports.ts";
import { removedCode } from "../reading/vanished/removed_code.ts";
import { lostLines } from "../reading/rewiring.ts";
import { editsIn, isRestated, onlyRemoves, type TestEdits } from "../reading/test_edits.ts";
import { type Bent, bentTest, byExitCode, CHANGED, pathOf, type Reader, unloadedFile } from "./bent_tests.ts";

const UNKNOWN: Rule = {
  name: "old_form_unknown",
  advice: "Run the base's version of the edited tests by hand.",
};

/** A green test that had to be edited shows a change of behaviour. If the edit only took strength away, it hides one. */
export const behaviour = defineGate(
  ["comparison", "suites", "oldForm", "files", "testFiles", "replaced"],
  (evidence) => {
    const { comparison, suites: { head, base }, oldForm, files, testFiles } = evidence;
    if (!comparison || !oldForm || !head || !base || oldForm.run === head) return notApplicable();
    if (!hasFinished(oldForm.run)) {
      return {
        remarks: [
          warn(UNKNOWN, `with the base's version of the edited tests, ${ending(oldForm.run)}`, { about: [] }),
        ],
      };
    }
    const wasGreen = ({ status }: { status: string }): boolean =>
      status === "passed" || (status === "failed" && evidence.replaced.length > 0);
    const removed = removedCode(files);
    const edited = testFiles.filter(editsTests);
    if (comparison.isDeclared || assertsOutsideTests(oldForm.run)) {
      const isBent = wasGreen(base) && head.status === "passed" && oldForm.run.status === "failed";
      return isBent
        ? { remarks: [byExitCode(oldForm, edited, files)], output: oldForm.run.output }
        : notApplicable();
    }

    const [onChange, onBase] = [outcomesIn(oldForm.run), outcomesIn(oldForm.reversal)];
    const [locate, isUnwritten] = [locator(testFiles, "after"), lacksNewCode(files)];
    const isNoticing = ({ status, message }: Outcome): boolean =>
      status === "failed" && !isUnwritten(message);
    const isUntried = (test: TestResult): boolean =>
      onBase(test).status === "unloaded" && importsMovedFile(locate(test)?.file.after, files);
    const noticing = comparison.added.filter((test) =>
      test.status === "passed" && (isNoticing(onBase(test)) || isUntried(test))
    )
      .flatMap((test) => locate(test)?.definition ?? []);
    const parents = failedSubtests(oldForm.run);
    const { support = [], shared = [] } = Object.groupBy(
      edited.filter(({ before, after }) => !isReported(base, head, (before ?? after)?.path)),
      ({ before, after }) => (before ?? after)?.source?.tests.length ? "shared" : "support",
    );
    const gone = comparison.fates.flatMap(({ now, written }) =>
      now === "gone" && written ? written.definition : []
    );
    const losses = lostLines(edited, removed, gone);
    const sharedLoss = support.map((file) => losses.get(file)).find(Boolean);
    const bent = comparison.fates.flatMap((fate): Bent[] => {
      const { test, now, heirs: [heir] } = fate;
      if (!wasGreen(test) || heir?.status !== "passed" || !/^(?:same|renamed|reworked)$/.test(now)) {
        return [];
      }
      if (oldForm.files?.includes(test.file) === false) return [];
      const { status, message } = onChange(test);
      if (status !== "failed" && status !== "unloaded") return [];
      // A test that fails only through its subtests leaves the word to them.
      if (parents.has(test.id)) return [];
      const reversed = fate.heirs.map(onBase);
      const notices = reversed.some(isNoticing) || isRestated(fate.written, locate(heir), noticing) ||
        (reversed.every((each) => each.status === "passed") ? false : undefined);
      const lost = (fate.written && losses.get(fate.written.file)) ?? sharedLoss;
      const home = fate.written
        ? undefined
        : files.find(({ role, path }) => role === "source" && path === test.file);
      const example = weakenedExample(home, removed, noticing);
      return [{
        fate,
        heir: locate(heir),
        message,
        isUnloaded: status === "unloaded",
        missesMoved: missesMovedFunction(message, files),
        notices,
        lost,
        example,
        program: programOf(fate, base, edited, message),
      }];
    });
    const read = memoized(edited);
    // A compiler reports one error against every test file of the package, edited or not.
    const isEdited = ({ fate }: Bent): boolean => edited.some(({ before }) => before?.path === pathOf(fate));
    // A runner or compiler that loads all files first stops at one that left with its code.
    const ofDeleted = [
      ...oldForm.run.loadErrors,
      ...bent.filter((each) => each.isUnloaded).map(({ message }) => ({ file: "", message })),
    ].filter(({ file, message }) =>
      support.every((file) => !file.before?.source && onlyRemoves(file)) &&
      edited.some(({ path, after }) => after === null && (path === file || message.includes(`${path}(`)))
    );
    const explained = new Set(
      [...bent.filter((each) => each.isUnloaded && isEdited(each)), ...ofDeleted].map(({ message }) =>
        gist(message)
      ),
    );
    const groups = Map.groupBy(
      bent.filter((each) => !each.isUnloaded || isEdited(each) || !explained.has(gist(each.message))),
      ({ fate, isUnloaded }) => isUnloaded ? pathOf(fate) : fate.test.id,
    );
    // CTest reports a whole program under the list that names it.
    const leanedOn = ({ fate }: Bent): EditedFile[] =>
      languageOf(fate.test.file) ? support : [...support, ...shared];
    // A namesake in another file may be a stranger, and then it must excuse nothing.
    const worseOf = (one: Bent): Remark => {
      const judged = (each: Bent): Remark => bentTest(each, read, leanedOn(one), removed);
      const inherited = judged(inItsText(one, edited));
      return inherited.level === "fail" ? inherited : judged(one);
    };
    const remarks = [...groups.values()].flatMap(([first, ...rest]) =>
      !first
        ? []
        : first.isUnloaded
        ? [unloadedFile([first, ...rest], read, edited, removed)]
        : [worseOf(first)]
    );
    return remarks.length > 0
      ? { remarks: remarks.toSorted((a, b) => Number(b.level === "fail") - Number(a.level === "fail")) }
      : unplaced(oldForm.run, base, head);
  },
);

/** The edited C file that the runner reports as this one test, or that holds the failure of a program of several files. */
function programOf(
  { test, written }: Fate,
  base: TestRun,
  edited: readonly EditedFile[],
  failure: string,
): EditedFile | undefined {
  if (isCmakeList({ path: test.file })) {
    const path = placeNamed(failure, edited)?.file;
    return edited.find((file) => file.path === path && file.before?.source && languageOf(path) === "c");
  }
  if (written || languageOf(test.file) !== "c") return undefined;
  if (base.tests?.some(({ id, file }) => file === test.file && id !== test.id)) return undefined;
  return edited.find(({ before }) => before?.path === test.file);
}

/** A test whose name differs from run to run fails under one that neither side knows. */
function unplaced(oldForm: TestRun, base: TestRun, head: TestRun): Judgement {
  const known = new Set([base, head].flatMap(({ tests }) => tests ?? []).map(({ id }) => id));
  const stray = oldForm.tests?.find(({ id, status }) => status === "failed" && !known.has(id));
  if (!stray || base.status !== "passed") return notApplicable();
  const text = `with the base's version of the edited tests, ${stray.id} fails: ${gist(stray.message)}`;
  return {
    remarks: [warn(CHANGED, text, { about: [stray.file, steadyGist(stray.message)], file: stray.file })],
  };
}

/** A runner may name only the file that includes or inherits a test. */
function inItsText(bent: Bent, edited: readonly EditedFile[]): Bent {
  if (bent.fate.written?.file.hunks.length) return bent;
  const textIn = (file: EditedFile, side: Side): Written | undefined => {
    const definition = file[side]?.source?.tests.find(({ title }) =>
      title === (file.path.endsWith(".go") ? bent.fate.test.name.split("/").at(-1) : titleOf(bent.fate.test))
    );
    return definition && { file, definition };
  };
  const written = edited.map((file) => textIn(file, "before")).find(Boolean);
  return written ? { ...bent, fate: { ...bent.fate, written }, heir: textIn(written.file, "after") } : bent;
}

function isReported(base: TestRun, head: TestRun, path: string | undefined): boolean {
  return [base, head].some(({ tests }) => tests?.some(({ file }) => file === path));
}

function memoized(files: readonly EditedFile[]): Reader {
  const known = new Map<EditedFile, Map<EditedFile, TestEdits>>(files.map((file) => [file, new Map()]));
  return (file, after = file) => {
    const edits = known.get(file)?.get(after) ?? editsIn(file, files, after.after);
    known.get(file)?.set(after, edits);
    return edits;
  };
}
