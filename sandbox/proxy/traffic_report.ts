import type { ProxyEvent } from "./protocol.ts";

const REPORT_EVERY_MS = 250;
const MAX_REFUSALS = 50;

/** Tells the orchestrator what crosses the proxy: a change in open requests at once, mere bytes a few times a second. */
export class TrafficReport {
  readonly #waiting = new Set<unknown>();
  readonly #refused = new Set<string>();
  #reportedAt = 0;

  constructor(readonly send: (event: ProxyEvent) => void) {}

  /** Notes bytes on a connection, and whether its client now awaits an answer. */
  moved(connection: unknown, isWaiting: boolean): void {
    const before = this.#waiting.size;
    if (isWaiting) this.#waiting.add(connection);
    else this.#waiting.delete(connection);
    if (this.#waiting.size === before && performance.now() - this.#reportedAt < REPORT_EVERY_MS) return;
    this.#reportedAt = performance.now();
    this.send({ openRequests: this.#waiting.size });
  }

  closed(connection: unknown): void {
    if (this.#waiting.has(connection)) this.moved(connection, false);
  }

  refused(what: string): void {
    if (this.#refused.has(what) || this.#refused.size >= MAX_REFUSALS) return;
    this.#refused.add(what);
    this.send({ refused: what });
  }
}
