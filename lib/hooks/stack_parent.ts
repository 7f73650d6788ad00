import type { Repository } from "../git/repository.ts";
import { headRef } from "../git/revisions.ts";
import { committedIn, reflogOf } from "../git/reflog.ts";

/** Where people fetch GitHub's and GitLab's requests to. One may be this very branch's. */
const REQUEST_REF = /^refs\/remotes\/[^/]+\/(?:pr|pull|mr|merge-requests)\/\d+(?:\/|$)/;

const MAX_MOVED = 20;

/**
 * The branch that the one checked out is stacked on, if that lies past `fork`, where it left the default branch. It is
 * one that git's configuration declares, or else the nearest pushed branch beneath it.
 */
export async function stackParent({ git }: Repository, fork: string): Promise<string | undefined> {
  const current = await headRef({ git });
  if (current === undefined) return undefined;
  const name = current.replace("refs/heads/", "");
  const refs = async (...args: string[]): Promise<string[]> =>
    (await git.text(["for-each-ref", "--format=%(refname)", ...args])).split("\n").filter(Boolean);
  const [upstream, requestBase, beneath, own] = await Promise.all([
    git.text(["for-each-ref", "--format=%(upstream)", current]),
    git.optional(["config", `branch.${name}.gh-merge-base`]),
    refs("--merged=HEAD", `--no-merged=${fork}`, `--contains=${fork}`, "refs/remotes"),
    git.text(["rev-list", "--first-parent", "HEAD", `^${fork}`, "--"]),
  ]);
  // A parent may have moved on since. It once stood where this branch leaves it, at a commit that was not made here.
  const oldest = own.split("\n").at(-1);
  const beside = oldest
    ? await refs("--no-merged=HEAD", `--contains=${oldest}`, `--count=${MAX_MOVED}`, "refs/remotes")
    : [];
  const madeHere = committedIn(beside.length > 0 ? await reflogOf(git, current) : "");
  for (const ref of beside) {
    const left = await git.optional(["merge-base", "--fork-point", ref, "HEAD"]);
    if (left && !madeHere.has(left)) beneath.push(ref);
  }
  const declared = requestBase
    ? await refs(`refs/heads/${requestBase}`, `refs/remotes/*/${requestBase}`)
    : [];

  /** A branch that was pushed from here under a name that no other local branch has is this one's own copy. */
  const isOwnCopy = async (ref: string): Promise<boolean> => {
    const theirs = /^refs\/remotes\/[^/]+\/(.+)/.exec(ref)?.[1];
    if (theirs === undefined) return false;
    if (theirs === name || theirs === "HEAD" || REQUEST_REF.test(ref)) return true;
    return /^\w+ update by push$/m.test(await reflogOf(git, ref)) &&
      (await refs(`refs/heads/${theirs}`)).length === 0;
  };
  const commitsSince = async (ref: string): Promise<number> =>
    Number(await git.optional(["rev-list", "--count", "HEAD", `^${ref}`, "--"]) ?? Infinity);

  let nearest = { ref: undefined as string | undefined, commits: await commitsSince(fork) };
  for (const ref of new Set([...declared, upstream, ...beneath].filter(Boolean))) {
    const commits = await commitsSince(ref);
    if (commits >= nearest.commits || await isOwnCopy(ref)) continue;
    // A parent that lacks some of the default branch would bring those commits into the change.
    if (await git.optional(["merge-base", "--is-ancestor", fork, ref]) !== undefined) {
      nearest = { ref, commits };
    }
  }
  return nearest.ref?.replace(/^refs\/\w+\//, "");
}
