const POLL_MS = 50;
const CHUNK_BYTES = 256 * 1024;

/**
 * Hands over what is appended to a file until `writer` has settled and the rest is read, or `onChunk` returns
 * false. `onIdle` is called whenever there is nothing new.
 */
export async function followFile(
  path: string,
  writer: Promise<unknown>,
  onChunk: (chunk: Uint8Array) => boolean,
  onIdle: () => void,
): Promise<void> {
  let done = false;
  let wake = (): void => {};
  Promise.allSettled([writer]).then(() => {
    done = true;
    wake();
  });
  using file = await Deno.open(path);
  const buffer = new Uint8Array(CHUNK_BYTES);
  for (;;) {
    const wasDone = done;
    const size = await file.read(buffer);
    if (size && !onChunk(buffer.slice(0, size))) return;
    if (size) continue;
    if (wasDone) return;
    if (done) continue;
    onIdle();
    const pause = Promise.withResolvers<void>();
    const timer = setTimeout(wake = pause.resolve, POLL_MS);
    await pause.promise;
    clearTimeout(timer);
  }
}
