import { tryChecks } from "../checks/try_checks.ts";
import type { Layer } from "../config/load_config.ts";
import { CONFIG_NAME, NAME_A_CHECK } from "../config/repository_file.ts";
import type { StageName } from "../config/schema.ts";
import { oneLine } from "../core/plain_text.ts";
import { failureOf } from "../core/refusal.ts";
import { listNames } from "../core/wording.ts";
import { findCommit } from "../git/revisions.ts";
import { readWorkingTree } from "../git/working_tree.ts";
import { isTestPath } from "../languages/paths.ts";
import { requireRoomForHarness } from "../process/client_sandbox.ts";
import { harnessSandbox, type Sandbox, type SandboxMode } from "../process/sandbox.ts";
import type { Outlook } from "../report/doctor.ts";
import { STAGES } from "../review/prompt/stages.ts";
import type { HarnessStatus } from "../turn/harness_status.ts";
import type { Surroundings } from "../turn/setup/honour_setup.ts";
import type { Context } from "../workspace/context.ts";
import type { App } from "./app.ts";

/** What stands between the working tree and a run of its checks. */
export type ChecksState =
  | { state: "ready"; commands: string[]; caveats: string[] }
  | { state: "no-sandbox" | "no-checks" | "lacking" | "broken"; problem: string };

const TRUSTED = "For code you trust, as in a container that you throw away, pass --no-sandbox, or set " +
  'mode = "off" under [sandbox] in your own nox.toml.';

/** Runners that go by the names of files, and report when they find no test. */
const FINDS_TEST_FILES = /\b(?:go test|node --test|bun test|jest|vitest|mocha|pytest)\b/;
const NO_TESTS = "nox sees no test file here, and `verify` fails a change for which no test runs.";
const UNCOMMITTED_CHECKS = `${CONFIG_NAME} is untracked, so its [checks] do not apply to uncommitted work. ` +
  "Run `nox trust`, or commit it to the default branch.";

/** The sandbox that commands get in this mode, with its problem where they would be refused. */
export async function probedSandbox({ host, openSandbox }: App, mode: SandboxMode): Promise<Sandbox> {
  const sandbox = await openSandbox(host, mode === "off" ? "off" : "auto");
  return mode === "required" ? { ...sandbox, forHarnesses: undefined } : sandbox;
}

export async function checksState(context: Context, layers: readonly Layer[]): Promise<ChecksState> {
  const { sandbox, repository, workspace } = context;
  if (sandbox.problem !== undefined) return { state: "no-sandbox", problem: noSandbox(sandbox.problem) };
  try {
    const working = await readWorkingTree(workspace.store, await findCommit(repository, "HEAD"));
    const { tree } = await working.snapshot({ untracked: true });
    const { checks, problem } = await tryChecks(context, tree);
    if (problem !== undefined) return { state: "lacking", problem: `${problem}.` };
    const commands = [checks.lint, checks.test].filter((command) => command !== null);
    if (commands.length === 0) {
      return { state: "no-checks", problem: `no test or lint command was found. ${NAME_A_CHECK}` };
    }
    const test = checks.test ?? "";
    const lacksTests = FINDS_TEST_FILES.test(test) && !test.includes("--doctest") &&
      !(await workspace.store.listTree(tree)).some(({ path }) => isTestPath(path) || test.includes(path));
    const isDropped = working.untracked.includes(CONFIG_NAME) &&
      layers.some(({ trusted, settings }) => !trusted && settings.some(({ path }) => path[0] === "checks"));
    const caveats = [...isDropped ? [UNCOMMITTED_CHECKS] : [], ...lacksTests ? [NO_TESTS] : []];
    return { state: "ready", commands, caveats };
  } catch (error) {
    return { state: "broken", problem: failureOf(error).detail };
  }
}

