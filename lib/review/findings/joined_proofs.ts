// Findings that are joined as one defect may be two. The ledger keeps every proof, and closes the finding when all pass.
import { type Finding, isProven, type Proof } from "../../core/finding.ts";
import { skipsMore } from "../../replay/printed/tally.ts";
import { isSameDefect } from "./finding_identity.ts";
import { isOpenProof, type LedgerEntry } from "./ledger.ts";

const MAX_JOINED = 8;

/** The proofs to keep behind `finding`: those of `claims` that no `listed` finding shows, and those kept so far. */
export function joinedTo(
  finding: Finding,
  { claims, listed }: { claims: readonly Finding[]; listed: readonly Finding[] },
  earlier: LedgerEntry | undefined,
): Finding[] | undefined {
  const keyOf = ({ reproduction }: Finding): string => JSON.stringify(reproduction);
  const all = new Map([
    ...claims.filter((claim) => isProven(claim) && isSameDefect(claim, finding)),
    ...earlier && isOpenProof(earlier) ? [earlier.finding, ...earlier.joined ?? []] : [],
  ].map((each) => [keyOf(each), { ...each, id: finding.id }]));
  for (const each of listed) all.delete(keyOf(each));
  return all.size > 0 ? [...all.values()].slice(0, MAX_JOINED) : undefined;
}

/** The entry with one of its proofs speaking for it. */
export function ledBy(entry: LedgerEntry, finding: Finding): LedgerEntry {
  const others = [entry.finding, ...entry.joined ?? []].filter((each) => each !== finding);
  return { ...entry, finding, joined: others.length > 0 ? others : undefined };
}

/** Replays an entry's proofs until one does not pass, and gives that one. */
export async function replayEntry(
  { finding, joined = [] }: LedgerEntry,
  replay: (finding: Finding) => Promise<Proof | null>,
): Promise<{ finding: Finding; proof: Proof | null }> {
  const proof = doubted(finding, await replay(finding));
  for (const other of proof?.status === "not-reproduced" ? joined : []) {
    const again = doubted(other, await replay(other));
    if (again?.status !== "not-reproduced") return { finding: other, proof: again };
  }
  return { finding, proof };
}

/** A pass shows no fix if the failing test was skipped for it. */
function doubted({ proof: saved }: Finding, proof: Proof | null): Proof | null {
  return proof?.status === "not-reproduced" &&
      skipsMore(saved?.change?.output ?? "", proof.change?.output ?? "")
    ? { ...proof, status: "could-not-run", detail: "it passes by skipping a test that it ran before" }
    : proof;
}
