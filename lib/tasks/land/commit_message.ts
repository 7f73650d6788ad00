import { oneLine } from "../../core/plain_text.ts";
import type { TaskGate } from "../log/events.ts";
import { iterationFiles } from "../log/records.ts";

const WIDTH = 72;

export function passedGates(gates: readonly TaskGate[]): string[] {
  return gates.filter(({ status }) => status === "passed" || status === "warned").map(({ name }) => name);
}

export interface CommitFacts {
  subject: string;
  /** Paragraphs. */
  body?: readonly string[];
  /** Which attempt it was, and how many there could have been. */
  attempt: readonly [number, number];
  gates: readonly TaskGate[];
  unchecked?: string;
  warning?: string;
  fields: Record<string, string>;
}

/** A subject, the reasons, a sentence about the attempt, and `key: value` lines with the gates among them. */
export function commitMessage(
  { subject, body = [], attempt, gates, unchecked = "", warning = "", fields }: CommitFacts,
): string {
  const named = (wanted: TaskGate["status"]): string =>
    gates.filter(({ status }) => status === wanted).map(({ name }) => name).join(" ");
  const skipped = named("not-applicable") && `${named("not-applicable")} (not_applicable)`;
  const lines = Object.entries({
    ...fields,
    gates: passedGates(gates).join(" "),
    warned: named("warned"),
    skipped,
    unchecked,
    warning,
  })
    .filter(([, value]) => value !== "").map(([key, value]) => `${key}: ${oneLine(value)}`);
  const verified = `Verified by nox on attempt ${attempt[0]} of ${attempt[1]}.`;
  return `${[oneLine(subject, WIDTH), ...body, verified, lines.join("\n")].join("\n\n")}\n`;
}

/** Plain text in lines that fit a commit's body, each after the first indented. */
export function wrapped(text: string, indent = ""): string {
  const lines = oneLine(text).match(new RegExp(`\\S.{0,${WIDTH - 1 - indent.length}}(?= |$)|\\S+`, "g")) ??
    [];
  return lines.join(`\n${indent}`);
}

/** The arguments with which git finds a verified attempt's commit under `tips`: by its message, which a rebase keeps. */
export function searchFor({ proof_id }: { proof_id: string }, tips: readonly string[]): string[] {
  const line = `proof: ${iterationFiles(proof_id).verdict}`;
  return ["rev-list", "--max-count=1", "--fixed-strings", `--grep=${line}`, ...tips, "--"];
}
