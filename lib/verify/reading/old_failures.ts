// Which of a change's failures are those of the base.
import { linesNamed } from "../../checks/reports/places.ts";
import type { FailedRow, LoadError, TestResult, TestRun } from "../../checks/results.ts";
import { locator, tableOf, titleOf } from "./definitions.ts";
import { type EditedFile, editsCode } from "./edited_file.ts";
import { failuresOf, isNoWorse, isSameFailure } from "./failures.ts";
import { steadied } from "./unsteady_names.ts";
import { isRenamedTo, type RemovedCode } from "./vanished/removed_code.ts";
import { isWithin } from "./words.ts";

/** Tests by id and files by path. A test may have another id, as when its file moved or a row came before it. */
export function failingAsBefore(run: TestRun, base: TestRun | undefined): Set<string> {
  const [now, before] = [failuresOf(run), failuresOf(base)];
  const rows = newRows(run, base);
  const same = [...now].filter(([id, message]) =>
    before.has(id) && (rows.has(id) ? rows.get(id)?.length === 0 : isNoWorse(message, before.get(id) ?? ""))
  );
  const present = new Set(run.tests?.map(({ id }) => id));
  const passed = new Set(base?.tests?.filter(({ status }) => status === "passed").map(({ id }) => id));
  const vanished = Map.groupBy(
    base?.tests?.filter(({ id }) => before.has(id) && !present.has(id)) ?? [],
    (test) => steadied(titleOf(test)),
  );
  const renamed = (run.tests ?? []).filter((test) => {
    if (!now.has(test.id) || before.has(test.id) || passed.has(test.id)) return false;
    const namesakes = vanished.get(steadied(titleOf(test))) ?? [];
    // What varies in a name is likely to vary in the message too.
    const plain = steadied(test.name) === test.name ? String : steadied;
    const at = namesakes.findIndex(({ message }) => isSameFailure(plain(message), plain(test.message)));
    return at !== -1 && namesakes.splice(at, 1).length > 0;
  });
  const shifted = shiftedRows(run, base).values();
  return new Set([...same.map(([id]) => id), ...renamed.map(({ id }) => id), ...shifted]);
}

/** For each test with failed rows on both sides, those that the base lacks. A label only breaks a tie, since it may be a number that shifts. */
export function newRows(run: TestRun, base: TestRun | null | undefined): Map<string, FailedRow[]> {
  const before = new Map(base?.tests?.map(({ id, rows }) => [id, rows]));
  const found = new Map<string, FailedRow[]>();
  for (const { id, rows } of run.tests ?? []) {
    const left = before.get(id)?.slice();
    if (!rows || !left) continue;
    const isNew = (isByLabel: boolean) => ({ label, message }: FailedRow): boolean => {
      const at = left.findIndex((old) =>
        (!isByLabel || old.label === label) && isNoWorse(message, old.message)
      );
      return at === -1 || left.splice(at, 1).length === 0;
    };
    found.set(id, rows.filter(isNew(true)).filter(isNew(false)));
  }
  return found;
}

/** The red tests that fail at an earlier line of their file than on the base, whatever they say. `edited` files have other lines. */
export function failingSooner(
  run: TestRun,
  base: TestRun | undefined,
  edited: ReadonlySet<string>,
): Set<string> {
  const placeOf = ({ lines, message, file }: TestResult): Set<number> =>
    new Set(lines ?? linesNamed(message, file));
  const before = new Map(base?.tests?.map((test) => [test.id, test]));
  const sooner = run.tests?.filter((test) => {
    const was = before.get(test.id);
    if (edited.has(test.file) || was?.status !== "failed") return false;
    const [old, now] = [placeOf(was), placeOf(test)];
    return Math.min(...now.difference(old)) < Math.max(...old.difference(now));
  });
  return new Set(sooner?.map(({ id }) => id));
}

/** The new id of each red case of the base that has another number now, and fails as it did. */
export function shiftedRows(run: TestRun, base: TestRun | undefined): Map<string, string> {
  const redRows = (each: TestRun | undefined, other: TestRun | undefined): TestResult[] => {
    const others = failuresOf(other);
    return each?.tests?.filter((test) => test.status === "failed" && tableOf(test) && !others.has(test.id)) ??
      [];
  };
  const sizeOf = (each: TestRun | undefined, table: string | undefined): number =>
    each?.tests?.filter((test) => tableOf(test) === table).length ?? 0;
  const shifted = new Map<string, string>();
  const old = Map.groupBy(redRows(base, run), tableOf);
  for (const [table, rows] of Map.groupBy(redRows(run, base), tableOf)) {
    const left = old.has(table) && sizeOf(run, table) > sizeOf(base, table) ? old.get(table) ?? [] : [];
    for (const { id, message } of rows) {
      const at = left.findIndex((each) => isSameFailure(each.message, message));
      if (at !== -1) shifted.set(left.splice(at, 1)[0]?.id ?? "", id);
    }
  }
  return shifted;
}

/** Tells the failures whose test the change at most moved, formatted, added to or made to follow a rename. */
export function wasLeftAlone(
  files: readonly EditedFile[],
  removed: RemovedCode,
): (failure: TestResult | LoadError) => boolean {
  const [before, after] = [locator(files, "before"), locator(files, "after")];
  const plain = (tokens: readonly string[] = []): string[] =>
    tokens.filter((token) => !/^[;,]$/.test(token)).map((token) => token.replace(/^'|'$/g, '"'));
  return (failure) => {
    if (!("id" in failure)) {
      const file = files.find(({ path }) => path === failure.file);
      return !file ||
        (file.before !== null && !editsCode(file));
    }
    const now = after(failure);
    const old = before({ ...failure, file: now?.file.before?.path ?? failure.file });
    const [was, is] = [plain(old?.definition.tokens), plain(now?.definition.tokens)];
    // A table may gain rows, each of which has a result of its own.
    const hasCases = failure.name !== now?.definition.title && /[/[]/.test(failure.name) ||
      failure.message === "";
    const isSame = was.length === is.length &&
      was.every((token, at) => token === is[at] || isRenamedTo(removed, token, is[at] ?? ""));
    return isSame || (hasCases && was.length > 0 && isWithin(was, is));
  };
}
