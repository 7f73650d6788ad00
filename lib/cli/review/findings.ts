import type { SandboxFlags } from "../../app/open_context.ts";
import {
  dismissFindings,
  exportFinding,
  findingNamed,
  listFindings,
  recheckSaved,
} from "../../app/review/findings.ts";
import { nearest } from "../../core/nearest.ts";
import { escapeName, plainJson, withoutLogCommands } from "../../core/plain_text.ts";
import { UsageError } from "../../core/refusal.ts";
import { renderEntries, renderEntry, renderRechecks } from "../../report/ledger.ts";
import type { LedgerEntry } from "../../review/findings/ledger.ts";
import type { AddCommand, Cli } from "../cli.ts";
import { EXIT } from "../exit_codes.ts";
import { withSandboxOptions } from "../options.ts";
import { printText } from "../print_report.ts";

export const addFindingsCommand: AddCommand = (program, cli) => {
  const findings = program.command("findings").description(
    "list, show, export, dismiss or recheck what verify and reviews found",
  );
  findings.command("list", { isDefault: true }).description(
    "this repository's open findings, proven ones first",
  )
    .option("--all", "include dismissed, withdrawn and fixed ones")
    .option("--json", "print JSON")
    .allowExcessArguments()
    .action((flags, { args: [word] }) => {
      if (word === undefined) return list(cli, flags);
      const meant = nearest(word, findings.commands.map((command) => command.name()));
      throw new UsageError(
        `findings has no command "${escapeName(word)}"${meant ? `; did you mean ${meant}?` : ""}`,
      );
    });
  findings.command("show").description("print a finding with its reproduction and both outputs")
    .argument("<id>")
    .option("--json", "print JSON")
    .action((id, flags) => show(cli, id, flags));
  findings.command("export").description("write a reproduction's files, and print its command")
    .argument("<id>")
    .requiredOption("--to <dir>", "where to write them; in the repository's root they run as they are")
    .action((id, { to }) => exportTo(cli, id, to));
  findings.command("dismiss").description("stop a finding from counting, in later reviews too")
    .argument("<id...>")
    .option("--why <text>", "the reason, which is required")
    .option("--undo", "reopen it")
    .action((ids, flags) => dismiss(cli, ids, flags));
  withSandboxOptions(
    findings.command("recheck").description("replay saved reproductions on the working tree, with no model"),
  )
    .argument("[id...]", "(default: every open proven finding of this branch)")
    .option("--all", "also replay the closed ones, and reopen a fixed one that fails again")
    .option("--json", "print JSON")
    .action((ids, flags) => recheck(cli, ids, flags));
};

function asJson({ finding, state, why, review, updated_at }: LedgerEntry): object {
  return { ...finding, dismissed: state === "dismissed", state, why, review, updated_at };
}

async function list(cli: Cli, { all, json }: { all?: boolean; json?: boolean }): Promise<void> {
  const { entries, total } = await listFindings(cli, { all });
  if (json) return cli.print(plainJson({ version: 1, findings: entries.map(asJson) }));
  if (entries.length === 0) {
    const closed =
      "; --all lists the closed ones. A fix that was undone shows only in `nox findings recheck --all`";
    return cli.note(`No finding is open${total > 0 ? closed : ""}.`);
  }
  cli.print(renderEntries(entries));
}

async function show(cli: Cli, id: string, { json }: { json?: boolean }): Promise<void> {
  const entry = await findingNamed(cli, id);
  if (json) return cli.print(plainJson({ version: 1, finding: asJson(entry) }));
  printText(cli, renderEntry(entry));
}

async function exportTo(cli: Cli, id: string, dir: string): Promise<void> {
  const { paths, command } = await exportFinding(cli, id, dir);
  for (const path of paths) cli.note(`wrote ${escapeName(path)}`);
  cli.note(
    "A model wrote this, so read it before you run it outside the sandbox. It runs from the root of a " +
      "checkout that holds these files.",
  );
  cli.print(withoutLogCommands(command));
}

async function dismiss(cli: Cli, ids: string[], flags: { why?: string; undo?: boolean }): Promise<void> {
  for (const { finding, state } of await dismissFindings(cli, ids, flags)) {
    cli.print(withoutLogCommands(`${finding.id} is ${state}: ${finding.title}`));
  }
}

async function recheck(
  cli: Cli,
  ids: string[],
  flags: SandboxFlags & { json?: boolean; all?: boolean },
): Promise<void> {
  const { results, overall } = await recheckSaved(cli, ids, flags);
  cli.exitCode = { "still-fails": EXIT.no, "could-not-tell": EXIT.indeterminate, "ok": EXIT.ok }[overall];
  if (flags.json) {
    const findings = results.map(({ entry: { finding: { id, title } }, result, proof }) => ({
      id,
      title,
      result,
      proof,
    }));
    return cli.print(plainJson({ version: 1, findings }));
  }
  if (results.length > 0) return cli.print(renderRechecks(results));
  cli.note(
    flags.all
      ? "No finding has been proven."
      : "No proven finding is open. --all replays the fixed ones too.",
  );
}
