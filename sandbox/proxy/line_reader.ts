import type { Source } from "./relay.ts";

export const MAX_HEAD_BYTES = 32 * 1024;

/** Reads a connection by lines, and then as bytes without losing those that came with the last line. */
export class LineReader implements Source {
  #pending = new Uint8Array();

  constructor(readonly source: Source) {}

  async read(buffer: Uint8Array): Promise<number | null> {
    if (this.#pending.length === 0) return await this.source.read(buffer);
    const taken = this.#pending.subarray(0, buffer.length);
    buffer.set(taken);
    this.#pending = this.#pending.subarray(taken.length);
    return taken.length;
  }

  /** The next line, with one character for each byte. Undefined if it does not end within `limit` bytes. */
  async line(limit = MAX_HEAD_BYTES): Promise<string | undefined> {
    for (let text = "";;) {
      const end = this.#pending.indexOf(0x0a);
      const taken = end < 0 ? this.#pending : this.#pending.subarray(0, end + 1);
      this.#pending = this.#pending.subarray(taken.length);
      text += String.fromCharCode(...taken);
      if (text.length > limit) return undefined;
      if (end >= 0) return text.replace(/\r?\n$/, "");
      const buffer = new Uint8Array(4096);
      const size = await this.source.read(buffer);
      if (size === null) return undefined;
      this.#pending = buffer.subarray(0, size);
    }
  }

  /** The lines up to the next empty one. Undefined if they do not end within `MAX_HEAD_BYTES`. */
  async head(): Promise<string[] | undefined> {
    const lines: string[] = [];
    for (let left = MAX_HEAD_BYTES;;) {
      const line = await this.line(left);
      if (!line) return line === "" ? lines : undefined;
      lines.push(line);
      left -= line.length + 2;
    }
  }
}
