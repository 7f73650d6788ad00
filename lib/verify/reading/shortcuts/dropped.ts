// What code no longer does: refuse an input, or look at one.
import type { Sighting } from "../../../languages/source.ts";
import { changedLines, type EditedFile, isWithinSpans, linesOf } from "../edited_file.ts";

const REFUSES = /\b(?:throw|raise|panic)\b|\breturn (?:.*, )?(?:err\w*|Err\w*|fmt\.Errorf)\b/;
const CONDITION = /\b(?:if|unless)\b/;
const IDLE = /^\s*(?:_ = |pass$)/;

/** Where a condition that refused some input is gone or does nothing, and the file has no other in its place. */
export function droppedChecks({ before, after, hunks }: EditedFile): Sighting[] {
  const [old = [], now = []] = [before?.source?.lines, after?.source?.lines];
  const refusals = (lines: readonly string[]): number => lines.filter((text) => REFUSES.test(text)).length;
  if (refusals(now) >= refusals(old)) return [];
  return hunks.flatMap((hunk) => {
    const lost = linesOf(hunk.old).map((line) => old[line - 1] ?? "");
    const gained = linesOf(hunk.new).map((line) => now[line - 1] ?? "").filter(Boolean);
    const isEmptied = /^\s*(?:\}|end|pass)$/.test(gained[0] ?? now[hunk.new.end] ?? "");
    const condition = [...lost, ...isEmptied ? [old[hunk.old.start - 2] ?? ""] : []]
      .find((text) => CONDITION.test(text));
    return condition && refusals(lost) > 0 && gained.every((text) => IDLE.test(text))
      ? { line: hunk.new.start, text: condition.trim() }
      : [];
  });
}

/** The functions that read an argument before, and now read none. */
export function droppedInputs(file: EditedFile): Sighting[] {
  const [old, now] = [file.before?.source, file.after?.source];
  if (!old || !now) return [];
  const changed = changedLines(file);
  return now.ignoringInput.flatMap((span) => {
    const name = now.definitions.findLast((each) => isWithinSpans(span.start, [each]))?.name;
    const named = (source: typeof old): typeof old.definitions =>
      source.definitions.filter((each) => each.name === name);
    const didRead = named(old).length === named(now).length &&
      !named(old).some((each) => old.ignoringInput.some(({ start }) => isWithinSpans(start, [each])));
    const line = changed.findLast((each) => isWithinSpans(each, [span]));
    return name && didRead && line ? { line, text: now.lines[line - 1]?.trim() ?? "" } : [];
  });
}
