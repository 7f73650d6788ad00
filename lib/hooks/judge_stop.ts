import * as z from "zod";
import { quoteData } from "../core/fence.ts";
import { oneLine } from "../core/plain_text.ts";
import { Refusal } from "../core/refusal.ts";
import { count } from "../core/wording.ts";
import type { Answer } from "./answer.ts";
import type { HookMemory } from "./hook_memory.ts";

/** Clients cut a hook's text off at about 10,000 characters. */
const MAX_REPORT = 8000;
const MAX_CAUTIONS = 3;

export interface StopEvent {
  session_id: string;
  cwd?: string;
  transcript_path?: string | null;
  /** The agent is working on because a stop hook sent it back. */
  stop_hook_active: boolean;
  permission_mode?: string | null;
}

/** `decision` sends the agent back with `reason`. `systemMessage` is shown to the user. */
export interface StopReply {
  decision?: "block";
  reason?: string;
  systemMessage?: string;
}

export function readStopEvent(input: string): StopEvent {
  try {
    return z.object({
      session_id: z.string().default(""),
      cwd: z.string().optional(),
      transcript_path: z.string().nullish(),
      stop_hook_active: z.boolean().default(false),
      permission_mode: z.string().nullish(),
    }).parse(JSON.parse(input));
  } catch {
    const cause = `"${oneLine(input, 100)}" is not a stop event`;
    throw new Refusal("invalid_config", "bad-input", cause, "Let the agent's client run this hook.");
  }
}

/**
 * Sends the agent back only for something that it can mend, never twice for the same `trees`, and at most
 * `maxRounds` times in a row. Whatever is left failing or unchecked is told to the user.
 */
export async function judgeStop(
  event: StopEvent,
  work: { trees: string; check(): Promise<Answer[]> },
  memory: HookMemory,
  maxRounds: number,
): Promise<StopReply> {
  if (!event.stop_hook_active) memory.rounds = 0;
  if (memory.checked === work.trees && (memory.wasAnswered || event.stop_hook_active)) {
    return notice(memory.headlines, "Nothing has changed since.");
  }
  const answers = await work.check();
  const troubles = answers.filter(({ result }) => result !== "pass");
  const refusal = troubles.find(({ result }) => result === "no");
  memory.checked = work.trees;
  memory.headlines = troubles.map(({ headline }) => headline);
  memory.wasAnswered = refusal !== undefined || troubles.length === 0;
  if (!refusal) return notice([...memory.headlines, ...untold(answers, memory)]);
  if (memory.rounds >= maxRounds) {
    return notice(
      memory.headlines,
      `The agent was sent back ${count(maxRounds, "time")}, which is the limit.`,
    );
  }
  memory.rounds++;
  return { decision: "block", reason: instructions(refusal), ...notice(memory.headlines) };
}

function untold(answers: readonly Answer[], memory: HookMemory): string[] {
  const news = answers.flatMap(({ cautions = [] }) => cautions).filter(({ id }) =>
    !memory.findings.includes(id)
  );
  memory.findings.push(...news.map(({ id }) => id));
  return [...new Set(news.map(({ title }) => `verify warns: ${title}`))].slice(0, MAX_CAUTIONS);
}

function notice(headlines: readonly string[], ...more: string[]): StopReply {
  const sentences = headlines.map((headline) => `${headline.replace(/\.$/, "")}.`);
  return headlines.length === 0 ? {} : { systemMessage: ["nox:", ...sentences, ...more].join(" ") };
}

function instructions({ step, text }: Answer): string {
  const report = text.length > MAX_REPORT ? `${text.slice(0, MAX_REPORT)}\n[the rest is left out]` : text;
  return `nox ${step} found that this work is not finished. Mend the cause, and do not weaken, skip or delete a ` +
    "test to get past it. If the failure is intended, or is not your doing, change nothing and tell the user.\n\n" +
    quoteData(`The report of nox ${step}`, report);
}
