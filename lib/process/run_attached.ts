import type { Environment } from "./host.ts";

/** Runs a program on this process's own streams and environment, plus `env`. Returns its exit code, as a shell would. */
export async function runAttached(
  [command = "", ...args]: readonly string[],
  env: Environment,
): Promise<number> {
  const streams = { stdin: "inherit", stdout: "inherit", stderr: "inherit" } as const;
  return (await new Deno.Command(command, { args, env, ...streams }).spawn().status).code;
}
