// A lint command stops at its first failing step, so an old error there hides every later one, old or new.

const ENDED = "nox: the step exited";
const DONE = "nox: every step ran";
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
  const lines = steps.flatMap((step) => [step.replace(MAKE, "$& -i"), `printf '\\n${ENDED} %s\\n' $?`]);
  return ["exec 2>&1", ...lines, `echo ${DONE}`].join("\n");
}

/** What the failing steps of such a run printed. Undefined if it ended early, or a step's program is missing. */
export function ofFailingSteps(printed: string): string | undefined {
  const parts = printed.split(new RegExp(`^${ENDED} (\\d+)$`, "m"));
  if (parts.at(-1)?.trim() !== DONE || / Error 12[67] \(ignored\)$/m.test(printed)) {
    return undefined;
  }
  const failing: string[] = [];
  for (let at = 0; at + 1 < parts.length; at += 2) {
    const [text = "", code] = [parts[at], Number(parts[at + 1])];
    if (code === 126 || code === 127) return undefined;
    // `make -i` exits 0, and what follows its last error is from recipes that passed.
    if (code === 0) failing.push(text.slice(0, Math.max(0, text.lastIndexOf(" (ignored)\n"))));
    // In letters, as numbers are not compared. A step may fail without a word.
    else failing.push(text.trim() || `step ${"I".repeat(at / 2 + 1)} failed`);
  }
  return failing.filter(Boolean).join("\n");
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
