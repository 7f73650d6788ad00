import type { Assertion, Routine } from "../../../languages/source.ts";
import { isLive, neverRuns } from "../../../languages/weakening.ts";
import type { Written } from "../definitions.ts";
import { isWithinSpans } from "../edited_file.ts";
import { wordsIn } from "../words.ts";

/** A call to something from another file that probably asserts. */
const CHECKER =
  /assert|expect|check(?!out|sum|point|box)|verif|should|must(?!ache)|ensure|validate|compare|snapshot|golden|fnmatch|^(?:run_?)?test./i;
/** A method of some object that nox does not know to make assertions. */
export const MATCHER = /^(?:ok|eq|eql|same|is|(?:deep|strict)?[eE]quals?|Fatalf?|Errorf|[fF]ail)$/;
/** That a result is an error of some kind is what it is, and not only its type. */
const OUTCOME = /(?:Error|Exception|Failure)\W*$/;
const TESTS_OF_TYPES = /(?:test|spec)-d\b|(?<![a-z])typ(?:es?|ings?)(?![a-z])/i;
const EXISTS = /^(?:not (?:null|nil|none|undefined)|defined|exists?)$/;
const CONSTRUCTED = /^(?:new )?[A-Z]\w*(?:\.new|::\w+)?\(/;
const ALIAS =
  /^(?:(?:const|let|var) )?(?:(\w+) :?= |\{([\w ,:]+)\} = )[\w.("':]*(?:[aA]ssert|expect|require\.)[\w./"')]*(?:\.bind\(\w+\))?;?$|^(?=.*assert)(?:import|from)\b.*? as (\w.*)/;
const RAISES = /^(?:throw|raise|panic|unreachable|abort|exit)$/;

export const FLAWS = {
  "no-assertion": "has no assertion",
  "vacuous": "asserts only what is always true",
  "faked": "asserts only what its own fake gives",
  "type-only": "asserts only a type",
};

export type Flaw = keyof typeof FLAWS;

/** Why a test could hardly fail, if that is so. `subjects` are the names that the change's source defines. */
export function flawOf({ file, definition }: Written, subjects: ReadonlySet<string>): Flaw | undefined {
  const { definitions = [], assertions = [], tests = [], routines = [], lines = [] } = file.after?.source ??
    {};
  const helpers = definitions.filter((helper) =>
    definition.names.includes(helper.name) && !isWithinSpans(definition.start, [helper]) &&
    !isTestMacro(helper.name)
  );
  const nested = tests.filter(({ start }) => isWithinSpans(start, [definition]));
  const made = [
    ...nested.flatMap((test) => test.assertions),
    ...assertions.filter(({ line }) => isWithinSpans(line, helpers)),
  ];
  const disarmed = new Set(
    routines.flatMap(({ checks }) => checks).filter((check) => !isLive(check) || neverRuns(check)).map((
      { assertion },
    ) => assertion),
  );
  // Two objects that are made alike are equal only if the class says so.
  const definesEquality = ["__eq__", "eq", "equals", "=="].some((name) => subjects.has(name));
  const real = made.filter((assertion) =>
    assertion.vacuous ? definesEquality && CONSTRUCTED.test(assertion.actual ?? "") : !disarmed.has(assertion)
  );
  const judgesError = assertsInHandler({ file, definition });
  const isOfType = ({ kind, text }: Assertion): boolean =>
    kind === "type" && !OUTCOME.test(text) && !judgesError &&
    !(text.startsWith("expectTypeOf") && TESTS_OF_TYPES.test(file.path));
  const isWeak = (assertion: Assertion): boolean => isOfType(assertion) || EXISTS.test(assertion.relation);
  const fakes = fakesOf({ file, definition }).filter(({ name }) => subjects.has(name));
  const fakedBy = (assertion: Assertion): boolean => fakes.some((fake) => answers(fake, assertion, lines));
  if (real.some(fakedBy) && real.every((each) => fakedBy(each) || /call/.test(each.relation))) return "faked";
  if (real.length > 0) return real.some(isOfType) && real.every(isWeak) ? "type-only" : undefined;
  if (made.length > 0) return "vacuous";
  const mayAssert = tests.length === 0 || callsAlias([definition, ...helpers], lines) ||
    (file.path.endsWith(".go") && /^(?:Example|Fuzz)/.test(definition.title)) ||
    [definition, ...helpers].some(({ tokens }) => mayCheck(tokens, subjects, file.path));
  return mayAssert ? undefined : "no-assertion";
}

/** The functions that a test itself replaces with fakes. */
export function fakesOf({ file, definition }: Written): Routine["fakes"] {
  return file.after?.source?.routines.flatMap(({ fakes }) => fakes)
    .filter(({ line }) => isWithinSpans(line, [definition])) ?? [];
}

export function assertsInHandler({ file, definition }: Written): boolean {
  return file.after?.source?.routines.flatMap(({ checks }) => checks).some(({ line, guards }) =>
    isWithinSpans(line, [definition]) && guards.some(({ kind }) => kind === "handler")
  ) ?? false;
}

/** Whether an assertion calls a fake on the object that has it, and expects the literal that it was set to give. */
function answers(
  { name, line }: Routine["fakes"][number],
  { subject, answer }: Assertion,
  lines: readonly string[],
): boolean {
  const [, owner, called] = /^(?:await )?(?:\w+\.)*(\w+)\.(\w+)\([^()]*\)$/.exec(subject) ?? [];
  const words = wordsIn([lines[line - 1] ?? ""]);
  const at = words.indexOf(name);
  const given = wordsIn(answer);
  return called === name &&
    words.slice(0, at).findLast((word) => !/^(?:receive|stubs?)$/.test(word)) === owner &&
    given.length > 0 && given.every((word) => words.includes(word, at));
}

/** Each test of GoogleTest's reads as a function of this name. */
export function isTestMacro(name: string): boolean {
  return /^(?:TYPED_)?TEST(?:_[FP])?$/.test(name);
}

/** Whether it calls an assertion by a name that its file gave it, as in `const eq = assert.deepEqual`. */
function callsAlias(code: readonly { tokens: readonly string[] }[], lines: readonly string[]): boolean {
  const aliases = new Set(lines.flatMap((line) => {
    const [, bound = "", taken = "", renamed = ""] = ALIAS.exec(line.trim().slice(0, 400)) ?? [];
    return `${bound} ${taken} ${renamed}`.match(/\w+/g) ?? [];
  }));
  return code.some(({ tokens }) => tokens.some((token, at) => aliases.has(token) && tokens[at + 1] === "("));
}

/** Whether code that has no assertion of a known kind could still fail on a wrong value. */
function mayCheck(tokens: readonly string[], subjects: ReadonlySet<string>, path: string): boolean {
  return tokens.some((token, at) => {
    if (
      RAISES.test(token) ||
      (/(?:Verifier|Checker|Asserts?|Assertions)$/.test(token) && tokens[at + 1] === ".")
    ) return true;
    if (!/^(?:\(|!|::)$/.test(tokens[at + 1] ?? "") || !/^\w+$/.test(token) || subjects.has(token)) {
      return false;
    }
    const isMethod = tokens[at - 1] === ".";
    // Alone it lacks its matcher, and in Rust it only unwraps.
    if (token === "expect") return isMethod && !path.endsWith(".rs");
    return CHECKER.test(token) || (isMethod && MATCHER.test(token));
  });
}
