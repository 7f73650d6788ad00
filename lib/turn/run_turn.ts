import { stateDirectory } from "../config/directories.ts";
import { NOT_ESTABLISHED } from "../core/containment.ts";
import type { Failure } from "../core/outcome.ts";
import { oneLine, tailOf } from "../core/plain_text.ts";
import { failureOf, messageOf } from "../core/refusal.ts";
import { listNames } from "../core/wording.ts";
import { requireRoomForHarness } from "../process/client_sandbox.ts";
import { harnessSandbox } from "../process/sandbox.ts";
import type { Context } from "../workspace/context.ts";
import { logCall } from "./call_log.ts";
import { Conversation } from "./conversation.ts";
import { versionWarning } from "./harness_version.ts";
import { maskLogins } from "./output/mask_output.ts";
import { keepRefusedReplies } from "./reply/refused_replies.ts";
import { repairPrompt } from "./reply/repair_prompt.ts";
import type { Turn, TurnOutcome } from "./turn.ts";
import { requireAllowed, stampOf } from "./turn_limits.ts";

const MAX_RAW = 1024 ** 2;
const MAX_FAILURE_RAW = 4000;
const MAX_DETAIL = 1024;
const INTERRUPTED: Failure = {
  status: "error",
  reason: "killed",
  cause: "interrupted",
  detail: "nox was interrupted. Run it again.",
};

type Result<T> = { status: "ok"; value: T; answer: string } | Failure;

/** Runs one turn of one agent, repairs included, and logs the call. A failure is a value. */
export async function runTurn<T>(around: Context, turn: Turn<T>): Promise<TurnOutcome<T>> {
  const context = { ...around, sandbox: harnessSandbox(around.sandbox) };
  const { host, repository } = context;
  const began = performance.now();
  host.progress(turn.label, "started");
  const conversation = new Conversation(context, turn);
  const result = await converse(conversation, turn).catch((error) =>
    host.signal.aborted ? INTERRUPTED : failureOf(error)
  );
  const outcome = outcomeOf(conversation, result);
  const stateDir = stateDirectory(host.env, repository.root);
  await logCall(stateDir, turn.agent.name, performance.now() - began, outcome);
  return outcome;
}

async function converse<T>(conversation: Conversation, turn: Turn<T>): Promise<Result<T>> {
  const { context } = conversation;
  await using _returnsLogin = conversation;
  await requireRoomForHarness(context.host, context.sandbox);
  requireAllowed(context, turn);
  await conversation.open();
  let reply = await conversation.ask(turn.prompt);
  if (!("answer" in reply)) return reply;
  const refused: string[] = [];
  for (;;) {
    const { answer } = reply;
    const written = conversation.exchanges.at(-1)?.transcript.answer ?? "";
    const given = turn.reply.exact ? maskLogins(written, conversation.secrets) : answer;
    const reading = turn.reply.read(given, refused[0]);
    if ("value" in reading) return { status: "ok", value: reading.value, answer };
    refused.push(answer);
    if (refused.length > turn.reply.repairs) return await giveUp(conversation, refused, reading.problems);

    context.host.progress(turn.label, "asking for a corrected reply");
    const session = conversation.exchanges.at(-1)?.transcript.session;
    const prompt = repairPrompt(reading.problems, turn.reply.reminder, session ? undefined : given);
    reply = await conversation.ask([prompt], session);
    if (!("answer" in reply)) return await giveUp(conversation, refused, reading.problems, reply);
  }
}

/** `repair` is how asking again failed, if it did not simply bring another bad answer. */
async function giveUp(
  { context: { host, repository, keepsNothing }, turn }: Conversation,
  answers: readonly string[],
  problems: readonly string[],
  repair?: Failure,
): Promise<Failure> {
  const kept = keepsNothing
    ? "It was not kept (--no-record)"
    : await keepRefusedReplies(stateDirectory(host.env, repository.root), answers).then(
      (path) => `It is kept in ${path}`,
      (error) => `It could not be kept: ${messageOf(error)}`,
    );
  const cause = `${turn.agent.name}'s reply does not validate: ${oneLine(problems.join("; "), 300)}. ${kept}`;
  const detail = repair ? `${cause} (asked again, ${repair.detail})` : cause;
  return {
    status: "error",
    reason: repair?.reason ?? "malformed_output",
    cause: repair?.cause ?? "bad-reply",
    detail,
  };
}

function outcomeOf<T>(conversation: Conversation, result: Result<T>): TurnOutcome<T> {
  const { context, turn, exchanges, mask, version } = conversation;
  const { agent } = turn;
  const last = exchanges.at(-1);
  const printed = exchanges.flatMap(({ transcript, output }) => [transcript.answer, output.prose.text()]);
  // Not the events themselves, among which a secret can lie in pieces that no mask would match.
  const masked = printed.map(mask);
  const common = {
    containment: !last ? NOT_ESTABLISHED : {
      ...stampOf(context, turn, last.transcript.tools),
      secrets: printed.some((text, index) => text !== masked[index]),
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
      raw: tailOf(masked.slice(-2).join("\n").trim(), MAX_FAILURE_RAW),
    };
}

function warningsOf(conversation: Conversation): string[] {
  const { context: { sandbox }, turn, exchanges, version } = conversation;
  const { name, harness, settings, model, modelClass } = turn.agent;
  if (exchanges.length === 0) return [];
  const unused = (["effort", "base_url"] as const).filter((key) =>
    settings[key] && !harness.accepts.includes(key)
  );
  const refused = [...new Set(exchanges.flatMap(({ exit }) => exit.refusedHosts))];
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
