import type { Environment } from "../lib/process/host.ts";
import type { Job } from "../lib/process/sandbox.ts";
import { holds } from "./mount.ts";
import type { Egress } from "./proxy/open_egress.ts";
import { OFFLINE, toolchainChoices } from "./toolchains.ts";

/** The user's proxy may have a password in its address, and is reached through nox's own. */
const PROXY_NAME = /^(?:https?|all|no)_proxy$/i;

/** The whole environment of a confined job, which sees its home at `home`. */
export function jobEnvironment(userEnv: Environment, job: Job, home: string, egress: Egress): Environment {
  const leavesHome = (name: string, value: string): boolean =>
    name.startsWith("XDG_") && value === userEnv[name] && !holds(home, value);
  const own = Object.entries(job.env).filter(([name, value]) =>
    !PROXY_NAME.test(name) && !leavesHome(name, value)
  );
  return {
    ...toolchainChoices(userEnv),
    ...job.toolchains && egress.isOffline ? OFFLINE : {},
    // Caches are mounted in their usual places, wherever the user keeps them.
    ...Object.fromEntries(
      own.filter(([name, value]) => name !== "XDG_CACHE_HOME" || value !== userEnv[name]),
    ),
    ...egress.env,
    HOME: home,
    TMPDIR: "/tmp",
  };
}
