import { oneLine } from "../core/plain_text.ts";
import { listNames, shellQuote } from "../core/wording.ts";
import type { Repository } from "../git/repository.ts";
import { shortId } from "../git/revisions.ts";
import type { Host } from "../process/host.ts";
import { dismissedIds } from "../review/findings/ledger.ts";
import { isGrantedHere } from "./plan/approval.ts";
import { DORMANT, type EventOf, type Judgement } from "./log/events.ts";
import { readState } from "./log/journal.ts";
import { criteriaOf, type Plan, specHash, type Task } from "./plan/plan.ts";
import { editAdvice, editedPlan } from "./plan/plan_on_disk.ts";
import { blockers, leftRedBy, stateOf, type TaskState } from "./log/queue.ts";
import { hasRecord, iterationFiles, RECORDS } from "./log/records.ts";
import { type Progress, progressOf, type State, verifiedIds } from "./log/state.ts";
import { isRunning } from "./log/stop.ts";
import { decisionOn, type OpenDecision, reviewDecisions, runCommand } from "./decisions.ts";
import { unmergedBranch } from "./land/destination.ts";
import { droppedWork, revertedTasks, strandedWork } from "./land/lost_work.ts";

export interface AttemptStatus extends Pick<Judgement, "attempt" | "gates" | "timing_ms"> {
  verdict: "pass" | "fail";
  at: string;
  proof: string;
}

export interface TaskStatus
  extends
    Pick<Task, "id" | "type" | "title" | "depends_on" | "max_attempts" | "scope">,
    Pick<Progress, "attempts" | "commit" | "escalation" | "notes"> {
  state: TaskState;
  /** Of a verified task: what nothing could show. */
  unchecked: string | null;
  /** And what its gates warned of. */
  warning: string | null;
  blocked_by: string[];
  criteria: { id: string; statement: string; selector: string }[];
  history: AttemptStatus[];
}

/** Where the loop stands. This is `status --json`, and what the table and the page are drawn from. */
export interface LoopStatus {
  version: 1;
  /** `edited`: its files differ from the log. `approved-elsewhere`: approved, but not by this user in this clone. */
  plan: "none" | "draft" | "edited" | "approved-elsewhere" | "active";
  project: string | null;
  spec_hash: string | null;
  approved_by: string | null;
  /** `interrupted`: a run began and was killed. */
  run: "idle" | "running" | "interrupted";
  stop_requested: boolean;
  events: number;
  tasks: TaskStatus[];
  decisions: OpenDecision[];
  /** What the planner left open. */
  questions: string[];
  review: Pick<EventOf<"plan_reviewed">, "reviewer" | "proven" | "unproven"> | null;
  /** The branch that has work which HEAD does not. */
  branch: string | null;
  /** Of all this plan's runs. The cost is null until a harness reports one. */
  seconds: number;
  cost_usd: number | null;
  waiting_until: string | null;
  /** What to do now, in a sentence or two. */
  next: string;
}

export async function loopStatus(host: Host, repository: Repository): Promise<LoopStatus> {
  const { root } = repository;
  const { state } = await readState(root);
  const { plan, approval, review, spent } = state;
  const running = state.openRun !== null && await isRunning(root);
  const edit = await editedPlan(root, state);
  const isAllVerified = plan !== null && verifiedIds(state, plan).length === plan.tasks.length;
  const status: Omit<LoopStatus, "next"> = {
    version: 1,
    plan: edit ? "edited" : await planState(host, repository, state),
    project: plan?.spec.project.name || null,
    spec_hash: plan && specHash(plan.spec),
    approved_by: approval?.approved_by ?? null,
    run: running ? "running" : state.openRun === null ? "idle" : "interrupted",
    stop_requested: await hasRecord(root, RECORDS.stop),
    events: state.events,
    tasks: plan?.tasks.map((task) => taskStatus(state, plan, task, isAllVerified)) ?? [],
    decisions: [
      ...plan?.tasks.flatMap((task) => decisionOn(state, task, false) ?? []) ?? [],
      ...reviewDecisions(state, await dismissedIds({ host, repository })),
    ],
    questions: plan?.questions ?? [],
    review: review && { reviewer: review.reviewer, proven: review.proven, unproven: review.unproven },
    branch: (await unmergedBranch(repository, state))?.name ?? null,
    seconds: Math.round(spent.milliseconds / 1000),
    cost_usd: spent.usd,
    waiting_until: running && state.waiting?.until || null,
  };
  const next = edit && !running ? editAdvice(edit).join(". ").replace(/^t/, "T") : nextStep(status, state);
  return { ...status, next: next + await recoveryAdvice(repository, state) };
}

