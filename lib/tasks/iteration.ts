import type { Checks } from "../checks/results.ts";
import { sha256 } from "../core/digest.ts";
import type { Failure } from "../core/outcome.ts";
import { approvalHash, grantHere } from "./approval.ts";
import { briefingAt, rejectionsOf } from "./briefing.ts";
import { keepTree } from "./commit.ts";
import { commitMessage, passedGates } from "./commit_message.ts";
import { disturbance } from "./disturbance.ts";
import { type Edits, patchOf, plainEdits, withoutRecords } from "./edits.ts";
import type { EventOf, Judgement, NewEvent } from "./events.ts";
import { passes } from "./gates/criteria_gate.ts";
import { splitByScope } from "./gates/edit_gates.ts";
import { implement, type Work } from "./implement.ts";
import type { Journal } from "./journal.ts";
import { type Judged, judgeWork } from "./judge_work.ts";
import { land } from "./landing.ts";
import { type Plan, specHash, type Task } from "./plan.ts";
import { iterationFiles, writeRecord } from "./records.ts";
import { type Rules, taskRules } from "./rules.ts";
import type { Session } from "./session.ts";
import { progressOf } from "./state.ts";
import { taskPrompt } from "./task_prompt.ts";
import { layEdits, readUserTree, type UserTree } from "./user_tree.ts";

export type Step =
  | { kind: "verified" | "rejected" | "escalated"; detail: string }
  | { kind: "interference"; detail: string }
  | { kind: "failed"; detail: string; failure: Failure };

type Escalation = Omit<NewEvent<EventOf<"task_escalated">>, "event" | "task_id">;

/** What one iteration is about. `user` is the clean tree that it starts from. */
export interface Setting {
  session: Session;
  journal: Journal;
  plan: Plan;
  task: Task;
  user: UserTree;
  runId: string;
}

/** One attempt at one task, from its claim to its commit, its rejection or its escalation. */
export class Iteration {
  readonly #began = performance.now();
  readonly #checksBefore: number;
  readonly #attempt: number;
  readonly #proofId: string;
  readonly #rules: Rules;
  #agentMs = 0;

  constructor(readonly at: Setting) {
    const { session, journal: { state }, plan, task, runId } = at;
    this.#checksBefore = session.checks.milliseconds;
    this.#attempt = progressOf(state, task.id).attempts + 1;
    this.#proofId = `${runId}/iterations/${String(session.budget.iterations).padStart(4, "0")}`;
    this.#rules = taskRules(state, plan, task);
  }

  async run(): Promise<Step> {
    const { session: { context, checks }, journal, plan, task, user } = this.at;
    await journal.append({
      event: "task_claimed",
      task_id: task.id,
      attempt: this.#attempt,
      base_commit: user.head,
    });
    await journal.project();
    const base = await withoutRecords(context.workspace.store, user.head);
    const before = task.type === "implementation" ? (await checks.baseline(base)).tests : null;
    const briefing = await briefingAt(context, base);
    if (before && this.#rules.cited.every((selector) => passes(selector, before))) {
      if (this.#rules.mayBeEmpty) return await this.#judge(plainEdits(base, base, []), [], briefing.checks);
      const detail = "its tests pass before any work; if the work is there, a retry verifies it as it stands";
      return await this.#escalate({ reason: "already_green", category: null, detail });
    }

    const work = await this.#dispatch(
      base,
      taskPrompt(plan, task, { ...briefing, rejections: rejectionsOf(journal.state, task.id) }),
    );
    if ("reason" in work) return { kind: "failed", failure: work, detail: `${work.reason}: ${work.detail}` };
    const { report: { outcome, category, detail }, edits, loginValues } = work;
    await this.#savePatch("patch", edits, edits.files);
    if (outcome === "completed") return await this.#judge(edits, loginValues, briefing.checks);
    return await this.#escalate({ reason: outcome, category, detail }, { edits, checks: briefing.checks });
  }

  async #dispatch(tree: string, prompt: string): Promise<Work | Failure> {
    const { session, journal, task: { id: task_id, type }, user } = this.at;
    const prompt_path = iterationFiles(this.#proofId).prompt;
    await writeRecord(journal.root, prompt_path, prompt);
    await journal.append({ event: "prompt_dispatched", task_id, prompt_path, prompt_sha256: sha256(prompt) });
    const turn = await implement(session, {
      label: task_id,
      stage: type,
      prompt,
      tree,
      ignored: user.ignored,
    });
    this.#agentMs += turn.milliseconds;
    const { outcome, summary } = "work" in turn
      ? turn.work.report
      : { outcome: turn.failure.reason, summary: turn.failure.detail };
    await journal.append(
      { event: "turn_completed", task_id, outcome, summary, cost_usd: turn.costUsd },
      session.crew.agent.label,
    );
    return "work" in turn ? turn.work : turn.failure;
  }

