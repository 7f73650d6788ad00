import type { TreeObject } from "../../git/store.ts";
import type { Source, Span } from "../../languages/source.ts";

/** A file on one side of a change. */
export interface Version extends TreeObject {
  path: string;
  /** With their ends, and their bytes even where they are not UTF-8. None for a binary or huge file. */
  lines: string[];
  /** Undefined when it has no grammar or does not parse. */
  source: Source | undefined;
}

/** Lines of the old file that became lines of the new. An empty span ends just before it starts. */
export interface Hunk {
  old: Span;
  new: Span;
}

/** `test` is a test or something that only tests use. `settings` are of checks or of dependencies. */
export type Role = "source" | "test" | "settings" | "document";

/** One file on both sides of a change. A moved file has two paths. */
export interface EditedFile {
  path: string;
  role: Role;
  before: Version | null;
  after: Version | null;
  hunks: Hunk[];
}

export function isWithinSpans(line: number, spans: readonly Span[] = []): boolean {
  return spans.some(({ start, end }) => start <= line && line <= end);
}

export function linesOf({ start, end }: Span): number[] {
  return Array.from({ length: end - start + 1 }, (_, at) => start + at);
}

/** The code of a file, either its inline tests or the rest. With no grammar every line is code. */
export function codeOf(version: Version | null, part: "tests" | "rest" = "rest"): string[] {
  if (!version?.source) return part === "rest" ? version?.lines ?? [] : [];
  const { lines, testRegions } = version.source;
  return lines.filter((text, at) => text !== "" && isWithinSpans(at + 1, testRegions) === (part === "tests"));
}

/** Whether a source file changed in more than comments and inline tests. What does not parse is never harmless. */
export function editsSource(file: EditedFile): boolean {
  const { role, before, after } = file;
  if (role !== "source") return false;
  if (!before?.source || !after?.source || before.mode !== after.mode || before.path !== after.path) {
    return true;
  }
  return editsCode(file);
}

/** Whether its two sides differ in their code, inline tests aside. */
export function editsCode({ before, after }: EditedFile): boolean {
  return codeOf(before).join("\n") !== codeOf(after).join("\n");
}

/** Whether a test, or something that tests use, changed in more than comments. */
export function editsTests({ role, before, after }: EditedFile): boolean {
  if (role === "source") return codeOf(before, "tests").join("\n") !== codeOf(after, "tests").join("\n");
  return role === "test" && (before?.id !== after?.id || before?.path !== after?.path);
}

/** The code on both sides of every hunk. */
export function editedText({ before, after, hunks }: EditedFile): string[] {
  const within = (version: Version | null, { start, end }: Span): string[] =>
    (version?.source?.lines ?? version?.lines ?? []).slice(start - 1, end);
  return hunks.flatMap((hunk) => [...within(before, hunk.old), ...within(after, hunk.new)]).filter((text) =>
    text.trim() !== ""
  );
}

/** Names an edit, whatever else becomes of its file. */
export function editOf(file: EditedFile): string {
  const { tests = [], definitions = [] } = file.before?.source ?? {};
  const hunks = file.hunks.map((hunk) => {
    const isAround = (span: Span): boolean => isWithinSpans(hunk.old.start, [span]);
    const lines = editedText({ ...file, hunks: [hunk] }).map((text) => text.trim());
    const place = tests.findLast(isAround)?.title ?? definitions.findLast(isAround)?.name;
    return [place, hunk.old.end - hunk.old.start, lines];
  });
  return JSON.stringify([file.path, hunks.length > 0 ? hunks : file.after?.id]);
}

/** The lines of a source file that are new code, inline tests and lone brackets aside. */
export function changedLines({ before, after, hunks }: EditedFile): number[] {
  const textAt = (version: Version | null, line: number): string =>
    (version?.source?.lines ?? version?.lines)?.[line - 1] ?? "";
  return hunks.flatMap((hunk) => {
    const kept = new Set(
      hunk.old.end - hunk.old.start === hunk.new.end - hunk.new.start
        ? linesOf(hunk.new).filter((line) =>
          textAt(after, line) === textAt(before, line - hunk.new.start + hunk.old.start)
        )
        : [],
    );
    return linesOf(hunk.new).filter((line) =>
      !kept.has(line) && /[\p{L}\p{N}]/u.test(textAt(after, line)) &&
      !isWithinSpans(line, after?.source?.testRegions)
    );
  });
}

/** The change's text of a file with one hunk undone. */
export function withoutHunk({ before, after }: EditedFile, { old, new: now }: Hunk): string {
  const restored = before?.lines.slice(old.start - 1, old.end) ?? [];
  return (after?.lines ?? []).toSpliced(now.start - 1, now.end - now.start + 1, restored.join("")).join("");
}

/** One version's code with the other's inline tests in place of its own. */
export function withTestsOf(code: Version, tests: Version | null): string {
  const own = code.source?.testRegions ?? [];
  const regions = (tests?.source?.testRegions ?? [])
    .map(({ start, end }) => `${tests?.lines.slice(start - 1, end).join("").trimEnd()}\n`);
  // Regions that pair up keep their places, which matters in a nested module. The others go at the end.
  const left = new Map(tests?.source?.testRegions.map((region, at) => [at, headingOf(tests, region)]));
  const partners = own.map((region, at) => {
    const partner = own.length === regions.length
      ? at
      : left.keys().find((each) => left.get(each) === headingOf(code, region));
    return partner !== undefined && left.delete(partner) ? regions[partner] : "";
  });
  const kept = code.lines.map((text, at) => {
    const region = own.findIndex(({ start, end }) => start <= at + 1 && at + 1 <= end);
    return region === -1 ? text : own[region]?.start === at + 1 ? partners[region] : "";
  });
  return [...kept, ...left.size > 0 ? ["\n", ...left.keys().map((at) => regions[at])] : []].join("");
}

function headingOf({ source }: Version, { start, end }: Span): string {
  return source?.lines.slice(start - 1, end).join(" ").split(/[{;]/, 1)[0] ?? "";
}
