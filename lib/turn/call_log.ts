import { join } from "node:path";
import { unlessMissing } from "../process/files.ts";
import type { TurnOutcome } from "./turn.ts";

/** Appends one line about a turn to `calls.jsonl`: never a finding or any output. A failure to write is ignored. */
export async function logCall(
  stateDir: string,
  harness: string,
  durationMs: number,
  outcome: TurnOutcome<unknown>,
): Promise<void> {
  const line = JSON.stringify({
    version: 1,
    timestamp: new Date().toISOString().replace(/\.\d+/, ""),
    harness,
    model: outcome.model,
    duration_s: Math.round(durationMs) / 1000,
    outcome: outcome.status === "ok" ? "ok" : `${outcome.status}:${outcome.reason}`,
    cost_usd: outcome.usage.cost_usd,
    warnings: outcome.warnings.length,
  });
  const path = join(stateDir, "calls.jsonl");
  try {
    await Deno.mkdir(stateDir, { recursive: true, mode: 0o700 });
    const existing = await unlessMissing(Deno.lstat(path));
    if (existing && !existing.isFile) return;
    await Deno.writeTextFile(path, `${line}\n`, { append: true, mode: 0o600 });
  } catch {
    // A log must never cost a review.
  }
}
