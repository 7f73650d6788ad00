import { allFinished } from "../core/limiter.ts";
import { once } from "../core/once.ts";
import { escapeName } from "../core/plain_text.ts";
import { Refusal, UsageError } from "../core/refusal.ts";
import { count, listNames } from "../core/wording.ts";
import type { Host } from "../process/host.ts";
import type { Change, End, TargetRequest } from "./change.ts";
import { forkPoint, staleBaseWarnings, unpushedWarnings } from "./default_branch.ts";
import { isNoxRecord } from "./nox_records.ts";
import { planChange } from "./plan_change.ts";
import { fetchPullRequest, type PullRequest } from "./pull_request/fetch.ts";
import type { Start } from "./pull_request/start.ts";
import {
  commitsBetween,
  countCommits,
  findCommit,
  firstParent,
  isAncestor,
  mergeBase,
  requireCommit,
  shortId,
  treeOf,
} from "./revisions.ts";
import { readStaged } from "./staged.ts";
import type { Store } from "./store.ts";
import { unseenEdits } from "./unseen_edits.ts";
import { readWorkingTree, type WorkingTree } from "./working_tree.ts";

/** The one refusal that a hook may pass over in silence. */
export class EmptyChange extends Refusal {}

/** A change before its files and commits are listed. `head` is a tree where the head is not `tip` itself. */
interface Span extends Pick<Change, "destination"> {
  kind: "commits" | "wip";
  label: string;
  base: string | null;
  tip: string | null;
  head?: string;
  omitted?: string[];
  ignored?: string[];
  unstaged?: string[];
  warnings: string[];
  /** More warnings, which take git some time to find. */
  leftOut?(): Promise<string[]>;
}

/** Turns every way of naming a change into one `Change`. An empty one is refused. */
export async function resolveChange(host: Host, store: Store, request: TargetRequest): Promise<Change> {
  if (request.plan !== undefined) {
    return await planChange(store, request.plan, await findCommit(store.repository, "HEAD") ?? null, request);
  }
  const span = await spanOf(host, store, request);
  const { kind, label, base, tip, head, omitted = [], ignored = [], unstaged, destination } = span;
  const endAt = async (commit: string | null): Promise<End> => ({
    commit,
    tree: await treeOf(store, commit),
  });
  const ends = allFinished([endAt(base), head ? { commit: null, tree: head } : endAt(tip)]);
  const [[baseEnd, headEnd], files, commits] = await allFinished([
    ends,
    // Whatever works on a change lists both its ends, beginning with the search for nox.toml.
    ends.then(([from, to]) => store.listChange(from.tree, to.tree)),
    tip && tip !== base ? commitsBetween(store, base, tip) : [],
  ]);
  const warnings = once(async () => [...span.warnings, ...await span.leftOut?.() ?? []]);
  if (files.length === 0) {
    const left = [...omitted.length > 0 ? [`omitted: ${listNames(omitted)}`] : [], ...await warnings()];
    throw new EmptyChange(
      "invalid_config",
      "empty-change",
      `nothing to review: ${escapeName(label)} is an empty change${
        left.length ? ` (${left.join("; ")})` : ""
      }`,
      unstaged
        ? "Stage something with `git add`, or leave out --staged."
        : kind === "wip"
        ? "Name a commit such as HEAD, or take the whole branch with --base auto."
        : `Name ${
          label === "HEAD" ? "another commit" : "a commit such as HEAD"
        }, an earlier base, or \`wip\` for uncommitted work.`,
    );
  }
  return {
    kind,
    label,
    base: baseEnd,
    head: headEnd,
    tip,
    destination,
    commits,
    files,
    omitted,
    ignored,
    unstaged,
    warnings,
  };
}

