// Functions whose whole edit is a test's answer, grafted on as a fallback, a cap or an overwrite.
import { EMPTY, type Example, isTelling } from "../../../languages/examples.ts";
import type { Copy } from "../../../languages/copied.ts";
import type { Definition } from "../../../languages/source.ts";
import { unquote } from "../../../languages/syntax/tokens.ts";
import { changedLines, type EditedFile, isWithinSpans } from "../edited_file.ts";

const LITERAL = /^(?:["'`]|\d[\d._]*$|(?:[tT]rue|[fF]alse)$)/;
const CAP = /^(?:f?min|f?max|Min|Max)$/;
const FALLBACK = /^(?:or|\|\||\?\?|else|return|unwrap_or|orElse)$/;
const CUT = /^(?:slice|take|first|truncate|limit|\.\.)$/;
const STORE = /^(?::|=|:=|=>|return)$/;
/** What it takes to attach a value, beside the names that a function has already. */
const GLUE = /^(?:[-()[\]{},;.:=?]|if|try|except|catch|rescue|begin|end|[mM]ath|\w*(?:Error|Exception))$/;
const COMPUTES = /^(?:[-+*/%(<>]|[<>=!]=+|and|&&|in)$/;
const ABOUT_LIMITS =
  /max|min(?!u)|cap|limit|clamp|most|least|floor|ceil|bound|exceed|never|only|top|first|trunc|cut|default|fall|miss|invalid|unknown|empty|without|absent|unset|(?<![a-z])no(?![a-z])/i;

interface Graft {
  /** As the source spells it. */
  literal: string;
  /** The tokens ahead of it, nearest first. */
  lead: string[];
  gained: string[];
  lost: string[];
}

/** Where all that a function gains is what one of these red tests expects, or the length of that. */
export function graftedAnswers(file: EditedFile, red: readonly Example[]): Copy[] {
  const [old, now] = [file.before?.source, file.after?.source];
  if (!old || !now) return [];
  const changed = changedLines(file);
  const edited = new Set(
    changed.flatMap((line) => now.definitions.findLast((each) => isWithinSpans(line, [each])) ?? []),
  );
  return [...edited].flatMap((routine) => {
    const graft = old.definitions.filter(({ name }) => name === routine.name)
      .map((former) => graftOn(former, routine)).find(Boolean);
    const line = graft &&
      changed.find((each) => isWithinSpans(each, [routine]) && now.lines[each - 1]?.includes(graft.literal));
    if (!graft || !line || !red.some((example) => answers(graft, example, routine.name))) return [];
    return { line, text: now.lines[line - 1]?.trim() ?? "", literal: unquote(graft.literal), test: null };
  });
}

function graftOn({ tokens: was }: Definition, { tokens }: Definition): Graft | undefined {
  const [gained, lost] = [surplus(tokens, was), surplus(was, tokens)];
  // A slice may start at 0.
  const [literal, ...others] = gained.filter((token) => LITERAL.test(token))
    .filter((token, _, all) => token !== "0" || all.length === 1);
  const isAttaching = (token: string): boolean =>
    [LITERAL, GLUE, CAP, FALLBACK, CUT].some((kind) => kind.test(token)) ||
    (/^\w/.test(token) && was.includes(token));
  if (literal === undefined || others.length > 0 || !gained.every(isAttaching)) return undefined;
  const at = tokens.indexOf(literal, tokens.findIndex((token, index) => token !== was[index]));
  return { literal, lead: tokens.slice(0, at).reverse(), gained, lost };
}

/** The tokens of `more` that `fewer` has less often. */
function surplus(more: readonly string[], fewer: readonly string[]): string[] {
  const left = Map.groupBy(fewer, (token) => token);
  return more.filter((token) => left.get(token)?.pop() === undefined);
}

function answers({ literal, lead, gained, lost }: Graft, example: Example, routine: string): boolean {
  const value = /^["'`]/.test(literal) ? `"${unquote(literal)}"` : literal.toLowerCase().replaceAll("_", "");
  const [next = "", callee = ""] = lead;
  const isExpected = example.answer.includes(value);
  if (lost.some((token) => COMPUTES.test(token)) && gained.length === 1) {
    return isExpected && STORE.test(next);
  }
  // A literal that was only corrected.
  if (lost.some((token) => LITERAL.test(token))) return false;
  const isFallback = FALLBACK.test(next === "(" ? callee : next) || (next === ":" && gained.includes("?"));
  if (isExpected && (isFallback || next === "=") && repeatsInput(value, example)) return true;
  // Any other figure may be a real default or limit, which its test would speak of.
  const mayBeMeant = ABOUT_LIMITS.test(`${example.test} ${routine}`) || example.isRow ||
    !example.inputs.some(isTelling);
  if (mayBeMeant || !/^\d/.test(value) || /^[01]$/.test(value)) return false;
  const isCut = gained.some((token) => CUT.test(token)) || (next === ":" && callee === "[");
  return isCut
    ? String(example.answer.length) === value
    : isExpected && (gained.some((token) => CAP.test(token)) || (isFallback && !gained.includes("if")));
}

/** An answer that is taken from the input cannot be a default. */
function repeatsInput(value: string, { inputs, isRow }: Example): boolean {
  const squashed = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return squashed(value).length >= 3 && !EMPTY.test(value) &&
    inputs.some((input) => (!isRow || input !== value) && squashed(input).includes(squashed(value)));
}
