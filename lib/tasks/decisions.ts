import { oneLine } from "../core/plain_text.ts";
import { listNames, shellQuote } from "../core/wording.ts";
import { STASH } from "./land/user_tree.ts";
import { UNDONE } from "./log/events.ts";
import { blockers, isSettled } from "./log/queue.ts";
import { type Escalation, progressOf, type State } from "./log/state.ts";
import type { Task } from "./plan/plan.ts";

/** Something that only a person can settle. Field names are those of `status --json`. */
export interface OpenDecision {
  /** Null for a finding about the whole result. */
  task: string | null;
  why: string;
  advice: string;
}

/** The question that a task puts to a person, if it has one. A reviewer can answer for a stale task. */
export function decisionOn(state: State, task: Task, hasReviewer: boolean): OpenDecision | undefined {
  const { id, spec_refs } = task;
  const { escalation, isStale, isSkipped } = progressOf(state, id);
  const redo = `\`nox retry ${id}\` has it done again, and \`nox skip ${id}\` leaves its work as it is.`;
  if (escalation) {
    const why = oneLine(`escalated: ${id} (needs a human): ${escalation.reason}: ${escalation.detail}`);
    return { task: id, why, advice: escalation.reason === "stale" ? redo : adviceOn(id, escalation) };
  }
  if (!isStale || isSkipped || hasReviewer || blockers(state, task).length > 0) return undefined;
  const words = [...spec_refs.length > 0 ? [listNames(spec_refs)] : [], "its criteria"].join(" or ");
  return {
    task: id,
    why: `stale: ${id} (needs a human): it was verified before ${words} changed`,
    advice: `\`nox run --reviewer <harness>\` checks it against the new wording, ${redo}`,
  };
}

/** What the review of the whole result proved, unless tasks have been planned since. */
export function reviewDecisions(state: State, waived: ReadonlySet<string>): OpenDecision[] {
  if (!state.plan?.tasks.every(({ id }) => isSettled(state, id))) return [];
  return (state.review?.proven ?? []).filter(({ id = "" }) => !waived.has(id)).map(({ id, title }) => ({
    task: null,
    why: oneLine(`review of the whole result (needs a human): proven: ${title}${id ? ` (${id})` : ""}`),
    advice:
      "`nox status --json` has the reproduction. Plan its repair with `nox plan --amend <text>`, or commit " +
      "your own and run with --reviewer again.",
  }));
}

/** The command that goes on as the last run did. */
export function runCommand({ lastRun }: State): string {
  return ["nox", "run", ...lastRun?.flags ?? []].map((word) => shellQuote(oneLine(word))).join(" ");
}

function adviceOn(id: string, { reason, patch }: Escalation): string {
  if (reason === UNDONE) {
    return `Put its work back, or leave that to an agent; then run \`nox retry ${id}\`. \`nox skip ${id}\` drops it.`;
  }
  if (patch === undefined) {
    return `Any edits that ${id} made in its scope were left in your files. Commit them, or set them aside with ` +
      `${STASH}; then run \`nox retry ${id}\`, with --note <answer> if it asks for one.`;
  }
  return `${
    patch ? `${id}'s edits are in ${oneLine(patch)}. ` : ""
  }Answer with \`nox retry ${id} --note <answer>\`, ` +
    `or drop it with \`nox skip ${id}\`.`;
}
