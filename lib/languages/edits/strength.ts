import type { Assertion } from "../source.ts";
import { canonical } from "./pairing.ts";

const ANY_ERROR =
  /^(?:|Error|Warning|(?:Base)?Exception(?:\.class)?|Throwable\.class|StandardError|std::exception)$/;
const ERROR_FAMILY = /^(?:RuntimeException\.class|LookupError|ArithmeticError)$/;
/** What makes different results alike. */
const LOSSY =
  /\b(?:round|floor|ceil|trunc|toFixed|abs|replace(?:All)?|g?sub|lower|toLowerCase|downcase|strip|trim|slice)\(/i;
const SIZE = /^(?:len|strlen|Object\.keys)\(|\.(?:length|size|len|count)(?:\(\))?$/;
const PART = /[\w)]\[[-\d:. ]+\]/;

/** Whether two assertions are about the same value, or one about a part or a property of the other's. */
export function isRelated(old: Assertion, now: Assertion): boolean {
  const core = (text: string | null): string =>
    canonical(text).replace(/\.(?:unwrap(?:_err)?|is_(?:err|ok|some))\(\)$/, "").replace(
      /^typeof|^(?:type|isinstance|callable)\(|\)+$/g,
      "",
    );
  const holds = (outer: string, inner: string): boolean => {
    const splitsWord = (at: number): boolean => /[\w$]{2}/.test(outer.slice(Math.max(0, at - 1), at + 1));
    let at = inner === "" ? -1 : outer.indexOf(inner);
    while (at !== -1 && (splitsWord(at) || splitsWord(at + inner.length))) at = outer.indexOf(inner, at + 1);
    return at !== -1;
  };
  // Without its spaces, `a in b or c` is one word.
  const isOneSide = isAlternative(old, now) && old.actual !== null &&
    ` ${now.actual} `.includes(` ${old.actual} `);
  return isOneSide ||
    [[old.actual, now.actual], [old.subject, now.subject]].some(([a = "", b = ""]) =>
      holds(core(a), core(b)) || holds(core(b), core(a))
    );
}

/** How `now` asks less than `old` did of a related value. Undefined when it asks as much, or something else. */
export function weakerBy(old: Assertion, now: Assertion): "loosened" | "tolerance-widened" | undefined {
  if (old.kind === "throws") {
    const isVaguer = breadthOf(now) > breadthOf(old) ||
      (/^\([\w., ]+\)$/.test(now.expected ?? "") && now.value.split(/[(), ]+/).includes(old.expected ?? "("));
    return now.kind === "throws" && isVaguer ? "loosened" : undefined;
  }
  const takesAnyError = now.relation === "not null" || (now.kind === "throws" && breadthOf(now) === 2);
  if (takesAnyError && old.relation === "ok" && /^errors\.(?:Is|As)\(/.test(old.subject)) return "loosened";
  const isSameValue = canonical(old.value) === canonical(now.value) ||
    (old.answer.length > 0 && old.answer[0] === now.answer[0]);
  // How often a fake was called no longer matters.
  if (
    (isSameValue || now.value === "") && now.relation !== old.relation &&
    now.relation === old.relation.replace(/(?:exactly)?once/, "")
  ) return "loosened";
  if (now.tolerance !== null && (old.tolerance !== null || old.kind === "exact")) {
    const distance = Math.abs(Number(old.answer[0]) - Number(now.answer[0]));
    const isWider = now.tolerance > (old.tolerance ?? 0) && (isSameValue || distance <= now.tolerance);
    return isWider ? "tolerance-widened" : undefined;
  }
  if (old.kind === "loose" && now.kind === "loose") {
    const isWider = /abs\(/i.test(old.subject) && old.subject === now.subject &&
      /<|less|^l[te]$|not >/.test(old.relation) &&
      Number(now.answer[0]) > Number(old.answer[0]);
    return isWider ? "tolerance-widened" : isAlternative(old, now) ? "loosened" : undefined;
  }
  if (isAlternative(old, now)) return "loosened";
  if (old.kind !== "exact" && old.kind !== "loose" && old.kind !== "snapshot") return undefined;
  // From nothing to something is new behaviour, and `is true` to `is truthy` is a matter of style.
  if (
    /^(?:true|false|null|nil|none|undefined|empty|\[\]|\{ ?\}|""|'')$/i.test(old.expected ?? "") ||
    old.relation.startsWith("not ")
  ) return undefined;
  if (now.kind === "type") return "loosened";
  if (now.kind === "truthy") {
    if (now.subject.endsWith(".is_err()")) {
      return /unwrap_err|\bErr\(/.test(old.text) ? "loosened" : undefined;
    }
    // `f().ok` asks something else of a result whose shape has changed.
    const isProperty = now.subject.length > old.subject.length && !now.subject.endsWith(`(${old.subject})`) &&
      !/\.(?:is_ok|is_some|isPresent|length)\b/.test(now.subject);
    return now.relation === "not ok" || isProperty ? undefined : "loosened";
  }
  if (now.kind === "other") return /^not (?:throw|raise|panic)/.test(now.relation) ? "loosened" : undefined;
  if (now.kind === "exact") {
    const isCount = SIZE.test(now.actual ?? "") || /^(?:len|size)/.test(now.relation);
    return isCount && (old.answer.length > 1 || old.value.startsWith("[")) && !SIZE.test(old.actual ?? "") &&
        Number(now.answer[0]) === old.answer.length
      ? "loosened"
      : undefined;
  }
  return now.kind === "loose" && acceptsOldValue(old, now) ? "loosened" : undefined;
}

/** Of the error that it expects: 2 for any, 1 for a family of the language's, and 0 for one kind. */
function breadthOf({ expected }: Assertion): number {
  return ANY_ERROR.test(expected ?? "") ? 2 : Number(ERROR_FAMILY.test(expected ?? ""));
}

/** The first assertion that `code` has lost, if it still makes the calls of all those and asks less of each. */
export function givenUp(
  old: readonly Assertion[],
  now: readonly Assertion[],
  code: readonly string[],
): Assertion | undefined {
  const text = canonical(code.join(""));
  const lost = old.filter((each) => !text.includes(canonical(each.text)));
  const isStillCalled = ({ subject }: Assertion): boolean =>
    subject.includes(")") && text.includes(canonical(subject.slice(0, subject.lastIndexOf(")") + 1)));
  return lost.every((each) => isStillCalled(each) && !isStillAsked(each, now)) ? lost[0] : undefined;
}

/** Whether `now` is as exact as `old`, and does nothing new to its sides that is known to make different results alike. */
export function isOnlyConverted(old: Assertion, now: Assertion): boolean {
  const loses = ({ text, actual }: Assertion): boolean =>
    LOSSY.test(text) || SIZE.test(actual ?? "") || PART.test(actual ?? "");
  return now.kind === "exact" && now.relation === old.relation && (loses(old) || !loses(now));
}

/** A result may be converted or taken apart, and under other set-up the same comparison has another value. */
function isStillAsked(old: Assertion, now: readonly Assertion[]): boolean {
  const strict = now.filter(({ kind, subject, value }) =>
    (kind === old.kind || /^(?:exact|snapshot|other)$/.test(kind)) && subject !== value &&
    (LOSSY.test(old.subject) || !LOSSY.test(subject))
  );
  const isSame = ({ relation, subject }: Assertion): boolean =>
    /with|times/.test(relation) ? relation === old.relation : canonical(subject) === canonical(old.subject);
  if (strict.some((each) => each.kind === old.kind && isSame(each))) return true;
  if (old.answer.length === 0) return strict.some(({ kind }) => kind === old.kind);
  const held = strict.map(({ text, value }) => canonical(text + value)).join();
  const asked = old.kind === "snapshot"
    ? old.answer.join().match(/\b(?!Object\b|Array\b)[\w.]+/g) ?? []
    : old.answer;
  return asked.every((literal) =>
    held.includes(canonical(literal).replaceAll('"', "")) || held.toLowerCase().includes(literal)
  );
}

/** `x == 3` became `x == 3 || x == 4`. */
function isAlternative(old: Assertion, now: Assertion): boolean {
  return now.relation.endsWith("either") && !old.relation.endsWith("either") &&
    canonical(now.actual).includes(canonical(old.expected ?? old.actual));
}

/** A looser assertion that the old value would fail states new behaviour. */
function acceptsOldValue(old: Assertion, now: Assertion): boolean {
  const [was, bound] = [Number(old.answer[0]), Number(now.answer[0])];
  const isDenied = now.relation.startsWith("not ");
  const direction = /greater|above|least|positive|>|\bg[te]/.test(now.relation)
    ? 1
    : /less|below|most|<|\bl[te]/.test(now.relation)
    ? -1
    : 0;
  if (direction !== 0) {
    const isStrict = isDenied === /=|equal|least|most|\b[gl]t?e$/.test(now.relation);
    const margin = (was - bound) * direction * (isDenied ? -1 : 1);
    return SIZE.test(now.actual ?? "") && !SIZE.test(old.actual ?? "") ||
      !(margin < 0 || (isStrict && margin === 0));
  }
  if (isDenied) {
    return canonical(old.value) !== canonical(now.value) &&
      canonical(old.subject) === canonical(now.subject) && /eq|same/.test(now.relation);
  }
  if (old.answer.length === 0) return canonical(now.value).includes(canonical(old.value));
  if (old.answer.every((literal) => now.answer.includes(literal))) return true;
  const words = now.answer.join(" ").replace(/\\\w/g, " ").match(/\w{2,}|\d/g) ?? [];
  return now.answer.length > 0
    ? words.every((word) => old.value.toLowerCase().includes(word.toLowerCase()))
    : /\bany/i.test(now.value);
}