/** `checks` is undefined outside a repository. */
export function verifyOutlook({ sandbox }: Surroundings, checks: ChecksState | undefined): Outlook {
  if (sandbox.problem !== undefined) return no(noSandbox(sandbox.problem));
  if (checks === undefined) {
    return maybe("this machine can; run doctor in a repository to look at its checks");
  }
  if (checks.state !== "ready") return no(checks.problem);
  const commands = checks.commands.map((command) => `\`${oneLine(command, 80)}\``).join(" and ");
  const where = sandbox.name === null ? "unconfined" : `under ${sandbox.name}`;
  return checks.caveats.length > 0
    ? maybe(`it would run ${commands} ${where}. ${checks.caveats.join(" ")}`)
    : yes(`it runs ${commands} ${where}. doctor does not run them; \`nox verify\` does`);
}

/** `chosen` are the reviewers that must all work. With none, any of `all` will do. */
export async function reviewOutlook(
  { host, sandbox }: Surroundings,
  { chosen, all, stages }: { chosen: HarnessStatus[]; all: HarnessStatus[]; stages: readonly StageName[] },
): Promise<Outlook> {
  const { problem, abilities } = harnessSandbox(sandbox);
  const cramped = await requireRoomForHarness(host, sandbox).catch(failureOf);
  if (cramped) return no(cramped.detail);
  const running = stages.find((name) => STAGES[name].runsCode);
  if (running && problem !== undefined) {
    return no(`the ${running} stage runs code, and ${noSandbox(problem)}`);
  }

  // Unconfined, a harness finds a login that nox cannot see, as in a keychain.
  const mayWork = ({ state }: HarnessStatus): boolean =>
    state === "ready" || (state === "no-login" && !abilities.limitsFiles && Deno.build.os === "darwin");
  const fault = ({ name, state, notes }: HarnessStatus): string =>
    `${name} is ${STATES[state]}: ${notes.at(-1)}`;
  const unfit = chosen.find((status) => !mayWork(status));
  if (unfit) return no(fault(unfit));
  const fit = chosen.length > 0 ? chosen : all.filter(mayWork);
  if (fit.length === 0) {
    const installed = all.find(({ state }) => state !== "absent");
    const names = listNames(all.map(({ name }) => name));
    return no(
      `no harness is ready. ${installed ? fault(installed) : `Install one of ${names}, and sign in to it.`}`,
    );
  }
  const names = listNames(fit.map(({ name }) => name));
  const who = chosen.length > 0 ? `by ${names}` : `with --harness NAME, which may be ${names}`;
  const held = problem === undefined
    ? ""
    : "; with no sandbox the reviewer only reads, held by its own limits";
  const isSure = chosen.length > 0 ? fit.every(isReady) : fit.some(isReady);
  return isSure
    ? yes(`${who}${held}. No model was asked, so a login may have expired`)
    : maybe(`${who}, if the keychain holds a login${held}`);
}

export function proofsOutlook(
  { sandbox }: Surroundings,
  checks: ChecksState | undefined,
  review: Outlook,
): Outlook {
  if (sandbox.problem !== undefined) return no("nox replays no reproduction without a sandbox; see verify");
  if (checks?.state === "broken") return no(checks.problem);
  if (review.works === "no") return no("they come from a review");
  if (checks?.state === "lacking") return maybe("only those that need nothing that verify lacks");
  const where = sandbox.name === null ? "unconfined" : `under ${sandbox.name}`;
  return { works: review.works, detail: `nox replays a reviewer's reproductions ${where}` };
}

const STATES = {
  "ready": "ready",
  "no-login": "not signed in",
  "absent": "not installed",
  "broken": "broken",
};

const yes = (detail: string): Outlook => ({ works: "yes", detail });
const maybe = (detail: string): Outlook => ({ works: "maybe", detail });
const no = (detail: string): Outlook => ({ works: "no", detail: oneLine(detail) });
const isReady = ({ state }: HarnessStatus): boolean => state === "ready";

function noSandbox(problem: string): string {
  return `there is no sandbox: ${problem} ${TRUSTED}`;
}
