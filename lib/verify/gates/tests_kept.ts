import type { TestResult, TestRun } from "../../checks/results.ts";
import { count } from "../../core/wording.ts";
import { languageOf } from "../../languages/paths.ts";
import type { Suites } from "../evidence/evidence.ts";
import { defineGate } from "../gate.ts";
import { notApplicable, note, notReached, RANK, type Remark, type Rule, tagged, warn } from "../judgement.ts";
import { isCmakeList } from "../reading/build_scripts.ts";
import { locator } from "../reading/definitions.ts";
import { ending } from "../reading/failures.ts";
import type { Fate } from "../reading/fates.ts";
import { outcomesIn } from "../reading/outcomes.ts";
import { movedExample, successorsOfExample } from "../reading/vanished/doc_examples.ts";
import { leanedOn, removedCode, withNewNames } from "../reading/vanished/removed_code.ts";
import type { TaskTerms } from "../terms.ts";
import { ifGone, type Lookups, loss, LOST } from "./lost_tests.ts";

const UNCOMPARED: Rule = { name: "not_compared", advice: "Make the base's tests run here." };

/** Every test that ran on the base still runs, under any name, unless it left with the code that it tested. */
export const testsKept = defineGate(
  ["comparison", "suites", "oldForm", "files", "takenBack", "repeated"],
  ({ comparison, suites, oldForm, files, takenBack, repeated }, { task }) => {
    const { head, base, machineFailures } = suites;
    if (base === null) return notApplicable("the base has no test command");
    if (comparison === null || head === null) return notReached();
    const { isDeclared } = comparison;
    // A task has its own word for the tests that its cited ones kept from running.
    const fates = comparison.fates.filter(({ test }) =>
      !(test.unreached && task?.suspended.includes(test.id))
    );
    const [removed, onChange] = [removedCode(files), outcomesIn(oldForm?.run, isDeclared)];
    const known = new Set(base.tests?.map(({ id }) => id));
    const fresh = head.tests?.filter(({ id }) => !known.has(id)) ?? [];
    const locate = locator(files, "after");
    const lookups: Lookups = {
      known,
      removed,
      tests: head.tests ?? [],
      data: files.filter(({ role, path }) => role === "test" && !languageOf(path)),
      onChange,
      onBase: outcomesIn(oldForm?.reversal, isDeclared),
      isExcused: ({ id }) => machineFailures.includes(id),
      cameWith: (test) => takenBack.find(({ id }) => id === test.id)?.commit,
      repeatedBy: (test) => repeated.find(({ id }) => id === test.id)?.by ?? [],
      movedTo: (test) => movedExample(test, fresh, files),
      successorsOf: (test) => successorsOfExample(test, fresh, files),
      livesOnAs: (name) =>
        fates.some(({ written, now, heirs: [heir] }) =>
            now === "same" && heir?.status === "passed" && written?.definition.names.includes(name) &&
            withNewNames(removed, written.definition.tokens.join(" ")) ===
              locate(heir)?.definition.tokens.join(" ")
          )
          ? removed.renamed.get(name)
          : undefined,
      fresh,
      keepsTestCode: !files.some((file) => file.role === "test" && file.before && !isCmakeList(file)),
      missed: new Set(
        fates.flatMap(({ test, written, now }) =>
          now === "gone" && written && onChange(test).status === "failed" &&
            leanedOn(removed, test, written, "") || []
        ),
      ),
      isDeclared,
    };
    const isSkipped = ({ heirs }: Fate): boolean =>
      heirs.length > 0 && heirs.every(({ status }) => status === "skipped");
    const unreached = fates.filter(({ now }) => now === "unreached").map(({ test }) => test);
    const remarks = [
      ...fates.filter((fate) => !isSkipped(fate)).flatMap((fate) => ifGone(fate, lookups)),
      ...fates.filter(isSkipped).map((fate) => loss(fate, "skipped", lookups)),
      ...task ? owedByTask(task, head, unreached) : [],
      ...unknowns(suites, isDeclared),
    ];
    if (remarks.some(({ level }) => level !== "note")) {
      return { remarks: remarks.toSorted((a, b) => RANK[a.level] - RANK[b.level]) };
    }
    if (task) return remarks.length > 0 ? { remarks } : notApplicable();
    if (unreached.length > 0) {
      return notReached(
        `the run failed, and has no result for ${count(unreached.length, "test")} of the base`,
      );
    }
    if (isDeclared) return notApplicable("it needs per-test results", ...remarks.map(({ text }) => text));
    if (fates.length === 0) return notApplicable("the base runs no test");
    const renamed =
      fates.filter(({ now, wasDuplicate }) => (now === "renamed" || now === "reworked") && !wasDuplicate)
        .length;
    const kept = count(fates.length - remarks.length, "test");
    return {
      remarks: [note(`${kept} of the base still ran${renamed ? `, ${renamed} renamed` : ""}`), ...remarks],
    };
  },
);

/** Tests that passed on the base and have no result now, because the cited tests beside them do not load yet. */
export function suspendedTests(task: TaskTerms, { head, base }: Pick<Suites, "head" | "base">): TestResult[] {
  const present = new Set(head?.tests?.map(({ id }) => id));
  return (base?.tests ?? []).filter((test) =>
    head && test.status === "passed" && !present.has(test.id) && isSuspended(task, head, test)
  );
}

/** A task answers for every test, also those that its run never reached. */
function owedByTask(task: TaskTerms, head: TestRun, unreached: readonly TestResult[]): Remark[] {
  const passed = new Set(head.tests?.filter(({ status }) => status === "passed").map(({ id }) => id));
  return [
    ...unreached.filter((test) => !isSuspended(task, head, test)).map(({ id, file }) =>
      tagged(LOST, id, { about: [id], file })
    ),
    ...task.suspended.filter((id) => !passed.has(id)).map((id) =>
      tagged(LOST, `${id} passed until the cited tests were written`)
    ),
  ];
}

function isSuspended({ type, cited }: TaskTerms, { loadErrors, tests }: TestRun, test: TestResult): boolean {
  const failsToLoad = (path: string): boolean => loadErrors.some(({ file }) => file === path);
  if (type !== "test_authoring" || !cited.some(({ file }) => failsToLoad(file))) return false;
  return tests?.length === 0 || failsToLoad(test.file);
}

/** What the base could not show. */
function unknowns({ base, head, machineFailures }: Suites, isDeclared: boolean): Remark[] {
  if (!base || !head) return [];
  const say = (text: string): Remark[] => [warn(UNCOMPARED, text, { about: [] })];
  if (isDeclared && base.status !== "passed" && head.tests !== null) {
    return say(`there is nothing to compare with: on the base, ${ending(base)}`);
  }
  if (base.status === "timed-out") {
    return say(`only some tests could be compared: on the base, ${ending(base)}`);
  }
  const unloaded = base.loadErrors.filter(({ file }) => machineFailures.includes(file)).length;
  return unloaded > 0 && head.status === "passed"
    ? say(`${count(unloaded, "test file")} of the base could not be compared: ${base.environment}`)
    : [];
}
