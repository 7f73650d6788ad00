// Before nox runs: fetches the change, and reads the pull request's waivers and earlier findings.
import { messageOf } from "../../../lib/core/refusal.ts";
import { type Ends, eventRange } from "../event_range.ts";
import { choice, input, isUnconfined, mayBeFromFork } from "../inputs.ts";
import { distinct, enterInLedger } from "../known_findings.ts";
import { connect, currentEnds, type PullRequest, troubleOf } from "../pull_request/client.ts";
import { sectionsIn } from "../pull_request/comment.ts";
import { type Discussion, placedIn, readDiscussion } from "../pull_request/discussion.ts";
import { readWaivers } from "../pull_request/waivers.ts";
import { passedVariables } from "../user_config.ts";
import { annotate, fail, setOutput, variable } from "../workflow.ts";

export async function prepare(): Promise<number> {
  const command = choice("command");
  const number = pullNumber();
  setOutput("number", String(number ?? ""));
  setOutput("post", String(number !== undefined && variable("QUEUE_BASE") === "" && mayPost()));
  if (command === "comment") {
    if (number === undefined) {
      annotate("No comment was posted: this event is not about a pull request.", "notice");
    }
    return 0;
  }
  if (command === "review") refuseToRunStrangersCode();

  const pull = number === undefined || input("token") === "" ? undefined : connect(number);
  const change = command === "merge"
    ? undefined
    : await eventRange(input("base"), await endsOf(number, pull), command === "verify");
  setOutput("range", change?.range ?? "");
  setOutput("head", change?.head ?? "");
  if (pull === undefined) {
    if (number !== undefined) annotate("Waivers were not read: the token input is empty.", "notice");
    return 0;
  }
  try {
    const discussion = await readDiscussion(pull);
    const { granted, ignored } = await readWaivers(pull, discussion);
    setOutput("waive", granted.map(({ id }) => id).join(" "));
    for (const { id, by } of granted) console.log(`${by} has waived ${id}.`);
    for (const reason of ignored) annotate(reason, "notice");
    if (command === "review" && change) await recall(discussion, change.head);
  } catch (error) {
    const { text, isReadOnly } = troubleOf(error, "read");
    annotate(`Waivers were not read, so none counts. ${text}`, isReadOnly ? "notice" : "warning");
  }
  return 0;
}

/** With `base`, a comment's event is about whatever was checked out, which need not be the request. */
function pullNumber(): number | undefined {
  const queued = /\/pr-(\d+)-[0-9a-f]+$/.exec(variable("QUEUE_REF"))?.[1];
  const commented = input("base") === "" && variable("COMMENTED_PULL");
  return Number(variable("PULL_NUMBER") || commented || queued) || undefined;
}

async function endsOf(number: number | undefined, pull: PullRequest | undefined): Promise<Ends | undefined> {
  if (variable("PULL_HEAD")) {
    return { head: variable("PULL_HEAD"), base: variable("PULL_BASE"), branch: variable("PULL_BASE_BRANCH") };
  }
  if (number === undefined || pull === undefined || variable("QUEUE_BASE")) return undefined;
  return await currentEnds(pull).catch((error: unknown) =>
    fail(`The pull request could not be looked up. ${troubleOf(error, "read").text}`)
  );
}

function mayPost(): boolean {
  const comment = choice("comment");
  if (choice("command") === "comment") return true;
  if (comment === "false" || input("shard")) return false;
  const exposure = tokenExposure();
  if (exposure === undefined) return true;
  const message = `This job posts no comment, because ${exposure}. ` +
    "Set `comment: false` here, give this job no write permission, and post with `command: comment` from another.";
  if (comment === "true") fail(message);
  annotate(message, "warning");
  return false;
}

function tokenExposure(): string | undefined {
  if (choice("command") === "merge") return undefined;
  if (isUnconfined()) return "with --no-sandbox the change's code could reach the token";
  const token = input("token");
  const name = token && passedVariables().find((each) => variable(each).includes(token));
  return name ? `pass_env hands a harness the same token, in ${name}` : undefined;
}

/** A reviewer that runs a stranger's code can be made to hand over the key it holds. */
function refuseToRunStrangersCode(): void {
  const runsCode = choice("execute") === "true" || /adversarial|mutate/i.test(input("stage")) ||
    input("args");
  if (runsCode && mayBeFromFork()) {
    fail(
      "This change may come from a fork, so its reviewer may only read. " +
        "Leave out execute, args, and the adversarial and mutate stages.",
    );
  }
}

async function recall(discussion: Discussion, head: string): Promise<void> {
  const known = distinct([
    ...sectionsIn(discussion.comments).flatMap((section) => section.known),
    ...placedIn(discussion.lineComments).map((placed) => placed.known),
  ]);
  if (known.length === 0) return;
  await enterInLedger(known, head).catch((error: unknown) =>
    annotate(`Earlier findings may come back under new ids: ${messageOf(error)}`, "warning")
  );
}
