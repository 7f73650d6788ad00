import { limiter } from "../../core/limiter.ts";
import { Refusal } from "../../core/refusal.ts";
import { lock, unlessMissing } from "../../process/files.ts";
import { withDeadline } from "../../process/host.ts";
import { canonicalJson } from "../plan/canonical_json.ts";
import { type LogExtent, readLog } from "./event_log.ts";
import { type EventOf, eventSchema, LOG_VERSION, type NewEvent } from "./events.ts";
import { editedPlan } from "../plan/plan_on_disk.ts";
import { hasRecord, recordPath, RECORDS, requireInitialized, writeRecord } from "./records.ts";
import { apply } from "./fold.ts";
import { emptyState, type State } from "./state.ts";
import { planFiles, verdictFile } from "./state_files.ts";

/** Long enough to outlast a reader that only looks whether the lock is held. */
const LOCK_PATIENCE_MS = 500;

/** The state of the loop, for a command that changes nothing. */
export async function readState(root: string): Promise<{ state: State; extent: LogExtent }> {
  const state = emptyState();
  return { state, extent: await readLog(root, (event) => apply(state, event)) };
}

/** The one writer of the log and the state files. It holds the run lock until it is disposed. */
export class Journal implements Disposable {
  #extent: LogExtent;
  /** Attempts that run side by side write one at a time. */
  readonly #inTurn = limiter(1);

  private constructor(
    readonly root: string,
    readonly state: State,
    extent: LogExtent,
    readonly held: Disposable,
  ) {
    this.#extent = extent;
  }

  static async open(root: string, signal: AbortSignal): Promise<Journal> {
    await requireInitialized(root);
    using stack = new DisposableStack();
    stack.use(await takeLock(root, signal));
    const { state, extent } = await readState(root);
    return new Journal(root, state, extent, stack.move());
  }

  /** The event is on disk before anything that follows from it is. */
  append(fields: NewEvent, actor = "nox"): Promise<void> {
    return this.#inTurn(() => this.#append(fields, actor));
  }

  /** Brings the state files up to the log. Plan files that a person has edited are left as they are. */
  project(): Promise<void> {
    return this.#inTurn(() => this.#project());
  }

  /** The old plan's files go first. Left by a kill, they would pass for a person's edit of the new one. */
  async replacePlan(
    event: NewEvent<EventOf<"plan_generated" | "plan_edited">>,
    actor: string,
  ): Promise<void> {
    for (const record of planFiles(this.state).keys()) {
      await unlessMissing(Deno.remove(await recordPath(this.root, record)));
    }
    await this.append(event, actor);
    await this.project();
  }

  async #append(fields: NewEvent, actor: string): Promise<void> {
    const stamp = { version: LOG_VERSION, seq: this.state.events, ts: new Date().toISOString(), actor };
    const line = canonicalJson({ ...fields, ...stamp });
    // Folded as it will be read back, so that a replay cannot come to another state.
    const event = eventSchema.parse(JSON.parse(line));
    await this.#write(new TextEncoder().encode(`${line}\n`));
    apply(this.state, event);
  }

  async #project(): Promise<void> {
    const latest = this.state.judgements.at(-1);
    if (latest && !await hasRecord(this.root, verdictFile(latest)[0])) {
      await writeRecord(this.root, ...verdictFile(latest));
    }
    if (await editedPlan(this.root, this.state)) return;
    for (const [record, text] of planFiles(this.state)) await writeRecord(this.root, record, text);
  }

  async #write(line: Uint8Array): Promise<void> {
    const path = await recordPath(this.root, RECORDS.log);
    const { whole, size } = this.#extent;
    if (!await hasRecord(this.root, RECORDS.log) || (await Deno.stat(path)).size !== size) {
      const cause =
        `${RECORDS.log} changed while nox was writing to it, as a stash or a checkout would change it`;
      throw new Refusal(
        "invalid_config",
        "damaged-record",
        cause,
        "Put it back if you did not mean that, and run nox again.",
      );
    }
    if (whole < size) await Deno.truncate(path, whole);
    using file = await Deno.open(path, { append: true });
    for (let written = 0; written < line.length;) written += await file.write(line.subarray(written));
    await file.syncData();
    this.#extent = { whole: whole + line.length, size: whole + line.length };
  }

  [Symbol.dispose](): void {
    this.held[Symbol.dispose]();
  }
}

/** The kernel holds the lock, so the file that a killed run leaves behind means nothing. */
async function takeLock(root: string, signal: AbortSignal): Promise<Disposable> {
  const patience = withDeadline(signal, LOCK_PATIENCE_MS);
  return await lock(await recordPath(root, RECORDS.lock), patience).catch((error) => {
    if (signal.aborted || error !== patience.reason) throw error;
    const hint = "Wait for it, or end it with `nox stop`.";
    throw new Refusal("invalid_config", "busy", "another nox is already running in this repository", hint);
  });
}
