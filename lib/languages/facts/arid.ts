// Code that no test should be asked to pin.
import type { Language } from "../language.ts";
import { chainOf, dotted } from "../syntax/chain.ts";
import { bare, conditionOf, consequenceOf, isLogging, statementsOf } from "../syntax/flow.ts";
import { ancestors, descendants, enclosing, field, type Node, parts, unwrap } from "../syntax/node.ts";

const ENTRY_POINT = /__name__|__FILE__|require\.main|import\.meta\.main|TYPE_CHECKING/;
/** Metrics, and calls that only decide when something happens. */
const UNSEEN =
  /(?:^|\.)_?(?:metrics|stats|statsd|telemetry)\.(?:incr?|increment|decr(?:ement)?|timing|gauge|histogram|observe)$|^process\.emitWarning$|(?:^|\.)(?:flush|fsync|sleep)$/i;
const CLOCK = /^(?:Date\.now|performance\.now|[tT]ime\.\w+|len)\(/;

export function isArid(node: Node, language: Language): boolean {
  if (/^(?:import|type|attribute)$/.test(node.role ?? "") || node.type === "ERROR" || onlyReports(node)) {
    return true;
  }
  if (
    node.parent?.role === "throw" || (node.field === "condition" && node.parent?.type.startsWith("preproc"))
  ) return true;
  if (node.role === "if") {
    const body = statementsOf(consequenceOf(node));
    const onlyLogs = body.length > 0 && !field(node, "alternative") &&
      body.every((statement) => onlyReports(unwrap(bare(statement))));
    return onlyLogs || ENTRY_POINT.test(conditionOf(node)?.text ?? "");
  }
  if (node.role === "binding" && isOnlyReported(node)) return true;
  return node.named && (language.imports(node).length > 0 || language.claim(node) !== undefined);
}

/** Also `verbose && log()`. */
export function onlyReports(node: Node): boolean {
  if (isLogging(node) || (node.role === "call" && UNSEEN.test(dotted(chainOf(node))))) return true;
  const last = node.role === "binary" && node.children.some(({ text }) => /^(?:&&|and)$/.test(text)) &&
    parts(node).at(-1);
  return Boolean(last && last.role === "call" && isLogging(last));
}

/** A local variable that takes no work, and is read only in order to be logged. */
function isOnlyReported(binding: Node): boolean {
  const [target] = parts(binding);
  const routine = enclosing(binding, "function");
  // Outside Python, a plain assignment may be to a variable of an outer scope.
  const isLocal = /declarat|^assignment$/.test(binding.type);
  if (!target || !routine || !isLocal || !/^\w+$/.test(target.text)) return false;
  if (descendants(binding).some((each) => each.role === "call" && !CLOCK.test(each.text))) return false;
  const uses = descendants(routine).filter((each) =>
    each.children.length === 0 && each.text === target.text && each.from >= binding.to
  );
  const isDeclared = routine.text.search(new RegExp(`\\b${target.text}\\b`)) >= binding.from - routine.from;
  return isDeclared && uses.length > 0 && uses.every((use) => ancestors(use).some(onlyReports));
}
