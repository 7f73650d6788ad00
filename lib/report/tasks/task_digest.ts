import { oneLine } from "../../core/plain_text.ts";
import { count, listNames } from "../../core/wording.ts";
import { shortId } from "../../git/revisions.ts";
import type { LoopStatus, TaskStatus } from "../../tasks/status.ts";

const MAX_DONE = 20;

/** One part of what a person reads first. Each item is a few lines of plain text. */
export interface Section {
  title: string;
  items: string[][];
}

/** "3 of 6 tasks verified, 1 skipped". */
export function tally({ tasks, branch }: LoopStatus): string {
  const having = (wanted: string): number => tasks.filter(({ state }) => state === wanted).length;
  const unchecked = tasks.filter(({ state, unchecked }) => state === "verified" && unchecked).length;
  return [
    `${having("verified")} of ${count(tasks.length, "task")} verified${
      unchecked ? ` (${unchecked} unchecked)` : ""
    }`,
    ...["stale", "skipped"].filter(having).map((state) => `${having(state)} ${state}`),
    ...branch ? [`on the branch ${oneLine(branch)}`] : [],
  ].join(", ");
}

/** What was done, and what needs a decision and why. The first decision's advice is the status's next step. */
export function digest({ tasks, decisions, review, questions, plan, next }: LoopStatus): Section[] {
  const done = tasks.filter(({ state }) => state === "verified");
  const earlier = Math.max(0, done.length - MAX_DONE);
  return [
    {
      title: "Done",
      items: [...earlier > 0 ? [[count(earlier, "earlier task")]] : [], ...done.slice(earlier).map(doneLine)],
    },
    {
      title: "Needs a decision",
      items: decisions.map(({ task, why, advice }) => [
        why,
        ...consequences(tasks, task),
        ...next.includes(advice) ? [] : [advice],
      ]),
    },
    { title: "The planner asks", items: plan === "draft" ? questions.map((each) => [oneLine(each)]) : [] },
    {
      title: "The review of the whole result also claims, unproven",
      items: review?.unproven.map((each) => [oneLine(each)]) ?? [],
    },
  ].filter(({ items }) => items.length > 0);
}

/** "Time: 1h 05m. Cost: $3.20." */
export function spending({ seconds, cost_usd }: LoopStatus): string {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const time = hours > 0
    ? `${hours}h ${minutes}m`
    : minutes > 0
    ? `${minutes}m ${seconds % 60}s`
    : `${seconds}s`;
  return `Time: ${time}. Cost: ${cost_usd === null ? "none reported" : `$${cost_usd.toFixed(2)}`}.`;
}

function doneLine({ id, title, commit, unchecked, warning }: TaskStatus): string[] {
  const facts = [
    commit ? shortId(commit) : "not yet committed",
    unchecked && `unchecked: ${unchecked}`,
    warning && `warning: ${warning}`,
  ];
  return [oneLine(`${id}: ${oneLine(title, 72)} (${facts.filter(Boolean).join("; ")})`)];
}

function consequences(tasks: readonly TaskStatus[], id: string | null): string[] {
  const held = new Set([id]);
  for (const each of held) {
    for (const task of tasks) {
      if (task.state !== "verified" && task.blocked_by.includes(each ?? "")) held.add(task.id);
    }
  }
  const waiting = tasks.map((task) => task.id).filter((other) => other !== id && held.has(other));
  const task = tasks.find((each) => each.id === id);
  const isRed = task?.type === "implementation" && task.state === "escalated" &&
    task.escalation?.reason !== "already_green";
  const facts = [
    ...isRed ? ["Its tests are committed, and red until it is done."] : [],
    ...waiting.length > 0 ? [`It holds up ${listNames(waiting)}.`] : [],
  ];
  return facts.length > 0 ? [facts.join(" ")] : [];
}
