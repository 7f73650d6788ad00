import type { Claim } from "../language.ts";
import type { Assertion, AssertionKind } from "../source.ts";
import { boundValue, fillerOf } from "../syntax/bindings.ts";
import { ancestors, descendants, enclosing, field, type Node, parts } from "../syntax/node.ts";
import {
  isConstant,
  literalsOf,
  outermost,
  spell,
  splitAt,
  tokensOf,
  withoutParentheses,
} from "../syntax/tokens.ts";

type Tokens = readonly Node[];

interface Comparison {
  kind: AssertionKind;
  /** The matcher without its framework's affixes, or the operator. */
  relation: string;
  negated: boolean;
  actual: Tokens;
  expected: Tokens;
}

const PREFIX =
  /^(?:testassert|assert|expect|require|check|refute|must|wont|should|to(?=.))?(?:have|has|be(?!low|tween)|is|does)?/;
const CONDITION = /^(?:|ok|true|truthy|that|unless|unary)$/;
const EQUALITY =
  /^(?:deep|strict|loose|dict|list|tuple|set|sequence|multiline|array|iterable|json|yaml|str|float|double|count)*(?:eq|eql|equals?|same|exactly)(?!error)|^(?:length|lengthof|len|size|containsexactly|(?:been)?(?:last|nth)?(?:called|awaited)(?:once)?(?:with|times))$/;
