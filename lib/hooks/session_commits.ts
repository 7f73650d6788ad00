import type { Repository } from "../git/repository.ts";

const MAX_ENTRIES = 1000;

/** Where HEAD stood when the client began the conversation's transcript, or else where it stands now. */
export async function sessionStart(
  { git }: Repository,
  transcript: string | null | undefined,
): Promise<string> {
  const born = transcript ? (await Deno.stat(transcript).catch(() => undefined))?.birthtime : undefined;
  const then = born &&
    await git.optional(["rev-parse", "--verify", "--quiet", `HEAD@{${born.toISOString()}}`]);
  return then || await git.optional(["rev-parse", "--verify", "--quiet", "HEAD"]) || "";
}

/** The commit beneath the latest ones that were made in this clone since `start`. What was pulled is others' work. */
export async function beneathOwnCommits({ git }: Repository, start: string): Promise<string | undefined> {
  const limit = `--max-count=${MAX_ENTRIES}`;
  const [log = "", since = ""] = await Promise.all([
    git.optional(["log", "--walk-reflogs", limit, "--format=%H %gs", "HEAD", "--"]),
    git.optional(["rev-list", "--first-parent", "--parents", limit, "HEAD", `^${start}`, "--"]),
  ]);
  const made = new Set(log.split(start, 1)[0]?.match(/^\w+(?= commit(?: \(amend\))?:)/gm));
  let beneath: string | undefined;
  for (const [id = "", parent] of since.split("\n").map((line) => line.split(" "))) {
    if (!made.has(id)) break;
    beneath = parent ?? beneath;
  }
  return beneath;
}
