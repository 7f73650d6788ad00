import { PNPM_AS_INSTALLED } from "../../lib/process/environment.ts";
import type { Environment } from "../../lib/process/host.ts";
import { ANY_HOST, type Job } from "../../lib/process/sandbox.ts";
import { javaSettings, OFFLINE, toolchainChoices } from "./toolchains.ts";

/** The user's proxy may have a password in its address, and is reached through nox's own. */
const PROXY_NAME = /^(?:https?|all|no)_proxy$/i;
const LOOPBACK = ["localhost", "127.0.0.1", "::1"];

/** Where a confined job finds things. */
interface Bearings {
  home: string;
  temporary: string;
  /** nox's proxy on 127.0.0.1, with the hosts that it lets through. */
  proxy?: { port: number; hosts: readonly string[] };
}

/** The whole environment of a confined job. */
export function jobEnvironment(
  userEnv: Environment,
  job: Job,
  { home, temporary, proxy }: Bearings,
): Environment {
  // The user's XDG folders are not there, and caches are in their usual places.
  const own = Object.entries(job.env).filter(([name, value]) =>
    !PROXY_NAME.test(name) && !(name.startsWith("XDG_") && value === userEnv[name])
  );
  return {
    ...toolchainChoices(userEnv),
    ...job.toolchains && !proxy ? OFFLINE : {},
    ...job.toolchains ? { ...javaSettings(home, proxy?.port), ...PNPM_AS_INSTALLED } : {},
    ...Object.fromEntries(own),
    ...proxy && proxyVariables(proxy),
    HOME: home,
    TMPDIR: temporary,
  };
}

function proxyVariables({ port, hosts }: NonNullable<Bearings["proxy"]>): Environment {
  const url = `http://127.0.0.1:${port}`;
  // Servers that the job starts are on the sandbox's own loopback, unless that name is listed as the host's.
  const listed = hosts.map((entry) => entry.replace(/:\d+$|[[\]]/g, ""));
  const local = LOOPBACK.filter((name) => !listed.includes(name)).join(",");
  return {
    ...{ HTTPS_PROXY: url, https_proxy: url, HTTP_PROXY: url, http_proxy: url },
    ...{ NO_PROXY: local, no_proxy: local, DENO_NO_UPDATE_CHECK: "1" },
    // Node.js, from 22.21, and Yarn look at those only when told to.
    ...hosts.includes(ANY_HOST) && { NODE_USE_ENV_PROXY: "1", YARN_HTTP_PROXY: url, YARN_HTTPS_PROXY: url },
  };
}
