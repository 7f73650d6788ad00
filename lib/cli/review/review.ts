import { within } from "../../app/app.ts";
import { barOf } from "../../app/review/bar.ts";
import { detachedId, detachReview } from "../../app/review/detach.ts";
import { dryRun } from "../../app/review/dry_run.ts";
import type { ReviewRequest } from "../../app/review/request.ts";
import { type ReviewPreset, type ReviewResult, runReview } from "../../app/review/run_review.ts";
import { decodeText } from "../../core/decode_text.ts";
import { plainJson } from "../../core/plain_text.ts";
import { Refusal } from "../../core/refusal.ts";
import { byteSize } from "../../core/wording.ts";
import { MAX_PLAN_BYTES, STDIN } from "../../git/plan_change.ts";
import type { AddCommand, Cli } from "../cli.ts";
import { exitCodeFor, formatOf, printReport } from "../print_report.ts";
import { readStdin } from "../read_stdin.ts";
import { printDryRun } from "./dry_run.ts";
import { type ReviewFlags, withReviewOptions } from "./review_options.ts";

export const addReviewCommand: AddCommand = (program, cli) => {
  const command = program.command("review")
    .description("have other agents review a change or a plan, and rerun what they claim")
    .argument("[target]", "a commit, A..B, A...B or wip (default: the working tree, or HEAD if it is clean)");
  withReviewOptions(command).action((target, flags) => performReview(cli, target, flags));
};

export async function performReview(
  cli: Cli,
  target: string | undefined,
  flags: ReviewFlags,
  preset: ReviewPreset = {},
): Promise<void> {
  const bar = barOf(flags);
  const format = formatOf(flags);
  const request = {
    ...flags,
    format,
    ...flags.path === STDIN && await pipedPlan(cli, flags.deadline),
  };
  if (flags.detach && await detach(cli, target, request, preset)) return;
  const result = await (flags.dryRun ? dryRun : runReview)(cli, target, request, preset);
  if (!("report" in result)) {
    await using preview = result;
    return printDryRun(cli, preview, format === "json");
  }
  if (cli.host.signal.aborted) return;
  const { report, diff }: Omit<ReviewResult, "empty"> = result;
  await printReport(cli, report, format, { diff, command: preset.command, saved: flags.record !== false });
  cli.exitCode = exitCodeFor(cli, report, bar);
}

/** The plan, and what is left of the deadline. A review that has none left reports that. */
async function pipedPlan(cli: Cli, deadline?: number): Promise<Pick<ReviewRequest, "planText" | "deadline">> {
  const [{ host }, started] = [within(cli, deadline), performance.now()];
  if (Deno.stdin.isTerminal()) host.note("Type or paste the plan, then press Ctrl-D.");
  const cause = `--path - is over ${byteSize(MAX_PLAN_BYTES)}`;
  const tooLong = new Refusal("invalid_config", "file-too-large", cause, "Shorten it.");
  const plan = await readStdin(MAX_PLAN_BYTES, tooLong, host.signal).catch((error: unknown) => {
    if (host.signal.aborted && !cli.host.signal.aborted) return new Uint8Array();
    throw error;
  });
  return {
    planText: decodeText(plan, "--path -"),
    deadline: deadline && Math.max(1, Math.floor(deadline - (performance.now() - started))),
  };
}

/** Both ends of --detach, since the background process gets the same command line. False if it refused to begin. */
async function detach(
  cli: Cli,
  target: string | undefined,
  request: ReviewRequest,
  preset: ReviewPreset,
): Promise<boolean> {
  const given = detachedId(cli);
  if (given !== undefined) {
    await runReview(cli, target, request, preset, given);
    return true;
  }
  const id = await detachReview(cli, Deno.args, { stdin: request.planText });
  if (id === undefined) return false;
  cli.print(request.format === "json" ? plainJson({ version: 1, id }) : id);
  cli.note(`\`nox reviews wait ${id}\` prints the report.`);
  return true;
}
