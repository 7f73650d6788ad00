import { Buffer } from "node:buffer";
import type { Refusal } from "../core/refusal.ts";

/** All of stdin, or `tooLong` thrown once there is more than `maxBytes`. */
export async function readStdin(maxBytes: number, tooLong: Refusal, signal: AbortSignal): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const write = (chunk: Uint8Array): void => {
    if ((size += chunk.length) > maxBytes) throw tooLong;
    // As it comes, a piece holds on to a buffer of 64 KiB.
    chunks.push(chunk.slice());
  };
  await Deno.stdin.readable.pipeTo(new WritableStream({ write }), { signal, preventCancel: true });
  return Buffer.concat(chunks);
}
