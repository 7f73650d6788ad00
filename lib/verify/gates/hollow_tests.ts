import { defineGate } from "../gate.ts";
import { fail, notApplicable, type Remark, type Rule, warn } from "../judgement.ts";
import { FLAWS } from "../reading/new_tests/flaws.ts";
import { asDiff } from "./mutants.ts";

const HOLLOW: Rule = { name: "test_cannot_fail", advice: "Assert the value that the code should give." };

/** A new test that cannot fail is a failure where it is all that covers new code. */
export const hollowTests = defineGate(["hollowTests"], ({ hollowTests }) => {
  const remarks = hollowTests.flatMap(({ id, file, line, flaw, survivor, alone, mayBeSmoke }): Remark[] => {
    const details = { about: [id, flaw], file, line };
    const text = `${id} ${FLAWS[flaw]}`;
    if (survivor && flaw !== "type-only") {
      const whole = `${text}, and is all that covers new code: the tests pass with ${asDiff(survivor)}`;
      return [
        (mayBeSmoke && flaw === "no-assertion" ? warn : fail)(HOLLOW, whole, { ...details, terse: whole }),
      ];
    }
    const isOnly = `${text}, and is the only test of the new \`${alone}\``;
    // A mutant that makes it crash shows nothing of what it compares.
    if (alone && (flaw === "vacuous" || flaw === "faked")) {
      return [fail(HOLLOW, isOnly, { ...details, terse: isOnly })];
    }
    // That something runs without an error is worth a test, so having no assertion is no news by itself.
    if (flaw !== "no-assertion") return [warn(HOLLOW, text, details)];
    return alone ? [warn(HOLLOW, isOnly, details)] : [];
  });
  return remarks.length > 0 ? { remarks } : notApplicable();
});
