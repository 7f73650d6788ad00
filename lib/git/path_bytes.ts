import { Buffer } from "node:buffer";

// A git path is any bytes. Those that are not UTF-8 travel as the lone surrogates U+DC80 to U+DCFF.

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The records of `-z` output. */
export function decodeRecords(bytes: Uint8Array): string[] {
  const whole = tryUtf8(bytes);
  const records = whole?.split("\0") ??
    Buffer.from(bytes).toString("latin1").split("\0").map((raw) => decodePath(Buffer.from(raw, "latin1")));
  if (records.at(-1) === "") records.pop();
  return records;
}

/** Input for a `-z` option. */
export function encodeRecords(records: readonly string[]): Uint8Array {
  return encodePath(records.map((record) => `${record}\0`).join(""));
}

export function decodePath(bytes: Uint8Array): string {
  return tryUtf8(bytes) ??
    Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : 0xdc00 + byte)).join("");
}

export function encodePath(path: string): Uint8Array {
  if (path.isWellFormed()) return Buffer.from(path);
  const pieces = path.split(/(\p{Cs})/u);
  return Buffer.concat(
    pieces.map((piece, at) => at % 2 ? Buffer.of(piece.charCodeAt(0)) : Buffer.from(piece)),
  );
}

function tryUtf8(bytes: Uint8Array): string | undefined {
  try {
    return UTF8.decode(bytes);
  } catch {
    return undefined;
  }
}
