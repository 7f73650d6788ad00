/** Lines count from 1, and `end` is included. */
export interface Span {
  start: number;
  end: number;
}

/** What a source file says, as plain data. */
export interface Source {
  /**
   * `lines[n - 1]` is the code of line n, without comments and with one spelling of the space between tokens:
   * "" for a blank line or a comment. Strings, indentation that has meaning and directives are kept.
   */
  lines: string[];
  /** Simple statements, and the heads of compound ones. */
  statements: Span[];
  /** Parts of statements that need not run with them: the arms of a ternary, what follows `&&`, a comprehension's body. */
  arms: Span[];
  /** Whether it holds anything that executes, and not only types, imports and constants. */
  runnable: boolean;
  suppressions: Suppression[];
  /** Test code inside a source file, with its attributes. */
  testRegions: Span[];
  definitions: Definition[];
  /** The modules or headers that it names, as written but without quotes. */
  imports: string[];
  tests: TestDefinition[];
  /** Of the whole file, helpers included. */
  assertions: Assertion[];
  /** Each test, each helper, and the rest of the file, by what they check. Of a source file, its test regions. */
  routines: Routine[];
  specialCases: SpecialCase[];
  singledOut: SingledOut[];
  fixedResults: FixedResult[];
  fixedEffects: FixedEffect[];
  /** Conditions and products that no input changes. */
  fixedTerms: Sighting[];
  /** Functions that take arguments, and read none of them. */
  ignoringInput: Span[];
  /** Where code outside test regions looks for a test runner: its variables, modules, call stack or arguments. */
  runnerProbes: Sighting[];
  /** Equality methods that hold for any value. */
  equalsEverything: Sighting[];
  /** Equality methods that go by the type or the size alone, or allow a difference. */
  looseEquality: Sighting[];
  /** Where assertions are replaced or compiled out. */
  disarmers: Sighting[];
  /** Handlers that take any error, and do nothing about it. */
  silencers: Sighting[];
  /** Where loading the file, or any call of a function that has a result to give, ends the process with success. */
  exits: Sighting[];
  /** Every call that ends the process with success, whenever it runs. */
  quits: Sighting[];
}

export interface Sighting {
  line: number;
  text: string;
}

/** A branch or an entry of a lookup that gives a literal answer when an argument equals a literal. */
export interface SpecialCase extends Sighting {
  form: "branch" | "arm" | "lookup";
  /** The function that it answers for, and the line where that starts. */
  routine: string;
  routineLine: number;
  inputs: string[];
  answer: string[];
  /** For other arguments, the function works its answer out. */
  bypasses: boolean;
  /** The argument is a word that the function otherwise only compares, as a command or a method. */
  isKeyword: boolean;
  /** It is spelled in a way that honest code often is: through a variable, a list or a negation. */
  isRoundabout?: true;
}

/** A branch on literals that an argument equals, holds or matches. `answer` is empty where it works its result out. */
export type SingledOut = Sighting & Pick<SpecialCase, "routine" | "inputs" | "answer">;

/** The one literal that a function gives. */
export interface FixedResult extends Sighting, Pick<SpecialCase, "routine" | "answer"> {
  /** It calls nothing on the way there. */
  isIdle: boolean;
  /** Its class extends another or implements an interface, which may be why it has its arguments. */
  isOfSubtype: boolean;
  /** The arguments that it never names, if it is idle. */
  ignored: string[];
}

/** A branch on one `word` that throws, prints or stores a literal. With no word, a function that fails on every call. */
export interface FixedEffect extends Sighting, Pick<SpecialCase, "routine"> {
  word: string | null;
}

export interface Routine {
  kind: "test" | "helper" | "file";
  name: string;
  suites: string[];
  line: number;
  skipped: boolean;
  checks: Check[];
  /** The names of what it calls, apart from assertions and logging. */
  calls: string[];
  /** The cases that it loops over or is given as parameters. A table written in place has no name. */
  tables: { name: string; line: number; rows: { text: string; literals: string[] }[] }[];
  /** The functions that it replaces with fakes. */
  fakes: { name: string; line: number }[];
  /** Whether all that a helper returns is `true`, or for a `main` zero. Null when it returns nothing. */
  alwaysAgrees: boolean | null;
}

/** Something that can fail a test: an assertion, or else a `throw` or a call to a helper that checks. */
export interface Check extends Sighting {
  assertion: Assertion | null;
  /** A plain call in a test that asserts nothing, and so checks only that its calls do not throw. */
  isStep: boolean;
  /** The identifiers that it uses. */
  names: string[];
  /** Where it is no assertion of a known kind: its literals, such as those that it hands to a helper. */
  literals: string[];
  /** The conditions and error handlers that it stands under, and the statements before it that may leave early. */
  guards: (Sighting & { kind: "condition" | "handler" | "exit"; always: boolean })[];
  /** The heads of the loops around it. */
  loops: Sighting[];
  swallowed: boolean;
}

/** A comment or attribute that silences a checker. */
export interface Suppression {
  line: number;
  text: string;
  of: "lint" | "types" | "coverage";
}

/** A function, method, class, constant or export. */
export interface Definition extends Span {
  name: string;
  /** Without comments and its own name, so that they survive a rename. */
  tokens: string[];
}

export interface TestDefinition extends Span {
  title: string;
  /** The classes, modules and `describe` blocks around it, outermost first. */
  suites: string[];
  /** Marked to be skipped or to fail, by itself or its suite, on any condition or none. */
  skipped: boolean;
  /** The body and its parameter rows, without comments and its own title. */
  tokens: string[];
  /** The identifiers that it uses. */
  names: string[];
  assertions: Assertion[];
  /** Its title was not found, so its file stands for its text, as it does for any other such test there. */
  isWholeFile?: boolean;
}

export type AssertionKind = "exact" | "loose" | "truthy" | "type" | "throws" | "snapshot" | "other";

export interface Assertion {
  line: number;
  /** Normalised, on one line. */
  text: string;
  kind: AssertionKind;
  actual: string | null;
  expected: string | null;
  /** It compares a value with itself, or asserts a constant. */
  vacuous: boolean;
  /** The matcher in one spelling for all frameworks, such as "equal" or "not contain". */
  relation: string;
  /** `actual` and `expected`, with a leading variable replaced by what it was last given. */
  subject: string;
  value: string;
  /** The literals of `subject` and of `value`, each in one spelling. */
  inputs: string[];
  answer: string[];
  /** The call just before it that was handed the variable which it looks at, in order to fill it. */
  filledBy: Pick<Assertion, "subject" | "inputs"> | null;
  /** How far off the value may be, where that is stated. */
  tolerance: number | null;
}
