/** `not-applicable`: there was nothing for the gate to judge. `not-reached`: something before it stopped it. */
export type GateStatus = "passed" | "warned" | "failed" | "not-applicable" | "not-reached";

/** A rule's verdict over check results. Field names are those of the JSON report. */
export interface Gate {
  name: string;
  status: GateStatus;
  /** One line of plain text each. A gate that passed says what it saw. */
  reasons: string[];
  /** The end of the output behind a failure. */
  output?: string;
}

const MAX_LISTED = 20;

/** One reason for each of the first items, and a count of the rest. */
export function capped(reasons: readonly string[]): string[] {
  const rest = reasons.length - MAX_LISTED;
  return rest > 0 ? [...reasons.slice(0, MAX_LISTED), `and ${rest} more`] : [...reasons];
}