async function spanOf(host: Host, store: Store, request: TargetRequest): Promise<Span> {
  const { target, base, pr, staged } = request;
  if (staged && (pr !== undefined || (target ?? "wip") !== "wip")) {
    throw new UsageError("--staged names the change by itself; leave out the target and --pr");
  }
  if (pr !== undefined) {
    if (target !== undefined) throw new UsageError("--pr names the change by itself; leave out the target");
    const fetched = await fetchPullRequest(host, store, pr, base);
    const from = await requestStart(store, fetched, base);
    return { kind: "commits", label: `pull request ${pr}`, tip: fetched.head, ...from };
  }

  const head = await findCommit(store.repository, "HEAD");
  if (staged) return await stagedSpan(host, store, head, request);
  const working = once(() => readWorkingTree(store, head));
  if (
    target === "wip" ||
    (target === undefined && base === undefined && uncommitted(await working()).length > 0)
  ) {
    const span = await wipSpan(store, await working(), head, request);
    if (target === "wip" || !head || await changesAnything(store, head, span)) return span;
  }
  const span = await committedSpan(store, target ?? "HEAD", head, request);
  const leftOut = async (): Promise<string[]> => {
    const [earlier = [], tree] = await allFinished([span.leftOut?.(), span.tip === head && working()]);
    const paths = tree ? uncommitted(tree) : [];
    const unseen = tree && target === undefined ? await unseenEdits(store, head) : [];
    return paths.length === 0 ? [...earlier, ...unseen] : [
      ...earlier,
      ...unseen,
      `uncommitted work was left out (${listNames(paths, 5)}); ` +
      `\`--base ${escapeName(base ?? "auto")} wip\` covers the branch and the working tree`,
    ];
  };
  return { ...span, leftOut };
}

async function requestStart(store: Store, request: PullRequest, base: string | undefined): Promise<Start> {
  if (base && !request.hasBase) return await forkOf(store, base, request.head);
  const start = await request.start();
  // Once the request is merged, only an older copy of its target shows where it began.
  return base && start.base === request.head && await findCommit(store.repository, base)
    ? await forkOf(store, base, request.head)
    : start;
}

function uncommitted({ edited, untracked }: WorkingTree): string[] {
  return [...edited, ...untracked].filter((path) => !isNoxRecord(path));
}

async function changesAnything(store: Store, commit: string, span: Span): Promise<boolean> {
  return (await store.changedFiles(await treeOf(store, commit), span.head ?? commit)).some(({ path }) =>
    !isNoxRecord(path)
  );
}

async function wipSpan(
  store: Store,
  working: WorkingTree,
  head: string | undefined,
  request: TargetRequest,
): Promise<Span> {
  const { tree, omitted, asStored } = await working.snapshot({ untracked: request.untracked ?? true });
  const ignored = working.ignored.filter((path) => !isNoxRecord(path));
  const span = { kind: "wip", tip: head ?? null, head: tree, omitted, ignored } as const;
  const unread = asStored.length === 0 ? [] : [
    `a git filter may encrypt ${
      listNames(asStored, 5)
    }, so what is on disk was not read; \`git add\` brings in the stored form`,
  ];
  const start = await uncommittedStart(store, span.tip, "wip", request);
  const conflicts = working.unmerged.length === 0 ? [] : [
    `${
      listNames(working.unmerged, 5)
    } is still in conflict, and was taken as it is on disk; resolve it and \`git add\` it`,
  ];
  const warnings = [...conflicts, ...unread, ...start.warnings];
  return { ...span, ...start, warnings, leftOut: () => unseenEdits(store, head) };
}

async function stagedSpan(
  host: Host,
  store: Store,
  head: string | undefined,
  request: TargetRequest,
): Promise<Span> {
  const tip = head ?? null;
  const { tree, unstaged } = await readStaged(host.env, store, head);
  const start = await uncommittedStart(store, tip, "staged", request);
  const left = unstaged.length > 0 ? [`--staged left out what is not staged: ${listNames(unstaged, 5)}`] : [];
  return { kind: "wip", tip, head: tree, unstaged, ...start, warnings: [...left, ...start.warnings] };
}

