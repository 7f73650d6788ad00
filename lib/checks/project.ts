import { basename, dirname, join } from "node:path";
import { maskCredentials } from "../core/credentials.ts";
import { escapeName, plainText, tailOf } from "../core/plain_text.ts";
import { listNames, shellQuote } from "../core/wording.ts";
import { allowedEnvironment, HARNESS_FOLDERS, PNPM_AS_INSTALLED } from "../process/environment.ts";
import { removeTree } from "../process/files.ts";
import { withDeadline } from "../process/host.ts";
import { OutputTail } from "../process/output_tail.ts";
import { ANY_HOST, type Job, requireCodeCanRun } from "../process/sandbox.ts";
import type { Context } from "../workspace/context.ts";
import { enclosingPackages } from "../workspace/dependencies.ts";
import { environmentsIn, pythonEnvironment } from "../workspace/python_environment.ts";
import { openRealCheckout, type RealCheckout } from "../workspace/real_checkout.ts";
import { absentInput } from "./absent/absent_input.ts";
import { environmentProblem, missingProgram } from "./environment_problem.ts";
import type { CommandRun } from "./results.ts";

/** Under Plug'n'Play only Yarn knows where packages are. A tracked map may be the change's, and must not steer its checks. */
const YARN_MAP = ".pnp.cjs";
const TAIL_BYTES = 64 * 1024;
const SHOWN_CHARACTERS = 4000;

const UNATTENDED = {
  // Keeps runners out of watch mode, and from writing snapshots in place of comparing them.
  CI: "true",
  npm_config_update_notifier: "false",
  // uv would try to install before running anything.
  UV_NO_SYNC: "1",
  ...PNPM_AS_INSTALLED,
  // These would replay an earlier run, which nox did not see. Turborepo would also drop the variables of nox's hooks.
  TURBO_FORCE: "true",
  TURBO_ENV_MODE: "loose",
  NX_SKIP_NX_CACHE: "true",
};

/** Before version 11, pnpm has this setting for its download of itself. As a variable, it is lost by a nested pnpm. */
const PNPM_SETTINGS = { path: ".config/pnpm/rc", text: "manage-package-manager-versions=false\n" };

/** Folders of one command, on the host and as the command sees them. */
export interface Seen {
  home: string;
  homeInside: string;
  checkoutInside: string;
}

export interface RunOptions {
  writes: "discard" | "keep";
  /** Fills the command's home, and returns shell lines to run ahead of it. */
  prepare?(seen: Seen): Promise<string>;
  /** Gives a shell line to run after it, in the same shell as those of `prepare`. */
  afterwards?(seen: Seen): string;
  /** Reads what the command left in its home, before that is removed. */
  collect?(seen: Seen, ended: { passed: boolean; output: string }): Promise<void>;
  onOutput?(chunk: Uint8Array): void;
}

/** A fresh checkout on which `setup` has run. */
export interface Project extends AsyncDisposable {
  checkout: RealCheckout;
  /** Why `setup` did not succeed, if it did not. */
  problem: string | null;
  wasSetUp: boolean;
  /** Runs a shell command with a new home and its own clock. After a failed `setup` the result is `broken`. */
  run(command: string, options: RunOptions): Promise<CommandRun>;
}

/** Refuses where code cannot be confined and the user has not said that it need not be. */
export async function openProject(
  context: Context,
  tree: string,
  { setup, git }: { setup: string | null; git: boolean },
): Promise<Project> {
  requireCodeCanRun(context.sandbox, "a check");
  const checkout = await openRealCheckout(context, tree, git);
  const prepared = setup === null ? undefined : await runIn(context, checkout, setup, { writes: "keep" });
  const problem = prepared && prepared.status !== "passed" ? setupProblem(prepared) : null;
  return {
    checkout,
    problem,
    wasSetUp: setup !== null,
    run: (command, options) =>
      prepared === undefined || problem === null
        ? runIn(context, checkout, command, options)
        : Promise.resolve({ ...prepared, command, status: "broken", environment: problem }),
    [Symbol.asyncDispose]: checkout[Symbol.asyncDispose],
  };
}

function setupProblem({ command, exitCode, environment }: CommandRun): string {
  const ended = exitCode === null ? "timed out" : `exited ${exitCode}`;
  return `setup (\`${command}\`) ${ended}${environment ? `: ${environment}` : ""}`;
}

