import { CONFIG_NAME } from "../../lib/config/repository_file.ts";
import { landedCommit } from "../../lib/git/pull_request/landed.ts";
import { shortId } from "../../lib/git/revisions.ts";
import { isLockfile, isManifest } from "../../lib/languages/manifests.ts";
import { fail, variable } from "./workflow.ts";

const HINT = "In a private repository, give the job `contents: read`.";

/** The ends of a pull request, as GitHub names them. `base` may be an old tip of `branch`. */
export interface Ends {
  head: string;
  base: string;
  branch: string;
}

/** The commits that the event is about. A push to a branch other than the default one is checked as a whole. */
export async function eventRange(
  givenBase: string,
  pull: Ends | undefined,
  mayBeMerged: boolean,
): Promise<{ range: string; head: string }> {
  if (git(["rev-parse", "--git-dir"]) === undefined) {
    fail("There is no repository here. Run actions/checkout first.");
  }
  const head = fetchCommit(pull?.head || git(["rev-parse", "HEAD"]) || "HEAD") ??
    fail(`The change could not be fetched. ${HINT}`);
  const base = givenBase
    ? fetchCommit(givenBase.replace(/^origin\//, "")) ??
      fail(`The base could not be fetched. Check the base input. ${HINT}`)
    : await (pull ? startOfRequest(pull, head) : startOfEvent(head)) ??
      fail(`The base could not be fetched. If a force push took it away, set the base input. ${HINT}`);
  if (!pull && git(["merge-base", "--is-ancestor", head, base]) !== undefined) {
    fail(
      "This event names no change: the base has its commit already. Set the base input, or leave the event out.",
    );
  }
  const merged = mayBeMerged && !givenBase ? mergedRange(head) : undefined;
  return { range: merged ?? `${shortId(base)}...${shortId(head)}`, head };
}

/**
 * A request's job installs the packages of its merge with the base branch. Where that branch has changed those or nox's
 * settings meanwhile, only the merge can be judged by them.
 */
function mergedRange(head: string): string | undefined {
  const [merge, tip] = [commitOf("HEAD"), commitOf("HEAD^1")];
  if (!merge || !tip || commitOf("HEAD^2") !== head) return undefined;
  if (git(["diff", "--quiet", tip, merge]) !== undefined) return undefined;
  const moved = git(["diff", "-z", "--name-only", "--no-renames", `${head}...${tip}`])?.split("\0") ?? [];
  return moved.some((path) => path === CONFIG_NAME || isManifest(path) || isLockfile(path))
    ? `${shortId(tip)}...${shortId(merge)}`
    : undefined;
}

async function startOfEvent(head: string): Promise<string | undefined> {
  const defaultBranch = variable("DEFAULT_BRANCH");
  if (variable("QUEUE_BASE")) return fetchCommit(variable("QUEUE_BASE"));
  if (variable("GITHUB_REF") !== `refs/heads/${defaultBranch}`) {
    const tip = fetchCommit(defaultBranch);
    return tip && await pastLanded(tip, head);
  }
  const before = variable("PUSHED_OVER");
  return /[1-9a-f]/.test(before)
    ? fetchCommit(before)
    : fail("This event names no change. Set the base input.");
}

/** A request's own commits are those that its base branch lacks now. Once it is merged, the event's base says. */
async function startOfRequest({ base, branch }: Ends, head: string): Promise<string | undefined> {
  const tip = fetch(`refs/heads/${branch}`) ?? commitOf(`refs/remotes/origin/${branch}`);
  const lacking = tip && git(["rev-list", "--first-parent", head, `^${tip}`]);
  if (!tip || !lacking) return fetchCommit(base);
  return await pastLanded(tip, head);
}

async function pastLanded(tip: string, head: string): Promise<string> {
  return await landedCommit((args) => git(args, "null"), tip, head) ?? tip;
}

/** The commit that a branch or id names, after fetching it with its whole history if need be. */
function fetchCommit(name: string): string | undefined {
  const remote = /^HEAD[~^]/.test(name) ? name : `origin/${name}`;
  return (isShallow() ? undefined : commitOf(remote) ?? commitOf(name)) ?? fetch(name);
}

function fetch(name: string): string | undefined {
  const flags = ["--quiet", "--no-tags", "--no-recurse-submodules", ...isShallow() ? ["--unshallow"] : []];
  const fetched = git(["fetch", ...flags, "--", "origin", name], "inherit", login());
  return fetched === undefined ? undefined : commitOf("FETCH_HEAD");
}

/** The job's token, for this one command and GitHub's host alone, so that checkout need not leave it on disk. */
function login(): Record<string, string> {
  const [server, token] = [`${variable("GITHUB_SERVER_URL")}/`, variable("JOB_TOKEN")];
  if (git(["config", "--get-urlmatch", "http.extraheader", server])) return {};
  const at = Number(variable("GIT_CONFIG_COUNT"));
  return {
    GIT_CONFIG_COUNT: String(at + 1),
    [`GIT_CONFIG_KEY_${at}`]: `http.${server}.extraheader`,
    [`GIT_CONFIG_VALUE_${at}`]: `Authorization: Basic ${btoa(`x-access-token:${token}`)}`,
  };
}

function isShallow(): boolean {
  return git(["rev-parse", "--is-shallow-repository"]) === "true";
}

function commitOf(name: string): string | undefined {
  return git(["rev-parse", "--quiet", "--verify", "--end-of-options", `${name}^{commit}`]);
}

/** What git printed, or undefined if it failed. A hook could be the change's code, so none runs. */
function git(
  args: string[],
  stderr: "inherit" | "null" = "inherit",
  env: Record<string, string> = {},
): string | undefined {
  const { success, stdout } = new Deno.Command("git", {
    args: ["-c", "core.hooksPath=/dev/null", ...args],
    env: { ...env, GIT_TERMINAL_PROMPT: "0" },
    stderr,
  }).outputSync();
  return success ? new TextDecoder().decode(stdout).trimEnd() : undefined;
}
