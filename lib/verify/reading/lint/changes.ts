// Which of a linter's errors came or went with a change.
import { type EditedFile, isWithinSpans } from "../edited_file.ts";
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

/** Whether the code of an error is that of an old one, in another file or with the name that it is about replaced. */
function follows(error: string, old: string, files: readonly EditedFile[]): boolean {
  const [now, was] = [editedCode(error, files, "after"), editedCode(old, files, "before")];
  const [name = "", oldName = ""] = [error, old].map((text) => text.match(QUOTED)?.[0].slice(1, -1));
  return now !== undefined && now === was?.replace(/[\w$]+/g, (word) => word === oldName ? name : word);
}

/** The line that an error is at, if the change brought it or took it away. */
function editedCode(
  error: string,
  files: readonly EditedFile[],
  side: "before" | "after",
): string | undefined {
  const { file: wanted, line = 0 } = placeIn(error, files);
  const file = files.find(({ path }) => path === wanted);
  const isEdited = file?.hunks.some((hunk) => isWithinSpans(line, [side === "after" ? hunk.new : hunk.old]));
  return isEdited ? file?.[side]?.lines[line - 1]?.trim() : undefined;
}

/** An old error moves with its file, and one that names a module follows its package to a new name. */
function withNewPaths(printed: string, files: readonly EditedFile[]): string {
  const moved = new Map(files.map(({ before, path }) => [before?.path, path]));
  const packages = new Map(files.flatMap(renamedFolders));
  return printed.replace(/[\w@.\/-]+/g, (word) => {
    const starts = [0, ...[...word.matchAll(/\//g)].map(({ index }) => index + 1)];
    const start = starts.find((at) => moved.has(word.slice(at)));
    if (start !== undefined) return word.slice(0, start) + moved.get(word.slice(start));
    return word.replace(/^\w+(?=\.\w)/, (name) => packages.get(name) ?? name);
  });
}

function renamedFolders({ before, path }: EditedFile): [string, string][] {
  const [old, now] = [before?.path.split("/") ?? [], path.split("/")];
  return old.length === now.length
    ? old.slice(0, -1).map((name, at): [string, string] => [name, now[at] ?? name]).filter(([was, is]) =>
      was !== is
    )
    : [];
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
