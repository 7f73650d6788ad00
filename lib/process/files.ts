import { dirname, join } from "node:path";
import { isWithin } from "../core/paths.ts";
import { pause } from "./host.ts";
import { runProcess } from "./run_process.ts";

const PARALLEL_LEVELS = 3;

/** Deno keeps these folders, `/dev/shm` included, from a program that lacks any one of its permissions. */
export function isOffLimits(path: string): boolean {
  return ["/dev", "/proc", "/sys"].some((folder) => isWithin(folder, path));
}

/** The result of a file operation, or undefined when its path does not exist. */
export async function unlessMissing<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return undefined;
    throw error;
  }
}

/** Replaces a file in one step, so a reader or a crash sees the old content or the new. Private by default. */
export async function writeAtomically(path: string, data: string | Uint8Array, mode = 0o600): Promise<void> {
  await Deno.mkdir(dirname(path), { recursive: true, mode: mode === 0o600 ? 0o700 : 0o777 });
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  try {
    await Deno.writeFile(draft, typeof data === "string" ? new TextEncoder().encode(data) : data, {
      mode,
      createNew: true,
    });
    using file = await Deno.open(draft);
    await file.sync();
    await Deno.rename(draft, path);
  } catch (error) {
    await Deno.remove(draft).catch(() => {});
    throw error;
  }
}

/** Takes the lock at `path` if nobody holds it. The kernel releases it when its holder is disposed or dies. */
export async function tryLock(path: string): Promise<Disposable | undefined> {
  const file = await Deno.open(path, { create: true, write: true, mode: 0o600 });
  if (await file.tryLock(true)) return file;
  file.close();
  return undefined;
}

/** Waits for the lock at `path`. It polls, because a blocking wait could not be aborted. */
export async function lock(path: string, signal?: AbortSignal): Promise<Disposable> {
  await Deno.mkdir(dirname(path), { recursive: true, mode: 0o700 });
  for (;; await pause(20, signal)) {
    const held = await tryLock(path);
    if (held) return held;
  }
}

/** Removes a folder, also one in which a program took away its owner's permissions. Follows no link. */
export async function removeTree(path: string): Promise<void> {
  try {
    await unlessMissing(removeSideBySide(path, PARALLEL_LEVELS));
  } catch {
    const chmod = { argv: ["chmod", "-R", "u+rwX", path], env: { PATH: Deno.env.get("PATH") ?? "" } };
    await runProcess(chmod, { signal: new AbortController().signal });
    await unlessMissing(Deno.remove(path, { recursive: true }));
  }
}

/** Removing a large checkout's folders at once takes half as long on two cores. */
async function removeSideBySide(path: string, levels: number): Promise<void> {
  if (levels > 0 && (await Deno.lstat(path)).isDirectory) {
    const folders = (await Array.fromAsync(Deno.readDir(path))).filter(({ isDirectory }) => isDirectory);
    await Promise.allSettled(folders.map(({ name }) => removeSideBySide(join(path, name), levels - 1)));
  }
  await Deno.remove(path, { recursive: true });
}
