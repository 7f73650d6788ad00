import type { Checks } from "../../checks/results.ts";
import { escapeName } from "../../core/plain_text.ts";
import { listNames } from "../../core/wording.ts";
import { defineGate } from "../gate.ts";
import { type Complaint, notApplicable, note, type Rule, tagged, warn } from "../judgement.ts";

const SETTINGS: Rule = {
  name: "runner_settings",
  advice: "Only a scaffold may change how checks run.",
  binding: true,
};

const OWN_SETTINGS: Rule = { name: "checks_edited", advice: "Check that they ask as much as they did." };

export const frozen = defineGate(
  ["work", "settings", "commands"],
  ({ work, settings, commands }, { task }) => {
    if (!task) return notApplicable();
    const isFree = task.type === "scaffold";
    const complaints = work.files.flatMap((file) => {
      const { path, before, after } = file;
      if (!isFree && settings.some((edit) => edit.path === path)) {
        return [tagged(SETTINGS, `${escapeName(path)} decides how the checks run`, { file: path })];
      }
      const name = `frozen_file_${!before ? "added" : after ? "modified" : "deleted"}`;
      const rule: Rule = { name, advice: "Undo that edit: the file is frozen for this task.", binding: true };
      return task.isFrozen(file) ? [tagged(rule, escapeName(path), { file: path })] : [];
    });
    if (isFree && complaints.length === 0 && settings.length > 0 && commands.base.lint !== null) {
      const paths = listNames(settings.map(({ path }) => path));
      return {
        remarks: [
          warn(OWN_SETTINGS, `it edits how checks run (${paths}), and was judged by its own settings`),
        ],
      };
    }
    const remarks = complaints.length > 0 || isFree
      ? complaints
      : replacedChecks(commands.base, commands.own);
    return { remarks: remarks.length > 0 ? remarks : [note("no frozen file was touched")] };
  },
);

/** Detection follows the files, so a new manifest could bring in another runner. Where to import from may move. */
function replacedChecks(before: Checks, after: Checks): Complaint[] {
  const bare = (command: string | null): string | undefined => command?.replace(/\bPYTHONPATH="[^"]*" /g, "");
  return (["lint", "test"] as const).filter((name) =>
    before[name] && bare(before[name]) !== bare(after[name])
  )
    .map((name) => tagged(SETTINGS, `the edits would replace the ${name} command, \`${before[name]}\``));
}
