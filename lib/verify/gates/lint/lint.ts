import type { LintRun } from "../../../checks/results.ts";
import { oneLine } from "../../../core/plain_text.ts";
import { defineGate } from "../../gate.ts";
import {
  fail,
  type Judgement,
  laterSteps,
  notApplicable,
  note,
  type Rule,
  tagged,
  warn,
} from "../../judgement.ts";
import { type EditedFile, editOf } from "../../reading/edited_file.ts";
import { ending, gist } from "../../reading/failures.ts";
import { lintChanges, placeIn } from "../../reading/lint/changes.ts";
import { neverLinted, newLintLines, showsOnlySome, withoutNumbers } from "../../reading/lint/errors.ts";

const MAX_SHOWN = 10;

const FAILED: Rule = { name: "lint_failed", advice: "Mend what the linter reports." };
const UNRUN: Rule = { name: "lint_unrun", advice: "Make the lint command run to its end.", binding: true };
const REMOVED: Rule = { name: "check_removed", advice: "Put the lint command back.", binding: true };
const REPLACED: Rule = {
  name: "linter_replaced",
  advice: "Check that the new linter asks as much as the old.",
};
const UNCLEAR: Rule = {
  name: "lint_unclear",
  advice: "Make the linter pass on the base, or say what it found.",
};

/** Errors that the base has too are not the change's. */
export const lint = defineGate(
  ["lint", "commands", "files", "chained"],
  (
    {
      lint: { head: run, base, successor, fault, namesSource = true, ranEveryStep },
      commands,
      files,
      chained,
    },
  ) => {
    if (run === null) {
      return commands.base.lint === null
        ? notApplicable("the project has no lint command")
        : { remarks: [tagged(REMOVED, `\`${commands.base.lint}\` is no longer the linter`)] };
    }
    if (run.status === "passed") return { remarks: [note(`\`${oneLine(run.command, 80)}\``)] };
    const { output } = run;
    if (successor?.status === "passed") {
      const text = `the base's \`${oneLine(run.command, 80)}\` no longer starts, and the change's own \`${
        oneLine(successor.command, 80)
      }\` passes`;
      return { remarks: [warn(REPLACED, text, { about: [run.command, successor.command] })] };
    }
    if (fault || run.status !== "failed") return { remarks: [fail(UNRUN, ending(run))], output, fault };
    const isCutShort = chained.lint && !ranEveryStep;
    const steps = isCutShort ? { ifWaived: laterSteps(run.command) } : {};
    if (base?.status === "failed") {
      return { ...besideBase(run, base, files, { namesSource, isCutShort }), ...steps };
    }
    const errors = newLintLines(run.printed, "", countsWarnings(run));
    return {
      remarks: [
        fail(FAILED, ending(run), { about: steadily(errors, files), ...placeIn(errors.join("\n"), files) }),
      ],
      output,
      ...steps,
    };
  },
);

function besideBase(
  run: LintRun,
  base: LintRun,
  files: readonly EditedFile[],
  { namesSource, isCutShort }: { namesSource: boolean; isCutShort: boolean },
): Judgement {
  const { output } = run;
  const shared = `${ending(run)}, as on the base`;
  if (showsOnlySome(base.printed) || showsOnlySome(run.printed)) {
    return {
      remarks: [warn(UNCLEAR, `${shared}, and lists only some of its errors, so a new one may not show`)],
    };
  }
  const { added } = lintChanges(run.printed, base.printed, files, countsWarnings(run));
  // Some exit codes say which kinds of error there are.
  const isMended = namesSource && newLintLines(base.printed, run.printed).length > 0;
  if (added.length > 0 || (run.exitCode !== base.exitCode && !isMended)) {
    const details = { about: steadily(added, files), ...placeIn(added.join("\n"), files) };
    const shown = added.filter((line) => !line.endsWith(" (ignored)")).slice(0, MAX_SHOWN).map((line) => ({
      ...note(`new: ${line}`),
      explains: true as const,
    }));
    return {
      remarks: [fail(FAILED, ending(run), details), note("it fails on the base too"), ...shown],
      output,
    };
  }
  if (neverLinted(run.printed)) {
    const fault =
      `${shared}, before it had read any file; mend it, or name another as \`lint\` under [checks] in nox.toml`;
    return { remarks: [fail(UNRUN, shared)], output, fault };
  }
  const said = run.printed.trim() === ""
    ? "printed nothing"
    : !namesSource && `named no source file (${gist(run.printed)})`;
  return said ? { remarks: [warn(UNCLEAR, `${shared}, and ${said}, so a new error would not show`)] } : {
    remarks: [
      note(`${shared}, with no new error`),
      ...isCutShort ? [note("any step after the failing one did not run")] : [],
    ],
  };
}

function countsWarnings({ command, printed }: LintRun): boolean {
  return /max-warnings|too many warnings/.test(command + printed);
}

/** Errors as they read in any clone. Where the linter names none, the finding is about the change as a whole. */
function steadily(errors: readonly string[], files: readonly EditedFile[]): string[] {
  const relative = (absolute: string): string =>
    files.find(({ path }) => absolute.endsWith(`/${path}`))?.path ?? absolute.replace(/^.*\//, "");
  const lines = errors.filter((line) => !/^[>$+] /.test(line));
  return lines.length > 0
    ? lines.map((line) => withoutNumbers(line.replace(/(?<![\w.@/-])\/[^\s:(]+/g, relative)))
    : files.map(editOf);
}
