// A task that writes tests changes no source, so no run shows what it takes from the tests that are there.
import { testResult } from "../../checks/results.ts";
import { defineGate, type Gate } from "../../verify/gate.ts";
import { notApplicable, type Remark, type Rule, tagged, warn } from "../../verify/judgement.ts";
import { locator } from "../../verify/reading/definitions.ts";
import type { EditedFile } from "../../verify/reading/edited_file.ts";
import { flawOf } from "../../verify/reading/new_tests/flaws.ts";
import { hasSameValues } from "../../verify/reading/rewiring.ts";
import { editsIn, type TestEdit } from "../../verify/reading/test_edits.ts";
import { isWithin } from "../../verify/reading/words.ts";
import { selects } from "../../verify/selector.ts";
import type { TaskTerms } from "../../verify/terms.ts";
import { leaving, type Moves } from "./moves.ts";

const WEAKENED: Rule = {
  name: "test_weakened",
  advice: "Put that test back as it was. If it has to change, the plan must cite, rename or retire it.",
};
const REWRITTEN: Rule = { ...WEAKENED, name: "test_rewritten" };
const LOST: Rule = { name: "test_lost", advice: "Put that test back, or have the plan rename or retire it." };

/** The tests that the plan does not name for this task are still written, and ask as much as they did. */
export function oldTestsWhole(moves: Moves): Gate {
  return defineGate(["comparison", "testFiles"], ({ comparison, testFiles }, { task }) => {
    const locate = locator(testFiles, "after");
    const weakened = new Map<string, TestEdit[]>(
      testFiles.map((file) => [file.path, editsIn(file, testFiles).weakened]),
    );
    const fates = comparison?.fates ?? [];
    const leaves = leaving(moves, fates.map(({ test }) => test));
    const remarks = fates.flatMap(({ test, written, now, heirs: [heir] }): Remark[] => {
      const isNamed = leaves(test) || task?.cited.some((selector) => selects(selector, test));
      if (!written || test.status !== "passed" || isNamed) return [];
      const { file: { path, after }, definition: { title } } = written;
      if (now === "unreached") {
        const isGone = after?.source?.tests.every((each) => each.title !== title) ?? after === null;
        return isGone ? [tagged(LOST, test.id, { about: [test.id], file: path })] : [];
      }
      const edit = weakened.get(path)?.find((each) => each.test === title);
      if (!edit) return [];
      const [text, left] = [`${test.id}: ${edit.text}`, heir && locate(heir)];
      const flaw = left && flawOf(left, new Set());
      const place = { file: path, line: edit.line };
      // It may have dropped only what the new tests contradict.
      return [flaw ? tagged(WEAKENED, text, place) : warn(WEAKENED, `it weakens ${text}`, place)];
    });
    remarks.push(...task ? othersRedTests(task, moves, testFiles) : []);
    return remarks.length > 0 ? { remarks } : notApplicable();
  });
}

/** Those that another task wrote, and whose implementation is still to come. They may not even load yet. */
function othersRedTests({ awaited, cited }: TaskTerms, moves: Moves, files: readonly EditedFile[]): Remark[] {
  const [before, after] = [locator(files, "before"), locator(files, "after")];
  const leaves = leaving(moves, awaited);
  return awaited.flatMap(({ text, file, name }) => {
    const test = testResult(file, name, "failed");
    const [old, now] = [before(test)?.definition, after(test)?.definition];
    if (!old || old.isWholeFile || leaves(test) || cited.some((selector) => selects(selector, test))) {
      return [];
    }
    const edited = after(test)?.file;
    const hasOnlyGained = edited && now && isWithin(old.tokens, now.tokens) &&
      old.assertions.every(({ text }) => now.assertions.some((each) => each.text === text)) &&
      !editsIn(edited, files).weakened.some((edit) => edit.test === old.title);
    return hasOnlyGained || hasSameValues(old, now, new Set())
      ? []
      : tagged(REWRITTEN, `${text} is another task's test, and no longer asks what it did`, {
        file,
        line: now?.start,
      });
  });
}
