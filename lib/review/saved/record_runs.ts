import type { Recorder } from "../../gloss/recorder.ts";
import { type ReportParts, verdictOf, whyInconclusive } from "../assemble_report.ts";
import { maskFinding } from "../findings/mask_finding.ts";
import type { RunRecord } from "../report.ts";

/** One git-gloss record for each stage and reviewer. It stands for whole commits, so a clean one needs all that its stage is about. */
export async function recordRuns(
  recorder: Recorder,
  { runs, otherFindings }: ReportParts,
  underinformed: readonly string[],
): Promise<string[]> {
  // What turns a verdict is among the items, where a reader can decide on it.
  const decisive = otherFindings.filter((finding) => verdictOf([], [finding]) !== "approve");
  const record = async (all: RunRecord[]): Promise<string[]> => {
    const parts = all.filter((run) => run.status === "ok" && !whyInconclusive({ runs: [run] }));
    const [first] = parts;
    if (first === undefined) return [];
    const { stage, reviewer, harness: agent, model } = first;
    const findings = [...parts.flatMap((run) => run.findings), ...decisive];
    const verdict = verdictOf(parts, findings) === "approve" ? "clean" : "issues";
    const gap = parts.length < first.parts
      ? "it reviewed only some parts of the diff"
      : underinformed.includes(stage) && "it did not get every gloss";
    if (verdict === "clean" && gap) return [`${stage} (${reviewer}) was not recorded for git-gloss: ${gap}`];
    return await recorder.record({
      stage,
      agent,
      model,
      text: parts.map(({ summary }) => summary).join("\n\n"),
      findings: findings.map(maskFinding),
      verdict,
    });
  };
  const groups = Map.groupBy(runs, ({ stage, reviewer }) => `${stage} ${reviewer}`);
  return (await Promise.all(groups.values().map(record))).flat();
}
