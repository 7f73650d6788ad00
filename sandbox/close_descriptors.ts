import { findProgram } from "../lib/process/find_program.ts";
import type { Environment } from "../lib/process/host.ts";

const CLOSE = 'for f in /dev/fd/*; do n=${f##*/}; [ "$n" -gt 2 ] && eval "exec $n>&-"; done; ';

/**
 * `argv` without the descriptors that nox inherited, which Deno would pass on. `report` is a file to open as
 * descriptor 3. It takes bash, because a POSIX shell cannot name a descriptor above 9.
 */
export function closingDescriptors(userEnv: Environment, argv: readonly string[], report?: string): string[] {
  const bash = findProgram("bash", `/bin:/usr/bin:${userEnv.PATH}`) ?? "bash";
  const start = report === undefined ? 'exec "$@"' : 'exec "${@:2}" 3>"$1"';
  return [bash, "--norc", "-p", "-c", CLOSE + start, "nox", ...report === undefined ? [] : [report], ...argv];
}
