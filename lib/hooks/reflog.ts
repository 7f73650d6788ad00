import type { Git } from "../git/git.ts";

const MAX_ENTRIES = 1000;

/** The latest moves of a ref, newest first: a line for each, with the commit and what moved it there. */
export async function reflogOf(git: Git, ref: string): Promise<string> {
  const options = ["--walk-reflogs", "--no-show-signature", `--max-count=${MAX_ENTRIES}`, "--format=%H %gs"];
  return await git.optional(["log", ...options, ref, "--"]) ?? "";
}

/** The commits that were made there, and not fetched or merged. */
export function committedIn(reflog: string): Set<string> {
  return new Set(reflog.match(/^\w+(?= commit(?: \(amend\))?:)/gm));
}
