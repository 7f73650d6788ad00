import { isAbsolute } from "node:path";
import { isWithin } from "../core/paths.ts";
import { Refusal } from "../core/refusal.ts";
import type { Environment } from "./host.ts";

const PROXY_NAMES = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ALL_PROXY"];
const PLAIN_NAMES = [
  ...["USER", "LOGNAME", "TERM", "LANG", "LC_ALL", "LC_CTYPE", "TZ"],
  ...PROXY_NAMES,
  ...PROXY_NAMES.map((name) => name.toLowerCase()),
];
/** These move a harness's settings and login, so a project's own commands do not get them. */
export const HARNESS_FOLDERS = [
  ...[
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_SECURESTORAGE_CONFIG_DIR",
    "CODEX_HOME",
    "COPILOT_HOME",
    "GEMINI_CLI_HOME",
  ],
];
const PATH_NAMES = [
  ...["HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"],
  ...["SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"],
  ...HARNESS_FOLDERS,
];

/**
 * The part of nox's environment that a child may have: a fixed list, plus the names in `pass`. Paths that the
 * repository could supply (relative ones, and those inside it or `/proc`) are dropped.
 */
export function allowedEnvironment(
  env: Environment,
  repository: string | undefined,
  pass: readonly string[] = [],
): Record<string, string> {
  for (const name of ["PATH", "HOME"]) {
    if (!env[name]) {
      throw new Refusal(
        "invalid_config",
        "bad-variable",
        `${name} is not set`,
        `Set ${name} and run nox again.`,
      );
    }
  }
  // In a repository that holds the home directory, every path of the user's own is "inside" it.
  const foreign = repository !== undefined && !isWithin(repository, env.HOME ?? "") ? [repository] : [];
  const isSafe = (path: string): boolean =>
    isAbsolute(path) && !["/proc", ...foreign].some((folder) => isWithin(folder, path));
  const kept = Object.entries(env).filter(([name, value]) =>
    pass.includes(name) || PLAIN_NAMES.includes(name) || (PATH_NAMES.includes(name) && isSafe(value))
  );
  return { ...Object.fromEntries(kept), PATH: (env.PATH ?? "").split(":").filter(isSafe).join(":") };
}

/** Ahead of any script, pnpm would install packages, and download the version of itself that package.json names. */
export const PNPM_AS_INSTALLED = {
  pnpm_config_verify_deps_before_run: "false",
  pnpm_config_pm_on_fail: "ignore",
};
