import type { LintRun } from "../../checks/results.ts";
import { oneLine } from "../../core/plain_text.ts";
import { defineGate } from "../gate.ts";
import {
  fail,
  type Judgement,
  laterSteps,
  notApplicable,
  note,
  type Rule,
  tagged,
  warn,
} from "../judgement.ts";
import { type EditedFile, editOf } from "../reading/edited_file.ts";
import { ending, gist } from "../reading/failures.ts";
import { neverLinted, newLintLines, withoutNumbers } from "../reading/lint_errors.ts";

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
  ({ lint: { head: run, base, successor, fault, namesSource = true }, commands, files, chained }) => {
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
    const steps = chained.lint ? { ifWaived: laterSteps(run.command) } : {};
    if (base?.status === "failed") return { ...besideBase(run, base, files, namesSource), ...steps };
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
  namesSource: boolean,
): Judgement {
  const { output } = run;
  const added = newLintLines(run.printed, withNewPaths(base.printed, files), countsWarnings(run));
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
  const shared = `${ending(run)}, as on the base`;
  if (neverLinted(run.printed)) {
    const fault =
      `${shared}, before it had read any file; mend it, or name another as \`lint\` under [checks] in nox.toml`;
    return { remarks: [fail(UNRUN, shared)], output, fault };
  }
  const said = run.printed.trim() === ""
    ? "printed nothing"
    : !namesSource && `named no source file (${gist(run.printed)})`;
  return said
    ? { remarks: [warn(UNCLEAR, `${shared}, and ${said}, so a new error would not show`)] }
    : { remarks: [note(`${shared}, with no new error`)] };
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

/** An old error moves with its file. */
function withNewPaths(printed: string, files: readonly EditedFile[]): string {
  const moved = new Map(files.map(({ before, path }) => [before?.path, path]));
  return printed.replace(/[\w@.\/-]+/g, (word) => {
    const starts = [0, ...[...word.matchAll(/\//g)].map(({ index }) => index + 1)];
    const start = starts.find((at) => moved.has(word.slice(at)));
    return start === undefined ? word : word.slice(0, start) + moved.get(word.slice(start));
  });
}

/** A linter may name a changed file from its own folder, and its name may hold any letter or a space. */
function placeIn(printed: string, files: readonly EditedFile[]): { file?: string; line?: number } {
  const [, start = "", line] = /^(.{1,500}?\.\w+)(?::|[ (](?=\d+[:,]\d))(\d+)/m.exec(printed) ?? [];
  const named = start.trim().replace(/^\.\//, "");
  const changed = files.find(({ path }) => path === named || named.endsWith(`/${path}`)) ??
    files.find(({ path }) => path.endsWith(`/${named}`));
  const file = changed?.path ??
    named.split(/\s+(?:\.\/)?/).slice(-1).find((word) => /^\w[\w./-]*$/.test(word));
  return file ? { file, line: Number(line) } : {};
}
