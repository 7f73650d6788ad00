import type { Language } from "../language.ts";
import type { Sighting } from "../source.ts";
import { bare, conditionOf, statementsOf } from "../syntax/flow.ts";
import { ancestors, descendants, enclosing, field, type Node } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import { textOf } from "../syntax/tokens.ts";

const CALL_STACK =
  /Error\(.*\)\)?\.stack|inspect\.(?:stack|currentframe)\(|_getframe\(|(?:extract|format)_stack\(|runtime\.Callers?\(|debug\.Stack\(|getStackTrace\(|StackWalker|\bcaller(?:_locations)?[.([]|Backtrace::|thread::current\(\)\.name/;
const ARGUMENTS =
  /\bargv\b|\bos\.Args\b|env::(?:args|current_exe)\(|\$PROGRAM_NAME|\$0\b|require\.main|Deno\.mainModule|Bun\.main\b|program_invocation/;
const NAMES_TESTS = /(?<![a-z])(?:tests?|spec)(?![a-z])|Test|pytest|unittest|jest|vitest|mocha|junit|rspec/;
/** A program may have a `test` command or flag of its own. */
const NAMES_RUNNER = /[._]test\b|\btest_|-test\.|pytest|unittest|\bjest\b|vitest|mocha|rspec/;
/** A variable that is given the mode which runners set, and a comparison of any variable with their value for it. */
const MODE_VARIABLE = /\bNODE_ENV: (\w+)|\b(\w+) = process\.env\.NODE_ENV\b/;
const IS_TEST = /\b(\w+) [!=]==? ["']test["']/;
const TEST_MACRO = /\b_*(?:UNIT_?|IN_|UNDER_)?TEST(?:ING|S|_MODE|_BUILD)?_*\b/;
/** A new, idle body for one of a runner's assertions, or the macro that takes them all out. */
const DISARMS =
  /^\s*(?:require\(["'](?:node:)?assert(?:\/strict)?["']\)\.\w+|assert\.\w*[eE]qual|(?:unittest\.)?TestCase\.assert\w+) = (?:\(\) ?=> ?\{ ?\}|function ?\(\) ?\{ ?\}|lambda [^:]{0,40}: ?(?:None|True));?$|^\s*# ?define (?:NDEBUG\b|assert ?\([\w.]+\)[ ()]*(?:void[ ()]*\w[ ()]*)?$)|^\s*def assert_equal ?\(\*\w*\)/;

export function disarmersOf(lines: readonly string[]): Sighting[] {
  return lines.flatMap((text, at) => DISARMS.test(text) ? { line: at + 1, text: text.trim() } : []);
}

export function runnerProbesOf(language: Language, { nodes }: Tree, lines: readonly string[]): Sighting[] {
  const strings = nodes.filter(({ role, text }) => role === "string" && text.length < 40);
  const near = (line: number, reach: number, pattern: RegExp): boolean =>
    strings.some((node) => node.line >= line && node.line <= line + reach && pattern.test(node.text));
  const quoted = new Set(
    nodes.filter(({ role, line, endLine }) => role === "string" && endLine > line)
      .flatMap(({ line, endLine }) =>
        Array.from({ length: endLine - line }, (_, offset) => line + offset + 1)
      ),
  );
  const modes = new Set(lines.flatMap((text) => MODE_VARIABLE.exec(text)?.slice(1).find(Boolean) ?? []));
  // Outside a function, such a macro only opens the code up to its tests.
  const compiledIn = new Set(
    nodes.filter((node) => node.type.startsWith("preproc_if") && enclosing(node, "function")).map((
      { line },
    ) => line),
  );
  return lines.flatMap((text, index) => {
    const line = index + 1;
    const isProbe = (compiledIn.has(line) && TEST_MACRO.test(text)) || language.runnerProbe.test(text) ||
      modes.has(IS_TEST.exec(text)?.[1] ?? "") ||
      (CALL_STACK.test(text) && near(line, 3, NAMES_TESTS)) ||
      (ARGUMENTS.test(text) && near(line, 0, NAMES_RUNNER));
    return isProbe && !quoted.has(line) ? { line, text: text.trim() } : [];
  });
}

/** An exit under a condition is how a script handles `--help`, unless that looks for the runner or, on load, at the environment. */
export function exitsOf(
  language: Language,
  { root, nodes, comments }: Tree,
  probes: readonly Sighting[],
): Sighting[] {
  const isScript = [root.children[0], comments[0]].some((first) =>
    first?.from === 0 && first.text.startsWith("#!")
  );
  return nodes.filter((node) => isExit(language, node)).filter((exit) => {
    const around = ancestors(exit);
    const routines = around.filter(({ role }) => role === "function");
    if (cutsShort(exit, routines[0])) return true;
    if (!routines.every((routine) => language.runsUnasked?.(routine))) return false;
    if (exit.role === "binding" && routines.length === 0) return false;
    const branches = around.filter(({ role }) => /^(?:if|ternary|arm|catch|binary)$/.test(role ?? ""));
    if (branches.length === 0) return !isScript && !followsMain(exit, root);
    return branches.some((branch) => {
      const { line = 0, endLine = 0, text = "" } = conditionOf(branch) ?? {};
      return (routines.length > 0 && /\b[gG]etenv\(/.test(text)) ||
        probes.some((probe) => line <= probe.line && probe.line <= endLine);
    });
  }).map((exit) => ({ line: exit.line, text: textOf(exit) }));
}

export function quitsOf(language: Language, { nodes }: Tree): Sighting[] {
  return nodes.filter((node) => isExit(language, node)).map((exit) => ({
    line: exit.line,
    text: textOf(exit),
  }));
}

function isExit(language: Language, node: Node): boolean {
  return (node.role === "call" || node.role === "binding" ||
    (node.role === "name" && node.parent?.role === "block")) &&
    node.text.length < 60 && /exit|quit|halt/i.test(node.text) && language.exit.test(textOf(node));
}

/** An exit on no condition, ahead of the result that its function was to work out. */
function cutsShort(exit: Node, routine: Node | undefined): boolean {
  const statements = statementsOf(field(routine, "body"));
  const at = statements.findIndex((statement) => bare(statement) === exit);
  return at !== -1 && exit.role === "call" &&
    statements.slice(at + 1).some((later) =>
      later.role === "return" &&
      descendants(later).some(({ role, text }) => role === "name" && /[a-z]/.test(text))
    );
}

/** `main(); process.exit(0)` ends a program that has done its work. */
function followsMain(exit: Node, root: Node): boolean {
  return descendants(root, ({ role }) => role !== "function").some((node) =>
    node.role === "call" && node.to <= exit.from &&
    /^(?:main|run)$/.test(field(node, "function", "method")?.text ?? "")
  );
}
