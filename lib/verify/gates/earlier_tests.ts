import type { Finding } from "../../core/finding.ts";
import { shortId } from "../../git/revisions.ts";
import { defineGate } from "../gate.ts";
import { fail, notApplicable, type Rule, warn } from "../judgement.ts";

const GIVEN_UP: Rule = {
  name: "own_test_given_up",
  advice: "Check that the test was wrong as that commit has it, and not the code.",
};

/** People also correct their own tests as they go, so what would fail against the base warns, unless the test was handed over. */
export const earlierTests = defineGate(["earlier"], ({ earlier }) => {
  const remarks = earlier.map(({ commit, wasHanded, complaint: { rule, text, about, file, line } }) => {
    const said = `with the change's own commit ${shortId(commit)} as the base, ${text}`;
    const details = { about: [rule.name, ...about], file, line };
    return wasHanded
      ? fail({ ...GIVEN_UP, advice: rule.advice }, said, details)
      : warn(GIVEN_UP, said, details);
  });
  return remarks.length > 0 ? { remarks } : notApplicable();
});

export function warnsOfOwnTest({ recommendation, dismissed }: Finding): boolean {
  return recommendation === GIVEN_UP.advice && !dismissed;
}
