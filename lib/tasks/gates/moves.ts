import type { TestResult } from "../../checks/results.ts";
import { nameParts, type Selector, selects } from "../../verify/selector.ts";

/** The tests that a plan has one task rename or retire. */
export interface Moves {
  renamed: { from: Selector; to: Selector }[];
  retired: Selector[];
}

type Named = Pick<TestResult, "file" | "name">;

/**
 * What a move's selector means among these tests: the one of that very name, else those that only lack their suites,
 * else all of the suite of that name.
 */
export function meaningOf(selector: Selector, tests: readonly Named[]): (test: Named) => boolean {
  const wanted = nameParts(selector.name);
  const isSelected = (test: Named): boolean => selects(selector, test);
  const isExact = (test: Named): boolean => isSelected(test) && nameParts(test.name).length === wanted.length;
  const isInside = ({ file, name }: Named): boolean =>
    file === selector.file && `\0${nameParts(name).join("\0")}`.includes(`\0${wanted.join("\0")}\0`);
  return [isExact, isSelected, isInside].find((reading) => tests.some(reading)) ?? isSelected;
}

export function leavingOf({ renamed, retired }: Moves): Selector[] {
  return [...retired, ...renamed.map(({ from }) => from)];
}

/** Whether the moves name one of the base's `tests`. */
export function leaving(moves: Moves, tests: readonly Named[]): (test: Named) => boolean {
  const meanings = leavingOf(moves).map((selector) => meaningOf(selector, tests));
  return (test) => meanings.some((means) => means(test));
}

/** What is left of some criteria, and under which names, once these moves are made. */
export function afterMoves(cited: Selector[], { renamed, retired }: Moves): Selector[] {
  const isRetired = leaving({ renamed: [], retired }, cited);
  return cited.filter((each) => !isRetired(each)).map((each) => {
    const move = renamed.find(({ from }) => meaningOf(from, cited)(each));
    if (!move || selects(move.from, each)) return move?.to ?? each;
    const name = `${move.to.name} > ${nameParts(each.name).at(-1)}`;
    return { text: `${move.to.file}::${name}`, file: move.to.file, name };
  });
}
