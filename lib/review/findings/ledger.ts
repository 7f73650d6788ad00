import { join } from "node:path";
import * as z from "zod";
import { stateDirectory } from "../../config/directories.ts";
import { sha256 } from "../../core/digest.ts";
import { isProven } from "../../core/finding.ts";
import { escapeName } from "../../core/plain_text.ts";
import { messageOf, Refusal } from "../../core/refusal.ts";
import { lock, writeAtomically } from "../../process/files.ts";
import type { Context } from "../../workspace/context.ts";
import { readRecord } from "../saved/read_record.ts";
import { findingSchema, OTHER_VERSION, parseStored } from "../saved/report_schema.ts";

/** Dismissals and open proofs are kept for good. Of the rest, only this many of the latest. */
const MAX_OTHERS = 500;

const entrySchema = z.object({
  finding: findingSchema,
  state: z.enum(["open", "dismissed", "fixed", "withdrawn"]),
  /** The reason given for a dismissal. */
  why: z.string().nullable(),
  review: z.string(),
  updated_at: z.string(),
  /** Where it was last seen. */
  base: z.string().nullable(),
  tip: z.string().nullable(),
  branch: z.string().nullable(),
  /** Other reviewers' proofs of what was taken for the same defect, under its id. */
  joined: z.array(findingSchema).optional(),
  /** The other branches on which its proof held. */
  also_on: z.array(z.string()).optional(),
  /** It was in uncommitted work, so `tip` and what else descends from that may never have had it. */
  uncommitted: z.literal(true).optional(),
  /** It was fixed in a tree that lacks its quoted line. */
  line_left: z.literal(true).optional(),
  /** It was fixed with that line in place, and the lines with these digests were new beside it. */
  fix_lines: z.array(z.string()).optional(),
  /** It was fixed in work that may never be committed. */
  fix_uncommitted: z.literal(true).optional(),
});

const ledgerSchema = z.object({ version: z.literal(1), findings: z.array(entrySchema) });

/** One finding as a repository remembers it between reviews. */
export type LedgerEntry = z.output<typeof entrySchema>;

export type Owner = Pick<Context, "host" | "repository">;

export function isOpenProof({ state, finding }: LedgerEntry): boolean {
  return state === "open" && isProven(finding);
}

/** Latest first. Linked worktrees share one ledger. */
export async function readLedger(owner: Owner): Promise<LedgerEntry[]> {
  const path = ledgerPath(owner);
  try {
    const json = await readRecord(path);
    return json === undefined ? [] : parseStored(ledgerSchema, json).findings;
  } catch (error) {
    throw new Refusal(
      "invalid_config",
      "damaged-record",
      `${path} cannot be read: ${messageOf(error)}`,
      "Mend it or move it away; a review sets a damaged one aside by itself.",
    );
  }
}

/** A ledger that cannot be read dismisses nothing. */
export async function dismissedIds(owner: Owner): Promise<Set<string>> {
  return dismissedAmong(await readLedger(owner).catch(() => []));
}

export function dismissedAmong(entries: readonly LedgerEntry[]): Set<string> {
  return new Set(entries.filter(({ state }) => state === "dismissed").map(({ finding }) => finding.id));
}

/** Renames a ledger that does not parse, as after a full disk, and returns its new path. A later nox's is left. */
export async function setAsideIfDamaged(owner: Owner): Promise<string | undefined> {
  const path = ledgerPath(owner);
  using _held = await lock(`${path}.lock`, owner.host.signal);
  const json = await readRecord(path).catch((error: unknown) => {
    if (error instanceof Refusal && error.finerCause === "file-too-large") return "";
    throw error;
  });
  try {
    if (json !== undefined) parseStored(ledgerSchema, json);
    return undefined;
  } catch (error) {
    if (messageOf(error) === OTHER_VERSION && /^\{"version":\d/.test(json ?? "")) return undefined;
    const aside = `${path}.damaged-${Date.now()}`;
    await Deno.rename(path, aside);
    return aside;
  }
}

/** Stores the entries that `edit` returns, which it derives from the ledger as it is under the lock. */
export async function updateLedger(
  owner: Owner,
  edit: (entries: LedgerEntry[]) => LedgerEntry[],
  isObsolete: (entry: LedgerEntry) => boolean = () => false,
): Promise<void> {
  const path = ledgerPath(owner);
  using _held = await lock(`${path}.lock`, owner.host.signal);
  const entries = await readLedger(owner);
  const updated = edit(entries).map((entry) => ({ ...entry, updated_at: new Date().toISOString() }));
  const ids = new Set(updated.map(({ finding }) => finding.id));
  let others = 0;
  const findings = [
    ...updated,
    ...entries.filter((entry) => !ids.has(entry.finding.id) && !isObsolete(entry)),
  ]
    .filter((entry) => entry.state === "dismissed" || isOpenProof(entry) || ++others <= MAX_OTHERS);
  await writeAtomically(path, JSON.stringify({ version: 1, findings }));
}

/** The finding with this id, or with the only id that starts this way. */
export function entryNamed(entries: readonly LedgerEntry[], id: string): LedgerEntry {
  const [entry, second] = entries.filter(({ finding }) =>
    finding.id.startsWith(id) || finding.id === `f-${id}`
  );
  if (entry && !second) return entry;
  const cause = `${entry ? "more than one" : "no"} finding in this repository has the id ${escapeName(id)}`;
  throw new Refusal("invalid_config", "unknown-id", cause, "`nox findings list --all` shows the ids.");
}

export async function requireFinding(owner: Owner, id: string): Promise<LedgerEntry> {
  return entryNamed(await readLedger(owner), id);
}

function ledgerPath({ host, repository }: Owner): string {
  const name = `${sha256(repository.commonDir).slice(0, 16)}.json`;
  return join(stateDirectory(host.env, repository.root), "findings", name);
}
