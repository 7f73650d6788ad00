import type { Edit } from "../core/finding.ts";
import { oneLine, plainText } from "../core/plain_text.ts";

/** What compilers, loaders and test runners print when code never got as far as running. */
const DID_NOT_BUILD = [
  // Python. Only a file that does not parse has a frame with no function.
  /File "[^"<\n]+", line \d+\n(?:.*\n){0,3}?(?:E +)?(?:Syntax|Indentation|Tab)Error\b.*/g,
  /^(?:E +)?(?:ImportError|ModuleNotFoundError)\b.*|^_+ ERROR collecting .*|^.*\berrors? during collection.*/gm,
  // Node.js. A SyntaxError from JSON.parse has none of these frames.
  /SyntaxError: .*\n[#\s]*(?:at )?.{0,40}(?:wrapSafe|[cC]ompileFunction|compileSourceText|ModuleLoader|ESMLoader|ModuleJob|new Script|checkSyntax)/g,
  /\bERR_(?:MODULE_NOT_FOUND|(?:INVALID|UNSUPPORTED)_TYPESCRIPT_SYNTAX)\b.*|Error: Cannot find module .*/g,
  // jest, vitest, mocha and the bundlers under them.
  /Test suite failed to run|Failed Suites \d+|Exception during run:.*|(?:Transform|Build) failed with \d+ error.*/g,
  // TypeScript and Deno.
  /\berror TS\d+: .*|\bTS\d+ \[ERROR\].*|^error: (?:The module's source code could not be parsed|Module not found|SyntaxError).*/gm,
  /^error: Uncaught SyntaxError: The requested module.*|^This error was not caught from a test.*/gm,
  // Go.
  /^\S+\.go:\d+:\d+: .*|^FAIL\s.*\[(?:build|setup) failed\]|^\S+\.init(?:\.\d+)?\(\)$/gm,
  // Rust.
  /^error(?:\[E\d+\]: |: could not compile |: aborting due to ).*/gm,
  // javac, Maven, Gradle, and the compilers of C and its kin.
  /^\S+\.\w+:\d+(?::\d+)?: (?:fatal )?error: .*|COMPILATION ERROR|Compilation failed.*|ExceptionInInitializerError/gm,
  /\bundefined reference to .*|\bNo rule to make target .*/g,
  // Shells, Ruby and PHP.
  /^\S+: (?:line )?\d+: (?:\S+: )?[Ss]yntax error.*|^.*\.rb:\d+: syntax error.*|^(?:PHP )?Parse error: .*/gm,
];

/** An error thrown by a module's top level while something else was importing it. */
const THROWN_ON_IMPORT = [
  /, in <module>\n(?: {4}.*\n)*(?: {2}File "<frozen .*\n)* {2}File .*, in <module>$/gm,
  /\bModule\.require \(node:.*/g,
];

type Replacement = Pick<Edit, "find" | "replace">;

export interface Circumstances {
  /** The files that were just edited. An error that their top level throws is a failure to load. */
  edited?: readonly string[];
  /** What the same command printed when it passed. Tests may print such errors on purpose. */
  passing?: string;
  /** The one edit that was made. */
  edit?: Replacement;
}

/** The words in a failed command's output which say that code did not compile or load, if it has any. */
export function buildFailure(
  output: string,
  { edited = [], passing = "", edit }: Circumstances = {},
): string | undefined {
  const [text, usual] = [shortLines(output), shortLines(passing)];
  const found = (patterns: readonly RegExp[]): string | undefined =>
    patterns.flatMap((pattern) => text.match(pattern) ?? []).find((words) => !usual.includes(words));
  const words = found(DID_NOT_BUILD) ?? (edit && undefinedName(text, edit));
  if (words) return oneLine(words, 300);
  // A test file may assert at its top level, and be imported by the script that runs it.
  if (/\bAssertionError\b/.test(text)) return undefined;
  return found(THROWN_ON_IMPORT) || edited.some((path) => threwAtTopLevel(text, path))
    ? "a module threw an error while it was being imported"
    : undefined;
}

/** Where a compiler would refuse a name that the edit brings in, an interpreter stops at it, whatever the tests assert. */
function undefinedName(output: string, { find, replace }: Replacement): string | undefined {
  const [line, name = ""] =
    /(?:Name|Reference)Error: (?:name |undefined local variable or method |uninitialized constant )?['`]?(\w+).*/
      .exec(output) ?? [];
  const holds = (code: string): boolean => code.split(/\W+/).includes(name);
  return line && holds(replace) && !holds(find) ? line : undefined;
}

/** The stack of an ES module that fails to load ends in its own top level, with no sign of who imported it. */
function threwAtTopLevel(text: string, path: string): boolean {
  const lastFrames = /^[# \t]*at (?:async )?file:\/\/(\S+):\d+:\d+$(?!\n[#\s]*at .*file:\/\/)/gm;
  return [...text.matchAll(lastFrames)].some(([, url = ""]) =>
    url.endsWith(`/${encodeURI(path.toWellFormed())}`)
  );
}

function shortLines(output: string): string {
  return plainText(output).split("\n").map((line) => line.slice(0, 500)).join("\n");
}
