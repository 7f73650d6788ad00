import type { Failure, Reason } from "../core/outcome.ts";
import { oneLine, tailOf } from "../core/plain_text.ts";
import { listNames } from "../core/wording.ts";
import type { Attempt } from "./attempt.ts";
import type { HarnessError, Trouble } from "./harness_event.ts";

const MAX_QUOTED = 400;

export interface Circumstances {
  name: string;
  timeoutMs: number;
  /** A termination signal arrived. */
  interrupted: boolean;
  /** How the user can give the harness a login. */
  loginAdvice: string;
  mask(text: string): string;
}

/** For harnesses that explain themselves only in prose. Tried in order. */
const PHRASES: [Trouble, RegExp][] = [
  [
    "login",
    /not (?:logged|signed) in|unauthori[sz]ed|unauthenticated|authentication (?:required|failed)|no authentication|invalid.{0,12}api.?key|api.?key not valid|(?:log|sign) ?in again|(?:status|http|error)\W{0,3}401\b/i,
  ],
  [
    "rate-limit",
    /rate.?limit|usage limit|quota (?:exceeded|exhausted)|too many requests|(?:status|http|error)\W{0,3}429\b/i,
  ],
  ["too-long", /input_too_large|prompt is too long|context window|prompt budget/i],
  ["model", /cannot use this model|model.{0,80}(?:not found|does not exist|not supported)/i],
];
const STATUSES: Record<number, Trouble> = {
  401: "login",
  402: "rate-limit",
  413: "too-long",
  429: "rate-limit",
};

/** Why an attempt gave no answer that nox may use, or undefined if it gave one. Exit 0 alone proves nothing. */
export function attemptFailure(attempt: Attempt, about: Circumstances): Failure | undefined {
  const { transcript, output, exit } = attempt;
  const { name } = about;
  const quote = (text: string): string => oneLine(about.mask(text), MAX_QUOTED);
  const refused = exit.refusedHosts.length === 0
    ? ""
    : ` The proxy refused ${
      listNames(exit.refusedHosts, 3)
    }; if the model is there, add it to harness.${name}.allow_domains.`;

  if (about.interrupted) return error("killed", `${name} was interrupted. Run the command again.`);
  if (output.overflow) {
    return unclassified(
      `${name} printed more than ${output.overflow}, and was stopped. Run it by hand to see why.`,
    );
  }
  if (transcript.failure) {
    return explain(transcript.failure, quote(transcript.failure.message), about, refused);
  }
  if (exit.aborted) {
    const retry = transcript.lastRetry;
    if (retry && troubleOf(retry) === "rate-limit") {
      return explain(retry, quote(retry.message), about, refused);
    }
    const cause = attempt.silentMs === undefined
      ? `was still running when its ${
        Math.ceil(about.timeoutMs / 1000)
      } s ran out. Raise --timeout or harness.${name}.timeout.`
      : `showed no sign of life for ${
        attempt.silentMs / 1000
      } s. Check that it runs by hand, then try again.`;
    return error(
      "timed_out",
      `${name} ${cause}${retry ? ` It was retrying: ${quote(retry.message)}.` : ""}${refused}`,
    );
  }
  const endedWell = transcript.offSchema || (exit.code === 0 && transcript.finished);
  if (!endedWell) return explainExit(attempt, about, refused);

  const { count, message } = transcript.sandboxFaults;
  if (count > 0 && count === transcript.commandsEnded) {
    return error(
      "isolation_failed",
      `every command of ${name} failed at its own sandbox, so it could not look: ${
        quote(message)
      }. Run \`nox doctor\`.`,
    );
  }
  if (transcript.answer.trim() !== "") return undefined;
  const said = quote(tailOf(about.mask(output.prose.text()), MAX_QUOTED));
  return error(
    "malformed_output",
    `${name} ended without an answer${said && ` (${said})`}. Try again.${refused}`,
  );
}

/** The harness ended without saying in an event what went wrong. */
function explainExit({ transcript, output, exit }: Attempt, about: Circumstances, refused: string): Failure {
  const prose = output.prose.text().trim() || (output.harness.decode ? "" : transcript.answer);
  const message = about.mask(prose.slice(-16 * MAX_QUOTED) || (transcript.lastRetry?.message ?? ""));
  const said = oneLine(tailOf(message, MAX_QUOTED));
  if (troubleOf({ message })) return explain({ message }, said, about, refused);
  const ending = exit.code === 0 ? "ended without a model's final answer" : `exited with code ${exit.code}`;
  const cause = `${about.name} ${ending}${said && `: ${said.replace(/\.$/, "")}`}.`;
  if (exit.code === 126 || exit.code === 127) {
    return error("absent", `${cause} If it needs files that the sandbox hides, list them in sandbox.read.`);
  }
  return unclassified(`${cause}${refused || " Check that it runs by hand."}`);
}

function explain(cause: HarnessError, message: string, about: Circumstances, refused: string): Failure {
  const { name, loginAdvice } = about;
  const said = message.replace(/\.$/, "");
  switch (troubleOf(cause)) {
    case "login":
      return error("unauthenticated", `${name} has no usable login: ${said}. ${loginAdvice}${refused}`);
    case "rate-limit":
      return error(
        "rate_limited",
        `${name} hit a rate or usage limit: ${said}. Wait, or use another harness.`,
      );
    case "model":
      return error(
        "invalid_config",
        `${name} cannot use that model: ${said}. Name another, as ${name}:MODEL.`,
      );
    case "too-long":
      return error(
        "invalid_config",
        `the prompt is too long for ${name}'s model: ${said}. Lower harness.${name}.max_input_bytes, and nox splits a change into smaller parts.`,
      );
    case "budget":
      return error(
        "killed",
        `${name} stopped at the limit nox gave it: ${said}. Raise run.max_turns or run.max_cost_usd.`,
      );
    case "cut-short":
      return error(
        "malformed_output",
        `${name}'s answer was cut short: ${said}. Try again with a smaller change.`,
      );
    default:
      return unclassified(`${name} failed: ${said}.${refused || " Try again, or use another harness."}`);
  }
}

function troubleOf({ trouble, status, message }: HarnessError): Trouble | undefined {
  return trouble ?? STATUSES[status ?? 0] ?? PHRASES.find(([, phrase]) => phrase.test(message))?.[0];
}

function error(reason: Reason, detail: string): Failure {
  return { status: "error", reason, detail };
}

function unclassified(detail: string): Failure {
  return { status: "indeterminate", reason: "malformed_output", detail };
}
