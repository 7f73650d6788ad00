// Which of a linter's errors came or went with a change.
import { type EditedFile, isWithinSpans, linesOf } from "../edited_file.ts";
import { newLintLines, withoutNumbers } from "./errors.ts";

const UP_TO_PLACE = /^.{1,500}?\.\w+(?::|[ (](?=\d))/;
const QUOTED = /'[^']*'|"[^"]*"|`[^`]*`/g;

/** The lines that only one side prints. An old error whose code was moved or renamed is in neither. */
export function lintChanges(
  printed: string,
  onBase: string,
  files: readonly EditedFile[],
  warningsCount = false,
): { added: string[]; gone: string[] } {
  const old = withNewPaths(onBase, files);
  const gone = newLintLines(old, printed, warningsCount);
  const byGist = Map.groupBy(gone, gistOf);
  const followed = new Set<string>();
  const added = newLintLines(printed, old, warningsCount).filter((line) => {
    const earlier = byGist.get(gistOf(line))?.find((each) =>
      !followed.has(each) && follows(line, each, files)
    );
    if (earlier !== undefined) followed.add(earlier);
    return earlier === undefined;
  });
  return { added, gone: gone.filter((line) => !followed.has(line)) };
}

/** What an error says, apart from where, and of which name. */
function gistOf(error: string): string {
  return withoutNumbers(error.replace(UP_TO_PLACE, "").replace(QUOTED, "").replaceAll("━", ""));
}

/** Whether the code of an error is the edited line of an old one, or has come from that one's file. */
function follows(error: string, old: string, files: readonly EditedFile[]): boolean {
  const [{ file, line = 0 }, was] = [placeIn(error, files), placeIn(old, files)];
  const [to, from] = [file, was.file].map((wanted) => files.find(({ path }) => path === wanted));
  const hunk = to?.hunks.find((each) => isWithinSpans(line, [each.new]));
  if (!to || !from || !hunk) return false;
  if (to === from) return isWithinSpans(was.line ?? 0, [hunk.old]);
  const code = to.after?.lines[line - 1]?.trim();
  return from.hunks.some(({ old }) => linesOf(old).some((at) => from.before?.lines[at - 1]?.trim() === code));
}

/** An old error moves with its file. */
function withNewPaths(printed: string, files: readonly EditedFile[]): string {
  const moved = new Map(files.map(({ before, path }) => [before?.path, path]));
  return printed.replace(/[\w@.\/-]+/g, (word) => {
    const starts = [0, ...[...word.matchAll(/\//g)].map(({ index }) => index + 1)];
    const start = starts.find((at) => moved.has(word.slice(at)));
    return start === undefined ? word : word.slice(0, start) + moved.get(word.slice(start));
  });
}

/** A linter may name a changed file from its own folder, and its name may hold any letter or a space. */
export function placeIn(printed: string, files: readonly EditedFile[]): { file?: string; line?: number } {
  const [, start = "", line] = /^(.{1,500}?\.\w+)(?::|[ (](?=\d+[:,]\d))(\d+)/m.exec(printed) ?? [];
  const named = start.trim().replace(/^\.\//, "");
  const changed = files.find(({ path }) => path === named || named.endsWith(`/${path}`)) ??
    files.find(({ path }) => path.endsWith(`/${named}`));
  const file = changed?.path ??
    named.split(/\s+(?:\.\/)?/).slice(-1).find((word) => /^\w[\w./-]*$/.test(word));
  return file ? { file, line: Number(line) } : {};
}
