const BUFFER_BYTES = 64 * 1024;

export interface Source {
  read(buffer: Uint8Array): Promise<number | null>;
}

interface Sink {
  write(bytes: Uint8Array): Promise<number>;
  closeWrite(): Promise<void>;
}

export async function writeAll(sink: Sink, data: Uint8Array | string): Promise<void> {
  // Text is a message head, which was read with one character for each byte.
  const bytes = typeof data === "string" ? Uint8Array.from(data, (char) => char.charCodeAt(0)) : data;
  for (let sent = 0; sent < bytes.length;) sent += await sink.write(bytes.subarray(sent));
}

/** Copies until the source ends, and passes the end on. */
export async function relay(
  source: Source,
  sink: Sink,
  onBytes?: (bytes: Uint8Array) => void,
): Promise<void> {
  await copy(source, sink, Infinity, onBytes);
  await sink.closeWrite().catch(() => {});
}

/** Copies `length` bytes, or fewer if the source ends first. */
export async function copy(
  source: Source,
  sink: Sink,
  length: number,
  onBytes?: (bytes: Uint8Array) => void,
): Promise<void> {
  const buffer = new Uint8Array(Math.min(BUFFER_BYTES, length));
  for (let left = length; left > 0;) {
    const size = await source.read(buffer.subarray(0, Math.min(buffer.length, left)));
    if (size === null) return;
    onBytes?.(buffer.subarray(0, size));
    await writeAll(sink, buffer.subarray(0, size));
    left -= size;
  }
}

export function closeQuietly(connection: { close(): void } | undefined): void {
  try {
    connection?.close();
  } catch {
    // It was closed already.
  }
}
