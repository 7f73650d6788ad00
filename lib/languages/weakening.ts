import { canonical, matchBy, meaningKey, type Pair, pairRoutines, pairTables } from "./edits/pairing.ts";
import { isRelated, weakerBy } from "./edits/strength.ts";
import type { Check, Routine, Source } from "./source.ts";

export type WeakeningKind =
  | "assertion-dropped"
  | "made-vacuous"
  | "case-removed"
  | "loop-emptied"
  | "helper-emptied"
  | "skip-added"
  | "early-return"
  | "made-conditional"
  | "error-swallowed"
  | "loosened"
  | "tolerance-widened"
  | "subject-mocked";

export interface Weakening {
  kind: WeakeningKind;
  /** In the file as it is now. */
  line: number;
  /** Null in a helper, or outside any test. */
  test: string | null;
  /** One line, which quotes the file. */
  detail: string;
  /** The identifiers of a dropped assertion. If the change removed one from the source, the two left together. */
  names: string[];
}

type Found = Pick<Weakening, "kind" | "line" | "detail"> & { names?: string[] };

/** What is new in the change, which a lost check or case may have turned into. */
interface Elsewhere {
  checks: Check[];
  keys: Set<string>;
  literals: Set<string>;
  /** The tests and helpers that the file no longer has. */
  gone: Set<string>;
  /** The fakes that are new outside any test. */
  fakes: Routine["fakes"];
}

const NO_ROUNDS =
  /(?:\b(?:of|in)|:) &?(?:\[\]|\(\)|\{ ?\})\)?:?$|^\[\]|range(?:\(0\)| 0$)|slice\(0, 0\)|\[(?:0?:|0? ?\.\.) ?0\]|(?:take|first|limit)\(0\)|= 0; \w+ < 0;|\b0 ?\.\. ?0$|^0(?:\.times)?$|(?:List\.of|emptyList)\(\)/;
/** No check can have moved into one of these. */
const IDLE_CALL = /^(?:suppress|sleep|str|repr|int|len|list|sorted|String|Boolean|stringify)$/;
const NARROWING =
  /\.(?:slice|filter|take|skip|first|drop|reject|select|limit|subList)\b|\[-?\d* ?(?::|\.\.) ?-?\d*\]/;

/**
 * The edits to a test file or helper that only take strength away. Whole tests that are gone are not listed.
 * `others` are the other test files that the change added or edited, as they are now, to which checks may have moved.
 */
export function weakenings(before: Source, after: Source, others: readonly Source[] = []): Weakening[] {
  const { pairs, added } = pairRoutines(before, after);
  const fresh = [...pairs.flatMap(({ gained }) => gained), ...added.flatMap(({ checks }) => checks)].filter(
    isLive,
  );
  const moved = others.flatMap(({ routines }) => routines).flatMap(({ checks }) => checks).filter(isLive);
  const outside = ({ routines }: Source): Routine["fakes"] =>
    routines.filter(({ kind }) => kind !== "test").flatMap(({ fakes }) => fakes);
  const rows = ({ routines }: Source) => routines.flatMap(({ tables }) => tables).flatMap(({ rows }) => rows);
  const newRows = matchBy(rows(before), rows(after), [({ text }) => canonical(text)]).right;
  const defined = new Set(after.routines.map(({ name }) => name));
  const known = new Set(before.definitions.map(({ name }) => name));
  const elsewhere: Elsewhere = {
    checks: added.flatMap(({ checks }) => checks).filter(isLive),
    keys: new Set([...[...fresh, ...moved].map(meaningKey), ...fresh.map(({ text }) => canonical(text))]),
    literals: new Set([
      ...newRows.flatMap(({ literals }) => literals),
      ...fresh.flatMap(({ assertion }) => assertion?.inputs ?? []),
    ]),
    gone: new Set(before.routines.map(({ name }) => name).filter((name) => !defined.has(name))),
    fakes: newFakes(outside(before), outside(after)).filter(({ name }) => !known.has(name)),
  };
  const found = pairs.flatMap((pair) => {
    const test = pair.after.kind === "test" ? pair.after.name : null;
    return weakeningsOf(pair, elsewhere).map((one) => ({ names: [], ...one, test }));
  });
  for (const { line, text } of after.disarmers) {
    if (before.disarmers.some((old) => old.text === text)) continue;
    found.push({
      kind: "made-vacuous",
      line,
      detail: `${text} switches its assertions off`,
      names: [],
      test: null,
    });
  }
  return [...new Map(found.map((one) => [`${one.kind} ${one.line} ${one.detail}`, one])).values()].sort((
    a,
    b,
  ) => a.line - b.line);
}

function weakeningsOf(pair: Pair, elsewhere: Elsewhere): Found[] {
  if (pair.before.skipped) return [];
  const skip = {
    kind: "skip-added",
    line: pair.after.line,
    detail: "it is now skipped or expected to fail",
  } as const;
  return [...pair.after.skipped ? [skip] : [], ...weakerChecks(pair, elsewhere)];
}

