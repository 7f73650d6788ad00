import { escapeName, oneLine } from "../../lib/core/plain_text.ts";
import { messageOf } from "../../lib/core/refusal.ts";
import { findProgram } from "../../lib/process/find_program.ts";
import { type Host, withDeadline } from "../../lib/process/host.ts";
import { OutputTail } from "../../lib/process/output_tail.ts";
import { runProcess } from "../../lib/process/run_process.ts";
import { type Bubblewrap, bwrapCommand, withSystem } from "./bwrap_command.ts";
import { claimsOf, claimsText, selfTest, selfTestResult } from "./self_test.ts";
import { socketsIn } from "../policy/host_sockets.ts";
import { closingDescriptors } from "../close_descriptors.ts";
import type { Problem } from "../problem.ts";
import { systemSettings, systemSoftware } from "../policy/system_mounts.ts";

const PROBE_MS = 30_000;
const MAX_TABLE_BYTES = 8 * 1024 ** 2;
/** Prints the table of sockets, which Deno will not read, and keeps this machine's network for comparison. */
const OPENING = `printf '%s\\0' "$(</proc/net/unix)"; exec 3>&1 4<&0 5</proc/self/ns/net`;

const REMEDIES: readonly [RegExp, string][] = [
  [
    /namespaces exceeded|ENOSPC/,
    "Raise the limit with `sudo sysctl user.max_user_namespaces=15000`, or run nox outside the sandbox it is in.",
  ],
  [
    /No permissions to creat|Creating new namespace failed/,
    "Allow user namespaces: in Docker with `--security-opt seccomp=unconfined`, elsewhere with " +
    "`sudo sysctl kernel.unprivileged_userns_clone=1`.",
  ],
  [/Can't mount proc/, "In Docker, start the container with `--security-opt systempaths=unconfined`."],
  [/Failed to make \/ slave/, "In Docker, start the container with `--security-opt apparmor=unconfined`."],
  [
    /uid map: Permission denied|RTM_NEWADDR/,
    "AppArmor restricts user namespaces. Give bwrap a profile: `echo 'abi <abi/4.0>, profile nox-bwrap " +
    "/usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/nox-bwrap && " +
    "sudo apparmor_parser -r /etc/apparmor.d/nox-bwrap`.",
  ],
  [/Unknown option/, "Install bubblewrap 0.8 or later."],
];

/** Finds bubblewrap on PATH and has a sandbox with the namespaces that jobs get pass the self-test. */
export async function probe(host: Host): Promise<Bubblewrap | Problem> {
  if (Deno.build.os !== "linux") {
    return { cause: "bubblewrap exists only on Linux", remedy: "Run nox in a Linux machine or container." };
  }
  const path = findProgram("bwrap", host.env.PATH);
  if (path === undefined) {
    return {
      cause: "bubblewrap (bwrap) is not on PATH",
      remedy: "Install it, for example with `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`.",
    };
  }
  const bwrap = { path, isOld: false, system: systemSoftware(), sockets: [] };
  const trying = tryOut(host, bwrap);
  // Each mount costs bubblewrap time, and each job's self-test covers these, so they are only gathered meanwhile.
  const system = [...bwrap.system, ...systemSettings()];
  let result = await trying;
  if ("cause" in result && result.cause.includes("Unknown option")) {
    result = await tryOut(host, { ...bwrap, isOld: true });
  }
  host.signal.throwIfAborted();
  return "cause" in result ? result : { ...result, system };
}

/** What bubblewrap's complaint means for the user. */
export function startFailure(stderr: string): Problem {
  return {
    cause: `bubblewrap could not start a sandbox (${oneLine(stderr, 300)})`,
    remedy: REMEDIES.find(([pattern]) => pattern.test(stderr))?.[1] ??
      "Mend what it names, then check with `nox doctor`.",
  };
}

/** What a failed self-test means for the user. */
export function selfTestFailure({ path }: Bubblewrap, fault: string): Problem {
  return {
    cause: `bubblewrap's sandbox failed its self-test: ${oneLine(fault, 300)}`,
    remedy: `Check that ${
      escapeName(path)
    } is bubblewrap itself, and not a wrapper that changes its arguments.`,
  };
}

async function tryOut(host: Host, bwrap: Bubblewrap): Promise<Bubblewrap | Problem> {
  const mounts = withSystem(bwrap, []);
  const command = bwrapCommand(bwrap, { mounts, cwd: "/", blank: "" }, selfTest(host.env));
  const claims = claimsOf(host.env, { mounts, env: {}, sockets: [], hidden: [], writable: [] });
  const [stdout, stderr] = [new OutputTail(MAX_TABLE_BYTES), new OutputTail(1024)];
  try {
    const { code, aborted } = await runProcess({
      argv: closingDescriptors(host.env, command, OPENING),
      env: {},
      isFrequent: true,
    }, {
      signal: withDeadline(host.signal, PROBE_MS),
      stdin: claimsText([["apart", "/proc/self/fd/5"], ...claims]),
      onStdout: stdout.add,
      onStderr: stderr.add,
    });
    const [table = "", answer = ""] = stdout.text().split("\0");
    const result = selfTestResult(answer);
    if (result?.fault) return selfTestFailure(bwrap, result.fault);
    if (result && code === 0) return { ...bwrap, sockets: socketsIn(table) };
    const ending = aborted ? "it did not finish" : `it exited ${code} and confined nothing`;
    return startFailure(stderr.text().trim() || ending);
  } catch (error) {
    return startFailure(messageOf(error));
  }
}
