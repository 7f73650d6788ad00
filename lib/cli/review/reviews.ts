import { type Bar, barOf } from "../../app/review/bar.ts";
import {
  barAfterWaiting,
  cancelReview,
  listReviews,
  mergeReviews,
  noteLaterDecisions,
  savedDiff,
  savedReview,
  waitForReview,
} from "../../app/review/saved.ts";
import { plainJson } from "../../core/plain_text.ts";
import { type Format, isFormat } from "../../report/formats.ts";
import { renderTable } from "../../report/table.ts";
import type { SavedReview } from "../../review/saved/saved_reviews.ts";
import type { AddCommand, Cli } from "../cli.ts";
import { EXIT } from "../exit_codes.ts";
import { duration, withWaiveOption } from "../options.ts";
import { exitCodeFor, formatOf, type OutputFlags, printReport, withOutputOptions } from "../print_report.ts";

export const addReviewsCommand: AddCommand = (program, cli) => {
  const reviews = program.command("reviews").description("list, show, wait for, cancel or merge reviews");
  reviews.command("list").description("this repository's saved reviews, and how each reviewer's claims fared")
    .option("--json", "print JSON")
    .action(({ json }) => list(cli, json ?? false));
  withOutputOptions(
    reviews.command("show").description("print a saved review").argument(
      "[id]",
      "(default: the latest here)",
    ),
  )
    .action((id, flags) => show(cli, id, flags));
  withOutputOptions(
    reviews.command("wait").description("wait for a review, print it, and exit as it would have").argument(
      "<id>",
    ),
  )
    .option("--timeout <time>", "give up after this long and exit 3; the review goes on", duration)
    .action((id, flags) => wait(cli, id, flags));
  reviews.command("cancel").description("stop a running review").argument("<id>")
    .action((id) => cancel(cli, id));
  withOutputOptions(
    withWaiveOption(
      reviews.command("merge").description("join the JSON reports of all the shards of a review").argument(
        "<report...>",
      ),
    ),
  )
    .action(async (paths, flags) => {
      const bar = barOf(flags);
      const report = await mergeReviews(cli, paths, flags.waive);
      await printReport(cli, report, formatOf(flags), { saved: false });
      cli.exitCode = exitCodeFor(cli, report, bar);
    });
};

async function list(cli: Cli, json: boolean): Promise<void> {
  const { reviews: rows, reviewers } = await listReviews(cli);
  if (json) return cli.print(plainJson({ version: 1, reviews: rows, reviewers }));
  if (rows.length === 0) return cli.note("No review of this repository is saved. `nox review` makes one.");
  cli.print(
    renderTable(
      ["review", "when (UTC)", "result", "findings", "proven", "harness", "target"],
      rows.map((row) => [
        row.id,
        row.created_at.slice(0, 16),
        row.state === "finished" ? row.verdict ?? row.reason ?? "no runs" : row.state,
        row.findings,
        row.proven,
        row.harness ?? "-",
        row.target?.label ?? "-",
      ]),
    ),
  );
  if (reviewers.length === 0) return;
  const tallies = reviewers.map((
    { reviewer, runs, claimed, proven, dismissed },
  ) => [reviewer, runs, claimed, proven, dismissed]);
  cli.print(`\n${renderTable(["reviewer", "runs", "claimed", "proven", "dismissed"], tallies)}`);
}

async function show(cli: Cli, id: string | undefined, flags: OutputFlags): Promise<void> {
  const saved = await savedReview(cli, id);
  if (saved.state === "running") return stillRunning(cli, saved);
  await present(cli, saved, formatOf(flags), barOf(flags));
}

async function wait(cli: Cli, id: string, flags: OutputFlags & { timeout?: number }): Promise<void> {
  const saved = await waitForReview(cli, id, flags.timeout);
  if (saved.state === "running") return stillRunning(cli, saved);
  const format = formatOf(flags, isFormat(saved.format) ? saved.format : "text");
  await present(cli, saved, format, barAfterWaiting(saved, flags));
}

async function cancel(cli: Cli, id: string): Promise<void> {
  cli.print(await cancelReview(cli, id) ? `${id} was cancelled` : `${id} had already ended`);
}

async function present(
  cli: Cli,
  saved: SavedReview,
  format: Format,
  bar: Bar,
): Promise<void> {
  const { report } = saved;
  await noteLaterDecisions(cli, saved);
  await printReport(cli, report, format, {
    diff: format === "html" ? await savedDiff(cli, report.id) : undefined,
  });
  cli.exitCode = exitCodeFor(cli, report, bar);
}

function stillRunning(cli: Cli, { report: { id } }: SavedReview): void {
  cli.note(`nox: review ${id} is still running. \`nox reviews wait ${id}\` waits for it.`);
  cli.exitCode = EXIT.indeterminate;
}
