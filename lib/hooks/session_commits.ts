import type { Repository } from "../git/repository.ts";
import { findCommit } from "../git/revisions.ts";
import { reflogOf, writtenIn } from "./reflog.ts";

const MAX_COMMITS = 1000;

/** Where HEAD stood when the client began the conversation's transcript, or else where it stands now. */
export async function sessionStart(
  repository: Repository,
  transcript: string | null | undefined,
): Promise<string> {
  const born = transcript ? (await Deno.stat(transcript).catch(() => undefined))?.birthtime : undefined;
  const then = born &&
    await findCommit(repository, `HEAD@{${born.toISOString()}}`);
  return then || await findCommit(repository, "HEAD") || "";
}

/** The commit beneath the latest ones that were made in this clone since `start`. What was pulled is others' work. */
export async function beneathOwnCommits({ git }: Repository, start: string): Promise<string | undefined> {
  const [log, since = ""] = await Promise.all([
    reflogOf(git, "HEAD"),
    git.optional([
      "rev-list",
      "--first-parent",
      "--parents",
      `--max-count=${MAX_COMMITS}`,
      "HEAD",
      `^${start}`,
      "--",
    ]),
  ]);
  const recent = log.split(start, 1)[0] ?? "";
  // The way from a side branch to its merge leads over `start` again.
  const made = writtenIn(/^\w+ (?:merge |commit \(merge\))/m.test(recent) ? log : recent);
  let beneath: string | undefined;
  for (const [id = "", parent, merged] of since.split("\n").map((line) => line.split(" "))) {
    if (!made.has(merged ?? id)) break;
    beneath = parent ?? beneath;
  }
  return beneath;
}
