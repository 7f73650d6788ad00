// For tests that run the project's own scripts as somebody who has just got the source.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./scratch.ts";

const SOURCE = ["adapters", "lib", "sandbox", "scripts", "main.ts", "deno.json", "deno.lock", "LICENSE"];

export function copySource(destination) {
  for (const name of SOURCE) cpSync(join(ROOT, name), join(destination, name), { recursive: true });
  return destination;
}

/** Deno's cache and the compiler's runtime, which a scratch user has no network to download. */
export function downloadsEnvironment() {
  const env = Deno.env.toObject();
  const DENO_DIR = env.DENO_DIR ?? join(env.XDG_CACHE_HOME ?? join(env.HOME, ".cache"), "deno");
  const compiler = Object.entries(env).filter(([name]) => ["NOX_COMPILE_DENO", "DENORT_BIN"].includes(name));
  return { DENO_DIR, ...Object.fromEntries(compiler) };
}
