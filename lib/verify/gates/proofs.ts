import { describeFinding } from "../../core/describe_finding.ts";
import { type Finding, isProven, placeOf } from "../../core/finding.ts";
import { count } from "../../core/wording.ts";
import { defineGate } from "../gate.ts";
import { notApplicable, note, type Rule, tagged, warn } from "../judgement.ts";

const MAX_SHOWN_FINDINGS = 3;
const MAX_SHOWN_CHARACTERS = 8000;

const STILL_FAILS: Rule = { name: "still_fails", advice: "Mend the defect's cause.", binding: true };
const PROVEN: Rule = { name: "proven_finding", advice: "Mend the defect that the reviewer proved." };
const UNPROVEN: Rule = {
  name: "unproven_finding",
  advice: "Read the claim: nox could not reproduce it.",
  routine: true,
};

/** For a fix: nox's own copy of the reproduction passes, twice. */
export const reproduction = defineGate(["replay"], ({ replay: proof }) => {
  if (proof === null) return notApplicable();
  if (proof.status === "not-reproduced") {
    return { remarks: [note(`\`${proof.command}\` went from red to green`)] };
  }
  const detail = `\`${proof.command}\` does not pass${proof.detail ? ` (${proof.detail})` : ""}`;
  return { remarks: [tagged(STILL_FAILS, detail)], output: proof.change?.output };
});

/** Only a finding that nox has itself reproduced rejects. */
export const review = defineGate(["review"], ({ review }, { task }) => {
  if (review === null) {
    return notApplicable(
      task?.type === "test_authoring" ? "these tests are meant to fail" : "no file was changed",
    );
  }
  const claims = review.findings.filter(({ origin }) => origin === "harness");
  const title = (finding: Finding): string => [finding.title, placeOf(finding)].filter(Boolean).join(", at ");
  const proven = claims.filter(isProven);
  if (proven.length > 0) {
    const output = proven.slice(0, MAX_SHOWN_FINDINGS)
      .map((finding) => describeFinding(finding, finding.proof).slice(0, MAX_SHOWN_CHARACTERS).toWellFormed())
      .join("\n\n");
    return {
      remarks: proven.map((finding) => tagged(PROVEN, title(finding), { about: [finding.id] })),
      output,
    };
  }
  const unproven = claims.map((finding) =>
    warn(UNPROVEN, `unproven (${finding.proof?.status ?? "no reproduction"}): ${title(finding)}`, {
      about: [finding.id],
    })
  );
  return {
    remarks: [note(`${review.reviewer} proved none of ${count(claims.length, "finding")}`), ...unproven],
  };
});
