// After nox has ended: says on the pull request what it found.
import { relative } from "node:path";
import { sha256 } from "../../../lib/core/digest.ts";
import { escapeName } from "../../../lib/core/plain_text.ts";
import { messageOf } from "../../../lib/core/refusal.ts";
import { inline } from "../../../lib/report/markdown_text.ts";
import { choice, downloadedReports, input, mayBeFromFork } from "../inputs.ts";
import { connect, troubleOf } from "../pull_request/client.ts";
import { type Outcome, publish } from "../pull_request/publish.ts";
import { parseResult, type Result } from "../results.ts";
import { addToSummary, annotate, type Level, variable } from "../workflow.ts";

const KEPT = "The result is in the annotations and the summary of the job that ran nox.";

export async function post(): Promise<number> {
  const isWholeJob = choice("command") === "comment";
  const problems: string[] = [];
  const outcomes = isWholeJob ? downloaded(problems) : [ownOutcome(problems)];
  for (const problem of problems) annotate(problem);
  const level = await tryToPublish(outcomes);
  const isRequired = isWholeJob || choice("comment") === "true";
  return isRequired && (problems.length > 0 || level === "error" || level === "warning") ? 1 : 0;
}

/** Returns how grave the trouble was, if there was any. */
async function tryToPublish(outcomes: Outcome[]): Promise<Level | undefined> {
  if (input("token") === "") {
    const text = "No comment was posted: the token input is empty. Leave it out to use the job's own token.";
    return explain(text, hasNoSecrets() ? "notice" : "error");
  }
  const refusals = await publish(connect(Number(variable("PULL_NUMBER"))), outcomes);
  const troubles = refusals.map(({ what, error }) => ({ what, ...troubleOf(error, "write") }));
  const readOnly = troubles.find(({ isReadOnly }) => isReadOnly);
  if (readOnly && hasNoSecrets()) {
    return explain(
      "No comment was posted: a fork's or Dependabot's pull request gets a read-only token.",
      "notice",
    );
  }
  if (readOnly) {
    return explain(`No comment was posted. ${readOnly.text} Or set \`comment: false\`.`, "warning");
  }
  return troubles.map(({ what, text }) => explain(`${what} could not be posted. ${text}`, "error"))[0];
}

/** Then no setting of the workflow's would help. */
function hasNoSecrets(): boolean {
  return variable("GITHUB_EVENT_NAME") !== "pull_request_target" && variable("PULL_HEAD") !== "" &&
    (mayBeFromFork() || variable("GITHUB_ACTOR") === "dependabot[bot]");
}

function explain(text: string, level: Level): Level {
  annotate(`${text} ${KEPT}`, level);
  addToSummary(inline(text));
  return level;
}

function ownOutcome(problems: string[]): Outcome {
  const command = choice("command") === "verify" ? "verify" : "review";
  const result = variable("REPORT") ? read(variable("REPORT"), problems) : undefined;
  const inputs = ["harness", "stage", "args", "config", "base", "fail-on", "execute"].map(input);
  return {
    ...outcome(variable("GITHUB_JOB"), inputs, command, result),
    hasFailed: variable("JUDGED") === "failure",
  };
}

function downloaded(problems: string[]): Outcome[] {
  const paths = downloadedReports();
  if (paths.length === 0) {
    problems.push("There is no report to post. Download the other jobs' artifacts into the reports folder.");
  }
  return paths.flatMap((path) => {
    const [result, name] = [read(path, problems), relative(input("reports"), path)];
    return result ? [outcome(name, [name], result.command, result)] : [];
  });
}

function read(path: string, problems: string[]): Result | undefined {
  try {
    const result = parseResult(Deno.readTextFileSync(path));
    if (result.command === "verify" || result.report.shard === null) return result;
    problems.push(`${escapeName(path)} is only a shard of a review. Post the report of \`command: merge\`.`);
  } catch (error) {
    problems.push(`${escapeName(path)} is not a JSON report of nox's: ${messageOf(error)}`);
  }
  return undefined;
}

/** Each use of the action has a section of its own, so that one job's pass never replaces another's failure. */
function outcome(label: string, identity: string[], command: Result["command"], result?: Result): Outcome {
  const use = [...["GITHUB_WORKFLOW", "GITHUB_JOB", "JOB_INDEX"].map(variable), command, ...identity];
  const judged = result?.report.target?.head;
  // A verdict on the request's merge with its base branch is one on its head.
  const isMerge = variable("JUDGED_HEAD")
    ? judged !== variable("JUDGED_HEAD")
    : variable("GITHUB_EVENT_NAME") === "pull_request" && judged === variable("GITHUB_SHA");
  return {
    key: sha256(JSON.stringify(use)).slice(0, 16),
    label,
    command,
    result,
    head: !isMerge && judged || variable("JUDGED_HEAD") || variable("PULL_HEAD"),
    isMerge,
    log: `${variable("GITHUB_SERVER_URL")}/${variable("GITHUB_REPOSITORY")}/actions/runs/${
      variable("GITHUB_RUN_ID")
    }`,
  };
}
