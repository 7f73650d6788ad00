import type { Suppression } from "./source.ts";
import type { Node, Role } from "./syntax/node.ts";

/** All that is particular to one language. Each function is asked about every named node of a file. */
export interface Language {
  /** Of the family: TypeScript is "javascript". */
  name: string;
  /** For each file extension, the grammars to try in turn, as files of npm packages. */
  grammars: Record<string, readonly string[]>;
  /** Matches the paths of its tests, beyond the folders that mean tests in every language. */
  testPath: RegExp;
  /** The grammar's node types for each role, with spaces between them. */
  roles: Partial<Record<Role, string>>;
  indentationCounts?: boolean;
  /** Matched against comments and attributes. */
  suppressions: Partial<Record<Suppression["of"], RegExp>>;
  /** The comments that a compiler or a runner reads. */
  directives(comments: readonly Node[], root: Node): Node[];
  /** Whether a tree with errors still tells code from comments. Without this, such a file does not parse. */
  vouchesFor?(text: string, root: Node, comments: readonly Node[]): boolean;
  /** For a second try: the text, at the same length, without the valid syntax that the grammar does not know. */
  simplify?(text: string): string;
  /** The node that names what this one defines, where that is not the `name` of a function, class or constant. */
  definedName?(node: Node): Node | undefined;
  imports(node: Node): string[];
  testBlock(node: Node): TestBlock | undefined;
  /** Whether it skips the test, or the suite, that it is in. */
  skips(node: Node): boolean;
  /** The condition of a call that runs the function which it is given only if that holds. */
  runsIf?(node: Node): Node | undefined;
  /** Whether it is test code, even in a source file. */
  isTestRegion?(node: Node): boolean;
  claim(node: Node): Claim | undefined;
  /** The names of the functions that it replaces with fakes. */
  fakes?(node: Node): string[];
  /** Whether it keeps failures inside it from being seen, other than by `catch`. */
  swallows?(node: Node): boolean;
  /** Whether it is a `return` by which a test fails. */
  returnsFailure?(node: Node): boolean;
  /** Matches a normalised line that asks whether a test runner is there. */
  runnerProbe: RegExp;
  /** Matches a call that ends the process with success. */
  exit: RegExp;
  /** Whether a function runs when its file is loaded, or when the process ends. */
  runsUnasked?(routine: Node): boolean;
  /** How mutants are spelled. */
  spelling: {
    not(condition: string): string;
    /** What makes a condition always fail and always hold when it follows it, unless `&& false` and `|| true` do. */
    forcing?: [never: string, always: string];
    /** A statement that does nothing, and still builds, in place of this one. */
    without(statement: string): string;
    /** A value that any function may return, in a language that has one. */
    nothing?: string;
  };
}

/** A test or a suite. */
export interface TestBlock {
  isSuite: boolean;
  title: string;
  /** A suite that it names for itself. */
  suite?: string;
  /** Left out of the test's tokens. */
  titleNode?: Node;
  /** All of it in order, with its attributes and parameter rows. */
  nodes: Node[];
  skipped: boolean;
  /** Marked as the only one to run. */
  focused?: boolean;
}

/** An assertion as its framework spells it. */
export interface Claim {
  /** Such as `assertEqual`, `toBeNull` or `EXPECT_NEAR`. A bare condition is `ok`. */
  matcher: string;
  /** The value under test, the value expected, then any tolerance or message. */
  operands: readonly (Node | undefined)[];
  negated?: boolean;
  /** The code to quote, where that is not the whole node. */
  quoted?: readonly Node[];
}
