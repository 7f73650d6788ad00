import { placeOf } from "../core/finding.ts";
import { withoutLogCommands } from "../core/plain_text.ts";
import type { LedgerEntry } from "../review/findings/ledger.ts";
import type { Rechecked } from "../review/findings/recheck.ts";
import { labelled } from "./labelled_text.ts";
import { UNTRUSTED } from "./review_wording.ts";
import { renderTable } from "./table.ts";
import { findingLines, proofLines, recipeLines } from "./text.ts";

const RESULTS: Record<Rechecked["result"], string> = {
  "fixed": "fixed: its reproduction passes now",
  "still-fails": "open: its reproduction still fails",
  "could-not-tell": "not rechecked: no reproduction ran to a result",
  "other-branch": "not rechecked: it was found on another branch; name its id to replay it here",
};

const STILL_FAILS: Partial<Record<LedgerEntry["state"], string>> = {
  fixed: "reopened: its reproduction fails again",
  dismissed: "dismissed: its reproduction still fails",
  withdrawn: "withdrawn: its reproduction fails now",
};

export function renderEntries(entries: readonly LedgerEntry[]): string {
  const rows = entries.map(({ finding, state, why }) => [
    finding.id,
    state,
    finding.severity,
    finding.proof?.status ?? "-",
    placeOf(finding) ?? "-",
    why === null ? finding.title : `${finding.title} (${why})`,
  ]);
  return withoutLogCommands(renderTable(["finding", "state", "severity", "proof", "where", "title"], rows));
}

export function renderEntry({ finding, state, why, review }: LedgerEntry): string {
  return withoutLogCommands([
    ...finding.origin === "nox" ? [] : [UNTRUSTED, ""],
    ...findingLines(finding),
    ...recipeLines(finding),
    ...labelled("state", why === null ? state : `${state} (${why})`, 1),
    ...labelled("review", review, 1),
  ].join("\n"));
}

export function renderRechecks(results: readonly Rechecked[]): string {
  return withoutLogCommands(
    results.flatMap(({ entry: { finding, state }, result, proof }) => [
      `${finding.id} ${finding.title}`,
      `    ${result === "still-fails" && STILL_FAILS[state] || RESULTS[result]}`,
      ...proof && result !== "fixed"
        ? proofLines(proof, 1)
        : proof?.detail
        ? labelled("note", proof.detail, 1)
        : [],
    ]).join("\n"),
  );
}
