import type { TestResult, TestRun } from "../../checks/results.ts";
import { count } from "../../core/wording.ts";
import type { TestDefinition } from "../../languages/source.ts";
import { defineGate, type Gate } from "../../verify/gate.ts";
import { notApplicable, note, type Remark, type Rule, tagged } from "../../verify/judgement.ts";
import { declaredTests, locator, type Side, titleOf } from "../../verify/reading/definitions.ts";
import type { EditedFile } from "../../verify/reading/edited_file.ts";
import type { Fate } from "../../verify/reading/fates.ts";
import { outcomesIn } from "../../verify/reading/outcomes.ts";
import { weakenedOnTheWay } from "../../verify/reading/test_edits.ts";
import { removedCode } from "../../verify/reading/vanished/removed_code.ts";
import { isWithin } from "../../verify/reading/words.ts";
import type { Selector } from "../../verify/selector.ts";
import { leaving, leavingOf, meaningOf, type Moves } from "./moves.ts";

const NOT_MOVED: Rule = {
  name: "not_as_planned",
  advice: "Rename or retire it as the plan says.",
  binding: true,
};
const UNKNOWN: Rule = { name: "no_such_test", advice: "Correct the selector in the plan.", binding: true };
const EDITED: Rule = { name: "frozen_test_changed", advice: "Put that test back as it was.", binding: true };
const WEAKENED: Rule = { name: "test_weakened", advice: "Have it ask all that it did.", binding: true };

/** Shows a gate the base's tests as the plan has them: without the retired, and with each renamed one in its new place. */
export function following({ renamed, retired }: Moves, gate: Gate): Gate {
  return defineGate([...gate.needs, "comparison", "suites"], (evidence, terms) => {
    const { comparison, suites: { base, head } } = evidence;
    const [old, now] = [base?.tests ?? [], head?.tests ?? []];
    const isRetired = leaving({ renamed: [], retired }, old);
    const moved = renamed.map(({ from, to }) => ({
      means: meaningOf(from, old),
      results: now.filter(meaningOf(to, now)),
    }));
    const follow = (fate: Fate): Fate[] => {
      if (isRetired(fate.test)) return [];
      const heirs = heirsOf(fate.test, moved.find(({ means }) => means(fate.test))?.results ?? []);
      return [heirs.length > 0 ? { ...fate, now: "renamed", heirs } : fate];
    };
    return gate.judge(
      { ...evidence, comparison: comparison && { ...comparison, fates: comparison.fates.flatMap(follow) } },
      terms,
    );
  });
}

/** Where a whole suite was renamed, each test keeps its title. */
function heirsOf(test: TestResult, results: readonly TestResult[]): TestResult[] {
  const isSuite = new Set(results.map(titleOf)).size > 1;
  return results.filter((each) => !isSuite || titleOf(each) === titleOf(test));
}