export async function runIn(
  context: Context,
  checkout: RealCheckout,
  command: string,
  { writes, prepare, afterwards, collect, onOutput }: RunOptions,
): Promise<CommandRun> {
  const { host, sandbox, config, repository, workspace } = context;
  await using stack = new AsyncDisposableStack();
  const home = stack.adopt(
    await workspace.newDir("home"),
    (dir) => workspace.keep ? undefined : removeTree(dir),
  );
  await Deno.mkdir(join(home, PNPM_SETTINGS.path, ".."), { recursive: true });
  await Deno.writeTextFile(join(home, PNPM_SETTINGS.path), PNPM_SETTINGS.text);
  const places = { repository: repository.root, checkout: checkout.dir, home, writes };
  const inside = sandbox.locate(places);
  const seen = { home, homeInside: inside.home, checkoutInside: inside.checkout };
  const above = await enclosingPackages(context);
  const start = `exec ${checkout.ignored.includes(YARN_MAP) ? "yarn exec " : ""}/bin/sh -c "$1" 2>&1`;
  const script = [
    await activation(context, checkout, above),
    await prepare?.(seen) ?? "",
    // A shell that waits must neither die of the command's `kill 0` nor speak of how the command ended.
    afterwards
      ? `trap : TERM INT HUP; exec 2>/dev/null; (${start}); code=$?; ${afterwards(seen)}; exit $code`
      : start,
  ];

  const tail = new OutputTail(TAIL_BYTES);
  const hear = (chunk: Uint8Array): void => {
    tail.add(chunk);
    onOutput?.(chunk);
  };
  const started = performance.now();
  const { code, aborted, refusedHosts } = await sandbox.run({
    ...places,
    ...reach(context, checkout, above),
    argv: ["/bin/sh", "-c", script.join("\n"), "nox", command],
    dependencies: checkout.dependencies,
  }, { signal: withDeadline(host.signal, config.checks.timeout * 1000), onStdout: hear, onStderr: hear });
  const seconds = (performance.now() - started) / 1000;
  host.signal.throwIfAborted();
  const output = maskCredentials(plainText(tail.text()));
  await collect?.(seen, { passed: code === 0 && !aborted, output });

  const run = { command, output: tailOf(output, SHOWN_CHARACTERS), seconds };
  if (aborted) return { ...run, status: "timed-out", exitCode: null, environment: null };
  if (code === 0) return { ...run, status: "passed", exitCode: 0, environment: null };
  const missing = missingProgram(code, output);
  const environment = await absentInput(context, checkout, output) ??
    await withUnusedPackages(context, checkout, missing ?? environmentProblem(output, checkout)) ??
    (refusedHosts.length > 0 ? `the sandbox refused ${listNames(refusedHosts, 3)}` : null);
  return { ...run, status: missing ? "missing" : "failed", exitCode: code, environment };
}

/** Pipenv, conda and Hatch make these environments outside the project. */
const KEPT_ELSEWHERE = /^(?:Pipfile|environment\.ya?ml|hatch\.toml)$/;

/** Says why packages that are installed went unused. Those that git does not ignore are taken for the project's files. */
async function withUnusedPackages(
  { host, repository: { root } }: Context,
  { dependencies, entries }: RealCheckout,
  problem: string | undefined,
): Promise<string | undefined> {
  if (!problem?.includes("not installed")) return problem;

  if (entries.some(({ path }) => path === YARN_MAP)) {
    return `only Yarn finds the packages in ${YARN_MAP}; put \`test = "yarn test"\` under [checks] in nox.toml`;
  }
  const python = await pythonEnvironment(host.env, root);
  if (python === undefined) {
    const list = entries.find(({ path }) => KEPT_ELSEWHERE.test(path))?.path;
    return list ? `${problem}; if the environment of ${list} has them, run nox with that active` : problem;
  }
  if (dirname(python) !== root || dependencies.includes(basename(python))) return problem;
  return `${problem}; nox uses ${escapeName(basename(python))} only once git ignores it`;
}

/** What a check may read and reach: the user's toolchains and whatever `[sandbox]` adds, and no login. */
function reach(
  { host, repository, config: { sandbox } }: Context,
  { poetry }: RealCheckout,
  above: readonly string[],
): Pick<Job, "env" | "toolchains" | "read" | "network"> {
  const env = allowedEnvironment(host.env, repository.root);
  for (const name of HARNESS_FOLDERS) delete env[name];
  return {
    // Another shell than the system's may lie where the sandbox cannot see it.
    env: {
      ...env,
      ...UNATTENDED,
      SHELL: /^(?:\/usr)?\/bin\/\w+$/.exec(host.env.SHELL ?? "")?.[0] ?? "/bin/sh",
    },
    toolchains: true,
    read: [...sandbox.read, ...above, ...poetry ? [poetry] : []],
    network: { hosts: [...sandbox.network ? [ANY_HOST] : [], ...sandbox.allow_domains] },
  };
}

/** Puts the project's own programs first on PATH, as `npm run` and an activated environment would. */
async function activation(
  { host, repository }: Context,
  { dependencies, poetry }: RealCheckout,
  above: readonly string[],
): Promise<string> {
  const lines = [
    ...above.map((folder) => `PATH=${shellQuote(folder)}/.bin:$PATH`),
    'export PATH="$PWD/node_modules/.bin:$PATH"',
    // Bundler has this from `.bundle/config`, which git seldom holds.
    '[ ! -d vendor/bundle/ruby ] || export BUNDLE_PATH="$PWD/vendor/bundle"',
  ];
  const own = (await environmentsIn(host.env, repository.root)).find((name) => dependencies.includes(name));
  const python = own ? `"$PWD"/${shellQuote(own)}` : poetry && shellQuote(poetry);
  if (python) lines.push(`export VIRTUAL_ENV=${python}`, 'PATH="$VIRTUAL_ENV/bin:$PATH"');
  return lines.join("\n");
}
