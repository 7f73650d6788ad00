import type { Cause, Failure, Reason } from "../core/outcome.ts";
import { oneLine, tailOf } from "../core/plain_text.ts";
import { listNames } from "../core/wording.ts";
import type { Exchange } from "./exchange.ts";
import type { HarnessError } from "./output/harness_event.ts";
import { troubleOf } from "./output/trouble.ts";

const MAX_QUOTED = 400;
const MAX_SEARCHED = 8192;

export interface Circumstances {
  name: string;
  /** An answer from a summary of the prompt is worthless, as a review of part of a change is. */
  needsWholePrompt: boolean;
  /** It was given no login at all, which some harnesses report as an error of no particular kind. */
  hasNoLogin: boolean;
  /** How the user can give the harness a login. */
  loginAdvice: string;
  /** What to raise when it runs out of time. */
  clockSetting: string;
  mask(text: string): string;
}

interface About extends Circumstances {
  /** A sentence on the hosts that the proxy turned away, if any. */
  refused: string;
  quote(text: string): string;
}

/** Why an exchange gave no answer that nox may use, or undefined if it gave one. Exit 0 alone proves nothing. */
export function exchangeFailure(exchange: Exchange, circumstances: Circumstances): Failure | undefined {
  const { transcript, output, exit, alarm } = exchange;
  const { name, mask } = circumstances;
  const refused = exit.refusedHosts.length === 0
    ? ""
    : ` The proxy refused ${
      listNames(exit.refusedHosts, 3)
    }; if the model is there, check harness.${name}.allow_domains.`;
  const about = {
    ...circumstances,
    refused,
    quote: (text: string) => oneLine(mask(text), MAX_QUOTED).replace(/\.$/, ""),
  };

  if (output.overflow) {
    return unclassified(
      `${name} printed more than ${output.overflow}, and was stopped. Run it by hand to see why.`,
    );
  }
  const { failure } = transcript;
  const lastRetry = transcript.retries.at(-1);
  if (failure) {
    const guess = about.hasNoLogin && failure.status === undefined ? "login" : undefined;
    return explain({
      ...failure,
      trouble: troubleOf(failure) ?? (lastRetry && troubleOf(lastRetry)) ?? guess,
    }, about);
  }
  if (transcript.compacted && about.needsWholePrompt) {
    return explain({ message: "it went on from a summary of the change", trouble: "too-long" }, about);
  }
  if (alarm && "error" in alarm) return explain(alarm.error, about);
  if (exit.aborted) return explainTimeout(alarm?.silentMs, lastRetry, about);
  const endedWell = transcript.offSchema || (exit.code === 0 && transcript.finished);
  if (!endedWell) return explainExit(exchange, about);

  const { count, message } = transcript.sandboxFaults;
  if (count > 0 && count === transcript.commandsEnded) {
    const cause = `every command of ${name} failed at its own sandbox, so it could not look: ${
      about.quote(message)
    }`;
    return error("isolation_failed", "no-sandbox", `${cause}. Run \`nox doctor\`.`);
  }
  if (transcript.answer.trim() !== "") return undefined;
  const said = about.quote(tailOf(mask(output.prose.text()), MAX_QUOTED));
  return error(
    "malformed_output",
    "bad-reply",
    `${name} ended without an answer${said && ` (${said})`}. Try again.${refused}`,
  );
}

function explainTimeout(
  silentMs: number | undefined,
  retry: HarnessError | undefined,
  about: About,
): Failure {
  const { name, quote, refused } = about;
  if (retry && troubleOf(retry) === "rate-limit") return explain(retry, about);
  const cause = silentMs === undefined
    ? `was still running when the wall clock ran out. Raise ${about.clockSetting}.`
    : `showed no sign of life for ${silentMs / 1000} s. Check that it runs by hand, then try again.`;
  return error(
    "timed_out",
    "timed-out",
    `${name} ${cause}${retry ? ` It was retrying: ${quote(retry.message)}.` : ""}${refused}`,
  );
}

/** The harness ended without saying in an event what went wrong. */
function explainExit({ transcript, output, exit }: Exchange, about: About): Failure {
  const prose = output.prose.text().trim() ||
    (output.harness.decode ? "" : transcript.answer.slice(-MAX_SEARCHED));
  const message = tailOf(about.mask(prose || (transcript.retries.at(-1)?.message ?? "")), MAX_SEARCHED);
  const telling = message.split("\n").findLast((line) => troubleOf({ message: line }));
  if (telling) return explain({ message: telling }, about);
  const said = about.quote(tailOf(message, MAX_QUOTED));
  const ending = exit.code === 0 ? "ended without a model's final answer" : `exited with code ${exit.code}`;
  const cause = `${about.name} ${ending}${said && `: ${said}`}.`;
  if (exit.code === 126 || exit.code === 127) {
    return error(
      "absent",
      "missing-program",
      `${cause} If it needs files that the sandbox hides, list them in sandbox.read.`,
    );
  }
  return unclassified(`${cause}${about.refused || " Check that it runs by hand."}`);
}

function explain(cause: HarnessError, { name, loginAdvice, refused, quote }: About): Failure {
  const said = quote(cause.message);
  switch (troubleOf(cause)) {
    case "login":
      return error(
        "unauthenticated",
        "no-login",
        `${name} has no usable login: ${said}. ${loginAdvice}${refused}`,
      );
    case "rate-limit":
      return error(
        "rate_limited",
        "rate-limited",
        `${name} hit a rate or usage limit: ${said}. Wait, or use another harness.`,
      );
    case "model":
      return error(
        "invalid_config",
        "bad-model",
        `${name} cannot use that model: ${said}. Name another, as ${name}:MODEL.`,
      );
    case "too-long":
      return error(
        "invalid_config",
        "change-too-large",
        `the prompt is too long for ${name}'s model: ${said}. Lower harness.${name}.max_input_bytes, and nox splits a change into smaller parts.`,
      );
    case "policy":
      return error(
        "invalid_config",
        "forbidden-by-policy",
        `your organisation's policy keeps ${name} from running as nox starts it: ${said}. Ask your administrator, or use another harness.`,
      );
    case "budget":
      return error(
        "killed",
        "budget-spent",
        `${name} stopped at the limit nox gave it: ${said}. Raise run.max_turns or run.max_cost_usd.`,
      );
    case "cut-short":
      return error(
        "malformed_output",
        "bad-reply",
        `${name}'s answer was cut short: ${said}. Try again with a smaller change.`,
      );
    default:
      return unclassified(`${name} failed: ${said}.${refused || " Try again, or use another harness."}`);
  }
}

function error(reason: Reason, cause: Cause, detail: string): Failure {
  return { status: "error", reason, cause, detail };
}

function unclassified(detail: string): Failure {
  return { status: "indeterminate", reason: "malformed_output", cause: "harness-failed", detail };
}
