import { type Finding, isProven, type Proof, type Reproduction } from "../core/finding.ts";
import { Refusal } from "../core/refusal.ts";
import { harnessSandbox, requireCodeCanRun } from "../process/sandbox.ts";
import { openProver } from "../replay/prover.ts";
import { requireFinding } from "../review/findings/ledger.ts";
import type { Context } from "../workspace/context.ts";
import { asChange, type Edits, plainEdits, withoutRecords } from "./attempt/edits.ts";
import { FixBacklog } from "./fix_backlog.ts";
import { requireIdentity } from "./land/commit.ts";
import { readUserTree, requireClean, requireSettled } from "./land/user_tree.ts";
import type { TaskGate } from "./log/events.ts";
import type { Ending } from "./ending.ts";
import { workThrough } from "./loop.ts";
import type { Session } from "./session.ts";

export interface FixResult {
  outcome: "fixed" | Exclude<Ending["reason"], "complete">;
  detail: string;
  /** Of the last attempt. */
  gates: TaskGate[];
}

/** Fixes a proven finding under a task's gates. The user's files change only once those have passed. */
export async function fixFinding(session: Session, id: string, commit: boolean): Promise<FixResult> {
  const { context } = session;
  const { store } = context.workspace;
  const { finding, reproduction } = await provenFinding(context, id);
  requireCodeCanRun(harnessSandbox(context.sandbox), "A fix");
  const user = await readUserTree(store);
  if (commit) {
    requireClean(user);
    await Promise.all([requireSettled(context.repository), requireIdentity(context)]);
  }
  const base = await withoutRecords(store, user.snapshot);
  const proof = await requireRed(context, finding, reproduction, plainEdits(base, base, []), user.head);
  const backlog = new FixBacklog(session, { context, finding, user, reproduction, proof, base, commit });
  const { reason, detail } = await workThrough(session, backlog);
  const isJudged = reason !== "budget_exhausted";
  return { outcome: reason === "complete" ? "fixed" : reason, detail, gates: isJudged ? backlog.gates : [] };
}

async function provenFinding(
  context: Context,
  id: string,
): Promise<{ finding: Finding; reproduction: Reproduction }> {
  const { finding, state } = await requireFinding(context, id);
  if (state === "dismissed") {
    throw new Refusal(
      "invalid_config",
      "wrong-state",
      `${finding.id} was dismissed`,
      `\`nox findings dismiss --undo ${finding.id}\` opens it again.`,
    );
  }
  if (isProven(finding) && finding.reproduction) return { finding, reproduction: finding.reproduction };
  throw new Refusal(
    "invalid_config",
    "wrong-state",
    `${finding.id} is not proven (${
      finding.proof?.status ?? "it has no reproduction"
    }), so nox could not tell a fix from a claim`,
    "Fix it yourself, and check the result with `nox verify`.",
  );
}

async function requireRed(
  context: Context,
  { id }: Finding,
  reproduction: Reproduction,
  none: Edits,
  tip: string,
): Promise<Proof> {
  context.host.progress(id, "replaying the reproduction");
  const proof = await openProver(context, asChange(none, id, tip)).replay(reproduction);
  // Both sides are the working tree, so this is what a steady failure looks like.
  if (proof.status === "also-on-base") return proof;
  throw proof.status === "not-reproduced"
    ? new Refusal(
      "invalid_config",
      "wrong-state",
      `the reproduction of ${id} already passes here`,
      "If it was mended, `nox findings recheck` closes it. If it is on another branch, check that out.",
    )
    : new Refusal(
      "invalid_config",
      "wrong-state",
      `${id} cannot be reproduced here: ${proof.detail}`,
      "Check out the change it was found in.",
    );
}
