import type { Containment } from "./containment.ts";

export const REASONS = [
  "absent",
  "unauthenticated",
  "rate_limited",
  "malformed_output",
  "timed_out",
  "killed",
  "isolation_failed",
  "unsupported",
  "invalid_config",
] as const;
export type Reason = typeof REASONS[number];

/** `error` is a failure that nox classified; `indeterminate` is one it could not. Neither is a pass. */
export type Status = "ok" | "error" | "indeterminate";

export interface Failure {
  status: Exclude<Status, "ok">;
  reason: Reason;
  /** The cause and the next step, on one line. */
  detail: string;
}

/** What a turn consumed. Unknown is null, never 0. */
export interface Usage {
  input_tokens: number | null;
  output_tokens: number | null;
  cost_usd: number | null;
}

/** The result of a turn. A value exists only when the status is ok. */
export type Outcome<T> =
  & { containment: Containment; usage: Usage; warnings: string[] }
  & ({ status: "ok"; value: T } | Failure);
