import type { Failure, Reason } from "./outcome.ts";
import { oneLine } from "./plain_text.ts";

const MAX_DETAIL = 1024;

/** nox will not go on: a kind, a cause, and what the user can do next. The CLI catches it. */
export class Refusal extends Error {
  constructor(readonly reason: Reason, cause: string, hint: string) {
    super(`${cause.replace(/[.\s]+$/, "")}. ${hint}`);
  }
}

/** The command line itself is wrong. Exits 2, and is never the outcome of a review. */
export class UsageError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What a thrown error means for a result. Anything but a refusal is one nox could not classify. */
export function failureOf(error: unknown): Failure {
  const detail = oneLine(messageOf(error), MAX_DETAIL);
  return error instanceof Refusal
    ? { status: "error", reason: error.reason, detail }
    : { status: "indeterminate", reason: "isolation_failed", detail };
}
