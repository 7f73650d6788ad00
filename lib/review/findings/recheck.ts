import { isProven, type Proof } from "../../core/finding.ts";
import { type Change, uncommittedChange } from "../../git/change.ts";
import { currentBranch, findCommit, treeOf } from "../../git/revisions.ts";
import { readWorkingTree } from "../../git/working_tree.ts";
import { requireCodeCanRun } from "../../process/sandbox.ts";
import { openProver, type Prover } from "../../replay/prover.ts";
import type { Context } from "../../workspace/context.ts";
import { ledBy, replayEntry } from "./joined_proofs.ts";
import { entryNamed, type LedgerEntry, readLedger, updateLedger } from "./ledger.ts";
import { closedOn, dueProofs, relationTo } from "./line_of_work.ts";
import { maskProof } from "./mask_finding.ts";

export interface Rechecked {
  entry: LedgerEntry;
  result: "fixed" | "still-fails" | "could-not-tell" | "other-branch";
  proof: Proof | null;
}

/**
 * Replays saved reproductions on the working tree, and closes those that pass. With no ids it takes every open
 * proven finding, and with `all` the closed ones too, but leaves those of other branches alone: they would pass here without being fixed.
 */
export async function recheckFindings(
  context: Context,
  ids: readonly string[],
  all = false,
): Promise<Rechecked[]> {
  const ledger = await readLedger(context);
  const named = ids.map((id) => entryNamed(ledger, id));
  const proven = ledger.filter(({ finding }) => isProven(finding));
  if (named.length + proven.length === 0) return [];
  const { store } = context.workspace;
  const tip = await findCommit(context.repository, "HEAD") ?? null;
  const branch = await currentBranch(context.repository, tip);
  const { tree } = await (await readWorkingTree(store, tip ?? undefined)).snapshot({
    untracked: true,
  });
  const work = { tip, branch, tree };
  const entries = ids.length > 0 ? named : all ? proven : await dueProofs(store, proven, work);
  if (entries.length === 0) return [];
  requireCodeCanRun(context.sandbox, "A recheck");

  const closed = new Map<string, Partial<LedgerEntry>>();
  const provers = new Map<string | null, Prover>();
  const results: Rechecked[] = [];
  for (const entry of entries) {
    const relation = ids.length > 0 ? "own" : await relationTo(store, entry, work);
    if (relation === "unrelated") {
      results.push({ entry, result: "other-branch", proof: null });
      continue;
    }
    const prover = provers.get(entry.base) ??
      openProver(context, await changeSince(context, entry.base, tip, tree));
    provers.set(entry.base, prover);
    const { finding, proof } = await replayEntry(
      entry,
      async ({ reproduction }) => reproduction && await prover.replay(reproduction),
    );
    const result = resultOf(proof);
    if (result === "fixed") closed.set(entry.finding.id, await closedOn(store, entry, work));
    results.push(
      relation !== "own" && result !== "still-fails" ? { entry, result: "other-branch", proof: null } : {
        entry: result === "still-fails" ? ledBy(entry, finding) : entry,
        result,
        proof: proof && maskProof(proof),
      },
    );
  }

  const byId = new Map(results.map((each) => [each.entry.finding.id, each]));
  await updateLedger(context, (current) =>
    current.flatMap((entry): LedgerEntry[] => {
      const { result, entry: { finding, joined } = entry } = byId.get(entry.finding.id) ?? {};
      if (entry.state === "dismissed" || (result !== "fixed" && result !== "still-fails")) return [];
      if (entry.state === "withdrawn") return [];
      return [{ ...entry, finding, joined, state: "open", ...result === "fixed" && closed.get(finding.id) }];
    }));
  // Of the closed ones that were only due another look, just those that fail again are news.
  const isAsked = all || ids.length > 0;
  return results.filter(({ entry, result }) => isAsked || entry.state === "open" || result === "still-fails");
}

function resultOf(proof: Proof | null): Rechecked["result"] {
  if (proof === null || proof.status === "could-not-run" || proof.status === "flaky") return "could-not-tell";
  return proof.status === "not-reproduced" ? "fixed" : "still-fails";
}

/** Unlike a change to review, this one may be empty: reverting is one way to fix. */
async function changeSince(
  { repository, workspace: { store } }: Context,
  since: string | null,
  tip: string | null,
  tree: string,
): Promise<Change> {
  const commit = since && (await findCommit(repository, since) ?? tip);
  const base = {
    commit,
    tree: await treeOf(store, commit),
  };
  const files = await store.changedFiles(base.tree, tree);
  return uncommittedChange({ label: "wip", base, tree, tip, files });
}
