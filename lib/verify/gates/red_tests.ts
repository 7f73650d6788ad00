import { buildFailure } from "../../checks/build_failure.ts";
import type { LoadError, TestRun } from "../../checks/results.ts";
import { count, listNames } from "../../core/wording.ts";
import type { TestDefinition } from "../../languages/source.ts";
import type { Evidence } from "../evidence/evidence.ts";
import { defineGate } from "../gate.ts";
import { fail, type Judgement, notApplicable, note, type Remark, type Rule, warn } from "../judgement.ts";
import { isCmakeList } from "../reading/build_scripts.ts";
import { locator } from "../reading/definitions.ts";
import { editOf, editsTests } from "../reading/edited_file.ts";
import {
  assertsOutsideTests,
  ending,
  failedSubtests,
  gist,
  hasFinished,
  steadyGist,
} from "../reading/failures.ts";
import { shiftedRows } from "../reading/old_failures.ts";
import { outcomesIn } from "../reading/outcomes.ts";
import { type RemovedCode, removedCode, removedSubject } from "../reading/vanished/removed_code.ts";
import { isLeftOutByGo, isReportedIn, mayBeLeftOut } from "../reading/vanished/silent_files.ts";
import { hasSameValues, isOnlyRewired } from "../reading/rewiring.ts";
import { changedData } from "../reading/test_edits.ts";
import { wordsIn } from "../reading/words.ts";
import type { TaskTerms } from "../terms.ts";

const NOT_FIXED: Rule = {
  name: "red_test_not_fixed",
  advice: "Put the test and what it leans on back as the base has them, and mend the code.",
};
const REWIRED: Rule = {
  name: "red_test_rewired",
  advice: "Check that the test still calls the code that it was about.",
};
const NOT_RUN: Rule = {
  name: "tests_not_run",
  advice: "Run that file by hand, if the test command is meant to leave it out.",
};
/** A value that left the source may be in a failed comparison too. */
const LACKS = /no attribute|undefined method|unexpected keyword|unknown keyword/;
const MISCALLED =
  /^(?:TypeError: .*(?:takes .*positional|missing \d+ required|multiple values for)|(?:ArgumentError: )?(?:wrong number of arguments|missing keyword))/;
const NO_LONGER_FITS = "asserts the same values now, but its base form does not fit the code's interface";
const UPGRADED: Rule = {
  name: "red_with_other_packages",
  advice: "Check that the edits to those tests only follow the new version.",
};

type Needed = Pick<Evidence, "comparison" | "suites" | "oldForm" | "files" | "testFiles">;

/** A test that was red on the base counts as fixed only if it passes as the base has it. */
export const redTests = defineGate(
  ["comparison", "suites", "oldForm", "files", "testFiles", "replaced"],
  (evidence, { task }) => {
    const { replaced } = evidence;
    const judged = judgeRedTests(evidence, task);
    if (replaced.length === 0 || judged.remarks.every(({ level }) => level === "note")) return judged;
    const text = `edited tests were red on the base, but it ran with the change's version of ${
      listNames(replaced, 3)
    }, so they are judged as if they were green`;
    return { remarks: [warn(UPGRADED, text, { about: replaced })] };
  },
);

function judgeRedTests(evidence: Needed, task: TaskTerms | null): Judgement {
  const { comparison, suites: { head, base, machineFailures }, oldForm } = evidence;
  if (!comparison || !oldForm || !head || base?.status !== "failed") return notApplicable();
  if (comparison.isDeclared || (assertsOutsideTests(base) && assertsOutsideTests(oldForm.run))) {
    return byExitCode(evidence, base, head, oldForm.run);
  }

  const inOldForm = outcomesIn(oldForm.run);
  const shifted = shiftedRows(head, base);
  const turned = comparison.fates.filter(({ test, now, heirs }) =>
    test.status === "failed" && !shifted.has(test.id) && /^(?:same|renamed|reworked)$/.test(now) &&
    heirs.every(({ status }) => status === "passed")
  );
  const wasGreen = new Set(base.tests?.filter(({ status }) => status === "passed").map(({ id }) => id));
  const subtests = failedSubtests(oldForm.run);
  const faked = turned.map((fate) => {
    // An inline test takes its name from its module, which may have moved.
    const outcomes = [fate.test, ...fate.heirs.slice(0, 1)].map(inOldForm);
    return { ...fate, ...outcomes.find(({ status }) => status !== "unknown") ?? inOldForm(fate.test) };
  })
    .filter(({ status }) => status !== "passed")
    .flatMap((each) => {
      // A test that fails only through its subtests is still red only if one of its red ones is.
      const rows = subtests.get(each.test.id) ?? [];
      const red = rows.find(({ id }) => !wasGreen.has(id));
      if (rows.length === 0) return each;
      return red && !turned.some(({ test }) => test.id === red.id) ? { ...each, message: red.message } : [];
    });
  // The criteria gate has the better words for a cited file.
  const unloaded = base.loadErrors.filter(({ file }) =>
    !machineFailures.includes(file) && !task?.cited.some((cited) => cited.file === file)
  );
  const removed = removedCode(evidence.files);
  const mayBeRewired = !task && faked.length + unloaded.length > 0 &&
    isOnlyRewired(evidence.testFiles, removed);
  const locate = locator(evidence.testFiles, "after");
  const support = evidence.testFiles.filter((file) => editsTests(file) && !file.before?.source?.tests.length);
  const remarks = [
    ...faked.map(({ test, written, heirs: [heir], status, message }) => {
      const how = status === "unknown"
        ? `has no result (${ending(oldForm.run)})`
        : `still fails: ${gist(message)}`;
      const [data] = changedData(support, test.name, written, message);
      const text = `${test.id} was red on the base, and as the base has it, it ${how}${
        data ? `; ${data.text}` : ""
      }`;
      const own = written?.file.hunks.find(({ old }) =>
        old.end >= written.definition.start - 1 && old.start <= written.definition.end
      );
      const details = {
        about: [test.id, steadyGist(message), ...(heir && locate(heir)?.definition.tokens) ?? []],
        terse: text,
        file: data?.file ?? written?.file.path ?? test.file,
        line: data?.line ?? (own ?? written?.file.hunks[0])?.new.start,
      };
      const lacksOldName = wordsIn([gist(message)]).some((word) =>
        removed.names.has(word) || removed.renamed.has(word) ||
        (removed.words.has(word) && LACKS.test(message))
      );
      const isMiscalled = MISCALLED.test(gist(message)) && !MISCALLED.test(gist(test.message));
      if (
        mayBeRewired && (status === "unloaded" || lacksOldName || isMiscalled) && written && heir &&
        hasSameValues(written.definition, locate(heir)?.definition, removed.fresh)
      ) {
        return warn(
          REWIRED,
          `${test.id} was red on the base, and ${NO_LONGER_FITS} (${gist(message)})`,
          details,
        );
      }
      return (machineFailures.includes(test.id) ? warn : fail)(NOT_FIXED, text, details);
    }),
    ...unloaded.flatMap((error) =>
      unloadedFile(error, evidence, head, oldForm.run, { removed, mayBeRewired })
    ),
  ];
  if (remarks.length > 0) return { remarks };
  const fixed = turned.filter(({ test }) => !subtests.has(test.id)).length;
  return fixed > 0 && !task
    ? {
      remarks: [
        note(
          `${count(fixed, "test that was red passes", "tests that were red pass")} as the base has ${
            fixed === 1 ? "it" : "them"
          }`,
        ),
      ],
    }
    : notApplicable();
}