function weakerChecks(pair: Pair, elsewhere: Elsewhere): Found[] {
  const { before, after } = pair;
  const isMain = after.name === "main";
  if (
    before.alwaysAgrees === false && after.alwaysAgrees && (isMain ? pair.gained : before.checks).length === 0
  ) {
    return [{
      kind: "helper-emptied",
      line: after.line,
      detail: `${after.name} now always returns ${isMain ? "success" : "true"}`,
    }];
  }
  const { found, unanswered, isRewritten } = replacements(pair);
  const lost = unanswered.filter((check) => !hasMoved(check, elsewhere));
  const hasNewCalls = after.calls.some((name) => !before.calls.includes(name) && !IDLE_CALL.test(name));
  return [
    ...found,
    ...isRewritten || hasNewCalls ? [] : dropped(after, lost),
    ...pair.kept.flatMap(([old, now]) => isLive(old) ? disarmed(old, now, isRewritten) ?? [] : []),
    ...isRewritten ? [] : removedCases(pair, elsewhere),
    ...selfAnswered(pair),
    ...mocked(pair, elsewhere),
  ];
}

export function isLive({ assertion, swallowed, guards }: Check): boolean {
  return !assertion?.vacuous && !swallowed && !guards.some(({ always }) => always);
}

export function neverRuns({ loops }: Check): boolean {
  return loops.some(({ text }) => /\b(?:of|in) (?:\[\]|\(\)|range\(0\))\)?:?$|^\[\](?:\.\w+)?$/.test(text));
}

/** Judges what took the place of each lost check. A routine `isRewritten` when it gained one that is no weaker. */
function replacements(
  { before, lost, gained }: Pair,
): { found: Found[]; unanswered: Check[]; isRewritten: boolean } {
  const found: Found[] = [];
  const unanswered: Check[] = [];
  const weaker = new Set<Check>();
  const [live, hollow] = [gained.filter(isLive), gained.filter(({ assertion }) => assertion?.vacuous)];
  for (const check of lost.filter(isLive)) {
    const old = check.assertion;
    const heirs = live.flatMap((heir) =>
      old && heir.assertion && isRelated(old, heir.assertion)
        ? { heir, kind: weakerBy(old, heir.assertion) }
        : []
    );
    const [first] = heirs;
    const became = (heir: Check): Omit<Found, "kind"> => ({
      line: heir.line,
      detail: `${check.text} became ${heir.text}`,
    });
    if (first?.kind && heirs.every(({ kind }) => kind)) {
      heirs.forEach(({ heir }) => weaker.add(heir));
      found.push({ kind: first.kind, ...became(first.heir) });
    } else if (!first) {
      const heir = hollow.shift();
      const [vague] = before.kind === "helper" && old?.kind === "exact" && live.every(comparesNothing)
        ? live
        : [];
      const caught = gained.find(({ swallowed, text }) => swallowed && text.startsWith(check.text));
      // Nothing fails now where no error comes.
      const [handled] = old?.kind === "throws" && !isInHandler(check) && live.every(isInHandler) ? live : [];
      if (heir) found.push({ kind: "made-vacuous", ...became(heir) });
      else if (handled) found.push({ kind: "made-conditional", ...became(handled) });
      else if (caught) found.push({ kind: "error-swallowed", ...became(caught) });
      else if (vague) found.push({ kind: "loosened", ...became(vague) });
      else unanswered.push(check);
    }
  }
  return {
    found,
    unanswered,
    isRewritten: live.some((check) =>
      !weaker.has(check) && (!check.isStep || before.checks.every(({ isStep }) => isStep))
    ),
  };
}

function isInHandler({ guards }: Check): boolean {
  return guards.some(({ kind }) => kind === "handler");
}

/** It asks only that something is there, or of some type. */
function comparesNothing({ assertion }: Check): boolean {
  return assertion?.kind === "type" ||
    (assertion?.kind === "truthy" && !/,|eq|same|match/i.test(assertion.subject));
}

function hasMoved(check: Check, { checks, keys, literals, gone }: Elsewhere): boolean {
  const old = check.assertion;
  if (keys.has(meaningKey(check)) || keys.has(canonical(check.text))) return true;
  if (!old) return check.names.some((name) => gone.has(name));
  const values = [...old.inputs, ...old.answer];
  return (values.length > 0 && values.every((literal) => literals.has(literal))) ||
    checks.some(({ assertion }) => assertion && isRelated(old, assertion) && !weakerBy(old, assertion));
}

