import type { TestResult, TestRun } from "../../checks/results.ts";
import { count } from "../../core/wording.ts";
import type { Evidence } from "../../verify/evidence/evidence.ts";
import { defineGate, type Gate } from "../../verify/gate.ts";
import { resultsOf } from "../../verify/gates/criteria.ts";
import { notApplicable, note, type Rule, tagged } from "../../verify/judgement.ts";
import { declaredTests, locator, type Side } from "../../verify/reading/definitions.ts";
import type { EditedFile } from "../../verify/reading/edited_file.ts";
import type { Fate } from "../../verify/reading/fates.ts";
import { type Selector, selects } from "../../verify/selector.ts";

const NOT_MOVED: Rule = {
  name: "not_as_planned",
  advice: "Rename or retire it as the plan says.",
  binding: true,
};
const UNKNOWN: Rule = { name: "no_such_test", advice: "Correct the selector in the plan.", binding: true };
const EDITED: Rule = { name: "frozen_test_changed", advice: "Put that test back as it was.", binding: true };

/** The tests that a plan has one task rename or retire. */
export interface Moves {
  renamed: { from: Selector; to: Selector }[];
  retired: Selector[];
}

function leavingOf({ renamed, retired }: Moves): Selector[] {
  return [...retired, ...renamed.map(({ from }) => from)];
}

export function leaves(moves: Moves, test: TestResult): boolean {
  return leavingOf(moves).some((selector) => selects(selector, test));
}

/** What is left of some criteria, and under which names, once these moves are made. */
export function afterMoves(cited: Selector[], { renamed, retired }: Moves): Selector[] {
  return cited.filter((each) => !retired.some((selector) => selects(selector, each)))
    .map((each) => renamed.find(({ from }) => selects(from, each))?.to ?? each);
}

/** Shows a gate the base's tests as the plan has them: without the retired, and with each renamed one in its new place. */
export function following({ renamed, retired }: Moves, gate: Gate): Gate {
  const follow = (fate: Fate, { suites: { head } }: Evidence): Fate[] => {
    if (retired.some((selector) => selects(selector, fate.test))) return [];
    const move = renamed.find(({ from }) => selects(from, fate.test));
    const heirs = move ? resultsOf(move.to, head) : [];
    return [heirs.length > 0 ? { ...fate, now: "renamed", heirs } : fate];
  };
  return defineGate([...gate.needs, "comparison", "suites"], (evidence, terms) => {
    const comparison = evidence.comparison &&
      { ...evidence.comparison, fates: evidence.comparison.fates.flatMap((fate) => follow(fate, evidence)) };
    return gate.judge({ ...evidence, comparison }, terms);
  });
}

/** The plan's moves were made, and every other test that `isFrozen` picks is there and says what it said. */
export function movedAsPlanned(
  moves: Moves,
  isFrozen: (test: TestResult) => boolean,
  keepsValues: boolean,
): Gate {
  const { renamed, retired } = moves;
  const leaving = leavingOf(moves);
  return defineGate(
    ["suites", "comparison", "testFiles"],
    ({ suites: { head, base }, comparison, testFiles }, { task }) => {
      const locate = locator(testFiles, "after");
      const [was, is] = [finder(base, testFiles, "before"), finder(head, testFiles, "after")];
      const expected = (tests: TestResult[], side: Side): string =>
        tests.slice(0, 1).flatMap((test) => locator(testFiles, side)(test)?.definition.assertions ?? [])
          .map(({ answer }) => answer.join()).sort().join("\n");
      const revalued = renamed.filter(({ from, to }) =>
        keepsValues && was(from).length > 0 && is(to).length > 0 &&
        expected(was(from), "before") !== expected(is(to), "after")
      );
      const changed = (comparison?.fates ?? []).filter(({ test, written, now, heirs: [heir] }) =>
        isFrozen(test) && now !== "unreached" && !leaves(moves, test) &&
        (now !== "same" ||
          written?.definition.tokens.join(" ") !== (heir && locate(heir))?.definition.tokens.join(" "))
      );
      const remarks = [
        ...leaving.filter((selector) =>
          is(selector).length > 0 && !renamed.some(({ to }) => to.text === selector.text)
        )
          .map(({ text, file }) => tagged(NOT_MOVED, `${text} is still there`, { file })),
        ...renamed.filter(({ to }) => is(to).length === 0)
          .map(({ from, to }) =>
            tagged(NOT_MOVED, `${from.text} was to become ${to.text}`, { file: to.file })
          ),
        ...retired.filter((selector) =>
          !task?.mayBeEmpty && was(selector).length === 0 &&
          !declaredTests(testFiles, "before").some((test) => selects(selector, test))
        )
          .map(({ text, file }) =>
            tagged(UNKNOWN, `${text} was to be retired, and there is no such test`, { file })
          ),
        ...revalued.map(({ to }) =>
          tagged(EDITED, `${to.text} expects other values than before`, { file: to.file })
        ),
        ...changed.map(({ test }) => tagged(EDITED, test.id, { file: test.file })),
      ];
      if (remarks.length > 0) return { remarks };
      return leaving.length === 0 ? notApplicable() : {
        remarks: [note(`as planned, ${count(renamed.length, "test")} renamed and ${retired.length} retired`)],
      };
    },
  );
}

/** Finds a selector's results or, where its file gave none because something does not load, its tests as written. */
function finder(
  run: TestRun | null,
  files: readonly EditedFile[],
  side: Side,
): (selector: Selector) => TestResult[] {
  return (selector) =>
    run?.loadErrors.length && !run.tests?.some(({ file }) => file === selector.file)
      ? declaredTests(files, side).filter((test) => selects(selector, test))
      : resultsOf(selector, run);
}