const VALUE = /^(?:null|nil|none|undefined|nan|empty|zero)$/;
const KINDS: readonly [AssertionKind, RegExp][] = [
  ["snapshot", /snapshot/],
  ["throws", /throw|raise|reject|panic|death|exception|^(?:equal)?err(?:or)?(?:is|as|contains)?$/],
  [
    "type",
    /instance|^typeof|^type$|kindof|^an?$|^(?:function|string|number|array|object|boolean)$|respondto/,
  ],
  ["exact", EQUALITY],
  [
    "loose",
    /contain|include|match|regex|like|greater|less|above|below|least|most|between|close|near|approx|almost|within|delta|epsilon|with$|subset|property|positive|negative|^(?:in|[gl][te]e?|ne|strne|operator)$/,
  ],
  ["truthy", /^(?:defined|exists?|present|(?:been)?called|awaited)$/],
];
const TYPE_TEST =
  /^(?:typeof\b|(?:type|isinstance|callable|Array\.isArray|reflect\.TypeOf)\()|\binstanceof\b|\.(?:is_a|kind_of|instance_of)\?|\.(?:class|getClass\(\))$/;
const LENGTH = /^len\((?:[^()]|\([^()]*\))*\)$|^[^ ]*\.(?:length|len\(\)|size\(\))$/;
const EITHER_WAY = /^(\S+)\.is_(?:err\(\) \1\.is_ok|none\(\) \1\.is_some)\(\)$/;
const KEEPING =
  /cache[ds]|memoi[sz]|singleton|instance\(|reuse|identity|same[ _](?:instance|object|array|list|reference|promise|function)/i;
const FALSE = /^(?:false|0|null|nil|none|undefined|""|'')$/i;

export function assertionOf(node: Node, claim: Claim): Assertion {
  const { kind, relation, negated, actual, expected } = oriented(comparisonOf(claim));
  const [subject, value] = [resolved(actual), resolved(expected)];
  const isApproximate = /\b(?:[aA]pprox|closeTo|be_within|anything|any|ANY|\w+Containing|stringMatching)\b/
    .test(
      expected.filter(({ role }) => role !== "string").map(({ text }) => text).join(" "),
    );
  const tolerance = toleranceOf(relation, claim, isApproximate ? expected : []);
  const filler = tokensOf(actual[0] && fillerOf(actual[0]));
  const isLoose = kind === "exact" && (negated || isApproximate || tolerance !== null);
  return {
    line: node.line,
    text: spell((claim.quoted ?? [node]).flatMap(tokensOf)).replace(/;$/, ""),
    kind: kind === "exact" && TYPE_TEST.test(spell(actual)) ? "type" : isLoose ? "loose" : kind,
    actual: spell(actual) || null,
    expected: spell(expected) || (VALUE.test(relation) && !negated ? relation : null),
    vacuous: !asksForOneObject(node, subject) && (isVacuous({ kind, relation, negated, actual, expected }) ||
      (kind === "exact" && !negated && isCopied(node, [actual, expected], [subject, value]))),
    relation: `${negated ? "not " : ""}${relation}`,
    subject: spell(subject),
    value: spell(value),
    inputs: literalsOf(subject.flatMap((token) => constantFor(token) ?? token)),
    answer: literalsOf(value),
    filledBy: filler.length > 0 ? { subject: spell(filler), inputs: literalsOf(filler) } : null,
    tolerance,
  };
}

function comparisonOf({ matcher, operands, negated = false }: Claim): Comparison {
  const spelled = matcher.toLowerCase().replace(/[_?!]/g, "");
  const affirmed = spelled.replace(PREFIX, "").replace(/^not?(?!ne$|thing)(?:be|is)?/, "!");
  const isFalse = /^!?(?:false|falsy|falsey)$/.test(affirmed);
  const relation = isFalse
    ? "ok"
    : affirmed.replace("!", "").replace(/message$/, "") || (/(?:be|is|not)$/.test(spelled) ? "equal" : "ok");
  const denials = [negated, isFalse, affirmed.startsWith("!"), /^(?:refute|wont)/.test(spelled)];
  const isNegated = denials.filter(Boolean).length % 2 === 1;
  const [actual = [], expected = []] = operands.map(tokensOf);
  if (CONDITION.test(relation)) return conditionOf(actual, isNegated);
  if (VALUE.test(relation)) {
    return { kind: isNegated ? "truthy" : "exact", relation, negated: isNegated, actual, expected: [] };
  }
  const kind = KINDS.find(([, pattern]) => pattern.test(relation))?.[0] ?? "other";
  if (kind === "throws" && isNegated) return { kind: "other", relation, negated: true, actual, expected: [] };
  return { kind, relation, negated: isNegated, actual, expected: kind === "truthy" ? [] : expected };
}

/** Takes a bare condition apart by its tokens, since a macro's argument has no tree. */
function conditionOf(written: Tokens, negated: boolean): Comparison {
  const tokens = withoutParentheses(written);
  const whole = { relation: "ok", negated, actual: tokens, expected: [] };
  const places = outermost(tokens);
  const find = (pattern: RegExp): number | undefined =>
    places.find((at) => pattern.test(tokens[at]?.text ?? ""));
  const [or, and] = [find(/^(?:\|\||or)$/), find(/^(?:&&|and)$/)];
  if (or !== undefined || and !== undefined) {
    const isEither = negated ? or === undefined : or !== undefined;
    if (isEither) return { ...whole, kind: "loose", relation: "either" };
    // In `err != nil || got != want`, and in `x == 1 && "why"`, the comparison that matters is the last.
    const last = splitAt(tokens, /^(?:\|\||or|&&|and)$/).findLast((side) => !isConstant(side));
    return last ? conditionOf(last, negated) : { ...whole, kind: "truthy" };
  }
  const at = find(/^(?:[!=]==?|[<>]=?|=~|is|in)$/);
  // C's comparisons give zero for equal.
  const [, compared, sign] = /^(str(?:case)?cmp)\(.*\)(?: ([!=])= 0)?$/.exec(spell(tokens)) ?? [];
  if (compared && (sign || at === undefined)) {
    const [actual = [], expected = []] = splitAt(tokens.slice(2, (at ?? tokens.length) - 1), /^,$/);
    return { kind: "exact", relation: "equal", negated: negated !== (sign !== "="), actual, expected };
  }
  if (tokens[0]?.text === "not" || (tokens[0]?.text === "!" && at === undefined)) {
    return conditionOf(tokens.slice(1), !negated);
  }
  if (at === undefined) {
    return callOf(tokens, negated) ?? { ...whole, kind: TYPE_TEST.test(spell(tokens)) ? "type" : "truthy" };
  }
  const operator = tokens[at]?.text ?? "";
  const [notIn, isNot] = [
    tokens[at - 1]?.text === "not",
    operator === "is" && tokens[at + 1]?.text === "not",
  ];
  const [actual, expected] = [tokens.slice(0, at - Number(notIn)), tokens.slice(at + 1 + Number(isNot))];
  const isEquality = /^(?:[!=]==?|is)$/.test(operator);
  const isNegated = negated !== (operator.startsWith("!") || notIn || isNot);
  if (isEquality && isNegated && VALUE.test(spell(expected).toLowerCase())) {
    return { kind: "truthy", relation: "null", negated: true, actual, expected: [] };
  }
  const relation = isEquality ? "equal" : operator;
  return { kind: isEquality ? "exact" : "loose", relation, negated: isNegated, actual, expected };
}

/** `a.equals(b)`, `reflect.DeepEqual(a, b)`, `a.includes(b)`. */
function callOf(tokens: Tokens, negated: boolean): Comparison | undefined {
  const at = outermost(tokens).at(-1) ?? 0;
  const name = tokens[at]?.text ?? "";
  const isEquality = /^(?:(?:deep)?equals?|eql\?)$/i.test(name);
  if (
    !isEquality && !/^(?:includes?|contains|(?:starts?|ends?)_?with|has(?:prefix|suffix))\??$/i.test(name)
  ) return undefined;
  if (tokens[at + 1]?.text !== "(") return undefined;
  const [first = [], second] = splitAt(tokens.slice(at + 2, -1), /^,$/);
  const [actual, expected] = second ? [first, second] : [tokens.slice(0, Math.max(0, at - 1)), first];
  return {
    kind: isEquality ? "exact" : "loose",
    relation: isEquality ? "equal" : "contain",
    negated,
    actual,
    expected,
  };
}

/** People pass the two sides in either order, whatever the framework asks for. */
function oriented(comparison: Comparison): Comparison {
  const { kind, relation, actual, expected } = comparison;
  const rank = (side: Tokens): number =>
    isConstant(side) ? 2 : Number(/^(?:\w+\.)?(?:want|expected)\w*$/i.test(spell(side)));
  const isSymmetric = kind === "exact" ||
    /^(?:in|ne)$|near|almost|delta|match|contain|include/.test(relation);
  return isSymmetric && expected.length > 0 && rank(actual) > rank(expected)
    ? { ...comparison, actual: expected, expected: actual }
    : comparison;
}

/** With a leading variable replaced by what it was last given. */
function resolved(tokens: Tokens): Tokens {
  const [first, second] = tokens;
  const value = first?.role === "name" && second?.text !== "(" ? boundValue(first.text, first) : undefined;
  const isOwn = first && value && value.role !== "function" && value.text.length < 2000;
  return isOwn ? [...tokensOf(value), ...tokens.slice(1)] : tokens;
}

function constantFor(token: Node): Node[] | undefined {
  const value = token.role === "name" ? boundValue(token.text, token) : undefined;
  const tokens = value && value.text.length < 200 ? tokensOf(value) : [];
  return isConstant(tokens) ? tokens : undefined;
}

/** Two calls give the very same object only if the code keeps it. */
function asksForOneObject(node: Node, subject: Tokens): boolean {
  const words = tokensOf(node).filter(({ role }) => role !== "string").map(({ text }) => text);
  if (isConstant(subject) || !subject.some(({ text }) => text === "(")) return false;
  if (words.some((word) => /^(?:assertIs|assertSame|assert_same|Same|isSameAs)$/.test(word))) return true;
  if (node.type === "assert_statement" && words.includes("is")) return true;
  // These are also how plain values are compared, so the test must say what it is about.
  return words.some((word) => /^(?:toBe|strictEqual|equal|is|===)$/.test(word)) &&
    KEEPING.test(`${spell(subject)} ${titleAround(node)}`);
}

function titleAround(node: Node): string {
  const routine = enclosing(node, "function");
  return (field(routine, "name") ?? parts(routine?.parent)[0])?.text.slice(0, 200) ?? "";
}

function isVacuous({ kind, relation, negated, actual, expected }: Comparison): boolean {
  if (relation === "either") {
    const sides = splitAt(actual, /^(?:\|\||or|&&|and)$/);
    const claims = sides.map((side) => conditionOf(side, negated));
    if (!negated && EITHER_WAY.test(sides.map(spell).sort().join(" "))) return true;
    const keyOf = (claim: Comparison, isNegated = claim.negated): string =>
      `${isNegated} ${claim.relation} ${spell(claim.actual)} ${spell(claim.expected)}`;
    const made = new Set(claims.map((claim) => keyOf(claim)));
    return claims.some((claim) => isVacuous(claim) || made.has(keyOf(claim, !claim.negated)));
  }
  if (!negated && /^matches!\(.*, _\)$/.test(spell(actual))) return true;
  if (LENGTH.test(spell(actual)) && spell(expected) === "0") {
    if (
      negated ? relation === "<" : /^(?:>=|greater(?:than)?(?:or)?equal(?:to)?|least|gte)$/.test(relation)
    ) return true;
  }
  if (relation === "pass") return true;
  if (
    /^(?:contain|include|in$|match)/.test(relation) && !negated &&
    /^(?:""|''|\/\.\*\/)$/.test(spell(expected))
  ) return true;
  if (kind === "throws" || kind === "snapshot" || kind === "other") return false;
  if (relation === "ok") return isConstant(actual) && FALSE.test(spell(actual)) === negated;
  const isUnary = expected.length === 0 && (VALUE.test(relation) || kind === "truthy");
  if (isConstant(actual) && (isUnary || isConstant(expected))) return true;
  const isReflexive = negated ? /^[<>]$/.test(relation) : !/^(?:[<>]|ne)$/.test(relation);
  const other = spell(expected).replace(/^(?:pytest\.)?approx\((.*)\)$/, "$1");
  return isReflexive && actual.length > 0 && spell(actual) === other;
}

/** `want = f(1); assert f(1) == want`, with no call in between that could have changed the answer. */
function isCopied(node: Node, written: [Tokens, Tokens], [subject, value]: [Tokens, Tokens]): boolean {
  const sources = [subject[0], value[0]].flatMap((token) => token ?? []);
  const [actual, expected] = written.map(spell);
  const original = spell(value).replace(/^[{[] ?(?:\.\.\.|\*\*?)(\w+) ?[}\]]$/, "$1");
  if (
    value.length === 0 || isConstant(value) ||
    (spell(subject) !== spell(value) && actual !== original && expected !== spell(subject))
  ) return false;
  const block = ancestors(node).find(({ role }) => role === "block");
  const from = Math.min(...sources.map((token) => token.from));
  if (!block || from < block.from) return false;
  return block.children.filter((statement) => statement.from > from && statement.to <= node.from).every((
    statement,
  ) =>
    sources.some((token) => statement.from <= token.from && token.to <= statement.to) ||
    !descendants(statement).some(({ role }) => role === "call" || role === "binding")
  );
}

/** The distance allowed, where the assertion states one as a number. */
function toleranceOf(relation: string, { matcher, operands }: Claim, approximate: Tokens): number | null {
  const rest = [
    ...operands.slice(2).flatMap(tokensOf),
    ...splitAt(approximate.slice(approximate.findIndex(({ text }) => text === "(") + 1, -1), /^,$/).slice(1)
      .flat(),
  ];
  const margin = approximate.findIndex(({ text }) => text === "margin" || text === "epsilon");
  const stated = literalsOf(margin === -1 ? rest : approximate.slice(margin)).map(Number).find((number) =>
    !Number.isNaN(number)
  );
  const isDigits = matcher === "toBeCloseTo" ||
    (/^assert(?:Not)?AlmostEquals?$/.test(matcher) && !/delta/.test(spell(rest)) && (stated ?? 7) % 1 === 0);
  if (isDigits) return 10 ** -(stated ?? (matcher === "toBeCloseTo" ? 2 : 7)) / 2;
  if (approximate.some(({ text }) => /^approx$/i.test(text))) return stated ?? 1e-6;
  return /close|near|almost|approx|within|delta|epsilon|^equals$/.test(relation) ? stated ?? null : null;
}
