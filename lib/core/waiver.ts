import type { Finding } from "./finding.ts";
import { listNames } from "./wording.ts";

/** A person's word that one finding does not count. */
export interface Waiver {
  id: string;
  /** Where the word was given: `--waive`, the base's `nox.toml`, or `nox findings dismiss`. */
  by: "flag" | "config" | "dismissal";
  why: string | null;
}

export const FINDING_ID = /^f-[0-9a-f]{10}$/;

/** Why a finding does not count, as its report says it. */
export function waivedWords({ by, why }: Waiver): string {
  const where = { flag: "on the command line", config: "in nox.toml", dismissal: "by a dismissal" }[by];
  return `Waived ${where}${why ? `: ${why}` : "."}`;
}

/** Warnings about the waivers that lifted nothing. Dismissals are left out: most are about other changes. */
export function unusedWaivers(waivers: readonly Waiver[], findings: readonly Finding[]): string[] {
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const unknown = (by: Waiver["by"]): string[] =>
    waivers.filter((waiver) => waiver.by === by && !byId.has(waiver.id)).map(({ id }) => id);
  const stale = unknown("config");
  return [
    ...unknown("flag").map((id) => `--waive ${id} names no finding of this change, so it waived nothing`),
    ...stale.length > 0 ? [`nox.toml waives ${listNames(stale, 5)}, which this run did not find`] : [],
    ...waivers.filter(({ id }) => byId.get(id)?.dismissed === false).map(({ id }) =>
      `${id} cannot be waived, so it still counts`
    ),
  ];
}
