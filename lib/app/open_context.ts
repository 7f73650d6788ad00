import { loadConfig, type LoadedConfig, mergeLayers, withoutUntrustedChecks } from "../config/load_config.ts";
import { configuredWaivers } from "../config/waivers.ts";
import { Refusal } from "../core/refusal.ts";
import type { Change, TargetRequest } from "../git/change.ts";
import { resolveChange } from "../git/resolve_change.ts";
import type { Store } from "../git/store.ts";
import { withDeadline } from "../process/host.ts";
import type { SandboxMode } from "../process/sandbox.ts";
import { holdsUntrustedCode } from "../process/sandbox_abilities.ts";
import { strayHarnessWarnings } from "../turn/agent.ts";
import type { Context } from "../workspace/context.ts";
import { openWorkspace, type Workspace } from "../workspace/workspace.ts";
import { type App, repositoryOf } from "./app.ts";

const RESOLVE_TIMEOUT_MS = 900_000;

export type SandboxFlags = {
  sandbox?: boolean;
  network?: boolean;
  allowDomain?: string[];
  browser?: boolean;
};

export type TargetFlags = {
  base?: string;
  pr?: number;
  staged?: boolean;
  untracked: boolean;
};

export interface ContextFlags extends SandboxFlags {
  keep?: boolean;
  waive?: string[];
  record?: boolean;
  /** Bounds the time git may take to resolve the change. */
  timeout?: number;
}

export type OpenContext = Context & AsyncDisposable & { loaded: LoadedConfig };

/** The context of a command that works on HEAD and the files around it. */
export async function openContext(app: App, flags: ContextFlags = {}): Promise<OpenContext> {
  await using stack = new AsyncDisposableStack();
  const probed = stack.use(probingEarly(app, flags));
  const workspace = stack.use(await workspaceFor(app, flags));
  return owning(await configure(probed, workspace, flags), stack.move());
}

/** The context of a command that works on a change, configured by that change's base. */
export async function openChange(
  app: App,
  request: TargetRequest | ((store: Store) => Promise<TargetRequest>),
  flags: ContextFlags = {},
): Promise<OpenContext & { change: Change }> {
  await using stack = new AsyncDisposableStack();
  const probed = stack.use(probingEarly(app, flags));
  const workspace = stack.use(await workspaceFor(app, flags));
  const clock = withDeadline(app.host.signal, flags.timeout ?? RESOLVE_TIMEOUT_MS);
  const store = workspace.store.until(clock);
  const change = await resolveChange(
    app.host,
    store,
    typeof request === "function" ? await request(store) : request,
  );
  return owning({ ...await configure(probed, workspace, flags, change), change }, stack.move());
}

/** Has the sandbox's probe run beside git, in the mode that the configuration will most likely ask for. */
function probingEarly(app: App, flags: ContextFlags): App & AsyncDisposable {
  const likely = modeOf(flags, "auto");
  const early = app.openSandbox(app.host, likely);
  const ended = early.then(() => {}, () => {});
  return {
    ...app,
    openSandbox: (host, mode) => mode === likely ? early : app.openSandbox(host, mode),
    [Symbol.asyncDispose]: () => ended,
  };
}

function modeOf({ sandbox }: SandboxFlags, configured: SandboxMode): SandboxMode {
  return sandbox === undefined ? configured : sandbox ? "required" : "off";
}

async function workspaceFor(app: App, { keep }: ContextFlags): Promise<Workspace> {
  if (Deno.build.os === "windows") {
    throw new Refusal("unsupported", "unsupported-platform", "nox does not run on Windows", "Use WSL 2.");
  }
  return await openWorkspace(app.host, await repositoryOf(app), keep);
}

async function configure(
  { host, openSandbox, harnesses }: App,
  workspace: Workspace,
  flags: ContextFlags,
  change?: Change,
): Promise<Context & { loaded: LoadedConfig }> {
  const files = await loadConfig(host.env, workspace.store, change);
  const configured = mergeLayers(host.env, files.layers).sandbox;
  const mode = modeOf(flags, configured.mode);
  const sandbox = await openSandbox(host, mode);
  const loaded = holdsUntrustedCode(sandbox) ? files : withoutUntrustedChecks(files);
  const config = mergeLayers(host.env, loaded.layers);
  config.sandbox = {
    ...configured,
    mode,
    network: flags.network ?? configured.network,
    browser: flags.browser ?? configured.browser,
    allow_domains: [...configured.allow_domains, ...flags.allowDomain ?? []],
  };
  const { repository } = workspace.store;
  const standing = configuredWaivers(loaded.layers);
  const waivers = [
    ...(flags.waive ?? []).map((id) => ({ id, by: "flag", why: null } as const)),
    ...standing.waivers,
  ];
  return {
    host,
    repository,
    workspace,
    config,
    sandbox,
    waivers,
    loaded,
    keepsNothing: flags.record === false,
    warnings: [...loaded.warnings, ...standing.warnings, ...strayHarnessWarnings(config, harnesses)],
  };
}

export function owning<T extends object>(value: T, stack: AsyncDisposableStack): T & AsyncDisposable {
  return { ...value, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}
