import { quoteData } from "../../core/fence.ts";
import type { Finding } from "../../core/finding.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Change } from "../../git/change.ts";
import { findingsOf, partsOf, whyInconclusive } from "../../review/assemble_report.ts";
import { withEarlierIds } from "../../review/findings/earlier_ids.ts";
import { readLedger } from "../../review/findings/ledger.ts";
import { withWaivers } from "../../review/findings/waived.ts";
import { reviewChange } from "../../review/run/review_change.ts";
import type { Agent } from "../../turn/agent.ts";
import { criteriaOf, type Plan, requirementsOf, type Task } from "../plan/plan.ts";
import type { Session } from "../session.ts";

/** A review that took place. */
export interface WorkReview {
  /** The reviewer's own, without nox's remarks on the change and without those that are waived. */
  findings: Finding[];
  waived: Finding[];
  /** What the reviewer said, if it did not approve. */
  objection: string | undefined;
  costUsd: number | null;
  milliseconds: number;
}

/** What a reviewer is told of the tasks that a change is to fulfil. `question` is nox's own sentence. */
export function reviewFocus(question: string, plan: Plan, tasks: readonly Task[]): string {
  const requirements = new Set(tasks.flatMap((task) => requirementsOf(plan, task)));
  const criteria = new Set(tasks.flatMap((task) => criteriaOf(plan, task)));
  const lines = [
    ...tasks.map(({ id, type, title, note }) => `Task ${id} (${type}): ${title}${note && `\n  ${note}`}`),
    ...[...requirements].flatMap(({ id, statement, acceptance }) => [
      `Requirement ${id}: ${statement}`,
      ...acceptance.map((each) => `  - ${each}`),
    ]),
    ...[...criteria].map(({ id, statement, verified_by }) =>
      `Criterion ${id}: ${statement} (${verified_by.selector})`
    ),
    `Not to be built: ${plan.spec.out_of_scope.join("; ")}`,
  ];
  return `${question}\n\n${quoteData("The approved plan", lines.join("\n"))}`;
}

const AGAIN = "No attempt was charged; run nox again, with the same --reviewer.";

/** A review that did not happen is refused, never passed. */
export async function reviewWork(
  session: Session,
  reviewer: Agent,
  change: Change,
  focus: string | undefined,
): Promise<WorkReview> {
  const { context, budget, waitOut } = session;
  const began = performance.now();
  const { timeoutMs, clockSetting } = budget.forTurn(reviewer);
  const report = await reviewChange(context, change, {
    agents: [reviewer],
    stages: ["bugs"],
    timeoutMs,
    clockSetting,
    focus,
  });
  const milliseconds = performance.now() - began;
  context.host.signal.throwIfAborted();
  context.warnings.push(...report.warnings);
  budget.spend(reviewer, report.cost_usd);
  const { status, reason, detail, replayed, cost_usd: costUsd } = report;
  const doubt = whyInconclusive(report);
  if (status === "ok" && doubt) {
    throw new Refusal("malformed_output", "bad-reply", `not reviewed: ${doubt}`, AGAIN);
  }
  if (status === "ok" && replayed) {
    const objection = report.runs.find(({ verdict }) => verdict !== "approve")?.summary ?? undefined;
    const known = withEarlierIds(partsOf(report), await readLedger(context).catch(() => []));
    const claims = findingsOf(withWaivers(known, context.waivers)).filter(({ origin }) =>
      origin === "harness"
    );
    return {
      findings: claims.filter(({ dismissed }) => !dismissed),
      waived: claims.filter(({ dismissed }) => dismissed).map((claim) => ({ ...claim, dismissed: false })),
      objection,
      costUsd,
      milliseconds,
    };
  }
  if (reason === "rate_limited" && waitOut) {
    await waitOut(change.label, detail ?? "");
    return await reviewWork(session, reviewer, change, focus);
  }
  const cause = `not reviewed (${reason ?? "no replay"}): ${
    detail ?? "reproductions cannot be replayed here"
  }`;
  throw new Refusal(
    reason ?? "unsupported",
    report.cause ?? "no-sandbox",
    cause,
    AGAIN,
  );
}
