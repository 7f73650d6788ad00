import { maskCredentials } from "../../core/credentials.ts";
import type { Finding } from "../../core/finding.ts";
import type { Waiver } from "../../core/waiver.ts";
import type { Change } from "../../git/change.ts";
import { currentBranch } from "../../git/revisions.ts";
import { dismissedAmong, type LedgerEntry, type Owner, readLedger, updateLedger } from "./ledger.ts";

/** What stands in a ledger entry's `review` for a finding of a gate. */
const VERIFY = "verify";
const MAX_REMEMBERED = 50;

export function isFromGate({ review }: LedgerEntry): boolean {
  return review === VERIFY;
}

export async function dismissalsIn(owner: Owner): Promise<Waiver[]> {
  return (await readLedger(owner)).filter((entry) => isFromGate(entry) && entry.state === "dismissed")
    .map(({ finding, why }) => ({ id: finding.id, by: "dismissal", why }));
}

/** Gates say everything anew each time, so these findings take the place of the branch's earlier ones. */
export async function rememberGateFindings(
  owner: Owner,
  change: Change,
  findings: readonly Finding[],
): Promise<void> {
  const open = findings.filter(({ dismissed }) => !dismissed).slice(0, MAX_REMEMBERED);
  const isOpen = (entry: LedgerEntry): boolean => isFromGate(entry) && entry.state === "open";
  if (open.length === 0 && !(await readLedger(owner)).some(isOpen)) return;
  const branch = await currentBranch(owner.repository, change.tip);
  const seen = {
    state: "open",
    why: null,
    review: VERIFY,
    updated_at: "",
    base: change.base.commit,
    tip: change.tip,
    branch,
  } as const;
  await updateLedger(
    owner,
    (entries) => {
      const dismissed = dismissedAmong(entries);
      return open.filter(({ id }) => !dismissed.has(id))
        .map((finding) => ({ finding: { ...finding, title: maskCredentials(finding.title) }, ...seen }));
    },
    (entry) => isOpen(entry) && entry.branch === branch,
  );
}
