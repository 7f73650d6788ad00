import type { Environment } from "../lib/process/host.ts";
import { startService } from "../lib/process/run_process.ts";

const MARK = "NOX_JOB";
/** Waits for its stdin to close, then kills whatever carries the mark, again while that is still forking. */
const SCRIPT = `read -r _
for round in 1 2 3 4 5; do
  found=$(grep -lsxzF "$1" /proc/[0-9]*/environ | cut -d/ -f3)
  [ -n "$found" ] || break
  kill -KILL $found
done`;

/**
 * Without a process namespace, a child that leaves its process group outlives the group kill. The reaper ends every
 * process whose environment has `mark` when it is disposed, or when nox is killed. It finds none without /proc.
 */
export function startReaper(): AsyncDisposable & { mark: Environment } {
  const id = crypto.randomUUID();
  const env = { PATH: `/usr/bin:/bin:${Deno.env.get("PATH")}` };
  const service = startService({ argv: ["/bin/sh", "-c", SCRIPT, "nox", `${MARK}=${id}`], env, cwd: "/" }, {
    signal: new AbortController().signal,
  });
  return {
    mark: { [MARK]: id },
    async [Symbol.asyncDispose](): Promise<void> {
      await service.stdin.close().catch(() => {});
      await service.exited;
    },
  };
}
