import type { Config } from "../config/schema.ts";
import type { Waiver } from "../core/waiver.ts";
import type { Change } from "../git/change.ts";
import type { Repository } from "../git/repository.ts";
import type { Host } from "../process/host.ts";
import type { Sandbox } from "../process/sandbox.ts";
import type { Workspace } from "./workspace.ts";

/** Everything one command works with. The CLI opens it and disposes of it. */
export interface Context {
  host: Host;
  repository: Repository;
  workspace: Workspace;
  /** The change under review or verification, if the call is about one. */
  change?: Change;
  /** The files' settings with the command line's flags laid over them. */
  config: Config;
  sandbox: Sandbox;
  /** From the command line and from `nox.toml`. */
  waivers: readonly Waiver[];
  /** What there is to say about configuration and the sandbox. It belongs in the command's result. */
  warnings: string[];
  /** `--no-record`: nothing but the call log may outlast the command. */
  keepsNothing?: boolean;
}

/** The same context, with whatever it starts stopped by another signal. */
export function until<C extends Context>(context: C, signal: AbortSignal): C {
  const store = context.workspace.store.until(signal);
  const workspace = { ...context.workspace, store };
  return { ...context, host: { ...context.host, signal }, repository: store.repository, workspace };
}
