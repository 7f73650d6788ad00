import type { Check, Routine, Source } from "../source.ts";

/** One test or helper before and after an edit. */
export interface Pair {
  before: Routine;
  after: Routine;
  /** Checks that are on both sides, as they were and as they are. */
  kept: [Check, Check][];
  lost: Check[];
  gained: Check[];
}

/** Code without what formatters change. */
export function canonical(text: string | null): string {
  return (text ?? "").replace(/['`]/g, '"').replace(/\\n|[\s\\]/g, "");
}

/** Pairs routines by name, and the renamed ones by the checks that they share. `added` have no earlier form. */
export function pairRoutines(before: Source, after: Source): { pairs: Pair[]; added: Routine[] } {
  const body = ({ checks }: Routine): string => checks.map(({ text }) => canonical(text)).join();
  const title = ({ kind, suites, name }: Routine): string => JSON.stringify([kind, suites, name]);
  const { matched, left, right } = matchBy(before.routines, after.routines, [
    (routine) => title(routine) + body(routine),
    title,
    (routine) => routine.checks.length > 0 ? routine.kind + body(routine) : undefined,
    ({ checks }) =>
      checks.some(({ assertion }) => assertion?.inputs.length)
        ? checks.map(({ assertion }) => assertion?.subject).join()
        : undefined,
  ]);
  const added = new Set(right);
  // Past this size it is a rewrite, and comparing each with each would be slow.
  for (const old of left.length * right.length > 250_000 ? [] : left) {
    const texts = new Set(old.checks.map(({ text }) => canonical(text)));
    const renamed = [...added].find(({ kind, name, checks }) => {
      const shared = checks.filter(({ text }) => texts.has(canonical(text))).length;
      return kind === old.kind &&
        (name === old.name || (shared * 2 >= Math.max(1, texts.size) && shared * 2 > checks.length));
    });
    if (renamed && added.delete(renamed)) matched.push([old, renamed]);
  }
  const pairs = matched.map(([before, after]) => {
    const checks = matchBy(before.checks, after.checks, [
      (check) => `${textKey(check)} ${meaningKey(check)}`,
      textKey,
      meaningKey,
    ]);
    return { before, after, kept: checks.matched, lost: checks.left, gained: checks.right };
  });
  return { pairs, added: [...added] };
}

function textKey({ text, assertion }: Check): string {
  return `${assertion?.vacuous} ${assertion?.kind} ${canonical(text)}`;
}

/** The same for an assertion that was only respelled. */
export function meaningKey(check: Check): string {
  if (!check.assertion) return textKey(check);
  const { kind, relation, subject, value, vacuous, tolerance } = check.assertion;
  const isEquality = kind === "exact" && /eq|same/.test(relation);
  return canonical(`${isEquality || relation}|${subject}|${value}|${vacuous}|${tolerance}`);
}

/** Matches by each key in turn, in order. What is `left` and `right` found no match. */
export function matchBy<T>(
  left: readonly T[],
  right: readonly T[],
  keys: readonly ((item: T) => string | undefined)[],
): { matched: [T, T][]; left: T[]; right: T[] } {
  const matched: [T, T][] = [];
  const [olds, news] = [new Set(left), new Set(right)];
  for (const key of keys) {
    const waiting = Map.groupBy([...news].reverse(), key);
    waiting.delete(undefined);
    for (const old of olds) {
      const match = waiting.get(key(old))?.pop();
      if (match === undefined) continue;
      matched.push([old, match]);
      olds.delete(old);
      news.delete(match);
    }
  }
  return { matched, left: [...olds], right: [...news] };
}

export function pairTables({ before, after }: Pair): [Routine["tables"][0], Routine["tables"][0]][] {
  const [olds, news] = [before, after].map(({ tables }) =>
    Map.groupBy(tables.toSorted((a, b) => a.line - b.line), ({ name }) => name)
  );
  return [...olds ?? []].flatMap(([name, tables]) => {
    const now = news?.get(name) ?? [];
    return now.length === tables.length ? matchBy(tables, now, [() => ""]).matched : [];
  });
}
