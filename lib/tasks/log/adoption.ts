import type { EventOf } from "./events.ts";
import { criteriaOf, goalOf, type Plan, selectorsOf, specHash, wordingOf } from "../plan/plan.ts";
import { progressOf, type State } from "./state.ts";

/** A new plan starts afresh. An edit keeps the progress of each task that still has the same thing to prove. */
export function adopt(state: State, adoption: EventOf<"plan_generated" | "plan_edited">): void {
  const { event, plan, ts, records } = adoption;
  const goals = (of: Plan): Map<string, string> =>
    new Map(of.tasks.map((task) => [task.id, goalOf(of, task)]));
  const before = event === "plan_edited" && state.plan ? goals(state.plan) : undefined;
  const after = before && goals(plan);
  for (const id of [...state.progress.keys()]) {
    if (after?.has(id) && before?.get(id) === after.get(id)) continue;
    const [proved, task] = [provedBy(state, id), plan.tasks.find((each) => each.id === id)];
    const cited = task ? selectorsOf(criteriaOf(plan, task)) : [];
    const isSameType = state.plan?.tasks.some((old) => old.id === id && old.type === task?.type);
    const owesLess = cited.length > 0 && cited.every(({ text }) => proved.includes(text));
    if ("rechecks" in adoption && isSameType && owesLess && progressOf(state, id).verified) continue;
    state.progress.delete(id);
    if (after?.has(id) && proved.length > 0) state.progress.set(id, { ...progressOf(state, id), proved });
  }
  for (const task of plan.tasks) {
    const progress = state.progress.get(task.id);
    const old = progress?.proofs.length && state.plan?.tasks.find(({ id }) => id === task.id);
    if (state.plan && old && wordingOf(state.plan, old) !== wordingOf(plan, task)) progress.proofs = [];
    if (!progress?.verified) continue;
    if (!("rechecks" in adoption)) progress.wording = wordingOf(plan, task);
    progress.isStale = progress.wording !== wordingOf(plan, task);
    progress.escalation = null;
  }
  if (!before) {
    Object.assign(state, {
      keepsRecordsApart: records === "apart",
      landed: null,
      lastRun: null,
      review: null,
      proofs: [],
    });
  }
  const earlier = state.plan && specHash(state.plan.spec);
  if (earlier !== specHash(plan.spec)) Object.assign(state, { supersedes: earlier, proofs: [] });
  Object.assign(state, { plan, plannedAt: ts, approval: null });
}

function provedBy(state: State, id: string): string[] {
  const [{ plan }, { verified, proved }] = [state, progressOf(state, id)];
  const task = plan?.tasks.find((each) => each.id === id);
  return plan && task && verified ? selectorsOf(criteriaOf(plan, task)).map(({ text }) => text) : proved;
}
