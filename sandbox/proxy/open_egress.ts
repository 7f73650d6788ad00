import { join } from "node:path";
import { oneLine } from "../../lib/core/plain_text.ts";
import { Refusal } from "../../lib/core/refusal.ts";
import type { Environment, Host } from "../../lib/process/host.ts";
import { OutputTail } from "../../lib/process/output_tail.ts";
import { startService } from "../../lib/process/run_process.ts";
import type { Job } from "../../lib/process/sandbox.ts";
import type { Mount } from "../mount.ts";
import { BRIDGE_ROLE, helperCommand, programFiles, PROXY_ROLE } from "../roles.ts";
import { systemFile } from "../system_mounts.ts";
import { type ProxyEvent, type ProxySettings, SOCKET_NAME } from "./protocol.ts";
import { upstreamSettings } from "./upstream_settings.ts";

const INSIDE = "/run/nox";
const LIMITS = { connections: 256, headerMs: 30_000, idleMs: 900_000 };
const LOOPBACK = ["localhost", "127.0.0.1", "::1"];

/** A job's way out: what its sandbox needs for it, and the proxy that serves it. */
export interface Egress extends AsyncDisposable {
  isOffline: boolean;
  sharesNetwork: boolean;
  mounts: Mount[];
  /** Goes before the job's argv. */
  prefix: string[];
  env: Environment;
  /** Stops the proxy, and returns the hosts that it turned away. */
  close(): Promise<string[]>;
}

/** Starts the proxy for a job that has any network. An open network gets it too, for the user's upstream proxy. */
export async function openEgress(
  host: Host,
  job: Job,
  scratch: string,
  signal: AbortSignal,
): Promise<Egress> {
  const hosts = job.network === "open" ? job.network : job.network.hosts;
  const sharesNetwork = hosts === "open";
  const isOffline = hosts.length === 0;
  const settings = (): ProxySettings => ({ hosts, upstream: upstreamSettings(host.env), limits: LIMITS });
  const close = isOffline ? () => Promise.resolve([]) : await startProxy(settings(), job, scratch, signal);
  const egress = { isOffline, sharesNetwork, close, [Symbol.asyncDispose]: async () => void await close() };
  if (isOffline) return { ...egress, mounts: [], prefix: [], env: {} };

  const { mounts, prefix } = bridge(scratch);
  // Servers that the job starts are on the sandbox's own loopback, unless that name is listed as the host's.
  const local = LOOPBACK.filter((name) =>
    sharesNetwork || !hosts.some((entry) => entry.replace(/:\d+$|[[\]]/g, "") === name)
  ).join(",");
  if (sharesNetwork) mounts.push(...systemFile("/etc/resolv.conf"));
  return { ...egress, mounts, prefix, env: { NO_PROXY: local, no_proxy: local } };
}

/** This program, mounted in the sandbox, and the argv that runs it there as the bridge. */
function bridge(scratch: string): { mounts: Mount[]; prefix: string[] } {
  const { executable, entry, sources } = programFiles();
  const read = (source: string, name: string): Mount => ({ kind: "read", source, path: join(INSIDE, name) });
  const script = sources === undefined ? "nox.js" : "main.ts";
  const inside = { executable: join(INSIDE, "nox"), entry: entry && join(INSIDE, script), sources };
  return {
    mounts: [
      read(executable, "nox"),
      read(join(scratch, SOCKET_NAME), SOCKET_NAME),
      ...entry === undefined ? [] : [read(entry, script)],
      ...sources === undefined ? [] : ["lib", "sandbox"].map((name) => read(join(sources, name), name)),
    ],
    prefix: [...helperCommand(inside), BRIDGE_ROLE, join(INSIDE, SOCKET_NAME)],
  };
}

async function startProxy(
  settings: ProxySettings,
  { onTraffic }: Job,
  scratch: string,
  signal: AbortSignal,
): Promise<Egress["close"]> {
  const refused: string[] = [];
  const stderr = new OutputTail(1024);
  const listening = Promise.withResolvers<true>();
  const env = { DENO_DIR: join(scratch, "deno"), DENO_NO_UPDATE_CHECK: "1", ...trustedCertificates() };
  const service = startService({ argv: [...helperCommand(programFiles()), PROXY_ROLE], env, cwd: scratch }, {
    signal,
    onStderr: stderr.add,
    onStdout: eachEvent((event) => {
      listening.resolve(true);
      if ("refused" in event) refused.push(event.refused);
      else onTraffic?.(event.openRequests);
    }),
  });
  service.stdin.write(new TextEncoder().encode(`${JSON.stringify(settings)}\n`)).catch(() => {});
  if (await Promise.race([listening.promise, service.exited]) !== true) {
    const cause = `nox's proxy did not start: ${oneLine(stderr.text(), 300)}`;
    throw new Refusal("isolation_failed", cause, "Point TMPDIR at a local folder that can hold a socket.");
  }
  return async () => {
    await service[Symbol.asyncDispose]();
    return refused;
  };
}

/** For an upstream proxy that speaks TLS under a private authority. */
function trustedCertificates(): Environment {
  const file = Deno.env.get("SSL_CERT_FILE");
  return { DENO_TLS_CA_STORE: "mozilla,system", ...file ? { SSL_CERT_FILE: file } : {} };
}

function eachEvent(listener: (event: ProxyEvent) => void): (chunk: Uint8Array) => void {
  const decoder = new TextDecoder();
  let partial = "";
  return (chunk) => {
    const lines = (partial + decoder.decode(chunk, { stream: true })).split("\n");
    partial = lines.pop() ?? "";
    for (const line of lines) listener(JSON.parse(line));
  };
}
