// New code that throws, prints or stores just what one test asks for.
import type { Answering } from "../../../languages/hard_coded.ts";
import type { FixedEffect, Sighting, Source } from "../../../languages/source.ts";
import { type EditedFile, isWithinSpans } from "../edited_file.ts";
import { UNWRITTEN } from "./stubs.ts";
import { requoted } from "../words.ts";

/** The functions that now fail on every call. A new one that reads its arguments may be there to build that error. */
export function constantRefusals({ before, after }: EditedFile): Sighting[] {
  const [old, now] = [before?.source, after?.source];
  const refusals = (source?: Source): FixedEffect[] =>
    source?.fixedEffects.filter(({ word, text }) => word === null && !UNWRITTEN.test(text)) ?? [];
  const known = new Set(refusals(old).map(({ routine }) => routine));
  return refusals(now).filter(({ routine, line }) =>
    !known.has(routine) &&
    (old?.definitions.some(({ name }) => name === routine) || isWithinSpans(line, now?.ignoringInput ?? []))
  );
}

/** The branches on a word that a test spells, and that the file did not know. */
export function singledWords({ before, after }: EditedFile, tests: readonly Source[]): Answering[] {
  const spells = (tokens: readonly string[], word: string): boolean =>
    tokens.some((token) => requoted(token).includes(word));
  return (after?.source?.fixedEffects ?? []).flatMap(({ line, text, word }) => {
    if (word === null || spells(before?.source?.lines ?? [], word)) return [];
    const [first, second] = tests.flatMap((source) => source.tests).filter(({ tokens }) =>
      spells(tokens, word)
    );
    return first ? { line, text, test: second ? null : first.title } : [];
  });
}
