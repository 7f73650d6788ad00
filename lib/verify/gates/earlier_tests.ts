import { shortId } from "../../git/revisions.ts";
import { defineGate } from "../gate.ts";
import { notApplicable, type Rule, warn } from "../judgement.ts";

const GIVEN_UP: Rule = {
  name: "own_test_given_up",
  advice: "Check that the test was wrong as that commit has it, and not the code.",
};

/** People also correct their own tests as they go, so what would fail against the base only warns. */
export const earlierTests = defineGate(["earlier"], ({ earlier }) => {
  const remarks = earlier.map(({ commit, complaint: { rule, text, about, file, line } }) =>
    warn(GIVEN_UP, `with the change's own commit ${shortId(commit)} as the base, ${text}`, {
      about: [rule.name, ...about],
      file,
      line,
    })
  );
  return remarks.length > 0 ? { remarks } : notApplicable();
});
