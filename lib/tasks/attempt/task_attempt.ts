import type { Checks } from "../../checks/results.ts";
import { sha256 } from "../../core/digest.ts";
import { placeCited } from "../../verify/evidence/suites/place_cited.ts";
import { passes } from "../../verify/gates/criteria.ts";
import { acceptTask } from "../land/accept_task.ts";
import type { JudgementFields } from "../log/events.ts";
import { iterationFiles, writeRecord } from "../log/records.ts";
import { progressOf } from "../log/state.ts";
import type { Attempt } from "./attempt.ts";
import { briefingAt, historyOf } from "./briefing.ts";
import { proofsToKeep } from "./earlier_proofs.ts";
import { patchOf, plainEdits, rebased, withoutRecords } from "./edits.ts";
import { disputeTests, escalateTask } from "./escalate_task.ts";
import { type Assignment, implement, type TurnResult } from "./implement.ts";
import { type Iteration, savePatch } from "./iteration.ts";
import type { Decision } from "./judge.ts";
import { reviewFocus } from "./review_work.ts";
import { failuresAtStart, isUntouchedByHand, withWorkByHand } from "./since_first_attempt.ts";
import { taskPrompt } from "./task_prompt.ts";
import { type AttemptTerms, taskTerms } from "./task_terms.ts";

const QUESTION = "Does the change do what its task asks, for every input that the requirement covers? " +
  "Other tasks build the rest of the plan, so what is only theirs is not missing here.";

/** Claims a task of the plan, and gives the attempt that logs its way to a commit, a rejection or an escalation. */
export async function claimTask(at: Iteration): Promise<Attempt> {
  const { session, journal, plan, task, attempt, site, packages } = at;
  const { store } = session.context.workspace;
  const { head } = site.tip;
  const [began, checksBefore] = [performance.now(), session.trials.milliseconds];
  await journal.append({ event: "task_claimed", task_id: task.id, attempt, base_commit: head });
  await journal.project();
  const base = await withoutRecords(store, head);
  const briefing = await briefingAt(session.context, base);
  const { checks } = briefing;
  let [installed, turnMs] = [plainEdits(base, base, []), 0];
  const isUntouched = await isUntouchedByHand(at, base);
  const redAtStart = isUntouched ? new Map() : await failuresAtStart(at, checks);
  const terms = (): AttemptTerms => {
    const terms = taskTerms(journal.state, plan, task, installed.files.map(({ path }) => path));
    // A task that cites no test has only its files to show that someone has done it.
    const mayBeEmpty = terms.mayBeEmpty && terms.cited.length > 0;
    const wasRejectedFor = (id: string): boolean =>
      !isUntouched && !redAtStart.has(id) && terms.wasRejectedFor(id);
    return { ...terms, wasRejectedFor, ...isUntouched && { mayBeEmpty } };
  };

  /** nox's own time is whatever went neither to an agent nor to a check. */
  const judgement = ({ gates, review }: Decision): JudgementFields => {
    const agent = Math.round(turnMs + (review?.milliseconds ?? 0));
    const checks = Math.round(session.trials.milliseconds - checksBefore);
    const timing_ms = {
      agent,
      checks,
      nox: Math.max(0, Math.round(performance.now() - began) - agent - checks),
    };
    const review_cost_usd = review?.costUsd ?? null;
    return { task_id: task.id, attempt, proof_id: at.iterationId, gates, review_cost_usd, timing_ms };
  };

  return {
    async obtain() {
      const { isRedone } = progressOf(journal.state, task.id);
      if (!isRedone && await isAlreadyGreen(at, terms(), base, checks)) {
        if (terms().mayBeEmpty) return { edits: plainEdits(base, base, []) };
        const detail =
          "its tests pass before any work; if the work is there, a retry verifies it as it stands";
        return await escalateTask(at, { reason: "already_green", category: null, detail });
      }
      const got = task.install ? await packages.install(task, base) : installed;
      if ("problem" in got) {
        return await escalateTask(at, { reason: "install_failed", category: null, detail: got.problem });
      }
      installed = got;
      const history = await historyOf(store, journal.state, plan, task, base);
      const turn = await dispatch(at, {
        label: task.id,
        stage: task.type,
        prompt: taskPrompt(plan, task, briefing, history),
        tree: base,
        setup: checks.setup,
        ignored: site.tip.ignored,
        installed: packages.folders,
        patch: history.previous?.isContinued
          ? history.previous.patch
          : installed.files.length > 0
          ? await patchOf(store, installed)
          : undefined,
      });
      turnMs = turn.milliseconds;
      return turn;
    },
    async giveUp({ report: { outcome, category, detail }, edits }) {
      return (outcome === "test_wrong" ? await disputeTests(at, detail) : undefined) ??
        await escalateTask(at, { reason: outcome, category, detail }, { edits, checks, terms: terms() });
    },
    async place(made) {
      if (journal.state.landing) {
        return { kind: "returned", detail: "an earlier task could not be committed" };
      }
      const tip = site.tip.head;
      const edits = tip === head ? made : await rebased(store, made, await withoutRecords(store, tip));
      const { proofs } = progressOf(journal.state, task.id);
      if (!edits) return { kind: "returned", detail: "another task has changed the same files" };
      const [focus, byHand] = [reviewFocus(QUESTION, plan, [task]), await withWorkByHand(at, edits)];
      return { label: task.id, tip, edits, proofs, terms: terms(), focus, byHand };
    },
    accept: (edits, decision) => acceptTask(at, edits, decision, () => judgement(decision)),
    async reject(edits, decision) {
      const { gates, failure: summary, isEnvironment } = decision;
      const attempts_remaining = Math.max(0, task.max_attempts - attempt);
      const failed_gates = gates.filter(({ status }) => status === "failed").map(({ name }) => name);
      await journal.append({
        event: "task_rejected",
        ...judgement(decision),
        failed_gates,
        attempts_remaining,
        proofs: proofsToKeep(decision.review?.findings),
        summary,
      });
      await journal.project();
      if (attempts_remaining > 0 && !isEnvironment) return { kind: "rejected", detail: summary };
      const reason = isEnvironment ? "environment_broken" : "attempts_exhausted";
      return await escalateTask(at, { reason, category: null, detail: summary }, {
        edits,
        checks,
        terms: terms(),
      });
    },
  };
}

