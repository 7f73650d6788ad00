// What each event of the log does to the state.
import { adopt } from "./adoption.ts";
import { type Event, type Judgement, OUTCOMES, UNDONE } from "./events.ts";
import { wordingOf } from "../plan/plan.ts";
import { type Progress, progressOf, type State } from "./state.ts";

/** Folds one event into `state`, in time that does not grow with the log. */
export function apply(state: State, event: Event): void {
  state.events++;
  state.waiting = null;
  account(state, event);
  switch (event.event) {
    case "plan_generated":
    case "plan_edited":
      return adopt(state, event);
    case "plan_approved":
      state.approval = event;
      return;
    case "plan_reviewed":
      Object.assign(state, { review: event, proofs: event.proofs ?? [] });
      return;
    case "run_started":
      Object.assign(state, { openRun: event.run_id, lastRun: event });
      if (event.branch) state.branches.add(event.branch);
      return;
    case "run_waiting":
      state.waiting = event;
      return;
    case "run_ended":
    case "run_aborted":
      state.openRun = null;
      return;
    default:
      return advance(state, event);
  }
}

/** Events that other commands write, or that the next run writes for a killed one, at any later time. */
const BETWEEN_RUNS =
  /^(?:plan_(?:generated|edited|approved)|run_(?:started|aborted)|task_(?:released|reopened|skipped|committed))$/;

function account(state: State, event: Event): void {
  if (event.event === "plan_generated") state.spent = { milliseconds: 0, usd: null };
  const usd = "cost_usd" in event
    ? event.cost_usd
    : "review_cost_usd" in event
    ? event.review_cost_usd
    : null;
  if (typeof usd === "number") state.spent.usd = (state.spent.usd ?? 0) + usd;
  const at = Date.parse(event.ts) || state.lastEventAt;
  if (event.event === "run_started") state.lastEventAt = at;
  if (state.openRun === null || BETWEEN_RUNS.test(event.event)) return;
  state.spent.milliseconds += Math.max(0, at - state.lastEventAt);
  state.lastEventAt = at;
}

function advance(state: State, event: Extract<Event, { task_id: string }>): void {
  const task = progressOf(state, event.task_id);
  state.progress.set(event.task_id, task);
  switch (event.event) {
    case "task_claimed":
      task.claim = { base_commit: event.base_commit, claimed_at: event.ts };
      task.start ??= event.base_commit;
      return;
    case "prompt_dispatched":
      task.dispatched = event.prompt_path;
      return;
    case "turn_completed":
      if (event.unfinished || OUTCOMES.some((outcome) => outcome === event.outcome)) {
        task.previous = {
          prompt: task.dispatched,
          summary: event.summary,
          isUnfinished: event.unfinished ?? false,
        };
      }
      return;
    case "task_verified":
    case "task_rejected":
      return judge(state, task, event);
    case "task_confirmed":
      return confirm(state, event.task_id);
    case "test_disputed":
      Object.assign(task, { claim: null, hasDisputed: true });
      for (const id of event.authors) {
        Object.assign(progressOf(state, id), { ...UNVERIFIED, attempts: 0, objection: event.reason });
      }
      return;
    case "task_skipped":
      Object.assign(task, { isSkipped: true, claim: null, escalation: null });
      return;
    case "task_committed":
      // A second go that changed nothing makes no commit.
      if (task.commit === null || event.commit !== state.landing?.base_commit) task.commit = event.commit;
      if (state.landing) {
        state.landed = {
          verified: state.landing,
          commit: event.commit,
          branch: state.lastRun?.branch ?? null,
        };
      }
      Object.assign(task, { previous: null, objection: null, isRedone: false });
      state.landing = null;
      return;
    case "task_escalated":
      task.claim = null;
      task.escalation = { reason: event.reason, category: event.category, detail: event.detail };
      if (event.reason === UNDONE) Object.assign(task, UNVERIFIED);
      if (event.patch !== undefined) task.escalation.patch = event.patch;
      return;
    case "task_released":
      if (task.verified) task.attempts--;
      task.claim = task.verified = null;
      if (state.landing?.task_id === event.task_id) state.landing = null;
      return;
    case "task_reopened":
      if (task.verified) Object.assign(task, { ...UNVERIFIED, isRedone: true });
      Object.assign(task, {
        attempts: 0,
        escalation: null,
        reopened: true,
        isSkipped: false,
        hasDisputed: false,
      });
      if (event.note) task.notes.push(event.note);
      return;
  }
}

const UNVERIFIED = { verified: null, isStale: false } as const;

function confirm(state: State, id: string): void {
  const task = state.plan?.tasks.find((each) => each.id === id);
  const wording = state.plan && task ? wordingOf(state.plan, task) : "";
  Object.assign(progressOf(state, id), { wording, isStale: false });
}

function judge(state: State, task: Progress, event: Judgement): void {
  task.claim = null;
  task.attempts = event.attempt;
  task.judgements.push(event);
  state.judgements.push(event);
  task.proofs = event.event === "task_verified" ? [] : [...task.proofs, ...event.proofs ?? []];
  if (event.event === "task_verified") {
    task.verified = state.landing = event;
    state.review = null;
    confirm(state, event.task_id);
  } else if (event.attempts_remaining === 0) {
    // The `task_escalated` that follows may be lost to a kill, and the cap must hold without it.
    task.escalation = { reason: "attempts_exhausted", category: null, detail: event.summary };
  }
}
