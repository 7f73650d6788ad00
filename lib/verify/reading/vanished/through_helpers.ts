// A test and its successor may differ in which of them leaves its calls to a helper of the tests.
import type { Definition, Source } from "../../../languages/source.ts";
import { type EditedFile, isWithinSpans } from "../edited_file.ts";
import type { Side } from "../definitions.ts";
import { reachedFrom } from "../new_code.ts";
import { calledBy, wordsIn } from "../words.ts";
import { type Described, inheritance } from "./inheritance.ts";

type Inherit = ReturnType<typeof inheritance>;

/**
 * Like `inheritance`, with each test's helpers read as part of it. Many tests share a helper, so that only those which
 * have the old test's inputs count. `support` are files of the tests that may hold helpers.
 */
export function inheritanceThroughHelpers(
  candidates: readonly Described[],
  files: readonly EditedFile[],
  support: readonly EditedFile[],
): Inherit {
  const [before, after] = [helpersIn(support, "before"), helpersIn(support, "after")];
  const inherit = inheritance(
    candidates.map((each) => ({
      ...each,
      words: [
        ...each.words,
        ...reachedFrom(each.written?.definition.names ?? [], [...after.keys()]).values()
          .flatMap(({ tokens }) => wordsIn(tokens)),
      ],
    })),
    files,
  );
  return (old) => {
    const found = inherit(unfolded(old, before));
    return found.now === "replaced" ? { now: "gone", heirs: [] } : found;
  };
}

/** What the tests define for themselves, each with the file that holds it. */
function helpersIn(files: readonly EditedFile[], side: Side): Map<Definition, Source> {
  return new Map(files.flatMap(({ role, [side]: version }) => {
    const source = version?.source;
    return source?.definitions.filter(({ start }) =>
      role === "test" || isWithinSpans(start, source.testRegions)
    )
      .map((definition) => [definition, source] as const) ?? [];
  }));
}

/** The test, with the calls that its helpers assert on in the place of the calls to them. */
function unfolded(old: Described, helpers: ReadonlyMap<Definition, Source>): Described {
  if (!old.written) return old;
  const { definition } = old.written;
  const reached = [...reachedFrom(calledBy(definition), [...helpers.keys()])];
  const calls = reached.flatMap((helper) =>
    helpers.get(helper)?.assertions.filter(({ line }) => isWithinSpans(line, [helper]))
      .flatMap(({ subject }) => subject.match(/[\p{L}\p{N}_]+(?=\()/gu) ?? []) ?? []
  );
  if (calls.length === 0) return old;
  const tokens = [...definition.tokens, ...calls.flatMap((name) => [name, "("])]
    .filter((token) => !reached.some(({ name }) => name === token));
  return { ...old, written: { ...old.written, definition: { ...definition, tokens, assertions: [] } } };
}
