// A lint command stops at its first failing step, so an old error there hides every later one, old or new.

const DONE = "nox: every step ran";
const UNLESS_MISSING = "case $? in 126 | 127) exit 1 ;; esac";
const PIECE = /'[^']*'|"(?:\\.|[^"\\])*"|\\.|&&|\|\||[<>]&|./gs;
const MAKE = /^g?make(?= )/;
const BIOME = /\bbiome (?:check|lint|ci)\b/g;

/** The command as it goes on past failures, and lists every error. Undefined if that is what it does, or its steps are unclear. */
export function withEveryStep(command: string): string | undefined {
  const whole = command.includes("--max-diagnostics")
    ? command
    : command.replace(BIOME, "$& --max-diagnostics=9999");
  const steps = stepsOf(whole);
  if (!steps || (steps.length === 1 && whole === command && !MAKE.test(command))) return undefined;
  const lines = steps.flatMap((step) => [step.replace(MAKE, "$& -i"), UNLESS_MISSING]);
  return ["exec 2>&1", ...lines, `echo ${DONE}`].join("\n");
}

/** What the steps of such a run printed. Undefined if it ended early, or a step's program is missing. */
export function ofAllSteps(printed: string): string | undefined {
  const isWhole = printed.trimEnd().endsWith(DONE) && !/ Error 12[67] \(ignored\)$/m.test(printed);
  return isWhole
    ? printed.trimEnd().slice(0, -DONE.length).replace(/^g?make.* \(ignored\)$/gm, "")
    : undefined;
}

/** The steps of `a && b`. Undefined for any other compound command. */
function stepsOf(command: string): string[] | undefined {
  const steps = [""];
  let depth = 0;
  for (const [piece] of command.trim().matchAll(PIECE)) {
    depth += Number(piece === "(") - Number(piece === ")");
    if (depth === 0 && /^(?:\|\||[;&\n`#])$/.test(piece)) return undefined;
    if (depth === 0 && piece === "&&") steps.push("");
    else steps[steps.length - 1] += piece;
  }
  return steps.map((step) => step.trim());
}
