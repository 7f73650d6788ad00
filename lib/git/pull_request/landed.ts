/** How many of a request's oldest commits are looked for in its target. */
const MAX_COMPARED = 100;

/** What git printed, or undefined if it failed. */
type Ask = (args: string[]) => Promise<string | undefined> | string | undefined;

/**
 * The newest commit below `head` whose work `target` has under other ids, as when the request below a stacked one was
 * squashed or rebased in. None is found before git 2.38.
 */
export async function landedCommit(git: Ask, target: string, head: string): Promise<string | undefined> {
  const isAncestor = async (one: string, other: string): Promise<boolean> =>
    await git(["merge-base", "--is-ancestor", one, other]) !== undefined;
  if (await isAncestor(target, head)) return undefined;
  const tree = await git(["rev-parse", `${target}^{tree}`]);
  const addsNothing = async (commit: string): Promise<boolean> =>
    await git(["merge-tree", "--write-tree", target, commit]) === tree;
  // Then it is the request itself that has landed.
  if (await addsNothing(head)) return undefined;
  const lacking = await git(["rev-list", "--first-parent", head, `^${target}`]) ?? "";
  for (const commit of lacking.split("\n").slice(1).slice(-MAX_COMPARED)) {
    if (!await addsNothing(commit)) continue;
    const fork = await git(["merge-base", target, head]) ?? target;
    const hasWork = await git(["diff-tree", "--quiet", fork, commit]) === undefined;
    // If the target was merged in after that commit, starting there would take in the target's own commits.
    return hasWork && await isAncestor(fork, commit) ? commit : undefined;
  }
  return undefined;
}
