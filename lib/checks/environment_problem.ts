import { oneLine } from "../core/plain_text.ts";
import { listNames } from "../core/wording.ts";
import type { RealCheckout } from "../workspace/real_checkout.ts";

const INSTALL = "nox installs nothing, so install the project's dependencies first";

export const NO_NETWORK =
  "it tried to use the network, which is closed; install what it fetches first, or pass --allow-domain";

const MISSING_PROGRAM = [
  /^(?:\S{0,80}sh|nox|\S{0,200}\/nox-hooks\/\S{1,40}): (?:(?:line )?\d+: )?(?:exec: )?(\S{1,200}): (?:command )?not found$/m,
  /^\S{0,200}: (?:line \d+: )?(\S{1,200}): (?:cannot execute: required file not found|\S{1,200} bad interpreter: .*)$/m,
  /^(?:make(?:\[\d+\])?|\S{0,80}env): ['‘]?([^\s'’]{1,200})['’]?: No such file or directory$/m,
  /^\S{0,200}python[\d.]*: No module named (\S{1,200})$/m,
  /^bundler: command not found: (\S{1,200})$/m,
  /^error: no such command: `(\S{1,200})`$/m,
  /^pyenv: (\S{1,200}): command not found$/m,
];

/** Each captures a package's name. Relative and absolute paths are a project's own files, and never match. */
const MISSING_PACKAGE = [
  /Cannot find (?:module|package) ['"]((?:@[\w.-]+\/)?\w[\w.-]*)[^'"\n]{0,200}['"]/g,
  /Failed to (?:resolve import "|load url )((?:@[\w.-]+\/)?\w[\w.-]*)/g,
  /ModuleNotFoundError: No module named '(\w+)'/g,
  /no matching package named `([\w-]+)` found/g,
  /failed to download `([\w-]+)/g,
  /missing go\.sum entry for module providing package (\S{1,200})/g,
  /cannot load such file -- ([\w-]+)/g,
  /Could not find (?:gem ')?([\w-]+)[^\n]{0,200} in (?:locally installed gems|any of the|the gems available)/g,
  /in offline mode and the artifact (\S{1,200}) has not been downloaded/g,
  /No cached version of (\S{1,200}) available for offline mode/g,
  /Could (?:NOT find|not find a package configuration file provided by) "?([\w-]+)[^]{0,1000}?Configuring incomplete/g,
];

/** Each captures the name of a library that the system's own package manager installs. */
const MISSING_LIBRARY = [
  /Package (\S{1,100}) was not found in the pkg-config search path/,
  /\bld: (?:cannot find|library not found for) -l([\w+.-]{1,100})/,
  /(?<![\w/])(lib[\w+.-]{1,100}): cannot open shared object file/,
];

const UNBUILT_ADDON =
  /Cannot find module '[^'\n]{1,500}\.node'|Could not locate the bindings file|was compiled against a different Node\.js version/;
const YARN_UNINSTALLED =
  /doesn't seem to (?:have been installed|be present in your lockfile)|Couldn't find the node_modules state file|Required package missing from disk/;
const OLD_NODE =
  /^\S{0,200}node: (?:bad option: (--[\w-]{1,100})|(--[\w-]{1,100})=? is not allowed in NODE_OPTIONS)/m;
const NO_RUST =
  /^error: (?:rustup could not choose a version|(?:override )?toolchain \S{1,100} is not installed)/m;
const NO_REPLACEMENT = /: replacement directory (\S{1,500}) does not exist/;

const OFFLINE =
  /\b(?:EAI_AGAIN|ENETUNREACH)\b|Temporary failure in name resolution|[Nn]etwork is unreachable|Could(?: not|n't) resolve host|module lookup disabled by GOPROXY|--offline was specified| in offline mode|UnknownHostException|dial tcp: lookup /;

const NO_SUCH_SCRIPT =
  /^(?:npm (?:error|ERR!) Missing script: "?|\W?ERR_PNPM_NO_SCRIPT\W{1,3}Missing script: |error Command "|error: Script not found "|Usage Error: Couldn't find a script named ")([\w:.-]{1,100})/m;

/** Seatbelt has no loopback of its own to give. */
const CANNOT_LISTEN =
  /listen EPERM|bind: operation not permitted|\.bind\([^\n]{0,200}\n(?:[ ~^]{0,200}\n)?PermissionError: \[Errno 1\]/i;

/** Says which program was missing, when that is what ended a command. */
export function missingProgram(exitCode: number, output: string): string | undefined {
  const end = output.trimEnd().split("\n").slice(exitCode === 127 ? -20 : -2).join("\n");
  const name = MISSING_PROGRAM.map((pattern) => pattern.exec(end)?.[1]).find(Boolean);
  if (name && /\/\.?v?env[^/]*\/bin\//.test(name)) {
    return `\`${
      oneLine(name)
    }\` or its interpreter is not there; a virtual environment that was moved must be made anew`;
  }
  return name && `\`${oneLine(name)}\` is not installed, or the sandbox cannot see it; ${INSTALL}`;
}