/** The plan's moves were made, and every other test that `isFrozen` picks is there and says what it said. */
export function movedAsPlanned(
  moves: Moves,
  isFrozen: (test: TestResult) => boolean,
  keepsValues: boolean,
): Gate {
  const { renamed, retired } = moves;
  return defineGate(
    ["suites", "comparison", "testFiles", "files", "oldForm"],
    ({ suites: { head, base }, comparison, testFiles, files, oldForm }, { task }) => {
      const [onBase, onHead] = [locator(testFiles, "before"), locator(testFiles, "after")];
      const [old, now] = [knownTests(base, testFiles, "before"), knownTests(head, testFiles, "after")];
      const was = (selector: Selector): TestResult[] => old.filter(meaningOf(selector, old));
      const is = (selector: Selector): TestResult[] => now.filter(meaningOf(selector, now));
      const [leaves, onChange, removed] = [leaving(moves, old), outcomesIn(oldForm?.run), removedCode(files)];

      const ifRenamed = (test: TestResult, heirs: readonly TestResult[], to: Selector): Remark[] => {
        const [before, after] = [onBase(test), heirs[0] && onHead(heirs[0])];
        const place = { file: to.file, line: after?.definition.start };
        if (heirs.length === 0) return [tagged(NOT_MOVED, `${to.text} lacks ${titleOf(test)}`, place)];
        const skips = (tests: readonly TestResult[]): number =>
          tests.filter(({ status }) => status === "skipped").length;
        const rows = old.filter((each) => each.file === test.file && titleOf(each) === titleOf(test));
        const loss = (before && after && weakenedOnTheWay(before, after, removed)) ??
          (skips(heirs) > skips(rows)
            ? "it is now skipped or expected to fail, or a case of it is"
            : undefined);
        if (loss) return [tagged(WEAKENED, `${to.text}: ${loss}`, place)];
        if (!keepsValues || !before || !after) return [];
        const [a, b] = [before.definition, after.definition];
        if (answersOf(a) !== answersOf(b)) {
          return [tagged(EDITED, `${to.text} expects other values than before`, place)];
        }
        return onChange(test).status === "failed" && tradesInput(a, b)
          ? [tagged(EDITED, `${to.text} has other inputs than before, and fails with the old ones`, place)]
          : [];
      };
      const bent = renamed.flatMap(({ from, to }) => {
        const results = is(to);
        const tests = new Map(was(from).map((test) => [titleOf(test), test]));
        return results.length === 0 ? [] : [...tests.values()].flatMap((test) =>
          ifRenamed(
            test,
            tests.size > 1 ? results.filter((each) => titleOf(each) === titleOf(test)) : results,
            to,
          )
        );
      });

      // The other rows of a table stay where one is retired.
      const thinned = new Set(old.filter(leaves).map((test) => onBase(test)?.definition));
      const changed = (comparison?.fates ?? []).filter(({ test, written, now, heirs: [heir] }) =>
        isFrozen(test) && now !== "unreached" && !leaves(test) &&
        (now !== "same" ||
          !saysTheSame(
            written?.definition,
            heir && onHead(heir)?.definition,
            thinned.has(written?.definition),
          ))
      );
      const remarks = [
        ...leavingOf(moves).filter((selector) =>
          now.some(meaningOf(selector, old)) && !renamed.some(({ to }) => to.text === selector.text)
        )
          .map(({ text, file }) => tagged(NOT_MOVED, `${text} is still there`, { file })),
        ...renamed.filter(({ to }) => is(to).length === 0)
          .map(({ from, to }) =>
            tagged(NOT_MOVED, `${from.text} was to become ${to.text}`, { file: to.file })
          ),
        ...retired.filter((selector) => {
          const tests = [...old, ...declaredTests(testFiles, "before")];
          return !task?.mayBeEmpty && !tests.some(meaningOf(selector, tests));
        })
          .map(({ text, file }) =>
            tagged(UNKNOWN, `${text} was to be retired, and there is no such test`, { file })
          ),
        ...bent,
        ...changed.map(({ test }) => tagged(EDITED, test.id, { file: test.file })),
      ];
      if (remarks.length > 0) return { remarks };
      return leavingOf(moves).length === 0 ? notApplicable() : {
        remarks: [note(`as planned, ${count(renamed.length, "test")} renamed and ${retired.length} retired`)],
      };
    },
  );
}

/** A run's results and, for a file that gave none because something does not load, its tests as written. */
function knownTests(run: TestRun | null, files: readonly EditedFile[], side: Side): TestResult[] {
  const tests = run?.tests ?? [];
  const reported = new Set(tests.map(({ file }) => file));
  return [
    ...tests,
    ...run?.loadErrors.length ? declaredTests(files, side).filter(({ file }) => !reported.has(file)) : [],
  ];
}

function answersOf({ assertions }: TestDefinition): string {
  return assertions.map(({ answer }) => answer.join()).sort().join("\n");
}

/** One that is only left out or added may follow a signature. */
function tradesInput(old: TestDefinition, now: TestDefinition): boolean {
  const inputsOf = ({ assertions }: TestDefinition): Set<string> =>
    new Set(assertions.flatMap(({ inputs }) => inputs));
  const [before, after] = [inputsOf(old), inputsOf(now)];
  return !before.isSubsetOf(after) && !after.isSubsetOf(before);
}

function saysTheSame(
  old: TestDefinition | undefined,
  now: TestDefinition | undefined,
  mayLoseRows: boolean,
): boolean {
  if (!old || !now) return old === now;
  const asserted = ({ assertions }: TestDefinition): string => assertions.map(({ text }) => text).join("\n");
  return (old.skipped || !now.skipped) &&
    (mayLoseRows
      ? isWithin(now.tokens, old.tokens) && asserted(old) === asserted(now)
      : old.tokens.join(" ") === now.tokens.join(" "));
}