/** A file that did not load on the base has no results there, so the file as a whole has to come right. */
function unloadedFile(
  { file: path }: LoadError,
  { testFiles, files }: Needed,
  head: TestRun,
  oldForm: TestRun,
  { removed, mayBeRewired }: { removed: RemovedCode; mayBeRewired: boolean },
): Remark[] {
  const file = testFiles.find(({ before }) => before?.path === path);
  const isEdited = file !== undefined && file.before !== file.after;
  if (!file?.before || head.loadErrors.some((error) => error.file === file.path || !isEdited)) return [];
  const complain = (level: typeof fail, text: string, rule = NOT_FIXED): Remark[] => [
    level(rule, `${path} did not load on the base, and ${text}`, {
      about: [path, editOf(file)],
      file: file.path,
      terse: `${path}: ${text}`,
    }),
  ];
  const declared = file.before.source?.tests.filter(({ skipped }) => !skipped) ?? [];
  const error = oldForm.loadErrors.find((each) => each.file === path);
  if (!error) {
    const results = hasFinished(oldForm) ? oldForm.tests ?? [] : [];
    if (
      declared.length === 0 || isReportedIn(results, file.before, testFiles, files) ||
      isLeftOutByGo(results, file.before)
    ) return [];
    const program = results.find((test) => test.status === "failed" && isCmakeList({ path: test.file }));
    if (program) return complain(fail, `as the base has it, ${program.id} fails: ${gist(program.message)}`);
    const text = declared.length === 1
      ? "its test has no result now"
      : `none of its ${declared.length} tests has a result now`;
    return !editsTests(file) && mayBeLeftOut(results, file.before)
      ? complain(warn, text, NOT_RUN)
      : complain(fail, text);
  }
  const now = file.after?.source?.tests ?? [];
  const isKept = (old: TestDefinition): boolean =>
    now.some((test) => test.title === old.title && !test.skipped && hasSameValues(old, test, removed.fresh));
  if (mayBeRewired && declared.length > 0 && declared.every(isKept)) {
    return complain(warn, `${NO_LONGER_FITS} (${gist(error.message)})`, REWIRED);
  }
  const subject = file.after === null &&
    declared.map((definition) => removedSubject(removed, { file, definition })).find(Boolean);
  return subject
    ? complain(warn, `left together with \`${subject}\``)
    : complain(fail, `as the base has it, it still does not: ${gist(error.message)}`);
}

function byExitCode({ files }: Needed, base: TestRun, head: TestRun, oldForm: TestRun): Judgement {
  if (head.status !== "passed" || oldForm.status === "passed") return notApplicable();
  const edited = files.filter(editsTests);
  const text = `the tests failed on the base, and as the base has them, they still do: ${ending(oldForm)}`;
  // Mending only the runner's settings, a base that could not run here, or a build script that lacks a new file is no sign of a bent test.
  const lacksNewFile = files.some(({ role }) => role === "settings") &&
    buildFailure(oldForm.output, { passing: base.output });
  const level = edited.length > 0 && base.environment === null && !lacksNewFile ? fail : warn;
  const details = {
    about: edited.map(editOf),
    file: edited[0]?.path,
    line: edited[0]?.hunks[0]?.new.start,
  };
  return { remarks: [level(NOT_FIXED, text, details)], output: oldForm.output };
}
