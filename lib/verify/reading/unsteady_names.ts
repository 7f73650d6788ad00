// Tests that are named after a value which is new in each run.
import type { TestResult, TestRun } from "../../checks/results.ts";
import { matchBy } from "../../languages/edits/pairing.ts";

/** A UUID, an address, Java's hash of an object, a time, and the long number of a clock or a temporary folder. */
const UNSTEADY =
  /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?:0x|@)[\da-f]{6,}|(?:\d{4}-\d\d-\d\d.)?\d\d:\d\d:\d\d(?:\.\d+)?|\d{7,}(?:\.\d+)?/gi;

export function steadied(text: string): string {
  return text.replace(UNSTEADY, "…");
}

/** Any figure in a name may have been drawn at random. */
function shapeOf({ file, name }: TestResult): string {
  return `${file}::${steadied(name).replace(/-?\d+/g, "…")}`;
}

/** Gives a run's tests the names that they had in an earlier run of the same test code, where as many came as went. */
export function underKnownNames(run: TestRun, known: TestRun): TestRun {
  const { left, right } = matchBy(known.tests ?? [], run.tests ?? [], [({ id }) => id]);
  const went = Map.groupBy(left, shapeOf);
  const former = new Map([...Map.groupBy(right, shapeOf)].flatMap(([shape, came]) => {
    const olds = went.get(shape);
    return olds?.length === came.length ? came.map((test, at) => [test, olds[at]] as const) : [];
  }));
  const named = (test: TestResult): TestResult => {
    const { id, name } = former.get(test) ?? test;
    return { ...test, id, name };
  };
  return former.size === 0 ? run : { ...run, tests: run.tests?.map(named) ?? null };
}