  async #judge(edits: Edits, loginValues: readonly string[], checks: Checks): Promise<Step> {
    const { session, journal, task, user } = this.at;
    const judged = await judgeWork(session, {
      label: task.id,
      tip: user.head,
      rules: this.#rules,
      edits,
      loginValues,
    });
    this.#agentMs += judged.reviewMs;
    if (judged.failure === undefined) return await this.#accept(edits, judged);
    const attempts_remaining = Math.max(0, task.max_attempts - this.#attempt);
    const failed_gates = judged.gates.filter(({ status }) => status === "failed").map(({ name }) => name);
    const summary = judged.failure;
    await journal.append({
      event: "task_rejected",
      ...this.#judgement(judged),
      failed_gates,
      attempts_remaining,
      summary,
    });
    await journal.project();
    if (attempts_remaining > 0 && !judged.isEnvironment) return { kind: "rejected", detail: summary };
    const reason = judged.isEnvironment ? "environment_broken" : "attempts_exhausted";
    return await this.#escalate({ reason, category: null, detail: summary }, { edits, checks });
  }

  async #accept(edits: Edits, judged: Judged): Promise<Step> {
    const { session: { context }, journal, plan, task, user, runId } = this.at;
    const { store } = context.workspace;
    const files = iterationFiles(this.#proofId);
    const disturbed = await this.#disturbance();
    if (disturbed) {
      return {
        kind: "interference",
        detail: `${disturbed}, so ${task.id} was not committed; its edits are in ${files.patch}`,
      };
    }

    const tree = await store.editTree(user.head, edits.files);
    await keepTree(store, tree, user.head);
    // The approval carries over to checks that the plan itself has brought about.
    await grantHere(context, approvalHash(context, plan, judged.checks));
    const fields = {
      task: task.id,
      type: task.type,
      run: runId,
      proof: files.verdict,
      spec: specHash(plan.spec),
    };
    await journal.append({
      event: "task_verified",
      ...this.#judgement(judged),
      gates_passed: passedGates(judged.gates),
      base_commit: user.head,
      tree,
      message: commitMessage(
        `${task.id}: ${task.title}`,
        [this.#attempt, task.max_attempts],
        judged.gates,
        fields,
      ),
      suspended_tests: judged.suspended,
    });
    const obstacle = await land(context, journal);
    return obstacle
      ? { kind: "interference", detail: obstacle }
      : { kind: "verified", detail: `passed ${passedGates(judged.gates).join(", ")}` };
  }

  /** The edits in scope are left in the user's files, as the evidence of what went wrong. */
  async #escalate(escalation: Escalation, left?: { edits: Edits; checks: Checks }): Promise<Step> {
    const { session: { context: { workspace: { store }, warnings } }, journal, task, user } = this.at;
    const { inside = [], outside = [] } = left
      ? await splitByScope(store, this.#rules, left.edits, left.checks)
      : {};
    if (left && outside.length > 0) await this.#savePatch("rest", left.edits, outside);
    await journal.append({ event: "task_escalated", task_id: task.id, ...escalation });
    await journal.project();
    const files = iterationFiles(this.#proofId);
    const disturbed = inside.length > 0 && await this.#disturbance();
    if (disturbed) warnings.push(`${disturbed}, so the edits of ${task.id} are only in ${files.patch}`);
    else await layEdits(store, user.head, inside);
    if (outside.length > 0) {
      warnings.push(`the edits of ${task.id} outside its scope are only in ${files.rest}`);
    }
    return { kind: "escalated", detail: `${escalation.reason}: ${escalation.detail}` };
  }

  async #disturbance(): Promise<string | undefined> {
    const { session: { context: { workspace: { store } } }, journal, user } = this.at;
    return await disturbance(store, journal, user, await readUserTree(store));
  }

  /** Patches are committed with the rest of the records, so a file that holds a login stays out of them. */
  async #savePatch(name: "patch" | "rest", { leaks }: Edits, files: Edits["files"]): Promise<void> {
    const patch = await patchOf(
      this.at.session.context.workspace.store,
      files.filter(({ path }) => !leaks.includes(path)),
    );
    await writeRecord(this.at.journal.root, iterationFiles(this.#proofId)[name], patch);
  }

  #judgement(
    { gates, reviewCostUsd }: Judged,
  ): Pick<Judgement, "task_id" | "attempt" | "proof_id" | "gates" | "review_cost_usd" | "timing_ms"> {
    const [agent, checks] = [
      Math.round(this.#agentMs),
      Math.round(this.at.session.checks.milliseconds - this.#checksBefore),
    ];
    const nox = Math.max(0, Math.round(performance.now() - this.#began) - agent - checks);
    return {
      task_id: this.at.task.id,
      attempt: this.#attempt,
      proof_id: this.#proofId,
      gates,
      review_cost_usd: reviewCostUsd,
      timing_ms: { agent, checks, nox },
    };
  }
}
