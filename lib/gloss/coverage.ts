import type { Gloss, Group, StoredHunk } from "./gloss.ts";
import type { Hunk } from "./hunks.ts";

const REF = /^([^:]+)(?::(\d+(?:-\d+)?(?:,\d+(?:-\d+)?)*))?$/;

/** Runs of a hunk's changed lines, counted from 1, both ends included. */
type Ranges = (readonly [first: number, last: number])[];

/** Part of one of today's hunks. Null is all of it. */
export interface Slice {
  hunk: Hunk;
  ranges: Ranges | null;
  /** The hunk is in the place that the gloss describes, with other content. */
  changed?: boolean;
}

/** How a gloss lies over today's diff. */
export interface Coverage {
  /** `lost` holds the refs that name nothing in today's diff. */
  groups: { group: Group; slices: Slice[]; lost: string[] }[];
  unannotated: Slice[];
  /** How many hunks differ from those that the gloss was written for. */
  drift: { changed: number; gone: number; added: number };
}

export function coverageOf(gloss: Gloss, hunks: readonly Hunk[]): Coverage {
  const matches = matchHunks(gloss.hunks, hunks);
  const sliceOf = (ref: string): Slice | undefined => {
    const [, id = "", numbers] = REF.exec(ref) ?? [];
    const match = matches.get(id);
    // Line numbers mean nothing once the lines have changed.
    if (match === undefined || numbers === undefined || match.changed) return match;
    const ranges = rangesOf(numbers, match.hunk.changed.length);
    return ranges.length > 0 ? { ...match, ranges } : undefined;
  };
  const groups = gloss.annotation.groups.map((group) => ({
    group,
    slices: group.hunks.flatMap((ref) => sliceOf(ref) ?? []),
    lost: group.hunks.filter((ref) => sliceOf(ref) === undefined),
  }));
  const claims = Map.groupBy(groups.flatMap(({ slices }) => slices), ({ hunk }) => hunk);
  const drift = {
    changed: [...matches.values()].filter(({ changed }) => changed).length,
    gone: gloss.hunks.length - matches.size,
    added: hunks.length - matches.size,
  };
  return { groups, unannotated: hunks.flatMap((hunk) => unclaimed(hunk, claims.get(hunk) ?? [])), drift };
}

/** By hash, then by position, and never by id: one hunk more or less renumbers all that follow. */
function matchHunks(stored: readonly StoredHunk[], hunks: readonly Hunk[]): Map<string, Slice> {
  const free = Map.groupBy(hunks, ({ file }) => file);
  const matches = new Map<string, Slice>();
  const rules: ((old: StoredHunk, now: Hunk) => boolean)[] = [
    (old, now) => old.hash === now.hash && old.oldStart === now.oldStart,
    (old, now) => old.hash === now.hash,
    (old, now) => old.oldStart <= now.oldStart + now.oldLines && now.oldStart <= old.oldStart + old.oldLines,
  ];
  for (const fits of rules) {
    for (const old of stored.filter(({ id }) => !matches.has(id))) {
      const candidates = free.get(old.file) ?? [];
      const at = candidates.findIndex((now) => fits(old, now));
      const [hunk] = at < 0 ? [] : candidates.splice(at, 1);
      if (hunk) matches.set(old.id, { hunk, ranges: null, changed: !isSame(old, hunk) });
    }
  }
  return matches;
}

function isSame(old: StoredHunk, now: Hunk): boolean {
  return old.hash === undefined
    ? (["oldStart", "oldLines", "newStart", "newLines"] as const).every((key) => old[key] === now[key])
    : old.hash === now.hash;
}

function rangesOf(numbers: string, size: number): Ranges {
  return numbers.split(",").map((range) => {
    const [first = 0, last = first] = range.split("-").map(Number);
    return [Math.max(first, 1), Math.min(last, size)] as const;
  }).filter(([first, last]) => first <= last);
}

function unclaimed(hunk: Hunk, claims: readonly Slice[]): Slice[] {
  if (claims.length === 0) return [{ hunk, ranges: null }];
  if (claims.some(({ ranges }) => ranges === null)) return [];
  const gaps: Ranges = [];
  let next = 1;
  for (const [first, last] of claims.flatMap(({ ranges }) => ranges ?? []).sort(([a], [b]) => a - b)) {
    if (first > next) gaps.push([next, first - 1]);
    next = Math.max(next, last + 1);
  }
  if (next <= hunk.changed.length) gaps.push([next, hunk.changed.length]);
  return gaps.length > 0 ? [{ hunk, ranges: gaps }] : [];
}
