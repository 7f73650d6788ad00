import { join } from "node:path";
import type { Environment } from "../../lib/process/host.ts";
import { tracePath } from "../trace_path.ts";

/** Where a tool keeps its files: under `variable` if that is set, or else at `usual` in the home directory. */
interface ToolFolder {
  variable?: string;
  usual: string;
  /** The parts that a job gets. Logins and settings lie beside them and stay out. */
  parts: readonly string[];
  /** The tool fails on a folder that it cannot write, and is better off without it. */
  needsWrites?: true;
}

const TOOL_FOLDERS: readonly ToolFolder[] = [
  { variable: "RUSTUP_HOME", usual: ".rustup", parts: ["toolchains", "settings.toml"] },
  { variable: "CARGO_HOME", usual: ".cargo", parts: ["registry", "git"] },
  { variable: "GOPATH", usual: "go", parts: ["pkg/mod"] },
  { variable: "GOMODCACHE", usual: "go/pkg/mod", parts: [""] },
  { variable: "GOCACHE", usual: ".cache/go-build", parts: [""], needsWrites: true },
  { variable: "DENO_DIR", usual: ".cache/deno", parts: ["npm", "remote", "deps"] },
  { variable: "COREPACK_HOME", usual: ".cache/node/corepack", parts: [""] },
  { usual: ".yarn/berry", parts: ["cache"] },
  { variable: "PLAYWRIGHT_BROWSERS_PATH", usual: ".cache/ms-playwright", parts: [""] },
  {
    variable: "GRADLE_USER_HOME",
    usual: ".gradle",
    parts: ["caches/modules-2", "wrapper/dists", "jdks"],
    needsWrites: true,
  },
  { usual: ".m2", parts: ["repository", "wrapper/dists"] },
  { variable: "UV_CACHE_DIR", usual: ".cache/uv", parts: [""], needsWrites: true },
  { variable: "UV_PYTHON_INSTALL_DIR", usual: ".local/share/uv/python", parts: [""] },
  { usual: "Library/Caches", parts: ["deno/npm", "deno/remote", "deno/deps", "ms-playwright"] },
  { usual: ".gem", parts: ["ruby"] },
  { usual: ".local/share/gem", parts: ["ruby"] },
  { usual: "", parts: [".tool-versions"] },
];

/** Variables that name a toolchain's own folder, and those that choose among its versions. */
export const TOOLCHAIN_ROOTS = [
  "PYENV_ROOT",
  "GOROOT",
  "JAVA_HOME",
  "VOLTA_HOME",
  "ASDF_DATA_DIR",
  "GEM_HOME",
  "RBENV_ROOT",
];
const VERSION_CHOICES = [
  "PYENV_VERSION",
  "RBENV_VERSION",
  "RUSTUP_TOOLCHAIN",
  "GOTOOLCHAIN",
  "LLVM_COV",
  "LLVM_PROFDATA",
];
/** Without these a tool spends minutes on a network that is not there. */
export const OFFLINE = {
  CARGO_NET_OFFLINE: "true",
  GOPROXY: "off",
  COREPACK_ENABLE_NETWORK: "0",
  UV_OFFLINE: "1",
  MAVEN_ARGS: "--offline",
  // For the tools that have no variable of their own.
  NOX_OFFLINE: "1",
};

/**
 * Java takes its home from the password file and not from HOME. Maven would also refuse what it fetched from a
 * mirror, since the settings that name the mirror hold logins and are not there. Java ignores HTTPS_PROXY too.
 */
export function javaSettings(home: string, proxyPort?: number): Environment {
  const proxy = proxyPort === undefined ? [] : ["http", "https"].flatMap((scheme) => [
    `-D${scheme}.proxyHost=127.0.0.1`,
    `-D${scheme}.proxyPort=${proxyPort}`,
  ]);
  return {
    GRADLE_USER_HOME: join(home, ".gradle"),
    ...proxy.length > 0 && { GRADLE_OPTS: proxy.join(" ") },
    MAVEN_OPTS: [
      .../\s/.test(home) ? [] : [`-Duser.home=${home}`],
      "-Daether.enhancedLocalRepository.trackingFilename=_nox",
      ...proxy.length > 0 ? [...proxy, "-Daether.connector.http.useSystemProperties=true"] : [],
    ].join(" "),
  };
}

interface ToolCache {
  source: string;
  isDirectory: boolean;
  /** Where the tool looks for it, relative to a home directory, when no variable says otherwise. */
  inHome: string;
}

/** The user's downloaded toolchains and packages. */
export function toolCaches(env: Environment, areWritable: boolean): ToolCache[] {
  return TOOL_FOLDERS.filter(({ needsWrites }) => areWritable || !needsWrites).flatMap(
    ({ variable, usual, parts }) => {
      const chosen = env[variable ?? ""]?.split(":")[0];
      const cacheHome = usual.startsWith(".cache/") ? env.XDG_CACHE_HOME : undefined;
      const fallback = cacheHome ? usual.replace(".cache", () => cacheHome) : join(env.HOME ?? "", usual);
      const folder = chosen?.startsWith("/") ? chosen : fallback;
      return parts.flatMap((part) => {
        const trace = folder.startsWith("/") ? tracePath(join(folder, part)) : undefined;
        return trace
          ? [{ source: trace.real, isDirectory: trace.isDirectory, inHome: join(usual, part) }]
          : [];
      });
    },
  );
}

/** The user's variables that say which toolchain to run. */
export function toolchainChoices(env: Environment): Environment {
  // Deno files its cache under the registry's address, which is passed on unless it holds a login.
  const registry = env.NPM_CONFIG_REGISTRY?.includes("@") ? [] : ["NPM_CONFIG_REGISTRY"];
  return only(env, [...TOOLCHAIN_ROOTS, ...VERSION_CHOICES, ...registry]);
}

/** The user's variables that move a tool's folder. A confined job has those folders in their usual places. */
export function toolFolderChoices(env: Environment): Environment {
  return only(env, TOOL_FOLDERS.map(({ variable }) => variable));
}

function only(env: Environment, names: readonly (string | undefined)[]): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => names.includes(name)));
}
