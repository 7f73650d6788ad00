import { detectChecks } from "../checks/detect_checks.ts";
import { describeFinding } from "../core/describe_finding.ts";
import { type Finding, isProven, placeOf } from "../core/finding.ts";
import { oneLine } from "../core/plain_text.ts";
import { messageOf } from "../core/refusal.ts";
import { count, listNames } from "../core/wording.ts";
import type { Change } from "../git/change.ts";
import { currentBranch } from "../git/revisions.ts";
import type { FileChange } from "../git/store.ts";
import { dismissedIds, updateLedger } from "../review/findings/ledger.ts";
import type { Agent } from "../turn/agent.ts";
import { placeCited } from "../verify/evidence/suites/place_cited.ts";
import { passes } from "../verify/gates/criteria.ts";
import type { Step } from "./attempt/attempt.ts";
import { proofsToKeep, replayed, unmended } from "./attempt/earlier_proofs.ts";
import { asChange, plainEdits, withoutRecords } from "./attempt/edits.ts";
import type { PlanRun } from "./attempt/iteration.ts";
import { reviewFocus, reviewWork } from "./attempt/review_work.ts";
import { taskTerms } from "./attempt/task_terms.ts";
import { verifiedEdits } from "./land/landing.ts";
import { progressOf } from "./log/state.ts";
import type { Task } from "./plan/plan.ts";

const MAX_TITLE = 300;
const MAX_DETAIL = 8000;

const REWORDED =
  "This work was finished before its requirement was reworded. Does it do what the requirement " +
  "says now, or, if it is tests, do they assert that? Report each difference as a finding of high severity.";
const WHOLE = "This is the whole result of a plan, which was built one task at a time. Does it meet every " +
  "requirement, and do its parts fit together?";

/** Holds a stale task to its new wording: its tests must still pass, and the reviewer approve with no grave finding. */
export async function recheckTask(run: PlanRun, reviewer: Agent, task: Task): Promise<Step> {
  const { session, journal, plan } = run;
  const ask = async (detail: string, cost_usd: number | null = null): Promise<Step> => {
    await journal.append({
      event: "task_escalated",
      task_id: task.id,
      reason: "stale",
      category: null,
      detail,
      cost_usd,
    });
    await journal.project();
    return { kind: "escalated", detail: `stale: ${detail}` };
  };
  const change = await workOf(run, [task], task.id);
  if (change === undefined) return await ask("nox can no longer tell which edits were this task's");
  const red = await redCriteria(run, task, change.head.tree);
  if (red.length > 0) return await ask(`its tests no longer pass: ${listNames(red, 3)}`);

  const { findings, objection, costUsd } = await reviewWork(
    session,
    reviewer,
    change,
    reviewFocus(REWORDED, plan, [task]),
  );
  const grave = findings.filter((finding) => isProven(finding) || /block|high/.test(finding.severity));
  if (grave.length > 0 || objection !== undefined) {
    const said = (grave.length > 0 ? grave : findings).map(titleOf).join("; ") ||
      oneLine(objection ?? "", MAX_TITLE);
    return await ask(`${reviewer.name} says: ${said}`, costUsd);
  }
  await journal.append({
    event: "task_confirmed",
    task_id: task.id,
    reviewer: reviewer.label,
    cost_usd: costUsd,
  });
  await journal.project();
  return { kind: "verified", detail: `${reviewer.name} finds that it meets the new wording` };
}

