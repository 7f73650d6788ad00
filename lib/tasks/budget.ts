import type { Config } from "../config/schema.ts";
import { count } from "../core/wording.ts";
import { wallClockMs } from "../review/options.ts";
import type { Agent } from "../turn/agent.ts";
import type { Turn } from "../turn/turn.ts";

export type Limits = Omit<Config["run"], "harness" | "reviewer" | "executable">;

/** What one run may spend, and what it has. */
export class Budget {
  iterations = 0;
  consecutiveFailures = 0;
  /** Null until a harness reports a cost. */
  costUsd: number | null = null;
  /** Harnesses that spent an amount they did not report. */
  readonly uncounted = new Set<string>();
  readonly #began = performance.now();

  constructor(readonly limits: Limits) {}

  spend({ name }: Agent, usd: number | null): void {
    if (usd === null) this.uncounted.add(name);
    else this.costUsd = (this.costUsd ?? 0) + usd;
  }

  /** The limit that has been reached, with the flag that raises it. */
  exhausted(): string | undefined {
    const { max_iterations, max_consecutive_failures } = this.limits;
    const spent = this.spent();
    if (spent) return spent;
    if (this.consecutiveFailures >= max_consecutive_failures) {
      return `${count(max_consecutive_failures, "attempt")} in a row failed (--max-consecutive-failures)`;
    }
    if (this.iterations < max_iterations) return undefined;
    return `${count(max_iterations, "iteration")} ran (--max-iterations)`;
  }

  /** The same for time and money alone, which bound a review too. */
  spent(): string | undefined {
    const { max_seconds, max_cost_usd = Infinity } = this.limits;
    if (this.remainingMs() <= 0) return `${count(max_seconds, "second")} have passed (--max-seconds)`;
    return (this.costUsd ?? 0) >= max_cost_usd ? `$${max_cost_usd} is spent (--max-cost-usd)` : undefined;
  }

  /** No turn may outlast or outspend what is left. */
  forTurn(agent: Agent): Pick<Turn<unknown>, "timeoutMs" | "clockSetting" | "maxTurns" | "maxCostUsd"> {
    const { max_turns, max_cost_usd } = this.limits;
    const [own, left] = [wallClockMs({ agents: [], stages: [] }, agent), Math.ceil(this.remainingMs()) + 1];
    return {
      timeoutMs: Math.min(own, left),
      clockSetting: own < left ? `harness.${agent.name}.timeout` : "run.max_seconds",
      maxTurns: max_turns,
      maxCostUsd: max_cost_usd && max_cost_usd - (this.costUsd ?? 0),
    };
  }

  remainingMs(): number {
    return this.limits.max_seconds * 1000 - (performance.now() - this.#began);
  }
}
