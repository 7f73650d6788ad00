// Which of the definitions that a change takes out of the source have only got another name.
import type { Definition } from "../../languages/source.ts";
import { codeOf, type EditedFile, editsTests } from "./edited_file.ts";
import { likeness } from "./words.ts";

const ROUNDS = 3;
const ALIKE = 0.6;
const CODE = /^(?:def|fn|func|function|class|struct|module|=>|return)$/;
const WORD = /[\p{L}\p{N}_$]+/gu;
const GIVES_VALUE = /^(?!import|from|use|#include|.*\brequire).*[(,] ?[\d"'`[]/;

/** The new name of each definition whose body is the same, but for the others that it calls by their new names. */
export function renames(vanished: readonly Definition[], fresh: readonly Definition[]): Map<string, string> {
  const byBody = new Map(fresh.map(({ name, tokens }) => [tokens.join(" "), name]));
  const renamed = new Map<string, string>();
  for (let round = 0; round < ROUNDS; round++) {
    for (const { name, tokens } of vanished.filter(({ name }) => !renamed.has(name))) {
      const heir = byBody.get(tokens.join(" ")) ??
        byBody.get(tokens.map((token) => renamed.get(token) ?? token).join(" "));
      if (heir !== undefined) renamed.set(name, heir);
    }
  }
  return renamed;
}

/** The same for definitions that were also edited, by a line of a test in which one takes the other's place. */
export function successors(
  vanished: readonly Definition[],
  fresh: readonly Definition[],
  files: readonly EditedFile[],
): Map<string, string> {
  const found = new Map<string, string>();
  if (vanished.length === 0 || fresh.length === 0) return found;
  const [now, taken] = [usesOf(fresh, files, "after"), new Set<string>()];
  for (const [shape, old] of usesOf(vanished, files, "before")) {
    now.get(shape)?.forEach((heir, at) => {
      const { name = "", tokens = [] } = old[at] ?? {};
      if (found.has(name) || taken.has(heir.name)) return;
      if (!GIVES_VALUE.test(shape) && likeness(tokens, heir.tokens) < ALIKE) return;
      found.set(name, heir.name);
      taken.add(heir.name);
    });
  }
  return found;
}

/** Each line of the tests that names some of these, with a gap for each, and what stood there. */
function usesOf(
  definitions: readonly Definition[],
  files: readonly EditedFile[],
  side: "before" | "after",
): Map<string, Definition[]> {
  // Another constant in a constant's place is another expected value.
  const byName = new Map(
    definitions.filter(({ tokens }) => tokens.some((token) => CODE.test(token))).map((
      each,
    ) => [each.name, each]),
  );
  const lines = files.filter(editsTests).flatMap((file) =>
    codeOf(file[side], file.role === "test" ? "rest" : "tests")
  );
  return new Map(lines.flatMap((line): [string, Definition[]][] => {
    const named = line.match(WORD)?.flatMap((word) => byName.get(word) ?? []) ?? [];
    return named.length > 0
      ? [[line.trim().replace(WORD, (word) => byName.has(word) ? "\0" : word), named]]
      : [];
  }));
}
