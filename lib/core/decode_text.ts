import { Refusal } from "./refusal.ts";

/** The text of a file as editors save it: UTF-8 or UTF-16, with or without a BOM. Line ends become LF. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const refuse = (cause: string): never => {
    throw new Refusal("invalid_config", `${name} ${cause}`, "Save it as UTF-8 text.");
  };
  const encoding = encodingOf(bytes);
  let text = "";
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    refuse(
      bytes.includes(0) ? "holds NUL bytes, so it is not text" : `is not valid ${encoding.toUpperCase()}`,
    );
  }
  if (text.includes("\0")) refuse("holds NUL bytes, so it is not text");
  return text.replace(/\r\n?/g, "\n");
}

function encodingOf(bytes: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  // With no BOM, UTF-16 shows as ASCII characters that alternate with zero bytes.
  const start = [...bytes.subarray(0, 16)];
  const zeroAt = (parity: number): boolean =>
    start.length >= 8 && start.every((byte, index) => (byte === 0) === (index % 2 === parity));
  return zeroAt(1) ? "utf-16le" : zeroAt(0) ? "utf-16be" : "utf-8";
}
