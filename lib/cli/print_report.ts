import { type Command, Option, type OptionValues } from "@commander-js/extra-typings";
import { type Bar, meetsBar, whyUnjudged } from "../app/review/bar.ts";
import { SEVERITIES } from "../core/finding.ts";
import { messageOf } from "../core/refusal.ts";
import { type Extras, type Format, FORMATS, isFormat } from "../report/formats.ts";
import { closingLines, coloured } from "../report/terminal_text.ts";
import { THRESHOLDS } from "../review/findings/fail_on.ts";
import type { Report } from "../review/report.ts";
import type { Cli } from "./cli.ts";
import { EXIT } from "./exit_codes.ts";

/** GitHub drops a job summary of more than 1 MiB whole. This many characters always fit. */
const MAX_SUMMARY_CHARACTERS = 330_000;

export type OutputFlags = Bar & {
  format?: Format;
  json?: boolean;
};

export function withFormatOptions<A extends unknown[], O extends OptionValues, G extends OptionValues>(
  command: Command<A, O, G>,
): Command<A, O & Pick<OutputFlags, "format" | "json">, G> {
  command
    .addOption(
      new Option("--format <format>", "how to print the report (default: text)").choices(
        Object.keys(FORMATS).filter(isFormat),
      ),
    )
    .addOption(new Option("--json", "the same as --format json").conflicts("format"));
  return command as Command<A, O & Pick<OutputFlags, "format" | "json">, G>;
}

export function withOutputOptions<A extends unknown[], O extends OptionValues, G extends OptionValues>(
  command: Command<A, O, G>,
): Command<A, O & OutputFlags, G> {
  withFormatOptions(command)
    .addOption(
      new Option("--fail-on <level>", "exit 4 on a finding of this level or above").choices(THRESHOLDS),
    )
    .addOption(
      new Option("--min-severity <level>", "only findings this severe or more count for --fail-on").choices(
        SEVERITIES,
      ),
    );
  return command as Command<A, O & OutputFlags, G>;
}

export function formatOf({ json, format }: OutputFlags, fallback: Format = "text"): Format {
  return json ? "json" : format ?? fallback;
}

/** Labelled text, in colour where a person reads it. */
export function printText(cli: Cli, text: string): void {
  cli.print(cli.screen?.colour ? coloured(text) : text);
}

/** `saved` is whether the report's findings are in the ledger. */
export async function printReport(
  cli: Cli,
  report: Report,
  format: Format,
  { saved = true, ...extras }: Extras & { saved?: boolean } = {},
): Promise<void> {
  const rendered = FORMATS[format](report, extras);
  if (format === "text" && cli.screen) printText(cli, [rendered, ...closingLines(report, saved)].join("\n"));
  else cli.print(rendered);
  if (format === "github") await writeJobSummary(cli, () => FORMATS.markdown(report, extras));
}

/** Adds to the summary of a GitHub job, if this is one. */
export async function writeJobSummary(cli: Cli, render: () => string): Promise<void> {
  const summaryFile = cli.host.env.GITHUB_STEP_SUMMARY;
  if (!summaryFile) return;
  const summary = render();
  const fitted = summary.length > MAX_SUMMARY_CHARACTERS
    ? `This report is too long for a job summary, and is cut short.\n\n${
      summary.slice(0, summary.lastIndexOf("\n", MAX_SUMMARY_CHARACTERS))
    }`
    : summary;
  await Deno.writeTextFile(summaryFile, `${fitted}\n`, { append: true })
    .catch((error: unknown) => cli.note(`nox: the job summary was not written: ${messageOf(error)}`));
}

/** The exit code that a report stands for. A threshold that could not be judged is never a pass. */
export function exitCodeFor(cli: Cli, report: Report, bar: Bar): number {
  if (report.status !== "ok") return EXIT[report.status];
  const answer = meetsBar(report, bar);
  if (answer === "unknown") {
    cli.note(`nox: --fail-on ${bar.failOn} cannot be judged, because ${whyUnjudged(report)}`);
  }
  return { "met": EXIT.no, "not-met": EXIT.ok, "unknown": EXIT.indeterminate }[answer];
}
