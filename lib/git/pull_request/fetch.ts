import { join } from "node:path";
import { escapeName, oneLine } from "../../core/plain_text.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Environment, Host } from "../../process/host.ts";
import { USUAL_NAMES } from "../default_branch.ts";
import { Git, HARDENED_GIT } from "../git.ts";
import { type Start, startOfRequest } from "./start.ts";
import { findCommit } from "../revisions.ts";
import type { Store } from "../store.ts";

/** The repository's own settings that say how to reach a remote. CI checkouts keep their token in one. */
const TRANSPORT_SETTINGS = "^(http\\.|credential\\.|url\\.|core\\.sshcommand$)";

export interface PullRequest {
  head: string;
  /** Whether the base that was asked for is a branch of the remote, which a copy here may be far behind. */
  hasBase: boolean;
  start(): Promise<Start>;
}

/** Fetches a pull request into the store, so that no ref, object or file of the user's moves. */
export async function fetchPullRequest(
  host: Host,
  store: Store,
  number: number,
  base?: string,
): Promise<PullRequest> {
  const { git: local, root } = store.repository;
  const remotes = (await local.text(["remote"])).split("\n").filter(Boolean);
  const remote = ["upstream", "origin"].find((name) => remotes.includes(name)) ?? remotes[0];
  if (remote === undefined) refuse("--pr needs a remote and there is none", "Add one with `git remote add`.");
  const url = await local.text(["config", "--get", `remote.${remote}.url`]);
  const settings = await local.optional([
    "config",
    "-z",
    "--local",
    "--includes",
    "--get-regexp",
    TRANSPORT_SETTINGS,
  ]);
  const git = new Git(root, transportEnvironment(host, store, settings ?? ""), store.git.signal);

  const forges = [`refs/pull/${number}`, `refs/merge-requests/${number}`];
  const asked = ["HEAD", "refs/heads/*", ...forges.flatMap((forge) => [`${forge}/head`, `${forge}/merge`])];
  const listing = await git.attempt(["ls-remote", "--", url, ...asked]);
  const offered = new Map(
    [...new TextDecoder().decode(listing.stdout).matchAll(/^(\w+)\t(.*)$/gm)].map((
      [, id = "", ref = ""],
    ) => [ref, id]),
  );
  const forge = forges.find((name) => offered.has(`${name}/head`));
  if (forge === undefined) {
    const cause = listing.code === 0
      ? `${remote} has no ${forges[0]}/head`
      : `${remote} could not be reached: ${oneLine(listing.stderr.replace(/\/\/[^/@\s]*@/g, "//"), 300)}`;
    refuse(cause, `Check the number, and that \`git fetch ${remote}\` works.`);
  }
  const firstOffered = (names: readonly (string | undefined)[]): string | undefined =>
    names.map((name) => `refs/heads/${name ?? ""}`).find((ref) => offered.has(ref));
  const usual = offered.has("HEAD") ? "HEAD" : firstOffered(USUAL_NAMES);
  const named = base === "auto" ? usual : firstOffered(
    base === undefined ? [targetInCi(host.env, number)] : [base, base.replace(`${remote}/`, "")],
  );
  if (base !== undefined && base !== "auto" && !named && !await findCommit(store.repository, base)) {
    refuse(`"${escapeName(base)}" names no commit here and no branch of ${remote}`, "Check its spelling.");
  }
  const wanted = Object.entries({
    head: `${forge}/head`,
    merge: named === undefined && offered.has(`${forge}/merge`) ? `${forge}/merge` : undefined,
    branch: named ?? usual,
  }).filter(([, ref]) => ref !== undefined);

  const flags = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--no-write-fetch-head"];
  const isShallow = await store.git.text(["rev-parse", "--is-shallow-repository"]) === "true";
  const refspecs = wanted.map(([name, ref]) => `+${ref}:refs/pr/${name}`);
  await git.bytes(["fetch", ...flags, ...isShallow ? ["--unshallow"] : [], "--", url, ...refspecs]);
  const ids = async (name: string): Promise<string[]> =>
    (await store.git.optional(["rev-parse", `refs/pr/${name}`, "--"]))?.match(/^\w+$/gm) ?? [];
  const [[head = ""], [branch], merged] = await Promise.all([ids("head"), ids("branch"), ids("merge^@")]);
  const fetched = { number, head, branch, isTarget: named !== undefined, merged, offered };
  return { head, hasBase: named !== undefined, start: () => startOfRequest(store, fetched) };
}

/** The target branch, where this is the request's own job in GitHub Actions or GitLab CI. */
function targetInCi(env: Environment, number: number): string | undefined {
  if (env.GITHUB_REF === `refs/pull/${number}/merge`) return env.GITHUB_BASE_REF;
  return env.CI_MERGE_REQUEST_IID === String(number) ? env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME : undefined;
}

function refuse(cause: string, hint: string): never {
  throw new Refusal("invalid_config", "bad-target", cause, hint);
}

/** The user's own environment, for their ssh agent and credential helpers, aimed at the store. */
function transportEnvironment(host: Host, store: Store, settings: string): Record<string, string> {
  const isTransport = /^GIT_(?:SSH|SSL|ASKPASS|PROXY|HTTP|CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM))/;
  const inherited = Object.entries(host.env).filter(([name]) =>
    !name.startsWith("GIT_") || isTransport.test(name)
  );
  const env: Record<string, string> = {
    ...Object.fromEntries(inherited),
    ...HARDENED_GIT,
    PATH: store.git.env.PATH ?? "",
    GIT_DIR: store.dir,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(store.repository.commonDir, "objects")),
    GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh",
  };
  for (const pair of settings.split("\0").filter(Boolean)) {
    const [key = "", ...value] = pair.split("\n");
    const index = Number(env.GIT_CONFIG_COUNT);
    env[`GIT_CONFIG_KEY_${index}`] = key;
    env[`GIT_CONFIG_VALUE_${index}`] = value.join("\n");
    env.GIT_CONFIG_COUNT = String(index + 1);
  }
  return env;
}
