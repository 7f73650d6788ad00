// Runs nox, and gives its report as files, annotations and the job's summary.
import { join } from "node:path";
import { whyUnjudged } from "../../../lib/app/review/bar.ts";
import { EXIT } from "../../../lib/cli/exit_codes.ts";
import { stateDirectory } from "../../../lib/config/directories.ts";
import { codeBlock } from "../../../lib/core/fence.ts";
import { FORMATS, isFormat } from "../../../lib/report/formats.ts";
import { VERIFY_FORMATS } from "../../../lib/report/verify/formats.ts";
import type { Report } from "../../../lib/review/report.ts";
import { SavedReviews } from "../../../lib/review/saved/saved_reviews.ts";
import type { Verification } from "../../../lib/verify/verification.ts";
import { choice, downloadedReports, input, moreArgs } from "../inputs.ts";
import { withoutIdleWaivers } from "../results.ts";
import { installConfig } from "../user_config.ts";
import { addToSummary, annotate, fail, setOutput, variable, withCommandsPaused } from "../workflow.ts";

const NOX = join(import.meta.dirname ?? ".", "../../nox");
const OUT = Deno.makeTempDirSync({ dir: variable("RUNNER_TEMP"), prefix: "nox." });

const shard = input("shard");
const waived = variable("WAIVE").split(" ").filter(Boolean);
const waiving = waived.flatMap((id) => ["--waive", id]);

export async function judge(): Promise<number> {
  const command = choice("command");
  return command === "verify" ? verify() : await publish(command === "merge" ? mergeArgs() : reviewArgs());
}

function verify(): number {
  if (input("fail-on") !== "proven") {
    annotate(
      "fail-on is for reviews, and verify ignores it. To fail on warnings, put --strict in args.",
      "warning",
    );
  }
  const { format, rest } = withoutFormat(moreArgs());
  const { code, text } = nox(["verify", variable("RANGE"), "--sandbox", ...waiving, "--json", ...rest]);
  if (!text.startsWith("{")) {
    annotate("verify gave no report. The log says why.");
    return code || 1;
  }
  save("report", "nox-verify.json", text);
  const report = withoutIdleWaivers<Verification>(JSON.parse(text), waived);
  for (const page of ["sarif", "html"] as const) {
    save(page, `nox-verify.${page}`, `${VERIFY_FORMATS[page](report)}\n`);
  }
  withCommandsPaused(() => console.log(VERIFY_FORMATS[isFormat(format) ? format : "text"](report)));
  addToSummary(`### nox verify\n\n${codeBlock(VERIFY_FORMATS.text(report), "text")}`);
  if (isEmptyPush(report)) return 0;
  if (code !== 0) annotate("verify did not pass. The job summary says why.");
  console.log(VERIFY_FORMATS.github(report));
  return code;
}

/** Says so, if it is. An empty commit has nothing in it to go unchecked. */
function isEmptyPush({ cause, target }: Report | Verification): boolean {
  const isEmpty = variable("GITHUB_EVENT_NAME") === "push" && cause === "empty-change" && target === null;
  if (isEmpty) annotate("This push changes no file, so there is nothing to check.", "notice");
  return isEmpty;
}

/** nox is asked for JSON, so a format that `args` names is the log's. An unknown one is left for nox to refuse. */
function withoutFormat(args: readonly string[]): { format: string; rest: string[] } {
  const lines = args.join("\n");
  const flag = new RegExp(`^--(?:(json)|format[=\\n](${Object.keys(FORMATS).join("|")}))$`, "m");
  const [, json, named] = flag.exec(lines) ?? [];
  return { format: json ?? named ?? "text", rest: lines.replace(flag, "").split("\n").filter(Boolean) };
}

function reviewArgs(): string[] {
  return [
    ...["review", variable("RANGE"), "--sandbox", "--stage", input("stage") || "bugs"],
    ...input("harness").split(/[\s,]+/).filter(Boolean).flatMap((name) => ["--harness", name]),
    ...choice("execute") === "true" ? ["--execute"] : [],
    ...shard ? ["--shard", shard] : [],
  ];
}

function mergeArgs(): string[] {
  const reports = downloadedReports();
  if (reports.length === 0) {
    fail("There is no report to merge. Download the shards' artifacts into the reports folder.");
  }
  return ["reviews", "merge", ...reports];
}

/** Runs a command that yields a review. A shard leaves waivers, judging and the other formats to `merge`. */
async function publish(args: string[]): Promise<number> {
  const bar = input("fail-on") === "never" ? [] : ["--fail-on", input("fail-on")];
  const { code, text } = nox([...args, ...shard ? [] : [...bar, ...waiving], "--json", ...moreArgs()]);
  if (!text.startsWith("{")) fail("Not reviewed: nox gave no report. The log says why.");
  save("report", `nox-report${shard && `-${shard.split("/")[0]}`}.json`, text);
  const report = withoutIdleWaivers<Report>(JSON.parse(text), waived);
  if (report.target === undefined) {
    fail("Not reviewed: an argument kept nox from reviewing. Check the args input.");
  }
  if (report.detail?.includes("key_outside cannot hold")) {
    annotate(
      "The action turns key_outside on by default. The input `key-outside: false` turns it off.",
      "notice",
    );
  }
  if (isEmptyPush(report)) return 0;
  if (
    choice("command") === "merge" && variable("PULL_HEAD") && report.target &&
    report.target.head !== variable("PULL_HEAD")
  ) {
    fail(
      "Not reviewed: the shards' reports are of another commit than the request's latest. Run the shards again.",
    );
  }
  if (shard || report.target === null) return code === 0 ? 0 : fail(`Not reviewed: ${report.detail ?? ""}`);

  const saved = new SavedReviews(stateDirectory(Deno.env.toObject(), Deno.cwd()));
  const diff = report.id === null ? undefined : await saved.diff(report.id);
  save("sarif", "nox-report.sarif", `${FORMATS.sarif(report)}\n`);
  save("html", "nox-report.html", `${FORMATS.html(report, { diff })}\n`);
  addToSummary(FORMATS.markdown(report, {}));
  if (code !== 0 && report.status === "ok") {
    const why = code === EXIT.indeterminate
      ? `It cannot be judged: ${whyUnjudged(report)}`
      : "The job summary says why.";
    annotate(`The review does not pass \`fail-on: ${input("fail-on")}\`. ${why}`);
  }
  console.log(FORMATS.github(report));
  return code;
}

function nox(args: string[]): { code: number; text: string } {
  const command = new Deno.Command(NOX, { args, env: installConfig(OUT), stderr: "inherit" });
  const { code, stdout } = withCommandsPaused(() => command.outputSync());
  return { code, text: new TextDecoder().decode(stdout) };
}

function save(output: string, name: string, text: string): void {
  Deno.writeTextFileSync(join(OUT, name), text);
  setOutput(output, join(OUT, name));
}
