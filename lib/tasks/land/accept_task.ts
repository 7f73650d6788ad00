import { approvalHash, grantHere } from "../plan/approval.ts";
import { keepTree } from "./commit.ts";
import { commitMessage, passedGates, wrapped } from "./commit_message.ts";
import type { Edits } from "../attempt/edits.ts";
import type { JudgementFields } from "../log/events.ts";
import type { Iteration } from "../attempt/iteration.ts";
import type { Step } from "../attempt/attempt.ts";
import type { Decision } from "../attempt/judge.ts";
import { progressOf, type State } from "../log/state.ts";
import { criteriaOf, type Plan, requirementsOf, specHash, type Task } from "../plan/plan.ts";
import { iterationFiles } from "../log/records.ts";

/** Logs an attempt that passed its gates, and commits it, unless the user has been at work meanwhile. */
export async function acceptTask(
  at: Iteration,
  edits: Edits,
  decision: Decision,
  judgement: () => JudgementFields,
): Promise<Step> {
  const { session: { context }, journal, plan, task, site } = at;
  const { head } = site.tip;
  const { store } = context.workspace;
  const disturbed = await site.disturbance();
  if (disturbed) {
    const detail = `${disturbed}, so ${task.id} was not committed; its edits are in ${
      iterationFiles(at.iterationId).patch
    }`;
    return { kind: "interference", detail };
  }

  const tree = await store.editTree(head, edits.files);
  await keepTree(store, tree, head);
  // The approval carries over to checks that the plan itself has brought about.
  await grantHere(context, approvalHash(context, plan, decision.checks));
  const { unchecked, warning } = decision;
  const gates_passed = passedGates(decision.gates);
  await journal.append({
    event: "task_verified",
    ...judgement(),
    gates_passed,
    base_commit: head,
    tree,
    message: messageFor(at, decision),
    suspended_tests: decision.suspended,
    red_before: decision.redBefore.length > 0 ? decision.redBefore : undefined,
    unchecked: unchecked || undefined,
    warning: warning || undefined,
  });
  const obstacle = await site.land();
  if (obstacle) return { kind: "interference", detail: obstacle };
  return {
    kind: "verified",
    detail: `passed ${gates_passed.join(", ")}${unchecked && `; unchecked: ${unchecked}`}${
      warning && `; warning: ${warning}`
    }`,
  };
}

function messageFor(
  { journal, plan, task, attempt, runId, iterationId }: Iteration,
  decision: Decision,
): string {
  return commitMessage({
    subject: `${task.id}: ${task.title}`,
    body: journal.state.keepsRecordsApart ? reasonsFor(journal.state, plan, task) : [],
    attempt: [attempt, task.max_attempts],
    gates: decision.gates,
    unchecked: decision.unchecked,
    warning: decision.warning,
    fields: {
      task: task.id,
      type: task.type,
      run: runId,
      proof: iterationFiles(iterationId).verdict,
      spec: specHash(plan.spec),
    },
  });
}

/** Why the commit is there, in the approved plan's words. What the agent says of it is only a claim. */
function reasonsFor(state: State, plan: Plan, task: Task): string[] {
  const { objection, isRedone, notes } = progressOf(state, task.id);
  const { install, rename_tests = [], retire_tests = [] } = task;
  const items = [
    ...criteriaOf(plan, task).map(({ statement }) => statement),
    ...install ? [`Adds ${install.packages.join(", ")}.`] : [],
    ...rename_tests.map(({ from, to }) => `Renames ${from} to ${to}.`),
    ...retire_tests.map((selector) => `Retires ${selector}.`),
  ];
  return [
    objection ? "The implementer objected to these tests, and their author has revised them." : "",
    isRedone ? "The requirement was reworded after this task was first done." : "",
    ...requirementsOf(plan, task).map(({ id, statement }) => wrapped(`${id}: ${statement}`)),
    items.map((item) => wrapped(`- ${item}`, "  ")).join("\n"),
    ...notes.map((note) => wrapped(`Decided on the way: ${note}`)),
  ].filter(Boolean);
}
