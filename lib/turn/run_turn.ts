import { join } from "node:path";
import { stateDirectory } from "../config/directories.ts";
import { NOT_ESTABLISHED } from "../core/containment.ts";
import type { Failure } from "../core/outcome.ts";
import { oneLine, plainText, tailOf } from "../core/plain_text.ts";
import { failureOf, messageOf } from "../core/refusal.ts";
import { listNames } from "../core/wording.ts";
import type { Context } from "../workspace/context.ts";
import { logCall } from "./call_log.ts";
import { Conversation } from "./conversation.ts";
import { versionWarning } from "./harness_version.ts";
import { repairPrompt } from "./repair_prompt.ts";
import type { Turn, TurnOutcome } from "./turn.ts";
import { requireAllowed, stampOf } from "./turn_limits.ts";

const MAX_RAW = 1024 ** 2;
const MAX_FAILURE_RAW = 4000;
const MAX_DETAIL = 1024;

type Result<T> = { status: "ok"; value: T; answer: string } | Failure;

/** Runs one turn of one agent, repairs included, and logs the call. A failure is a value. */
export async function runTurn<T>(context: Context, turn: Turn<T>): Promise<TurnOutcome<T>> {
  const { host, repository } = context;
  const began = performance.now();
  host.progress(turn.label, "started");
  const conversation = new Conversation(context, turn);
  const result = await converse(conversation, turn).catch((error): Failure =>
    host.signal.aborted
      ? {
        status: "error",
        reason: "killed",
        detail: `${turn.agent.name} was interrupted. Run the command again.`,
      }
      : failureOf(error)
  );
  const outcome = outcomeOf(conversation, result);
  await logCall(
    stateDirectory(host.env, repository.root),
    turn.agent.name,
    performance.now() - began,
    outcome,
  );
  return outcome;
}

async function converse<T>(conversation: Conversation, turn: Turn<T>): Promise<Result<T>> {
  const { context } = conversation;
  await using _returnsLogin = conversation;
  requireAllowed(context, turn);
  await conversation.open();
  let reply = await conversation.ask(turn.prompt);
  if (!("answer" in reply)) return reply;
  const refused: string[] = [];
  for (;;) {
    const { answer } = reply;
    const reading = turn.reply.read(answer);
    if ("value" in reading) return { status: "ok", value: reading.value, answer };
    refused.push(answer);
    if (refused.length > turn.reply.repairs) return await giveUp(conversation, refused, reading.problems);

    context.host.progress(turn.label, "asking for a corrected reply");
    const session = conversation.attempts.at(-1)?.transcript.session;
    const prompt = repairPrompt(reading.problems, turn.reply.reminder, session ? undefined : answer);
    reply = await conversation.ask([prompt], session);
    if (!("answer" in reply)) return await giveUp(conversation, refused, reading.problems, reply);
  }
}

/** The work is not lost: the answers go to a private file that outlives the workspace. */
async function giveUp(
  { context: { host, repository }, turn }: Conversation,
  answers: readonly string[],
  problems: readonly string[],
  repair?: Failure,
): Promise<Failure> {
  const kept = await keepAnswers(join(stateDirectory(host.env, repository.root), "replies"), answers).then(
    (path) => `It is kept in ${path}`,
    (error) => `It could not be kept: ${messageOf(error)}`,
  );
  const cause = `${turn.agent.name}'s reply does not validate: ${oneLine(problems.join("; "), 300)}. ${kept}`;
  if (!repair) return { status: "error", reason: "malformed_output", detail: cause };
  const detail = `${cause} ; its repair failed: ${repair.detail}`;
  return { status: "error", reason: repair.reason, detail };
}

const MAX_KEPT = 50;

async function keepAnswers(folder: string, answers: readonly string[]): Promise<string> {
  await Deno.mkdir(folder, { recursive: true, mode: 0o700 });
  const path = join(folder, `${Date.now()}-${crypto.randomUUID().slice(0, 8)}.txt`);
  const text = [...new Set(answers)].map(plainText).join("\n\n--- asked again, it replied ---\n\n");
  await Deno.writeTextFile(path, text, { createNew: true, mode: 0o600 });
  const names = (await Array.fromAsync(Deno.readDir(folder))).map(({ name }) => name).sort();
  await Promise.allSettled(names.slice(0, -MAX_KEPT).map((name) => Deno.remove(join(folder, name))));
  return path;
}

function outcomeOf<T>(conversation: Conversation, result: Result<T>): TurnOutcome<T> {
  const { context, turn, attempts, mask, version } = conversation;
  const { agent } = turn;
  const last = attempts.at(-1);
  const printed = attempts.flatMap(({ transcript, output }) => [transcript.answer, output.prose.text()]);
  const tail = `${last?.output.stdout.text() ?? ""}\n${last?.output.prose.text() ?? ""}`;
  const common = {
    containment: !last ? NOT_ESTABLISHED : {
      ...stampOf(context, turn, last.transcript.tools),
      secrets: printed.some((text) => mask(text) !== text),
      truncated: last.output.overflow !== undefined,
    },
    usage: conversation.usage,
    warnings: warningsOf(conversation).map((warning) => oneLine(mask(warning), MAX_DETAIL)),
    model: oneLine(mask(last?.transcript.model ?? ""), 200) || agent.model,
    harnessVersion: version,
    heartbeat: agent.harness.decode ? "events" : "bytes",
    loginValues: conversation.secrets,
  } as const;
  return result.status === "ok"
    ? { ...common, status: "ok", value: result.value, raw: tailOf(result.answer, MAX_RAW) }
    : {
      ...common,
      ...result,
      detail: oneLine(mask(result.detail), MAX_DETAIL),
      raw: tailOf(mask(tail).trim(), MAX_FAILURE_RAW),
    };
}

function warningsOf(conversation: Conversation): string[] {
  const { context: { sandbox }, turn, attempts, version } = conversation;
  const { name, harness, settings, model, modelClass } = turn.agent;
  if (attempts.length === 0) return [];
  const unused = (["effort", "base_url"] as const).filter((key) =>
    settings[key] && !harness.accepts.includes(key)
  );
  const refused = [...new Set(attempts.flatMap(({ exit }) => exit.refusedHosts))];
  return [
    ...conversation.warnings,
    versionWarning(turn.agent, version),
    sandbox.problem !== undefined && !turn.ownSettings &&
    `${name} ran with no sandbox, held only by its own limits, if it has any: ${sandbox.problem}`,
    modelClass !== null && model === null &&
    `${name} has no ${modelClass} model that nox knows of, so it chose its own; set harness.${name}.model_literal`,
    ...unused.map((key) => `harness.${name}.${key} was ignored: ${name} has no such setting`),
    refused.length > 0 && `the proxy refused ${name} ${listNames(refused, 5)}; --allow-domain adds a host`,
  ].filter((warning) => typeof warning === "string");
}