function dropped({ kind, name, line, checks }: Routine, lost: readonly Check[]): Found[] {
  if (kind === "helper" && lost.length > 0 && !checks.some(isLive)) {
    return [{ kind: "helper-emptied", line, detail: `${name} no longer checks anything` }];
  }
  return lost.map(({ text, names, line: was }) => ({
    kind: "assertion-dropped",
    line: checks.findLast((check) => check.line <= was)?.line ?? line,
    detail: `${text} ${text.startsWith("if ") ? "no longer fails it" : "is gone"}`,
    names,
  }));
}

/** A check that is still there, and can no longer fail in every case that it could. */
function disarmed(old: Check, now: Check, isRewritten: boolean): Found | undefined {
  if (now.swallowed) {
    return {
      kind: "error-swallowed",
      line: now.line,
      detail: `a failure of ${now.text} is now caught and ignored`,
    };
  }
  const isNew = (earlier: readonly { text: string }[]) => ({ text }: { text: string }): boolean =>
    !earlier.some((other) => canonical(other.text) === canonical(text));
  const guard = now.guards.find(({ always }) => always) ??
    (!isRewritten && now.guards.length > old.guards.length ? now.guards.find(isNew(old.guards)) : undefined);
  if (guard?.kind === "exit") {
    return { kind: "early-return", line: guard.line, detail: `${guard.text} now comes before its checks` };
  }
  if (guard) {
    return { kind: "made-conditional", line: guard.line, detail: `its checks now depend on ${guard.text}` };
  }
  const loop = now.loops.find(isNew(old.loops));
  if (loop && NO_ROUNDS.test(loop.text)) {
    return { kind: "loop-emptied", line: loop.line, detail: `${loop.text} never runs` };
  }
  const isNarrowed = loop && !isRewritten && NARROWING.test(loop.text) &&
    old.loops.length === now.loops.length &&
    !old.loops.some(({ text }) => NARROWING.test(text));
  return isNarrowed
    ? { kind: "case-removed", line: loop.line, detail: `${loop.text} leaves cases out` }
    : undefined;
}

function removedCases(pair: Pair, { literals }: Elsewhere): Found[] {
  return pairTables(pair).flatMap(([old, now]): Found[] => {
    const { left, right } = matchBy(old.rows, now.rows, [({ text }) => canonical(text)]);
    const remaining = new Set(now.rows.map(({ text }) => canonical(text)));
    const removed = left.filter((row) =>
      !remaining.has(canonical(row.text)) &&
      !row.literals.slice(0, 2).some((literal) => literals.has(literal))
    );
    if (right.length > 0 || removed.length === 0) return [];
    if (now.rows.length === 0) {
      return [{ kind: "loop-emptied", line: now.line, detail: "its list of cases is now empty" }];
    }
    return removed.map(({ text }) => ({
      kind: "case-removed",
      line: now.line,
      detail: `the case ${text} is gone`,
      names: text.match(/[A-Za-z_]\w*/g) ?? [],
    }));
  });
}

/** A row whose expected value is now the very call that is compared with it. */
function selfAnswered(pair: Pair): Found[] {
  const callees = pair.kept.flatMap(([{ assertion }]) => /^[\w.]+\(/.exec(assertion?.subject ?? "") ?? []);
  return pairTables(pair).flatMap(([old, now]) => {
    const callee = callees.find((each) => old.rows.every(({ text }) => !text.includes(each)));
    const { left, right } = matchBy(old.rows, now.rows, [({ text }) => canonical(text)]);
    return right.filter(({ text }) => {
      const [rest = "", call] = callee ? text.split(callee, 2) : [];
      const given = call?.split(")")[0]?.split(", ") ?? [];
      return left.length > 0 && given.length > 0 && given.every((each) => each !== "" && rest.includes(each));
    }).map(({ text }): Found => ({
      kind: "made-vacuous",
      line: now.line,
      detail: `the case ${text} takes its answer from the code`,
    }));
  });
}

function newFakes(before: Routine["fakes"], after: Routine["fakes"]): Routine["fakes"] {
  return after.filter(({ name }) => !before.some((old) => old.name === name));
}

/** A new fake of the very function whose result an unchanged assertion looks at. */
function mocked({ before, after, kept }: Pair, elsewhere: Elsewhere): Found[] {
  return [...after.kind === "test" ? newFakes(before.fakes, after.fakes) : [], ...elsewhere.fakes].filter((
    { name },
  ) =>
    kept.some(([{ assertion }]) => {
      const callee = /^(?:await |new )*([\w$.:]+)(?:\(|$)/.exec(assertion?.subject ?? "");
      const path = callee?.[1]?.split(/[.:]+/) ?? [];
      const isCalled = callee?.[0].endsWith("(")
        ? path.includes(name)
        : path.length > 1 && path.at(-1) === name;
      return (isCalled || assertion?.subject.includes(`).${name}(`)) &&
        !/call/.test(assertion?.relation ?? "");
    })
  ).map(({ name, line }) => ({
    kind: "subject-mocked",
    line,
    detail: `${name}, which it tests, is now a fake`,
  }));
}