/** What the output of a failed command says is wrong with the machine. It is a suspicion: code can print anything. */
export function environmentProblem(
  output: string,
  { entries, emptySubmodules }: Pick<RealCheckout, "entries" | "emptySubmodules">,
): string | undefined {
  const named = new Set(missingPackages(output));
  const own = new Set(named.size > 0 ? entries.map(({ path }) => /^(?:src\/)?([^/.]*)/.exec(path)?.[1]) : []);
  const packages = [...named].filter((name) => !own.has(name));
  if (packages.length > 0) return `a package is not installed (${listNames(packages, 3)}); ${INSTALL}`;
  if (YARN_UNINSTALLED.test(output)) return `what yarn.lock names is not installed; ${INSTALL}`;
  if (UNBUILT_ADDON.test(output)) {
    return "a package's native part is not built for this Node.js; run `npm rebuild`, or `pnpm approve-builds`";
  }
  const option = OLD_NODE.exec(output)?.slice(1).find(Boolean);
  if (option) {
    return `this Node.js does not take ${option}; put the version that the project uses first on PATH`;
  }
  if (NO_RUST.test(output)) return "rustup has no toolchain for this project; run `rustup toolchain install`";
  const [, replacement] = NO_REPLACEMENT.exec(output) ?? [];
  if (replacement) {
    return `go.mod takes a module from ${
      oneLine(replacement)
    }, which is not there; drop that \`replace\`, or add the folder to \`read\` under [sandbox]`;
  }
  const library = MISSING_LIBRARY.map((pattern) => pattern.exec(output)?.[1]).find(Boolean);
  if (library) {
    return `a system library is not installed (${
      oneLine(library)
    }), or the sandbox cannot see it; install it, or add its folder to \`read\` under [sandbox]`;
  }
  const [, script] = NO_SUCH_SCRIPT.exec(output) ?? [];
  if (script) {
    return `the project has no script "${script}"; correct the command, which applies once it is in the base`;
  }
  if (CANNOT_LISTEN.test(output)) {
    return "it may not listen on a port in this sandbox; pass --allow-domain localhost:PORT, or --no-sandbox";
  }
  if (OFFLINE.test(output)) return NO_NETWORK;
  if (emptySubmodules.length === 0) return undefined;
  return `the commit of submodule ${listNames(emptySubmodules, 3)} is not on this machine, and nox fetches ` +
    "nothing; run `git submodule update --init --recursive`";
}

export function isOffline(output: string): boolean {
  return OFFLINE.test(output);
}

/** The packages and programs that some output says it could not find. */
export function missingNames(output: string): string[] {
  return [
    ...missingPackages(output),
    ...MISSING_PROGRAM.flatMap((pattern) => pattern.exec(output)?.[1] ?? []),
  ];
}

function missingPackages(output: string): string[] {
  return MISSING_PACKAGE.flatMap((pattern) => [...output.matchAll(pattern)].map(([, name = ""]) => name));
}
