// One program, three roles. Each gives up the permissions it has no use for before it loads a dependency.
import { VERSION } from "./lib/core/version.ts";
import { BRIDGE_ROLE, PROXY_ROLE, selfCommand } from "./sandbox/roles.ts";

async function main([first, ...rest]: string[]): Promise<number> {
  if (first === PROXY_ROLE) return await (await import("./sandbox/proxy/run_proxy.ts")).runProxy();
  if (first === BRIDGE_ROLE) return await (await import("./sandbox/proxy/run_bridge.ts")).runBridge(rest);

  Deno.permissions.revokeSync({ name: "net" });
  if (first === "--version" && rest.length === 0) {
    console.log(`nox ${VERSION}`);
    return 0;
  }
  const { runCli } = await import("./lib/cli/run_cli.ts");
  const { HARNESSES } = await import("./adapters/registry.ts");
  const { openSandbox } = await import("./sandbox/open_sandbox.ts");
  return await runCli(Deno.args, { harnesses: HARNESSES, openSandbox, self: selfCommand() });
}

Deno.exit(await main(Deno.args));
