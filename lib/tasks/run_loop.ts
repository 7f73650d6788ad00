import { detectChecks } from "../checks/detect_checks.ts";
import type { Failure } from "../core/outcome.ts";
import { failureOf, Refusal } from "../core/refusal.ts";
import { requireCodeCanRun } from "../process/sandbox.ts";
import { requireApproved } from "./approval.ts";
import { requireIdentity } from "./commit.ts";
import { disturbance } from "./disturbance.ts";
import { isWorthRepeating } from "./implement.ts";
import { Iteration, type Step } from "./iteration.ts";
import type { Journal } from "./journal.ts";
import { land } from "./landing.ts";
import type { Plan, Task } from "./plan.ts";
import { blockers, remainingTasks, requireTask } from "./queue.ts";
import type { Session } from "./session.ts";
import { progressOf } from "./state.ts";
import { escalationAdvice } from "./status.ts";
import { takeStopRequest } from "./stop.ts";
import { readUserTree, requireClean, requireHead, requireSettled, type UserTree } from "./user_tree.ts";

export interface Ending {
  reason: "complete" | "stopped" | "blocked" | "budget_exhausted" | Failure["status"];
  /** The cause and the next step; empty when complete. */
  detail: string;
}

export interface RunResult extends Ending {
  counts: { iterations: number; verified: number; escalated: number };
}

export interface RunOptions {
  only?: string;
  /** Called once nothing stands in the way, and there is work to do. */
  onStart(): Promise<void>;
}

/** Finishes what a killed run left, then works through the plan, or through the one task named. */
export async function runLoop(
  session: Session,
  journal: Journal,
  { only, onStart }: RunOptions,
): Promise<RunResult> {
  const { context, crew, budget } = session;
  const plan = await prepare(session, journal);
  const task = only === undefined ? undefined : requireTask(journal.state, only);
  const waits = task ? blockers(journal.state, task) : [];
  if (waits.length > 0) {
    throw new Refusal(
      "invalid_config",
      `${task?.id} waits for ${waits.join(", ")}`,
      "Run those first, or leave out --task.",
    );
  }
  const run = new Run(session, journal, plan, task);
  const user = await readUserTree(context.workspace.store);
  const early = run.endingBeforeWork();
  if (early) return { ...early, counts: run.counts };
  requireClean(user);
  await onStart();

  await journal.append({
    event: "run_started",
    run_id: run.id,
    base_commit: user.head,
    harness: crew.agent.label,
    reviewer: crew.reviewer?.label ?? null,
    budget: { ...budget.limits, max_cost_usd: budget.limits.max_cost_usd ?? null },
  });
  const ending = await run.work(user).catch((error) => run.endingAfter(error));
  await releaseClaims(journal, ending.detail);
  await journal.append({ event: "run_ended", run_id: run.id, ...ending, counts: run.counts });
  await journal.project();
  return { ...ending, counts: run.counts };
}

async function prepare({ context }: Session, journal: Journal): Promise<Plan> {
  const checks = await detectChecks(context, await requireHead(context.repository));
  // Before recovery too: a log that someone else wrote must not be able to ask for a commit.
  const plan = await requireApproved(context, journal.state, checks);
  requireCodeCanRun(context.sandbox, "A task");
  await Promise.all([requireSettled(context.repository), requireIdentity(context)]);
  const obstacle = await land(context, journal);
  if (obstacle) context.warnings.push(obstacle);
  await releaseClaims(journal, "its run was killed");
  const { openRun } = journal.state;
  if (openRun !== null) await journal.append({ event: "run_aborted", run_id: openRun });
  await journal.project();
  return plan;
}

async function releaseClaims(journal: Journal, reason: string): Promise<void> {
  for (const [task_id, { claim }] of journal.state.progress) {
    if (claim) await journal.append({ event: "task_released", task_id, reason });
  }
}

class Run {
  readonly id = `run-${new Date().toISOString().replace(/[-:]|\..*/g, "")}-${
    crypto.randomUUID().slice(0, 4)
  }`;
  readonly counts = { iterations: 0, verified: 0, escalated: 0 };

  constructor(
    readonly session: Session,
    readonly journal: Journal,
    readonly plan: Plan,
    readonly only?: Task,
  ) {}

  endingBeforeWork(): Ending | undefined {
    const { state } = this.journal;
    for (const { id } of this.only ? [this.only] : this.plan.tasks) {
      const { escalation } = progressOf(state, id);
      if (!escalation) continue;
      const detail = `escalated: ${id} (needs a human): ${escalation.reason}: ${escalation.detail}\n${
        escalationAdvice(id)
      }`;
      return { reason: "blocked", detail };
    }
    return this.#next() ? undefined : { reason: "complete", detail: "" };
  }

  async work(start: UserTree): Promise<Ending> {
    const { context, budget } = this.session;
    let [head, last]: [string, Step?] = [start.head];
    for (let task = this.#next();; task = this.#next()) {
      const isStopped = await takeStopRequest(this.journal.root);
      const over = this.endingBeforeWork();
      if (over || !task) return over ?? { reason: "complete", detail: "" };
      if (isStopped) return { reason: "stopped", detail: "A stop was asked for. `nox run` carries on." };
      const spent = budget.exhausted();
      if (spent) {
        return { reason: "budget_exhausted", detail: `${spent}. \`nox run\` carries on with a new budget.` };
      }

      const user = last ? await readUserTree(context.workspace.store) : start;
      const disturbed = await disturbance(context.workspace.store, this.journal, { ...start, head }, user);
      if (disturbed) return stoppedByUser(disturbed);
      const step = await this.#iterate(task, user);
      if (step.kind === "interference") return stoppedByUser(step.detail);
      if (
        step.kind === "failed" && !budget.exhausted() &&
        (last?.kind === "failed" || !isWorthRepeating(step.failure))
      ) {
        return { reason: step.failure.status, detail: `${step.detail} No attempt was charged.` };
      }
      if (step.kind === "verified") head = progressOf(this.journal.state, task.id).commit ?? head;
      last = step;
    }
  }

  endingAfter(error: unknown): Ending {
    const { context, budget } = this.session;
    if (context.host.signal.aborted) {
      return { reason: "stopped", detail: "It was interrupted. `nox run` carries on." };
    }
    const { status, reason, detail } = failureOf(error);
    const spent = reason === "timed_out" && budget.exhausted();
    return spent ? { reason: "budget_exhausted", detail: `${spent}.` } : { reason: status, detail };
  }

  async #iterate(task: Task, user: UserTree): Promise<Step> {
    const { session, journal, plan, counts } = this;
    const { context: { host }, budget } = session;
    counts.iterations = ++budget.iterations;
    const step = await new Iteration({ session, journal, plan, task, user, runId: this.id }).run();
    if (step.kind === "failed") await releaseClaims(journal, step.detail);
    if (step.kind === "verified" || step.kind === "escalated") counts[step.kind]++;
    if (step.kind === "rejected") budget.consecutiveFailures++;
    if (step.kind === "verified") budget.consecutiveFailures = 0;
    const isExplainedLater = step.kind === "escalated" || step.kind === "interference";
    host.progress(task.id, isExplainedLater ? "not verified" : `${step.kind}: ${step.detail}`, "done");
    return step;
  }

  #next(): Task | undefined {
    return remainingTasks(this.journal.state, this.plan).find((task) =>
      !this.only || task.id === this.only.id
    );
  }
}

function stoppedByUser(cause: string): Ending {
  return {
    reason: "error",
    detail: `${cause}. Your work is untouched, and no attempt was charged; run nox again when you are done.`,
  };
}
