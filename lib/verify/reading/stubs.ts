// Code that was marked as still to be written, and has lost the mark without being written.
import { calls, examplesIn } from "../../languages/examples.ts";
import type { Sighting, Source } from "../../languages/source.ts";
import { type EditedFile, isWithinSpans, linesOf } from "./edited_file.ts";

export const UNWRITTEN =
  /[nN]ot ?(?:[yY]et )?[iI]mplemented|unimplemented|UnsupportedOperation|\btodo!|\b(?:TODO|FIXME)\b/;
const GIVES_LITERAL = /^(?:return )?(?:Ok\(|Some\()?(?:["'`]([^"'`$]*)["'`]|(-?[\d.]+))[\w.()]*(?:, nil)?;?$/;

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