/** Has the reviewer read all that the plan has built, and logs what it found. */
export async function reviewWhole(run: PlanRun, reviewer: Agent): Promise<void> {
  const { session, journal, plan } = run;
  const { host, warnings } = session.context;
  const tasks = plan.tasks.filter(({ id }) => progressOf(journal.state, id).verified);
  const change = await workOf(run, tasks, "the whole result");
  if (change === undefined) {
    return void warnings.push("the whole result was not reviewed: nox finds no edits that are the plan's");
  }
  const { findings, waived, costUsd } = await reviewWork(
    session,
    reviewer,
    change,
    reviewFocus(WHOLE, plan, tasks),
  );
  // A waiver may be taken back, so what it covers is logged all the same.
  const fresh = [...findings, ...waived].filter(isProven);
  // A person may have committed the rejected edits of a task, and skipped it.
  const rejected = plan.tasks.flatMap(({ id }) => progressOf(journal.state, id).proofs);
  const earlier = [...journal.state.proofs, ...rejected].filter(({ id }) =>
    !fresh.some((each) => each.id === id)
  );
  const { failing, passing, unknown } = await replayed(session.context, change, earlier);
  warnings.push(...unmended({ unknown: unknown.filter((finding) => !rejected.includes(finding)) }));
  const proven = [...fresh, ...failing];
  await journal.append({
    event: "plan_reviewed",
    tree: change.head.tree,
    reviewer: reviewer.label,
    proven: proven.map((finding) => ({
      id: finding.id,
      title: titleOf(finding),
      detail: describeFinding(finding, finding.proof).slice(0, MAX_DETAIL).toWellFormed(),
    })),
    unproven: findings.filter((finding) => !isProven(finding)).map(titleOf),
    proofs: proofsToKeep(proven),
    cost_usd: costUsd,
  });
  await enterInLedger(run, tasks, proven, passing).catch((error: unknown) =>
    warnings.push(`the findings were not saved: ${messageOf(error)}`)
  );
  host.progress(
    change.label,
    `${reviewer.name} proved ${fresh.length} of ${count(findings.length, "finding")}`,
    "done",
  );
}

/** There they can be read, fixed and dismissed like those of any review. */
async function enterInLedger(
  { session: { context }, journal: { state }, site, runId }: PlanRun,
  tasks: readonly Task[],
  proven: readonly Finding[],
  passing: readonly Finding[],
): Promise<void> {
  if (proven.length + passing.length === 0) return;
  const tip = site.tip.head;
  const [first] = state.judgements.filter(({ task_id }) => tasks.some(({ id }) => id === task_id));
  const own = state.lastRun?.branch;
  const seen = {
    why: null,
    review: runId,
    updated_at: "",
    base: first ? progressOf(state, first.task_id).start : null,
    tip,
    branch: own ? `refs/heads/${own}` : await currentBranch(context.repository, tip),
  };
  const dismissed = await dismissedIds(context);
  const states = [[proofsToKeep(proven) ?? [], "open"], [passing, "fixed"]] as const;
  await updateLedger(
    context,
    () =>
      states.flatMap(([findings, state]) =>
        findings.filter(({ id }) => !dismissed.has(id)).map((finding) => ({ finding, state, ...seen }))
      ),
  );
}

/** The tip, against the tip with each file of these tasks as it was before them. */
async function workOf(
  { session, journal, site }: PlanRun,
  tasks: readonly Task[],
  label: string,
): Promise<Change | undefined> {
  const { store } = session.context.workspace;
  const landed = tasks.flatMap(({ id }) => progressOf(journal.state, id).judgements)
    .filter((judgement) => judgement.event === "task_verified").sort((a, b) => b.seq - a.seq);
  const undone = new Map<string, FileChange["before"]>();
  for (const verified of landed) {
    const edits = await verifiedEdits(store, verified);
    if (edits === undefined) return undefined;
    for (const { path, before } of edits) undone.set(path, before);
  }
  const tree = await withoutRecords(store, site.tip.head);
  const base = await store.editTree(tree, [...undone].map(([path, after]) => ({ path, after })));
  const files = await store.changedFiles(base, tree);
  return files.length > 0 ? asChange(plainEdits(base, tree, files), label, site.tip.head) : undefined;
}

/** A test task's tests may be red, and are looked at with their implementation. */
async function redCriteria({ session, journal, plan }: PlanRun, task: Task, tree: string): Promise<string[]> {
  const { context, trials } = session;
  const terms = taskTerms(journal.state, plan, task);
  if (task.type === "test_authoring" || terms.cited.length === 0) return [];
  const checks = await detectChecks(context, tree);
  const run = checks.test === null
    ? null
    : await placeCited(context.workspace.store, tree, terms, await trials.tests("the base", tree, checks));
  return terms.cited.filter((selector) => !passes(selector, run)).map(({ text }) => text);
}

function titleOf(finding: Finding): string {
  return oneLine([finding.title, placeOf(finding)].filter(Boolean).join(", at "), MAX_TITLE);
}
