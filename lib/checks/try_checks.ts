import { listNames, shellQuote } from "../core/wording.ts";
import type { Context } from "../workspace/context.ts";
import { detectChecks } from "./detect_checks.ts";
import { openProject } from "./project.ts";
import type { Checks } from "./results.ts";

const LACKS = "nox-lacks ";

/**
 * The checks of `tree`, and what keeps them from starting where checks run, if anything. None of them is run, and nor
 * is `setup`, which may well supply what they need.
 */
export async function tryChecks(
  context: Context,
  tree: string,
): Promise<{ checks: Checks; problem?: string }> {
  const checks = await detectChecks(context, tree);
  const commands = checks.setup === null ? [checks.lint, checks.test] : [checks.setup];
  const probes = commands.flatMap((command) => probesFor(command ?? ""));
  await using project = await openProject(context, tree, { setup: null, git: false });
  const { status, output } = await project.run([...probes, "true"].join("\n"), { writes: "discard" });
  if (status !== "passed") return { checks, problem: `a shell did not start where checks run: ${output}` };
  const lacking = new Set(
    output.split("\n").filter((line) => line.startsWith(LACKS)).map((line) => line.slice(LACKS.length)),
  );
  if (lacking.size === 0) return { checks };
  const problem = `the checks need ${listNames([...lacking])}, which cannot be found where they run. ` +
    "nox installs nothing: install the project's dependencies, or list the folder in sandbox.read";
  return { checks, problem };
}

/** Shell lines that each name a program or Python tool that `command` is sure to need, if it is missing. */
export function probesFor(command: string): string[] {
  const probes: string[] = [];
  // Quoted text may hold anything. Past a change of folder or PATH, or a branch, nothing is sure.
  const plain = command.replace(/'[^']*'|"(?:\\.|[^"\\])*"/g, "''");
  const [sure = ""] = plain.split(
    /\b(?:cd|export|source|if|for|while|case)\s|\bPATH=|(?:^|\s)\.\s|[`\\#]|\$\(|<</,
  );
  for (const step of sure.includes("||") ? [] : sure.split(/&&|[;|()\n]/)) {
    const [program = "", flag, module = ""] = step.trim().replace(/^(?:\w+=\S*\s+)+/, "").split(/\s+/);
    if (!/^\w[\w.+-]*$/.test(program)) continue;
    const orSay = (name: string): string => `>/dev/null 2>&1 || echo ${shellQuote(LACKS + name)}`;
    const isTool = !step.includes("PYTHONPATH=") && /^python[\d.]*$/.test(program) && flag === "-m" &&
      /^(?:pytest|ruff|flake8|mypy|tox)$/.test(module);
    probes.push(
      isTool
        ? `(cd / && ${program} -c 'import ${module}') ${orSay(`${program} -m ${module}`)}`
        : `command -v ${program} ${orSay(program)}`,
    );
  }
  return probes;
}
