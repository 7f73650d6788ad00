import { OutputTail } from "../process/output_tail.ts";
import type { Harness } from "./harness.ts";
import type { HarnessEvent } from "./harness_event.ts";
import { LineSplitter } from "./line_splitter.ts";
import { parseJson } from "./reply_json.ts";
import type { Transcript } from "./transcript.ts";

const MIB = 1024 ** 2;
const MAX_ANSWER_BYTES = 8 * MIB;
const MAX_LINE_BYTES = 16 * MIB;
const MAX_STREAM_BYTES = 128 * MIB;
const MAX_STRAY_LINES = 131_072;
const MAX_STDERR_BYTES = 64 * MIB;
/** Some harnesses echo the prompt twice in one line, escaped. */
const ECHOES = 4;
const TAIL_BYTES = 64 * 1024;

/** Reads what one start of a harness prints into a transcript, in bounded memory. */
export class HarnessOutput {
  /** The end of stdout, and the end of all that was not an event: stderr and stray lines. */
  readonly stdout = new OutputTail(TAIL_BYTES);
  readonly prose = new OutputTail(TAIL_BYTES);
  /** Which cap was passed, once one has been. */
  overflow?: string;
  /** When it last showed life: an event, or from a harness without events any byte. */
  heardAt = performance.now();
  readonly #lines = new LineSplitter((line) => this.addLine(line));
  readonly #decoder = new TextDecoder();
  readonly #seen = { stdout: 0, stderr: 0, strayLines: 0 };

  constructor(
    readonly harness: Harness,
    readonly transcript: Transcript,
    readonly promptBytes: number,
    readonly onEvent: (event: HarnessEvent) => void,
  ) {}

  addStdout(chunk: Uint8Array): void {
    this.stdout.add(chunk);
    this.#seen.stdout += chunk.length;
    if (!this.harness.decode) {
      this.heardAt = performance.now();
      this.transcript.answer += this.#decoder.decode(chunk, { stream: true });
      return this.#cap(this.#seen.stdout, MAX_ANSWER_BYTES, "of output");
    }
    this.#lines.add(chunk);
    const echo = ECHOES * this.promptBytes;
    this.#cap(this.#seen.stdout - echo, MAX_STREAM_BYTES, "of output");
    this.#cap(this.#lines.pendingBytes - echo, MAX_LINE_BYTES, "on one line");
    this.#cap(this.transcript.answer.length, MAX_ANSWER_BYTES, "as its answer");
  }

  addStderr(chunk: Uint8Array): void {
    this.prose.add(chunk);
    if (!this.harness.decode) this.heardAt = performance.now();
    this.#cap(this.#seen.stderr += chunk.length, MAX_STDERR_BYTES, "on stderr");
  }

  addLine(line: string): void {
    if (this.overflow) return;
    const value = line.trimStart().startsWith("{") ? parseJson(line) : undefined;
    if (value === undefined) {
      this.prose.add(new TextEncoder().encode(`${line}\n`));
      if (++this.#seen.strayLines > MAX_STRAY_LINES) {
        this.overflow = `${MAX_STRAY_LINES} lines that are not events`;
      }
      return;
    }
    this.heardAt = performance.now();
    for (const event of this.harness.decode?.(value) ?? []) {
      this.transcript.add(event);
      this.onEvent(event);
    }
  }

  end(): void {
    this.#lines.end();
    if (!this.harness.decode) this.transcript.finished = true;
  }

  #cap(bytes: number, limit: number, what: string): void {
    if (bytes > limit) this.overflow ??= `${limit / MIB} MiB ${what}`;
  }
}
