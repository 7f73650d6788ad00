import { Buffer } from "node:buffer";

/** Keeps the last `limit` bytes of a stream, however much flows through it. */
export class OutputTail {
  #chunks: Uint8Array[] = [];
  #size = 0;

  constructor(readonly limit: number) {}

  readonly add = (chunk: Uint8Array): void => {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size > 2 * this.limit) {
      this.#chunks = [this.#bytes()];
      this.#size = this.limit;
    }
  };

  text(): string {
    return new TextDecoder().decode(this.#bytes());
  }

  #bytes(): Uint8Array {
    return Buffer.concat(this.#chunks).subarray(-this.limit);
  }
}
