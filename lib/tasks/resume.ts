import { detectChecks } from "../checks/detect_checks.ts";
import { escapeName } from "../core/plain_text.ts";
import { Refusal } from "../core/refusal.ts";
import { shellQuote } from "../core/wording.ts";
import { isAncestor, shortId } from "../git/revisions.ts";
import { harnessSandbox, requireCodeCanRun } from "../process/sandbox.ts";
import type { Context } from "../workspace/context.ts";
import { requireIdentity } from "./land/commit.ts";
import { claimBranch, type Destination, destinationOf } from "./land/destination.ts";
import { commitHolding, lacksWork, land } from "./land/landing.ts";
import { requireHead, requireSettled } from "./land/user_tree.ts";
import type { Journal } from "./log/journal.ts";
import type { State } from "./log/state.ts";
import { requireApproved } from "./plan/approval.ts";
import type { Plan } from "./plan/plan.ts";
import { releaseClaims } from "./plan_backlog.ts";

/** Refuses a run that could not commit, finishes what a killed one left, and gives the approved plan. */
export async function resume(
  context: Context,
  journal: Journal,
  branch: string | null,
): Promise<{ plan: Plan; destination: Destination }> {
  const { repository } = context;
  const { state } = journal;
  requireCodeCanRun(harnessSandbox(context.sandbox), "A task");
  const head = await requireHead(repository);
  const beginAgain = branch === null ? undefined : await claimBranch(context, state, branch);
  const destination = destinationOf(context, branch, head);
  const tip = branch === null || beginAgain ? head : (await destination.read()).head;
  await requireEarlierWork(context, state, branch, tip);
  // Before recovery too: a log that someone else wrote must not be able to ask for a commit.
  const plan = await requireApproved(context, state, await detectChecks(context, tip));
  await Promise.all([branch === null && requireSettled(repository), requireIdentity(context)]);
  await beginAgain?.();

  const meantFor = state.lastRun?.branch ?? null;
  if (state.landing && meantFor !== branch) {
    throw new Refusal(
      "invalid_config",
      "wrong-state",
      `${state.landing.task_id} was verified for ${placeName(meantFor)}, and is not yet committed`,
      meantFor === null
        ? "Run once without --branch."
        : `Run with --branch ${shellQuote(escapeName(meantFor))}.`,
    );
  }
  const obstacle = await land(
    context,
    journal,
    destinationOf(context, branch, state.landing?.base_commit ?? head),
  );
  if (obstacle) context.warnings.push(obstacle);
  await releaseClaims(journal, "its run was killed");
  if (state.openRun !== null) await journal.append({ event: "run_aborted", run_id: state.openRun });
  await journal.project();
  return { plan, destination };
}

/** The log calls tasks verified wherever they were committed, so a run must build on them. */
async function requireEarlierWork(
  { workspace: { store } }: Context,
  { landed }: State,
  branch: string | null,
  tip: string,
): Promise<void> {
  if (landed === null) return;
  const isUnder = await isAncestor(store, landed.commit, tip);
  if (isUnder || await commitHolding(store, tip, landed.verified)) return;
  // On their own branches people squash nox's commits and edit on, so there only its plain absence counts.
  if (branch === null && landed.branch === null && !await lacksWork(store, tip, landed.verified)) return;
  const [commit, name] = [shortId(landed.commit), shellQuote(escapeName(landed.branch ?? ""))];
  throw new Refusal(
    "invalid_config",
    "wrong-state",
    `${landed.verified.task_id} was committed on ${placeName(landed.branch)} as ${commit}, which ${
      branch === null ? "HEAD" : placeName(branch)
    } does not have`,
    landed.branch === null || landed.branch === branch
      ? `Merge ${commit} into it, or start again with \`nox plan --from <file>\`.`
      : `Go on with --branch ${name}, or merge that first.`,
  );
}

function placeName(branch: string | null): string {
  return branch === null ? "your own branch" : `the branch ${escapeName(branch)}`;
}