async function isAlreadyGreen(
  { session: { context, trials } }: Iteration,
  terms: AttemptTerms,
  base: string,
  checks: Checks,
): Promise<boolean> {
  if (terms.kind !== "implementation" || checks.test === null) return false;
  const run = await placeCited(
    context.workspace.store,
    base,
    terms,
    await trials.tests("the base", base, checks),
  );
  return terms.cited.every((selector) => passes(selector, run));
}

async function dispatch(at: Iteration, job: Assignment): Promise<TurnResult> {
  const { session, journal, task: { id: task_id }, iterationId } = at;
  const files = iterationFiles(iterationId);
  await writeRecord(journal.root, files.prompt, job.prompt);
  await journal.append({
    event: "prompt_dispatched",
    task_id,
    prompt_path: files.prompt,
    prompt_sha256: sha256(job.prompt),
  });
  const turn = await implement(session, job);
  if ("work" in turn) await savePatch(at, files.patch, turn.work.edits);
  if (turn.unfinished) await savePatch(at, files.unfinished, turn.unfinished);
  const { outcome, summary } = "work" in turn
    ? turn.work.report
    : { outcome: turn.failure.reason, summary: turn.failure.detail };
  await journal.append({
    event: "turn_completed",
    task_id,
    outcome: "work" in turn && turn.unfinished ? "cut_off" : outcome,
    summary,
    cost_usd: turn.costUsd,
    unfinished: turn.unfinished && true,
  }, session.crew.agent.label);
  return turn;
}
