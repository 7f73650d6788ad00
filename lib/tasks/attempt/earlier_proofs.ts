// A reviewer need not find a defect twice. What it has proved is replayed until it no longer fails.
import { MASK } from "../../core/credentials.ts";
import { type Finding, isProven, showsDefect } from "../../core/finding.ts";
import { oneLine } from "../../core/plain_text.ts";
import type { Change } from "../../git/change.ts";
import { openProver } from "../../replay/prover.ts";
import type { Context } from "../../workspace/context.ts";

const MAX_KEPT = 10;
const MAX_KEPT_CHARACTERS = 100_000;

export type Replayed = Record<"failing" | "passing" | "unknown", Finding[]>;

/** The proven ones among a review's findings, as far as a line of the log should hold them. A masked one would not replay. */
export function proofsToKeep(findings: readonly Finding[] = []): Finding[] | undefined {
  const kept = findings.filter((each) =>
    isProven(each) && JSON.stringify(each).length <= MAX_KEPT_CHARACTERS &&
    !JSON.stringify(each.reproduction).includes(MASK)
  );
  return kept.length > 0 ? kept.slice(0, MAX_KEPT) : undefined;
}

/** Of those with one reproduction, the last stands for all. */
export async function replayed(
  context: Context,
  change: Change,
  earlier: readonly Finding[],
): Promise<Replayed> {
  const prover = openProver(context, change);
  const all: Replayed = { failing: [], passing: [], unknown: [] };
  for (const finding of new Map(earlier.map((each) => [JSON.stringify(each.reproduction), each])).values()) {
    const proof = finding.reproduction && await prover.replay(finding.reproduction);
    all[showsDefect(proof) ? "failing" : proof?.status === "not-reproduced" ? "passing" : "unknown"].push(
      finding,
    );
  }
  return all;
}

/** A warning for each proof that is not shown to be mended. */
export function unmended({ failing = [], unknown = [] }: Partial<Replayed>): string[] {
  const named = ({ id, title }: Finding): string =>
    `${id} (${oneLine(title, 100)}), which a reviewer had proved,`;
  return [
    ...failing.map((finding) => `${named(finding)} still fails`),
    ...unknown.map((finding) => `${named(finding)} could not be replayed`),
  ];
}
