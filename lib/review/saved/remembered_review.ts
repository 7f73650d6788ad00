import { sha256 } from "../../core/digest.ts";
import { messageOf } from "../../core/refusal.ts";
import { openRecorder } from "../../gloss/recorder.ts";
import { hasExpired, PAST_DEADLINE } from "../../process/deadline.ts";
import { holdsUntrustedCode } from "../../process/sandbox_abilities.ts";
import type { Context } from "../../workspace/context.ts";
import { assembleReport, partsOf, type ReportParts } from "../assemble_report.ts";
import { withOpenProofs } from "../findings/earlier_findings.ts";
import { withEarlierIds } from "../findings/earlier_ids.ts";
import { readLedger, setAsideIfDamaged } from "../findings/ledger.ts";
import { rememberFindings } from "../findings/remember_findings.ts";
import type { Agenda } from "../run/agenda.ts";
import { withDismissals, withWaivers } from "../findings/waived.ts";
import { targetOf } from "../prompt/material.ts";
import type { Report } from "../report.ts";
import type { SharedCheckout } from "../run/checkout.ts";
import { conductReview, proverFor } from "../run/review_change.ts";
import { recordRuns } from "./record_runs.ts";
import type { SavedReviews } from "./saved_reviews.ts";

export interface Memory {
  /** Null for a review that is not saved. */
  id: string | null;
  /** Where to look for an answer before asking any reviewer. */
  cache?: SavedReviews;
  /** Whether findings go into the ledger, and whether git-gloss notes are written. */
  ledger: boolean;
  notes: boolean;
}

/** A review that builds on earlier ones: ids and dismissals hold, and open proofs are replayed. */
export async function rememberedReview(
  context: Context,
  agenda: Agenda,
  checkout: SharedCheckout,
  memory: Memory,
): Promise<Report> {
  const { change } = agenda.material;
  const prover = proverFor(context, agenda);
  const warnings: string[] = [];
  const orWarn = (consequence: string) => (error: unknown): undefined =>
    void warnings.push(`${consequence}: ${messageOf(error)}`);

  const cached = await cachedParts(context, agenda, memory).catch(orWarn("saved reviews were not searched"));
  const { narrowed } = agenda.material.selection;
  if (memory.notes && narrowed) {
    warnings.push(
      `the review was not recorded for git-gloss: a record stands for whole commits, and ${
        narrowed.by.join(" ")
      } reviews a part`,
    );
  }
  const recorder = memory.notes && !cached && !narrowed ? await openRecorder(context, change) : undefined;
  const found = cached ?? await conductReview(context, agenda, checkout, memory.id, prover);
  const ledger = await readLedger(context).catch(async (error: unknown) => {
    const aside = memory.ledger && await setAsideIfDamaged(context).catch(() => undefined);
    const cause = aside
      ? `the findings file was damaged, so it is now ${aside} and a new one was begun`
      : error;
    return orWarn("earlier findings and dismissals were not applied")(cause);
  });
  // Without the ledger its open proofs go unreplayed, so "nothing proven" would be unfounded.
  const { parts, fixed } = ledger
    ? await withOpenProofs(context, change, withEarlierIds(found, ledger), ledger, prover)
    : { parts: { ...found, replayed: false }, fixed: [] };
  context.host.signal.throwIfAborted();

  if (memory.ledger) {
    await rememberFindings(context, change, parts, fixed).catch(
      orWarn("the findings were not saved"),
    );
  }
  const failure = parts.failure ?? (hasExpired(agenda.options.deadline) ? PAST_DEADLINE : undefined);
  if (recorder) warnings.push(...await recordRuns(recorder, parts, agenda.underinformed));
  return assembleReport(
    withWaivers({ ...parts, failure, warnings: [...parts.warnings, ...warnings] }, context.waivers),
  );
}

/** Beyond the agenda, everything on this machine that could change a reviewer's answer or a proof. */
export function cacheKey({ config, sandbox }: Context, { key, options, findings }: Agenda): string {
  const settings = options.agents.map((agent) => agent.settings);
  const rest = [
    options.shard,
    options.authoredBy,
    findings.map(({ id }) => id),
    config.checks,
    config.sandbox,
  ];
  return sha256(JSON.stringify([key, settings, holdsUntrustedCode(sandbox), sandbox.problem, rest]));
}

async function cachedParts(
  context: Context,
  agenda: Agenda,
  { cache, id }: Memory,
): Promise<ReportParts | undefined> {
  if (cache === undefined) return undefined;
  const key = cacheKey(context, agenda);
  const { reviews } = await cache.list(context.repository.commonDir);
  // An answer whose replays failed may owe that to an environment that has since been mended.
  const hit = reviews.find(({ cache_key, report }) =>
    cache_key === key && (report.replayed || !proverFor(context, agenda))
  );
  if (hit === undefined) return undefined;
  const warnings = [
    ...agenda.warnings,
    `answered from review ${hit.report.id} of ${hit.report.created_at} (--cached)`,
  ];
  const created_at = new Date().toISOString();
  return {
    // The ledger and the waivers in force decide that anew.
    ...withDismissals(partsOf(hit.report), () => false),
    id,
    created_at,
    target: targetOf(agenda.material.change, agenda.material),
    cached: true,
    duration_s: 0,
    otherFindings: agenda.findings,
    warnings,
  };
}
