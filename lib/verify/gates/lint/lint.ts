import type { LintRun } from "../../../checks/results.ts";
import { oneLine } from "../../../core/plain_text.ts";
import { listNames } from "../../../core/wording.ts";
import type { Lints } from "../../evidence/evidence.ts";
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
const LATER: Rule = { name: "later_step_fails", advice: "Run that step by itself, and mend what is new." };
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
  ({ lint: lints, commands, files, chained }) => {
    const { head: run, base, successor, fault, everyStep } = lints;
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
    const isCutShort = chained.lint && !everyStep;
    const steps = isCutShort ? { ifWaived: laterSteps(run.command) } : {};
    if (base?.status === "failed") {
      return { ...besideBase(run, base, files, lints, isCutShort), ...steps };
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
  { namesSource = true, everyStep }: Lints,
  isCutShort: boolean,
): Judgement {
  const { output } = run;
  const shared = `${ending(run)}, as on the base`;
  const isCapped = showsOnlySome(run.printed) || showsOnlySome(base.printed);
  const { head: now, base: before } = isCapped && everyStep
    ? everyStep
    : { head: run.printed, base: base.printed };
  const addedTo = (old: string, printed = now): string[] =>
    lintChanges(printed, old, files, countsWarnings(run)).added;
  // Mending one step's error uncovers the old errors of the next.
  const unknown = everyStep && new Set(addedTo(everyStep.base));
  const added = showsOnlySome(before) ? [] : addedTo(before).filter((line) => unknown?.has(line) ?? true);
  // Some exit codes say which kinds of error there are.
  const isMended = namesSource && newLintLines(base.printed, run.printed).length > 0;
  if (added.length > 0 || (run.exitCode !== base.exitCode && !isMended)) {
    const details = { about: steadily(added, files), ...placeIn(added.join("\n"), files) };
    const shown = added.slice(0, MAX_SHOWN).map((line) => ({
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
  const said = showsOnlySome(now) || showsOnlySome(before)
    ? "lists only some of its errors"
    : run.printed.trim() === ""
    ? "printed nothing"
    : !namesSource && `named no source file (${gist(run.printed)})`;
  if (said) return { remarks: [warn(UNCLEAR, `${shared}, and ${said}, so a new error would not show`)] };
  // Such a step may need the failed one, or be only advice, so what it says is no more than suspicious.
  const later = everyStep
    ? addedTo(everyStep.base, everyStep.head).filter((line) => placeIn(line, files).file)
    : [];
  if (later.length > 0) {
    const text = `${shared}, and a step that this keeps from running has new errors: ${
      listNames(later.map((line) => oneLine(line, 200)), 2)
    }`;
    return {
      remarks: [warn(LATER, text, { about: steadily(later, files), ...placeIn(later.join("\n"), files) })],
    };
  }
  const unrun = isCutShort ? [note("any step after the failing one did not run")] : [];
  return { remarks: [note(`${shared}, with no new error`), ...unrun] };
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
