const MAX_WHOLE = 70;
const MAX_DIFFERENCE = 100;
/** Words and signs that stay on each side of the difference. */
const CONTEXT = 7;

/** Two texts side by side. Where they are long, what they share is left out, so that the difference is never cut off. */
export function contrast(old: string, now: string): [string, string] {
  if (Math.max(old.length, now.length) <= MAX_WHOLE) return [old, now];
  const [was = [], is = []] = [old, now].map((text) => text.match(/\s*(?:\\.|[\p{L}\p{N}_.]+|\S)/gu) ?? []);
  const [start, end] = sharedEnds(was, is).map((count) => Math.max(0, count - CONTEXT)) as [number, number];
  const shown = (pieces: string[]): string => {
    const middle = pieces.slice(start, pieces.length - end).join("").trim();
    const isCut = end > 0 || middle.length > MAX_DIFFERENCE;
    return `${start > 0 ? "…" : ""}${middle.slice(0, MAX_DIFFERENCE).toWellFormed()}${isCut ? "…" : ""}`;
  };
  return [shown(was), shown(is)];
}

/** How many items two lists have in common at their beginning, and then at their end. */
export function sharedEnds(old: readonly string[], now: readonly string[]): [number, number] {
  const most = Math.min(old.length, now.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === now[start]) start++;
  while (start + end < most && old.at(-1 - end) === now.at(-1 - end)) end++;
  return [start, end];
}
