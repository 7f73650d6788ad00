import { withoutQuotes } from "./quotes.ts";

/** Quoted source, and the marks under it. They change with any edit nearby. */
const CODE_FRAME = /^\s*(?:>\s*)?(?:\d+(?: +\d+)?\s*|·+ )?[|│┃┆]|^[\s^~─-]*$/;
const TALLY =
  /^\W*(?:Found |Checked |Finished |Done |Ran )?\d+ (?:problem|error|warning|issue|offense|file|fixable)|^npm (?:error|ERR!)|^\W*(?:Found|Checked|Finished|No fixes)\b|\bfix(?:es)? (?:is |are )?available\b|Code style issues found|^All (?:checks passed|done!)|^Success: no issues|^error: could not compile |^warning: .* generated \d+ warning|^Diagnostics not shown/i;
/** ESLint's, which fail nothing unless there is a limit on them. */
const MERE_WARNING = /^\s+\d+:\d+\s+warning\s/;
const FILE_HEADING = /^\/?[\w@.-][^\s:]*\.\w+$/;

/** The lines of a linter's output that the base's does not have, whatever line numbers they moved to. */
export function newLintLines(output: string, baseOutput: string, warningsCount = false): string[] {
  const old = new Map(
    [...Map.groupBy(messages(baseOutput, warningsCount), ({ key }) => key)].map((
      [key, all],
    ) => [key, all.length]),
  );
  return messages(output, warningsCount).filter(({ key }) => {
    const left = old.get(key) ?? 0;
    old.set(key, left - 1);
    return left <= 0;
  }).map(({ line }) => line);
}

/** Whether a linter failed without saying anything about any file: it crashed, or its settings are broken. */
export function neverLinted(output: string): boolean {
  return /^[ \t]+at .*:\d+:\d+\)?$|^Traceback \(most recent call last\)|^Oops! Something went wrong|^panic: /m
    .test(output) &&
    !/^[ \t]*(?!at |File )\S+\.\w+:\d+:\d+|^[ \t]+\d+:\d+[ \t]+(?:error|warning)/m.test(output);
}

/** Whether a linter stopped listing its errors at a limit of its own. */
export function showsOnlySome(output: string): boolean {
  return /^Diagnostics not shown: \d/m.test(output);
}

/** The paths in a linter's output, less those in commands that a script echoes. */
export function pathsIn(output: string): string[] {
  return [...new Set(output.replace(/^[>$+] .*/gm, "").split(/[^\p{L}\p{N}_@./-]+/u))].filter((word) =>
    /[./]\w+$/.test(word)
  );
}

export function withoutNumbers(line: string): string {
  return line.replace(/(?<![\p{L}_\d])\d+(?:\.\d+)?(?:m?s)?/gu, "").replace(/\s+/g, " ").trim();
}

/** Where a linter names a file once above its messages, each of them takes that name. */
function messages(output: string, warningsCount: boolean): { line: string; key: string }[] {
  let heading = "";

  return withoutQuotes(output).split("\n").flatMap((line, at, lines) => {
    if (CODE_FRAME.test(line) || TALLY.test(line)) return [];
    const isHeading = FILE_HEADING.test(line);
    if (!/^\s/.test(line)) heading = isHeading ? `${line} ` : "";
    if (isHeading ? /^\s+\S/.test(lines[at + 1] ?? "") : MERE_WARNING.test(line) && !warningsCount) return [];
    return [{
      line: isHeading ? line : `${heading}${line.trim()}`,
      // Biome pads a heading to the width of the terminal.
      key: withoutNumbers(`${heading}${line}`.replaceAll("━", "")),
    }];
  });
}