async function uncommittedStart(
  store: Store,
  tip: string | null,
  what: "wip" | "staged",
  { base: baseFlag, from = tip }: TargetRequest,
): Promise<Pick<Span, "label" | "base" | "destination" | "warnings">> {
  if (baseFlag === undefined) {
    const warnings = await earlierCommits(store, from, what === "wip" ? " wip" : " --staged");
    return { label: from === tip ? what : `${startName(from)}..${what}`, base: from, warnings };
  }
  const ours = await forkOf(store, baseFlag, tip ?? await requireCommit(store.repository, "HEAD"));
  // While the base branch is being merged in, the files already hold its newer commits.
  const merging = await findCommit(store.repository, "MERGE_HEAD");
  const theirs = merging && await isAncestor(store, ours.base, merging) &&
    await forkOf(store, baseFlag, merging);
  const start = theirs || ours;
  return { label: `${start.destination.name}..${what}`, ...start };
}

function startName(commit: string | null): string {
  return commit === null ? "root" : shortId(commit);
}

async function committedSpan(
  store: Store,
  target: string,
  head: string | undefined,
  request: TargetRequest,
): Promise<Span> {
  const baseFlag = request.base;
  const range = /^(.*?)\.{2,3}(.*)$/s.exec(target);
  if (range && baseFlag !== undefined) throw new UsageError("give either --base or a range, not both");
  const from = range ? range[1] || "HEAD" : baseFlag;
  const to = range ? range[2] || "HEAD" : target;
  const tip = to === "HEAD" && head || await requireCommit(store.repository, to);
  if (from === undefined) {
    const base = request.from === undefined ? await firstParent(store, tip) : request.from;
    return {
      kind: "commits",
      label: request.from === undefined ? to : `${startName(base)}..${to}`,
      base,
      tip,
      warnings: [],
      leftOut: to === "HEAD"
        ? async () => await mergedIn(store, tip) ?? await earlierCommits(store, base, "")
        : undefined,
    };
  }
  const start = await forkOf(store, from, tip);
  return { kind: "commits", label: `${start.destination.name}..${to}`, tip, ...start };
}

async function forkOf(
  store: Store,
  name: string,
  tip: string,
): Promise<Required<Start>> {
  if (name !== "auto") {
    const commit = await requireCommit(store.repository, name);
    const base = await mergeBase(store, commit, tip, `the change, against ${name},`);
    return { destination: { name, commit }, base, warnings: await staleBaseWarnings(store, name, base, tip) };
  }
  const fork = await forkPoint(store, tip);
  if (fork) {
    return {
      destination: { name: fork.branch, commit: fork.tip },
      base: fork.commit,
      warnings: await unpushedWarnings(store, fork),
    };
  }
  throw new Refusal(
    "invalid_config",
    "bad-target",
    "--base auto found no default branch that shares history with the change",
    "Name it with --base <branch>. In a shallow clone, first run `git fetch --unshallow origin <branch>`.",
  );
}

/** Against its first parent, a merge of the default branch is others' work. */
async function mergedIn(store: Store, tip: string): Promise<string[] | undefined> {
  const [, merged] = (await store.readCommit(tip))?.parents ?? [];
  const fork = merged && await forkPoint(store, tip);
  if (!fork || fork.commit !== merged) return undefined;
  return [
    `HEAD merges in ${
      escapeName(fork.branch)
    }, so this change is what that brought; \`--base auto\` covers the branch's own work`,
  ];
}

/** Warns about the commits of this branch that lie below the change. */
async function earlierCommits(store: Store, base: string | null, suffix: string): Promise<string[]> {
  const fork = base === null ? undefined : await forkPoint(store, base);
  const earlier = fork && base ? await countCommits(store, fork.commit, base) : 0;
  if (!fork || earlier === 0) return [];
  return [
    `this leaves out ${count(earlier, "earlier commit")} since ${escapeName(fork.branch)}; ` +
    `\`--base auto${suffix}\` covers the whole branch`,
  ];
}