async function recoveryAdvice(repository: Repository, state: State): Promise<string> {
  const dropped = await droppedWork(repository, state);
  if (dropped) {
    return ` But the commit of ${dropped.verified.task_id} is no longer on ${
      dropped.branch === null ? "" : "its branch or on "
    }HEAD; unless it was ` +
      `squashed, \`git merge ${shortId(dropped.commit)}\` brings it back.`;
  }
  const reverted = await revertedTasks(repository, state);
  if (reverted.length > 0) {
    return ` But the edits of ${listNames(reverted)} have been taken back since; \`${
      runCommand(state)
    }\` looks at what still holds.`;
  }
  const work = await strandedWork(repository, state);
  if (!work) return "";
  const command = `git branch ${shellQuote(oneLine(work.branch))} ${shortId(work.commit)}`;
  return ` The work's branch is gone; unless it was squashed or rebased, \`${command}\` brings it back.`;
}

async function planState(host: Host, repository: Repository, state: State): Promise<LoopStatus["plan"]> {
  if (state.plan === null) return "none";
  if (state.approval === null) return "draft";
  return await isGrantedHere({ host, repository }, state.approval.approval_hash)
    ? "active"
    : "approved-elsewhere";
}

function taskStatus(state: State, plan: Plan, task: Task, isAllVerified: boolean): TaskStatus {
  const { id, type, title, depends_on, max_attempts, scope } = task;
  const { attempts, commit, escalation, judgements, notes, verified } = progressOf(state, id);
  return {
    ...{ id, type, title, state: stateOf(state, task), attempts, max_attempts },
    ...{ depends_on, blocked_by: blockers(state, task), scope, commit, escalation, notes },
    unchecked: verified &&
      uncheckedOf(verified, isAllVerified),
    warning: verified?.warning ?? null,
    criteria: criteriaOf(plan, task).map(({ id, statement, verified_by: { selector } }) => ({
      id,
      statement,
      selector,
    })),
    history: judgements.map(({ event, attempt, ts, proof_id, gates, timing_ms }) => ({
      attempt,
      verdict: event === "task_verified" ? "pass" : "fail",
      at: ts,
      proof: iterationFiles(proof_id).verdict,
      gates,
      timing_ms,
    })),
  };
}

/** A log of the first release has only the gates to go by. */
function uncheckedOf({ unchecked, gates }: EventOf<"task_verified">, isAllVerified: boolean): string | null {
  // The task that those tests waited for has had to bring them back.
  if (isAllVerified && unchecked?.endsWith(DORMANT)) return null;
  const hasNoTest = gates.some(({ name, status }) => name === "tests" && status === "not-applicable");
  return unchecked ?? (hasNoTest ? "no test ran" : null);
}

function nextStep(status: Omit<LoopStatus, "next">, state: State): string {
  const { plan, run, tasks, decisions, branch, waiting_until, stop_requested } = status;
  const [approve, command] = ["`nox approve --by <name>`", `\`${runCommand(state)}\``];
  if (run === "running") {
    const waiting = waiting_until ? `, and waits for a rate limit until ${oneLine(waiting_until)}` : "";
    return `A run is in progress${waiting}. \`nox stop\` ends it after the current attempt.`;
  }
  if (plan === "none") return "There is no plan yet. Make one with `nox plan --from <file>`.";
  if (plan === "draft") return `The plan is a draft. Read ${RECORDS.graph}, then run ${approve}.`;
  const [first] = decisions;
  if (first) return first.task === null ? first.advice : `${first.advice} Then ${command} carries on.`;
  if (run === "interrupted") return `The last run was cut short. ${command} resumes it.`;
  if (state.plan && tasks.every(({ state }) => state === "verified" || state === "skipped")) {
    return whenDone(state, state.plan, branch);
  }
  if (plan === "approved-elsewhere") {
    return `The plan is not approved by you in this clone. Read it, then run ${approve}.`;
  }
  return stop_requested
    ? `${RECORDS.stop} is there, so the next run will stop at once.`
    : `${command} carries on.`;
}

function whenDone(state: State, plan: Plan, branch: string | null): string {
  const skipped = plan.tasks.filter(({ id }) => progressOf(state, id).isSkipped);
  const red = skipped.filter((task) => leftRedBy(state, plan, task).length > 0).map(({ id }) => id);
  const isUnreviewed = Boolean(state.lastRun?.reviewer) && state.landed !== null && state.review === null;
  return [
    `Every task is verified${skipped.length > 0 ? " or skipped" : ""}.`,
    ...red.length > 0 ? [`The tests for ${listNames(red)} are committed, and red without it.`] : [],
    ...isUnreviewed ? [`The whole result has not been reviewed; \`${runCommand(state)}\` tries again.`] : [],
    ...branch ? [`\`git merge ${shellQuote(oneLine(branch))}\` takes the work.`] : [],
  ].join(" ");
}
