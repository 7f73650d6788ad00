import { isProven } from "../../core/finding.ts";
import { dismissedAmong, type LedgerEntry } from "./ledger.ts";
import type { Report } from "../report.ts";

export interface Tally {
  reviewer: string;
  runs: number;
  claimed: number;
  proven: number;
  dismissed: number;
}

/** How each reviewer's claims have fared. A claim that it repeats in later reviews counts once. */
export function tallyReviewers(reports: readonly Report[], ledger: readonly LedgerEntry[]): Tally[] {
  const dismissed = dismissedAmong(ledger);
  const runs = reports.flatMap((report) => report.runs);
  return [...Map.groupBy(runs, (run) => run.reviewer)].map(([reviewer, own]) => {
    const claims = own.flatMap((run) => run.findings).filter(({ origin }) => origin === "harness");
    const ids = new Set(claims.map(({ id }) => id));
    return {
      reviewer,
      runs: own.length,
      claimed: ids.size,
      proven: new Set(claims.filter(isProven).map(({ id }) => id)).size,
      dismissed: ids.intersection(dismissed).size,
    };
  }).sort((a, b) => a.reviewer.localeCompare(b.reviewer));
}
