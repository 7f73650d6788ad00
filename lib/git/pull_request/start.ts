import { escapeName } from "../../core/plain_text.ts";
import { Refusal } from "../../core/refusal.ts";
import { count } from "../../core/wording.ts";
import type { Change } from "../change.ts";
import { countCommits, isAncestor, mergeBase } from "../revisions.ts";
import type { Store } from "../store.ts";
import { landedCommit } from "./landed.ts";

/** What a remote says of one request. */
interface Fetched {
  number: number;
  head: string;
  /** The tip of the target branch if `isTarget`, and otherwise of the default branch. */
  branch: string | undefined;
  isTarget: boolean;
  /** The parents of the forge's trial merge: the target's tip and the request's, as they were then. */
  merged: readonly string[];
  /** The commit of each of the remote's refs. */
  offered: ReadonlyMap<string, string>;
}

export interface Start extends Pick<Change, "destination"> {
  base: string;
  warnings: string[];
}

/** Where a request's own commits begin. Where that is in doubt, more is judged and a warning says so. */
export async function startOfRequest(store: Store, fetched: Fetched): Promise<Start> {
  const { number, head, branch, isTarget, merged } = fetched;
  const label = `pull request ${number}`;
  const target = merged.length === 2 ? merged[0] : undefined;
  const isCurrent = target !== undefined && merged[1] === head;
  // A forge keeps its last trial merge once there is a conflict, and the target may have moved on since.
  const isBehind = !isCurrent && target !== undefined && branch !== undefined &&
    await isAncestor(store, target, branch);
  const other = isBehind ? branch : target ?? branch;
  if (other === undefined) {
    throw new Refusal(
      "invalid_config",
      "bad-target",
      `the remote does not say which branch ${label} is for`,
      "Name it with --base <branch>.",
    );
  }
  const fork = await mergeBase(store, other, head, label);
  const base = await landedCommit((args) => store.git.optional(args), other, head) ?? fork;
  const destination = { name: `the target of ${label}`, commit: other };
  const warnings = base === fork ? [] : [
    `this leaves out ${
      count(await countCommits(store, fork, base), "commit")
    } of ${label}, whose work its target already has`,
  ];
  if (isCurrent || isTarget) return { base, destination, warnings };
  warnings.push(...await stackWarnings(store, fetched, base));
  const below = other !== branch && branch !== undefined ? await countCommits(store, branch, fork) : 0;
  if (below > 0 && ![...fetched.offered].some(([ref, id]) => id === other && ref.startsWith("refs/heads/"))) {
    warnings.push(
      `the remote's trial merge of ${label} is out of date, and going by it leaves out ${
        count(below, "commit")
      } ` +
        "that the default branch lacks; if the request has another target now, pass --base <branch>",
    );
  }
  return { base, destination, warnings };
}

/** Anyone can point a branch into a request, so such a branch is named and never taken for the target. */
async function stackWarnings(
  store: Store,
  { number, head, offered }: Fetched,
  base: string,
): Promise<string[]> {
  const commits = (await store.git.text(["rev-list", "--topo-order", head, `^${base}`])).split("\n");
  const branches = new Map(
    [...offered].filter(([ref]) => ref.startsWith("refs/heads/")).map(([ref, id]) => [id, ref]),
  );
  const at = commits.findIndex((id) => id !== head && branches.has(id));
  const name = branches.get(commits[at] ?? "")?.replace("refs/heads/", "");
  if (name === undefined) return [];
  return [
    `the remote has no current trial merge of pull request ${number} to name its target, and the change includes ` +
    `${count(commits.length - at, "commit")} of ${escapeName(name)}; if it is stacked on that, pass --base ${
      escapeName(name)
    }`,
  ];
}
