import { oneLine } from "../../core/plain_text.ts";
import type { Verification } from "../../verify/verification.ts";
import { annotation, findingAnnotation } from "../github.ts";
import { targetLine } from "../review_wording.ts";
import { verdictOf } from "./text.ts";

/** GitHub shows only the first few annotations, so the verdict comes first. */
export function verificationAnnotations(report: Verification): string {
  const { verdict, detail, target, gates, findings, warnings } = report;
  // What was skipped is among the reasons for which the tests passed.
  const ran = verdict === "pass" ? gates.find(({ name }) => name === "tests")?.reasons ?? [] : [];
  const facts = [detail, target && `${target.label}: ${targetLine(target)}`, ...ran].flatMap((fact) =>
    fact ? [oneLine(fact)] : []
  );
  return [
    annotation(
      verdict === "pass" ? "notice" : "error",
      { title: `nox verify: ${verdictOf(report)}` },
      facts.join("\n"),
    ),
    ...findings.map(findingAnnotation),
    ...warnings.map((warning) => annotation("warning", { title: "nox" }, oneLine(warning))),
  ].join("\n");
}
