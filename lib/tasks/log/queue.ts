import { Refusal } from "../../core/refusal.ts";
import { escapeName } from "../../core/plain_text.ts";
import { type Plan, sourcesOf, type Task } from "../plan/plan.ts";
import { dependencyOrder, transitiveDependencies } from "../plan/dependencies.ts";
import { progressOf, type State } from "./state.ts";

export type TaskState =
  | "blocked"
  | "ready"
  | "claimed"
  | "verified"
  | "rejected"
  | "escalated"
  | "stale"
  | "skipped";

export function stateOf(state: State, task: Task, heedsWording = true): TaskState {
  const { verified, escalation, claim, attempts, isSkipped, isStale } = progressOf(state, task.id);
  if (isSkipped) return "skipped";
  if (verified) return isStale && heedsWording ? "stale" : "verified";
  if (escalation) return "escalated";
  if (claim) return "claimed";
  if (blockers(state, task).some((id) => heedsWording || !progressOf(state, id).verified)) return "blocked";
  return attempts > 0 ? "rejected" : "ready";
}

/** Whether nothing is left to do for a task. */
export function isSettled(state: State, id: string): boolean {
  const { verified, isStale, isSkipped } = progressOf(state, id);
  return isSkipped || (verified !== null && !isStale);
}

/** The test tasks whose work is committed, and stays red because this task was skipped. */
export function leftRedBy(state: State, plan: Plan, task: Task): Task[] {
  const wasVerified = ({ id }: Task): boolean =>
    progressOf(state, id).judgements.some(({ event }) => event === "task_verified");
  const isUnwritten = progressOf(state, task.id).isSkipped && !wasVerified(task);
  return isUnwritten ? sourcesOf(plan, task).filter(wasVerified) : [];
}

/** Tests that have gone back to their author hold an implementation up, however indirectly it depends on them. */
export function blockers(state: State, task: Task): string[] {
  const disputed = task.inherits_criteria_from.filter((id) => {
    const { objection, isRedone, isStale } = progressOf(state, id);
    return objection !== null || isRedone || isStale;
  });
  return [...new Set([...task.depends_on, ...disputed])].filter((id) => !isSettled(state, id));
}

/**
 * The tasks that are left, in the order in which a run with no failure takes them. Implementations go first, so
 * that red tests never pile up; then the task with most dependencies, then the lowest id.
 */
export function remainingTasks(state: State, { tasks }: Plan): Task[] {
  const needs = transitiveDependencies(dependencyOrder(tasks));
  const weight = ({ id, type }: Task): number =>
    (type === "implementation" ? tasks.length : 0) + (needs.get(id)?.size ?? 0);
  const left = tasks.filter(({ id }) => !isSettled(state, id))
    .sort((a, b) => weight(b) - weight(a) || (a.id < b.id ? -1 : 1));
  const waiting = new Set(left.map(({ id }) => id));
  const order: Task[] = [];
  for (;;) {
    const next = left.find(({ id, depends_on }) =>
      waiting.has(id) && !depends_on.some((other) => waiting.has(other))
    );
    if (next === undefined) return order;
    waiting.delete(next.id);
    order.push(next);
  }
}

export function requirePlan({ plan }: State): Plan {
  if (plan) return plan;
  throw new Refusal(
    "invalid_config",
    "no-plan",
    "there is no plan yet",
    "Make one with `nox plan --from <file>`.",
  );
}

export function requireTask(state: State, id: string): Task {
  const { tasks } = requirePlan(state);
  const task = tasks.find((task) => task.id === id) ??
    tasks.find((task) => task.id.toLowerCase() === id.trim().toLowerCase());
  if (task) return task;
  throw new Refusal(
    "invalid_config",
    "unknown-id",
    `the plan has no task ${escapeName(id)}`,
    "`nox status` lists them.",
  );
}
