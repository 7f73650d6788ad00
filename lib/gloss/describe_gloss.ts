import { escapeName, oneLine, plainText } from "../core/plain_text.ts";
import { count } from "../core/wording.ts";
import { hazardOf } from "../workspace/neutralized.ts";
import type { Coverage, Slice } from "./coverage.ts";
import type { Annotation } from "./gloss.ts";

const MAX_EXCERPT_WIDTH = 160;
const MAX_SLICES = 200;

/** One gloss for a reviewer. The author's words are JSON strings; each slice shows `excerpt` lines at most. */
export function describeGloss(annotation: Annotation, coverage: Coverage, excerpt: number): string[] {
  const { task, summary, attention, alternatives, risks } = annotation;
  const slices = (list: readonly Slice[]): string[] => [
    ...list.slice(0, MAX_SLICES).flatMap((slice) => describeSlice(slice, excerpt)),
    ...(list.length > MAX_SLICES ? [`  and ${count(list.length - MAX_SLICES, "more hunk")}`] : []),
  ];
  return [
    ...fields({ task, summary, attention }),
    ...coverage.groups.flatMap(({ group: { id, hunks: _, ...claims }, slices: claimed, lost }) => [
      "",
      `group ${quoted(id)}`,
      ...fields(claims).map((line) => `  ${line}`),
      ...slices(claimed),
      ...(lost.length > 0 ? [`  cites hunks that are not in the diff: ${quoted(lost)}`] : []),
    ]),
    "",
    ...section("changes that no group claims", slices(coverage.unannotated)),
    ...section("alternatives rejected", alternatives.map((alternative) => `  ${quoted(alternative)}`)),
    ...section("risks listed", risks.map((risk) => `  ${quoted(risk)}`)),
  ];
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [`${title}: none`] : [`${title}:`, ...lines];
}

function fields(values: Record<string, unknown>): string[] {
  return Object.entries(values).filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}: ${quoted(value)}`);
}

function quoted(value: unknown): string {
  // The outer pass is for the keys of an object, which a replacer cannot change.
  return plainText(
    JSON.stringify(value, (_, part: unknown) => typeof part === "string" ? plainText(part) : part),
  );
}

function describeSlice({ hunk, ranges, changed }: Slice, excerpt: number): string[] {
  const numbers = ranges?.map(([first, last]) => first === last ? first : `${first}-${last}`).join(",");
  const from = hunk.oldFile === null ? "" : ` (was ${escapeName(hunk.oldFile)})`;
  const place = hunk.changed.length === 0
    ? "(no lines: a binary, a rename or a mode)"
    : `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`;
  const heading = `  ${hunk.id}${numbers ? `:${numbers}` : ""} ${escapeName(hunk.file)}${from} ${place}` +
    (changed ? " (changed since the gloss was written)" : "");
  if ([hunk.file, hunk.oldFile ?? hunk.file].some(hazardOf)) return [`${heading} (content withheld)`];
  if (excerpt === 0) return [heading];

  const runs = ranges ?? [[1, hunk.changed.length]];
  const total = runs.reduce((sum, [first, last]) => sum + last - first + 1, 0);
  const shown = runs.flatMap(([first, last]) =>
    hunk.changed.slice(first - 1, Math.min(last, first + excerpt))
  )
    .slice(0, excerpt).map((line) => `    ${line[0]} ${oneLine(line.slice(1), MAX_EXCERPT_WIDTH)}`);
  return [heading, ...shown, ...(total > excerpt ? [`    … ${count(total - excerpt, "more line")}`] : [])];
}
