import { unquotePath } from "../git/unquote_path.ts";

const FILE_START = "diff --git ";
const HUNK_START = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

export interface Position {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
}

export interface DiffHunk extends Position {
  /** The `@@` line. */
  heading: string;
  /** Each with its prefix: a space, `+`, `-` or a backslash. */
  lines: string[];
}

export interface DiffFile {
  /** The new path, or the old one for a deletion. */
  path: string;
  renamedFrom: string | null;
  /** From `diff --git` to just before the first hunk. */
  header: string[];
  hunks: DiffHunk[];
}

/** Reads git's own output with the prefixes `a/` and `b/`. The caller bounds its size. */
export function parseUnifiedDiff(diff: string): DiffFile[] {
  const files: Pick<DiffFile, "header" | "hunks">[] = [];
  for (const line of diff.split("\n")) {
    const file = files.at(-1);
    const position = line.startsWith("@@") ? positionOf(line) : undefined;
    if (line.startsWith(FILE_START)) files.push({ header: [line], hunks: [] });
    else if (position) file?.hunks.push({ ...position, heading: line, lines: [] });
    else if (line !== "") (file?.hunks.at(-1)?.lines ?? file?.header)?.push(line);
  }
  return files.map((file) => ({ ...namesOf(file.header), ...file }));
}

function positionOf(line: string): Position | undefined {
  const [, oldStart, oldLines = 1, newStart, newLines = 1] = HUNK_START.exec(line) ?? [];
  if (oldStart === undefined) return undefined;
  return {
    oldStart: Number(oldStart),
    oldLines: Number(oldLines),
    newStart: Number(newStart),
    newLines: Number(newLines),
  };
}

function namesOf(header: readonly string[]): Pick<DiffFile, "path" | "renamedFrom"> {
  const field = (name: string): string | undefined =>
    header.find((line) => line.startsWith(name))?.slice(name.length);
  const [from, to] = [field("rename from "), field("rename to ")];
  if (from && to) return { path: unquotePath(to), renamedFrom: unquotePath(from) };
  // A name may hold spaces, but without a rename the line's two halves are the same name.
  const both = field(FILE_START) ?? "";
  return { path: unquotePath(both.slice((both.length + 1) / 2)).slice("b/".length), renamedFrom: null };
}
