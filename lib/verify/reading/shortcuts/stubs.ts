// Code that is marked as still to be written, or has lost the mark without being written.
import { calls, examplesIn } from "../../../languages/examples.ts";
import type { Definition, Sighting, Source, Span } from "../../../languages/source.ts";
import { type EditedFile, isWithinSpans, linesOf, type Version } from "../edited_file.ts";
import { addedNames, editedSource, namedByTests } from "../new_code.ts";
import { definitionsOf } from "../vanished/removed_code.ts";

export const UNWRITTEN =
  /[nN]ot ?(?:[yY]et )?[iI]mplemented|unimplemented|UnsupportedOperation|\btodo!|\b(?:TODO|FIXME)\b/;
const GIVES_LITERAL = /^(?:return )?(?:Ok\(|Some\()?(?:["'`]([^"'`$]*)["'`]|(-?[\d.]+))[\w.()]*(?:, nil)?;?$/;
/** A docstring, or a statement that gives nothing. */
const IDLE = /^(?:"""|(?:pass|\.{3}|return(?: ?(?:\[\]|\{\}|None|null|nil|undefined|[fF]alse|[tT]rue))?);?$)/;

/** The first new function that has such a mark, works nothing out, and is named by a test of an edited file. */
export function testedStub(files: readonly EditedFile[]): (Definition & { file: string }) | undefined {
  const added = addedNames(files);
  const named = new Set(namedByTests(files));
  return editedSource(files).flatMap(({ path, after }) =>
    definitionsOf(after).filter((each) => added.has(each.name) && named.has(each.name) && isStub(after, each))
      .map((each) => ({ ...each, file: path }))
  )[0];
}

function isStub(version: Version | null, { start, end }: Span): boolean {
  const { statements = [], lines = [] } = version?.source ?? {};
  const body = statements.filter((each) => start < each.start && each.start <= end)
    .map((each) => lines[each.start - 1]?.trim() ?? "");
  return version?.lines.slice(start, end).some((line) => UNWRITTEN.test(line)) === true &&
    body.every((text) => IDLE.test(text) || GIVES_LITERAL.test(text) || UNWRITTEN.test(text));
}

/** Where such a function now reads none of its arguments, or such a line now gives a test's answer. */
export function hollowStubs({ before, after, hunks }: EditedFile, tests: readonly Source[]): Sighting[] {
  const source = after?.source;
  if (!before || !source) return [];
  return hunks.flatMap((hunk) => {
    const isMarked = (lines: readonly string[], span: typeof hunk.old): boolean =>
      linesOf(span).some((line) => UNWRITTEN.test(lines[line - 1] ?? ""));
    const written = linesOf(hunk.new).map((line) => ({ line, text: source.lines[line - 1]?.trim() ?? "" }))
      .filter(({ text }) => text !== "");
    const [first] = written;
    if (!first || !isMarked(before.lines, hunk.old) || isMarked(source.lines, hunk.new)) return [];
    if (source.ignoringInput.some((span) => isWithinSpans(first.line, [span]))) return first;
    const [isLiteral, text, figure] = written.length === 1 && GIVES_LITERAL.exec(first.text) || [];
    const routine = source.definitions.findLast((each) => isWithinSpans(first.line, [each]));
    if (!isLiteral || !routine || source.fixedResults.some(({ line }) => line === first.line)) return [];
    const isAsked = examplesIn(tests).some((example) =>
      calls(example, routine.name) && example.answer.includes(figure ?? `"${text}"`)
    );
    return isAsked ? first : [];
  });
}
