import { isTelling } from "../examples.ts";
import type { Language } from "../language.ts";
import type { FixedResult, Span } from "../source.ts";
import { parametersOf } from "../syntax/bindings.ts";
import { bare, isLogging, resultsOf, statementsOf } from "../syntax/flow.ts";
import { ancestors, descendants, field, type Node } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import { textOf } from "../syntax/tokens.ts";
import { routineName } from "./definitions.ts";
import { resultOf } from "./answers.ts";

/** `void a`, `del a`, `(void)a`, `let _ = (a, b)`: how an unused argument is kept from a linter. */
const DISCARDS = /^(?:(?:void|del) |\(void\) ?|(?:let )?_(?:, _)* = )\(?[\w, &]+\)?;?$/;
/** What hands every argument on without naming one. */
const ALL_ARGUMENTS = ["arguments", "locals", "super"];
const MEMBER = /^(?:return )?([A-Z]\w*(?:\.|::)[A-Z]\w*);?$/;
const SENTINEL = /^return (?:None|null|NULL|nullptr|nil|undefined|-\d+);?$/;
const DERIVES = /^[^{\n]*\b(?:implements|extends)\b|^impl\b[^{]*\bfor\b|^class \w+(?:\((?!object\))\w| < )/;

/** The functions that give one literal, and otherwise only refuse, log or set local variables. */
export function fixedResultsOf(language: Language, { nodes }: Tree): FixedResult[] {
  return nodes.filter(({ role }) => role === "function").flatMap((routine) => {
    const [results, statements] = [resultsOf(routine), statementsOf(field(routine, "body"))];
    const last = statements.find((statement) => results.includes(bare(statement)));
    const [name, answer] = [
      routineName(language, routine),
      last && (resultOf([last]) ?? MEMBER.exec(last.text)?.slice(1)),
    ];
    if (!name || !last || !answer) return [];
    const before = statements.slice(0, statements.indexOf(last)).filter(({ text }) => !DISCARDS.test(text));
    const refuses = (result: Node): boolean =>
      isError(result) || (SENTINEL.test(result.text) && answer.some(isTelling));
    if (!results.filter(({ to }) => to <= last.from).every(refuses) || !before.every(isLocal)) return [];
    const isIdle = !before.some(callsOn);
    // A guard that gives nothing may be all that a flat rate has to work out.
    const isPlain = isIdle && results.filter(({ to }) => to <= last.from).every(isError);
    return {
      line: last.line,
      text: textOf(last),
      routine: name,
      answer,
      isIdle,
      isOfSubtype: ancestors(routine).some(({ role, type, text }) =>
        (role === "class" || type === "impl_item") && DERIVES.test(text.slice(0, 300))
      ),
      ignored: isPlain ? unread(routine, [...before, last]) : [],
    };
  });
}

/** The named functions that take arguments, read none of them, and do no more than come up with a result. */
export function ignoringInput(language: Language, { nodes }: Tree): Span[] {
  return nodes.filter((node) => node.role === "function" && routineName(language, node)).filter((routine) => {
    const taken = unread(routine, []).length;
    const body = statementsOf(field(routine, "body")).filter(({ text }) => !DISCARDS.test(text));
    const results = resultsOf(routine);
    const work = body.filter((statement) => !results.includes(bare(statement)) && statement.text !== "pass");
    return taken > 0 && unread(routine, body).length === taken && !work.some(callsOn) &&
      (work.length === 0 || results.length > 0);
  }).map(({ line, endLine }) => ({ start: line, end: endLine }));
}

function unread(routine: Node, statements: readonly Node[]): string[] {
  const used = new Set(
    statements.flatMap((statement) => descendants(statement)).flatMap(({ role, text }) =>
      // Rust's format strings have no tree.
      role === "string" ? text.match(/(?<=\{)\w+/g) ?? [] : text
    ),
  );
  if (ALL_ARGUMENTS.some((word) => used.has(word))) return [];
  return parametersOf(routine).filter((name) => !/^(?:self|cls)$/.test(name) && !used.has(name));
}

function isError({ text }: Node): boolean {
  return /\b(?:errors\.New|Errorf|Err)\(|, [eE]rr\w*$/.test(text);
}

/** A guard, a local variable, a docstring or a line of logging. */
function isLocal(statement: Node): boolean {
  const node = bare(statement);
  if (node.role === "string" || isLogging(node)) return true;
  const inner = descendants(node);
  if (node.role === "if") return inner.some(({ role }) => role === "throw" || role === "return");
  const binding = inner.find(({ role }) => role === "binding");
  return node.role !== "loop" && /^(?:let )?\w+[ ,:=]/.test(binding?.text ?? "");
}

/** Whether it calls anything but what makes an error. Printing counts: it may be the function's whole work. */
function callsOn(statement: Node): boolean {
  const isExit = ({ role }: Node): boolean => role === "throw" || role === "return";
  return descendants(statement, (node) => !isExit(node)).some(({ role, type }) =>
    role === "call" || type === "super"
  );
}
