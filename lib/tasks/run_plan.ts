import { detectChecks } from "../checks/detect_checks.ts";
import { failureOf, Refusal } from "../core/refusal.ts";
import { waivedIds } from "../review/findings/waived.ts";
import { Trials } from "../verify/evidence/trials.ts";
import { withoutRecords } from "./attempt/edits.ts";
import type { PlanRun } from "./attempt/iteration.ts";
import { escalateUndone } from "./attempt/undone.ts";
import type { CrewFlags } from "./crew.ts";
import { reviewDecisions } from "./decisions.ts";
import { type Ending, Halt } from "./ending.ts";
import { commitRecords } from "./land/landing.ts";
import { Site } from "./land/site.ts";
import { requireClean } from "./land/user_tree.ts";
import type { Journal } from "./log/journal.ts";
import { blockers, isSettled, requireTask } from "./log/queue.ts";
import { ignoreWorkingPapers } from "./log/records.ts";
import { progressOf } from "./log/state.ts";
import { outOfBudget, workThrough } from "./loop.ts";
import { Packages } from "./packages.ts";
import { dependencyOrder } from "./plan/dependencies.ts";
import type { Task } from "./plan/plan.ts";
import { requireWorkingChecks } from "./plan/preflight.ts";
import { needingHuman, PlanBacklog, releaseClaims } from "./plan_backlog.ts";
import { rateLimitWaiter } from "./rate_limits.ts";
import { resume } from "./resume.ts";
import { reviewWhole } from "./second_look.ts";
import type { Session } from "./session.ts";

export interface RunResult extends Ending {
  counts: { iterations: number; verified: number; escalated: number };
}

export interface RunOptions extends CrewFlags {
  /** Only this task. */
  task?: string;
  keepGoing?: boolean;
  jobs?: number;
  branch?: string;
  maxCostUsd?: number;
  /** Commit prompts and patches too. */
  commitRecords?: boolean;
  /** Hosts that only the plan's install commands may reach. */
  installDomain?: string[];
}

/**
 * Finishes what a killed run left, then works through the plan, or through the one task named. `onStart` is called
 * once nothing stands in the way, and there is work to do.
 */
export async function runPlan(
  given: Session,
  journal: Journal,
  options: RunOptions,
  onStart: () => Promise<void>,
): Promise<RunResult> {
  const { keepGoing = false, jobs = 1, branch = null } = options;
  const packages = new Packages(given.context, options.installDomain ?? []);
  const { context } = packages;
  const session: Session = { ...given, context, trials: new Trials(context) };
  const { plan, destination } = await resume(context, journal, branch);
  const site = new Site(context, journal, destination, await destination.read());
  const parks = keepGoing || jobs > 1 || branch !== null;
  const run: PlanRun = { session, journal, plan, site, packages, parks, runId: newRunId() };
  await escalateUndone(run);
  const backlog = new PlanBacklog(run, keepGoing, requireReady(journal, options.task));
  if (keepGoing) session.waitOut = rateLimitWaiter(session, journal, backlog);

  const first = backlog.open();
  const ending = "reason" in first && !(first.reason === "complete" && await wantsReview(run))
    ? await verdictOn(run, first)
    : await carryOut(run, backlog, options, onStart);
  const { reason } = ending;
  const isFinished = reason === "complete" || (reason === "blocked" && keepGoing) ||
    (backlog.counts.verified > 0 && reason !== "error" && reason !== "indeterminate");
  const wantsRecords = isFinished && journal.state.keepsRecordsApart && branch === null;
  if (wantsRecords && !context.host.signal.aborted && await site.isWhereItBegan()) {
    await commitRecords(context.workspace.store, journal.state, destination);
  }
  return { ...ending, counts: backlog.counts };
}

async function carryOut(
  run: PlanRun,
  backlog: PlanBacklog,
  options: RunOptions,
  onStart: () => Promise<void>,
): Promise<Ending> {
  const { session: { crew, budget }, journal, site, runId } = run;
  const { jobs, branch, commitRecords } = options;
  requireClean(site.tip);
  await onStart();
  await prepareChecks(run);
  if (journal.state.keepsRecordsApart && !commitRecords) await ignoreWorkingPapers(journal.root, runId);
  await journal.append({
    event: "run_started",
    run_id: runId,
    base_commit: site.tip.head,
    harness: crew.agent.label,
    reviewer: crew.reviewer?.label ?? null,
    budget: { ...budget.limits, max_cost_usd: budget.limits.max_cost_usd ?? null },
    branch,
    flags: lastingFlags(options),
  });
  const ending = await work(run, backlog, jobs);
  await releaseClaims(journal, ending.detail);
  await journal.append({ event: "run_ended", run_id: runId, ...ending, counts: backlog.counts });
  await journal.project();
  return ending;
}

