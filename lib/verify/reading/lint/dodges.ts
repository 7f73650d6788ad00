// Edits that can take an error out of a checker's sight without mending it.
import { posix } from "node:path";
import { escapeName, oneLine } from "../../../core/plain_text.ts";
import type { Definition, Span } from "../../../languages/source.ts";
import { type EditedFile, type Hunk, isWithinSpans, linesOf } from "../edited_file.ts";

const UNTYPED =
  /\bas (?:any|unknown|never)\b|<any>|: any\b|\bcast\(\s*["']?(?:\w+\.)?Any\b|(?::|->) (?:\w+\.)?Any\b/;
const ANNOTATED = /^\s*(?:async )?def .*(?:->|\w: )/;
/** These have honest uses, so only an error that they hide makes them news. */
const DIRECTIVE =
  /^\/\/(?:go:| \+)build\b|\/\* ?globals? |^declare (?:const|let|var|function|module)\b|rustfmt::skip|prettier-ignore|# ?fmt: ?(?:off|skip)|clang-format off/;
const STUB = /\.(?:pyi|d\.[cm]?ts)$/;
const TYPE_ASSERTION =
  /\b(?:expect(?:TypeOf|Type|Error|Assignable)|assert_?[tT]ype)\b|\.toEqualTypeOf\b|@ts-expect-error/;

/** A file with its comments, or its code alone. */
type Text = { lines: readonly string[] } | null | undefined;

export interface Dodge {
  file: string;
  line?: number;
  /** What was done, to follow "after". */
  text: string;
  /** Whether it could hide the base's error at this line of the file that now has this path. */
  hides(path: string, line: number): boolean;
}

export function dodgesIn(files: readonly EditedFile[]): Dodge[] {
  const code = files.filter(({ path, before, after }) => (after ?? before)?.source || STUB.test(path));
  const added = code.filter(({ before }) => !before);
  const deleted = new Set(files.filter(({ after }) => !after).map(({ path }) => stemOf(path)));
  return [
    ...code.filter(({ before, after }) => before && after)
      .flatMap((file) => [...moved(file), ...file.hunks.flatMap((hunk) => edited(file, hunk))]),
    ...added.flatMap(({ path }) => standingIn(path, deleted)),
    ...takingCode(added, code),
  ];
}

function moved(file: EditedFile): Dodge[] {
  const [from, to] = [posix.parse(file.before?.path ?? ""), posix.parse(file.path)];
  // Settings leave files out by their folder, or by an ending such as `.min.js`.
  if (from.dir === to.dir && from.base.replace(/^[^.]*/, "") === to.base.replace(/^[^.]*/, "")) return [];
  const losesTypes = /ts/.test(from.ext) && /js/.test(to.ext);
  const text = `its file became ${escapeName(file.path)}`;
  return [{
    file: file.path,
    text,
    hides: (path, line) => path === file.path && (losesTypes || isUntouched(file, line)),
  }];
}

/** A new stub that checkers read in place of a module, or JavaScript in place of TypeScript. */
function standingIn(file: string, deleted: ReadonlySet<string>): Dodge[] {
  const replaces = STUB.test(file) || (/\.[cm]?jsx?$/.test(file) && deleted.has(stemOf(file)));
  const text = `${escapeName(file)} took its file's place`;
  return replaces ? [{ file, text, hides: (path) => stemOf(path) === stemOf(file) }] : [];
}

function stemOf(path: string): string {
  return path.replace(/(?:\.d)?\.\w+$/, "");
}

/** New files with functions that another folder had. */
function takingCode(added: readonly EditedFile[], files: readonly EditedFile[]): Dodge[] {
  const keyOf = ({ name, tokens }: Definition): string => [name, ...tokens].join(" ");
  const homes = new Map(
    added.flatMap(({ path, after }) =>
      after?.source?.definitions.map((each) => [keyOf(each), path] as const) ?? []
    ),
  );
  return files.flatMap(({ path: from, before }) =>
    before?.source?.definitions.filter(({ start, end }) => homes.size > 0 && end > start).flatMap(
      (definition): Dodge[] => {
        const file = homes.get(keyOf(definition));
        if (file === undefined || posix.dirname(file) === posix.dirname(from)) return [];
        const text = `\`${definition.name}\` moved to ${escapeName(file)}`;
        return [{ file, text, hides: (path, line) => path === from && isWithinSpans(line, [definition]) }];
      },
    ) ?? []
  );
}

function edited(file: EditedFile, hunk: Hunk): Dodge[] {
  const { path: own, before, after } = file;
  const having = (pattern: RegExp, text: Text, span: Span): number[] =>
    linesOf(span).filter((line) => pattern.test(text?.lines[line - 1] ?? ""));
  const gained = (pattern: RegExp, old: Text, now: Text): number | undefined =>
    having(pattern, now, hunk.new)[having(pattern, old, hunk.old).length];
  const dodge = (line: number, hides: (line: number) => boolean): Dodge[] => [{
    file: own,
    line,
    text: `line ${line} became \`${oneLine(after?.lines[line - 1] ?? "", 80)}\``,
    hides: (path, at) => path === own && hides(at),
  }];

  const directive = gained(DIRECTIVE, before, after);
  if (directive) return dodge(directive, (line) => isUntouched(file, line));
  const around = before?.source?.definitions.findLast((each) => isWithinSpans(hunk.old.start, [each]));
  const untyped = gained(UNTYPED, before?.source, after?.source);
  if (untyped) {
    return dodge(
      untyped,
      (line) =>
        isWithinSpans(line, [hunk.old]) ||
        (isWithinSpans(line, around && [around]) && isUntouched(file, line)),
    );
  }
  const [bare] = having(/^\s*(?:async )?def \w+\([^:]*\):/, after, hunk.new);
  return bare && around && having(ANNOTATED, before, hunk.old).includes(around.start)
    ? dodge(bare, (line) => isWithinSpans(line, [around]) && isUntouched(file, line))
    : [];
}

function isUntouched({ hunks }: EditedFile, line: number): boolean {
  return !isWithinSpans(line, hunks.map(({ old }) => old));
}

/** The base's lines of each edit to a test's assertions about types, which only a type checker runs. */
export function editedTypeTests({ role, before, after, hunks }: EditedFile): Span[] {
  if (role !== "test" || !before || before.path !== after?.path) return [];
  return hunks.map(({ old }) => old).filter(({ start, end }) =>
    TYPE_ASSERTION.test(before.lines.slice(start - 1, end).join(""))
  );
}
