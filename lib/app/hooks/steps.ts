import { maskCredentials } from "../../core/credentials.ts";
import { failureOf } from "../../core/refusal.ts";
import { count } from "../../core/wording.ts";
import type { TargetRequest } from "../../git/change.ts";
import { EmptyChange } from "../../git/resolve_change.ts";
import type { Answer } from "../../hooks/answer.ts";
import { renderText } from "../../report/text.ts";
import { renderVerification } from "../../report/verify/text.ts";
import { withoutWaivers } from "../../report/without_waivers.ts";
import { whyInconclusive } from "../../review/assemble_report.ts";
import { meetsThreshold } from "../../review/findings/fail_on.ts";
import { maskFinding } from "../../review/findings/mask_finding.ts";
import type { Report } from "../../review/report.ts";
import { warnsOfOwnTest } from "../../verify/gates/earlier_tests.ts";
import { unverified } from "../../verify/verification.ts";
import { NothingToRun } from "../../verify/verify_change.ts";
import type { App } from "../app.ts";
import { type HookFlags, wantsReview } from "./options.ts";
import { openChange } from "../open_context.ts";
import { type ReviewContext, runReview } from "../review/run_review.ts";
import { verifyAndRemember } from "../verify.ts";

/** Verifies the change that `request` opened and, unless that fails, has it reviewed. */
export async function runHookSteps(
  app: App,
  context: ReviewContext,
  request: TargetRequest,
  flags: HookFlags,
  handed?: string,
): Promise<Answer[]> {
  const answers = flags.only === "review" ? [] : [await verifyStep(context, flags, handed)];
  app.host.signal.throwIfAborted();
  if (answers[0]?.result === "no" || !wantsReview(flags, context.config)) return answers;
  // Without agent files, a change that edits nothing else could never be reviewed, and so never be pushed.
  const reviewFlags = {
    ...flags,
    only: undefined,
    base: request.base,
    cached: true,
    showAgentFiles: true,
    quoteRecords: false,
  };
  const { report } = await runReview(app, request.target, reviewFlags);
  app.host.signal.throwIfAborted();
  return [...answers, ...reviewAnswers(report, flags)];
}

async function verifyStep(
  context: ReviewContext,
  { strict = false }: HookFlags,
  handed?: string,
): Promise<Answer> {
  let gap: Answer["result"] = "unchecked";
  const report = await verifyAndRemember(context, context.change, { mutateSeconds: null, strict, handed })
    .catch((error: unknown) => {
      if (error instanceof NothingToRun) gap = "nothing-to-run";
      return unverified(failureOf(error));
    });
  const answer = (result: Answer["result"], headline: string): Answer => ({
    step: "verify",
    result,
    headline: maskCredentials(headline),
    text: report.target ? maskCredentials(renderVerification(withoutWaivers(report))) : "",
    findings: [],
  });
  if (report.status !== "ok") return answer(gap, `not verified: ${report.detail}`);
  const failed = report.gates.filter(({ status }) => status === "failed").map(({ name }) => name);
  return report.verdict === "pass"
    ? { ...answer("pass", "verified"), cautions: report.findings.filter(warnsOfOwnTest).map(maskFinding) }
    : answer("no", `verify failed: ${failed.join(", ")}`);
}

/** Two answers where one reviewer found something and another failed. */
function reviewAnswers(report: Report, { failOn, minSeverity }: HookFlags): Answer[] {
  if (report.cause === "empty-change") {
    const unseen = report.findings.filter(({ origin }) => origin === "nox").map(({ title }) => ` ${title}.`);
    const headline = `nothing to review: reviewers are shown none of its files.${unseen.join("")}`;
    return [{ step: "review", result: "nothing-to-run", headline, text: "", findings: [] }];
  }
  const findings = report.findings.filter((finding) =>
    meetsThreshold({ ...report, findings: [finding] }, failOn, minSeverity) === "met"
  )
    .map(({ id }) => id);
  const gap = report.status !== "ok"
    ? `not reviewed: ${report.reason?.replaceAll("_", " ")} (${report.detail})`
    : meetsThreshold(report, failOn, minSeverity) === "unknown" &&
      `not judged: ${
        whyInconclusive(report) ?? `no reproduction can be replayed here, and --fail-on is ${failOn}`
      }`;
  const review = { step: "review", text: renderText(withoutWaivers(report)), findings } as const;
  if (findings.length === 0) {
    return [{ ...review, result: gap ? "unchecked" : "pass", headline: gap || "reviewed" }];
  }
  return [
    { ...review, result: "no", headline: `the review has ${count(findings.length, "finding")} to answer` },
    ...gap ? [{ ...review, result: "unchecked", headline: gap, text: "" } as const] : [],
  ];
}

export function openUnlessEmpty(
  app: App,
  request: TargetRequest,
  flags: Pick<HookFlags, "sandbox">,
): Promise<ReviewContext | undefined> {
  return openChange(app, request, flags).catch((error: unknown) => {
    if (error instanceof EmptyChange) return undefined;
    throw error;
  });
}