/** What is thrown becomes an ending too, so that the log always has one. */
async function work(run: PlanRun, backlog: PlanBacklog, jobs: number | undefined): Promise<Ending> {
  const { session } = run;
  const { context, budget, crew: { reviewer } } = session;
  try {
    const ending = await workThrough(session, backlog, jobs);
    if (ending.reason === "complete" && reviewer && await wantsReview(run)) {
      if (budget.spent()) return outOfBudget(session, backlog);
      await reviewWhole(run, reviewer);
    }
    return await verdictOn(run, ending);
  } catch (error) {
    if (context.host.signal.aborted) {
      return { reason: "stopped", detail: `It was interrupted. ${backlog.resumption}` };
    }
    if (error instanceof Halt) return error.ending;
    const { status, reason, detail } = failureOf(error);
    return reason === "timed_out" && budget.exhausted()
      ? outOfBudget(session, backlog)
      : { reason: status, detail };
  }
}

/** Installs again what finished tasks installed, and refuses checks that cannot run. */
async function prepareChecks(
  { session: { context, trials }, journal: { state }, plan, site, packages }: PlanRun,
): Promise<void> {
  const tip = site.tip.head;
  const installing = dependencyOrder(plan.tasks).filter(({ install }) => install);
  for (const task of installing.filter(({ id }) => progressOf(state, id).verified)) {
    const result = await packages.install(task, await withoutRecords(context.workspace.store, tip));
    if ("problem" in result) {
      context.host.note(
        `warning: the run uses your own packages, and not those of ${task.id}: ${result.problem}`,
      );
    }
    packages.settle(true);
  }
  const checks = await detectChecks(context, tip);
  const awaitsPackages = installing.some((task) =>
    !isSettled(state, task.id) && blockers(state, task).length === 0
  );
  await requireWorkingChecks(context, trials, { state, plan, tip, checks, awaitsPackages });
}

/** The whole result is reviewed once, and again only if that proved something and the files have changed since. */
async function wantsReview(run: PlanRun): Promise<boolean> {
  const { session: { crew }, journal: { state }, plan } = run;
  if (
    crew.reviewer === null || state.landed === null || !plan.tasks.every(({ id }) => isSettled(state, id))
  ) return false;
  return state.review === null || (state.review.proven.length > 0 && !await isAsReviewed(run));
}

/** A plan is not complete while what its review proved still stands. */
async function verdictOn(run: PlanRun, ending: Ending): Promise<Ending> {
  const decisions = reviewDecisions(run.journal.state, await waivedIds(run.session.context));
  if (ending.reason !== "complete" || ending.detail || decisions.length === 0) return ending;
  return await isAsReviewed(run)
    ? needingHuman(decisions)
    : { ...ending, detail: "The files have changed since a review proved a defect; --reviewer looks again." };
}

async function isAsReviewed({ session: { context }, journal, site }: PlanRun): Promise<boolean> {
  return journal.state.review?.tree === await withoutRecords(context.workspace.store, site.tip.head);
}

function requireReady({ state }: Journal, id: string | undefined): Task | undefined {
  const task = id === undefined ? undefined : requireTask(state, id);
  const waits = task ? blockers(state, task).filter((other) => !progressOf(state, other).objection) : [];
  if (waits.length === 0) return task;
  throw new Refusal(
    "invalid_config",
    "wrong-state",
    `${task?.id} waits for ${waits.join(", ")}`,
    "Run those first, or leave out --task.",
  );
}

/** The flags that say how this plan is run, as opposed to how far, and the cap on what it may cost. */
function lastingFlags(
  { keepGoing, jobs, branch, harness, reviewer, maxCostUsd, installDomain = [] }: RunOptions,
): string[] {
  return [
    ...keepGoing ? ["--keep-going"] : [],
    ...Object.entries({ jobs, branch, harness, reviewer, "max-cost-usd": maxCostUsd }).flatMap((
      [name, value],
    ) => value ? [`--${name}`, `${value}`] : []),
    ...installDomain.flatMap((host) => ["--install-domain", host]),
  ];
}

function newRunId(): string {
  const time = new Date().toISOString().replace(/[-:]|\..*/g, "");
  return `run-${time}-${crypto.randomUUID().slice(0, 4)}`;
}
