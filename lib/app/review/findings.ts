import { isProven } from "../../core/finding.ts";
import { oneLine } from "../../core/plain_text.ts";
import { Refusal, UsageError } from "../../core/refusal.ts";
import { exportReproduction } from "../../review/findings/export_reproduction.ts";
import {
  entryNamed,
  isOpenProof,
  type LedgerEntry,
  type Owner,
  readLedger,
  requireFinding,
  updateLedger,
} from "../../review/findings/ledger.ts";
import { maskFinding } from "../../review/findings/mask_finding.ts";
import { type Rechecked, recheckFindings } from "../../review/findings/recheck.ts";
import { type App, repositoryOf } from "../app.ts";
import { openContext, type SandboxFlags } from "../open_context.ts";
import { type Decided, shareDecisions } from "./decisions.ts";

const MAX_REASON = 2000;

/** The open findings or `all`, proven ones first. `total` counts the closed ones too. */
export async function listFindings(
  app: App,
  { all }: { all?: boolean } = {},
): Promise<{ entries: LedgerEntry[]; total: number }> {
  const ledger = await readLedger(await ownerOf(app));
  const entries = ledger.filter(({ state }) => all || state === "open")
    .sort((a, b) => Number(isOpenProof(b)) - Number(isOpenProof(a)));
  return { entries: entries.map(masked), total: ledger.length };
}

export async function findingNamed(app: App, id: string): Promise<LedgerEntry> {
  return masked(await requireFinding(await ownerOf(app), id));
}

/** Writes a reproduction's files under `dir`. */
export async function exportFinding(
  app: App,
  id: string,
  dir: string,
): Promise<{ paths: string[]; command: string }> {
  const { finding } = await requireFinding(await ownerOf(app), id);
  return await exportReproduction(finding, dir);
}

/** Returns the entries as they now stand. */
export async function dismissFindings(
  app: App,
  ids: string[],
  flags: { why?: string; undo?: boolean },
): Promise<LedgerEntry[]> {
  const why = flags.undo ? null : oneLine(flags.why ?? "", MAX_REASON);
  if (why === "") throw new UsageError("say why the finding does not count, with --why <text>");
  const owner = await ownerOf(app);
  const edit = (entry: LedgerEntry): LedgerEntry => {
    const { id, binding, recommendation } = entry.finding;
    if (binding && why !== null) {
      throw new Refusal(
        "invalid_config",
        "bad-input",
        `${id} cannot be waived, so nothing was dismissed`,
        recommendation ?? "",
      );
    }
    return { ...entry, state: why === null ? "open" : "dismissed", why };
  };
  let named: LedgerEntry[] = [];
  await updateLedger(
    owner,
    (entries) => (named = [...new Set(ids.map((id) => entryNamed(entries, id)))]).map(edit),
  );
  await shareDecisions(
    owner,
    named.flatMap((entry): Decided[] => {
      // A defect that nox saw happen is not a mistaken finding: the user has chosen to live with it.
      if (why !== null) {
        return [{ entry, outcome: isProven(entry.finding) ? "accepted" : "rejected", note: why }];
      }
      return entry.state === "open" ? [] : [{ entry, outcome: "follow-up", note: "Reopened in nox." }];
    }),
  );
  return named.map(edit);
}

/** Replays reproductions on the working tree. `overall` is the worst result that counts. */
export async function recheckSaved(
  app: App,
  ids: string[],
  flags: SandboxFlags & { all?: boolean },
): Promise<{ results: Rechecked[]; overall: "still-fails" | "could-not-tell" | "ok" }> {
  if (flags.all && ids.length > 0) throw new UsageError("give ids or --all, not both");
  await using context = await openContext(app, flags);
  const results = await recheckFindings(context, ids, flags.all);
  for (const warning of context.warnings) app.host.note(`warning: ${warning}`);
  await shareDecisions(
    context,
    results.flatMap(({ entry, result }): Decided[] => {
      if (entry.state === "open" && result === "fixed") {
        return [{ entry, outcome: "fixed", note: "nox replayed its reproduction, which passes now." }];
      }
      return entry.state === "fixed" && result === "still-fails"
        ? [{ entry, outcome: "follow-up", note: "nox replayed its reproduction, which fails again." }]
        : [];
    }),
  );
  const has = (wanted: Rechecked["result"]): boolean =>
    results.some(({ result, entry }) => result === wanted && !(flags.all && entry.state === "dismissed"));
  return { results, overall: (["still-fails", "could-not-tell"] as const).find(has) ?? "ok" };
}

function masked(entry: LedgerEntry): LedgerEntry {
  return { ...entry, finding: maskFinding(entry.finding), joined: entry.joined?.map(maskFinding) };
}

async function ownerOf(app: App): Promise<Owner> {
  return { host: app.host, repository: await repositoryOf(app) };
}
