import { posix } from "node:path";
import { escapeName } from "../core/plain_text.ts";
import { decodePath } from "../git/path_bytes.ts";
import { readBlobs } from "../git/read_blobs.ts";
import { isRegular, MODE, type Store, type TreeEntry } from "../git/store.ts";
import { hazardOf } from "./neutralized.ts";

const MAX_LINK_BYTES = 4096;
const MAX_SHOWN_TARGET = 256;
const MAX_LINK_HOPS = 40;

/** A tree as an agent may see it, and what was taken out. */
export interface AgentTree {
  tree: string;
  /** Removed by name: instruction, hook, agent-configuration and credential files. */
  neutralized: string[];
  /** Removed by mode: links and submodules. `shown` is `path -> target`, escaped. */
  filtered: { path: string; shown: string }[];
}

/** With `keepLinks`, a link stays if following it can never leave the checkout. */
export async function agentTree(store: Store, tree: string, keepLinks: boolean): Promise<AgentTree> {
  const entries = await store.listTree(tree);
  const neutralized = entries.filter(({ path }) => hazardOf(path) !== undefined).map(({ path }) => path);
  const special = entries.filter((entry) => !isRegular(entry));
  const links = await linkTargets(store, special.filter(({ mode }) => mode === MODE.link));
  const isKept = (path: string): boolean =>
    keepLinks && links.has(path) && hazardOf(path) === undefined && staysInside(path, links);
  const filtered = special.filter(({ path }) => !isKept(path)).map(({ path, id }) => ({
    path,
    shown: `${escapeName(path)} -> ${escapeName((links.get(path) ?? id).slice(0, MAX_SHOWN_TARGET))}`,
  }));
  const removed = new Set([...neutralized, ...filtered.map(({ path }) => path)]);
  const edits = [...removed].map((path) => ({ path, after: null }));
  return {
    tree: await store.editTree(tree, edits),
    neutralized,
    filtered,
  };
}

async function linkTargets(store: Store, links: readonly TreeEntry[]): Promise<Map<string, string>> {
  const blobs = await readBlobs(store, links.map(({ id }) => id), MAX_LINK_BYTES);
  return new Map(links.flatMap(({ path, id }) => {
    const target = blobs.get(id);
    return target ? [[path, decodePath(target)]] : [];
  }));
}

/** Follows a path as the kernel would, through the tree's other links. */
function staysInside(path: string, links: ReadonlyMap<string, string>): boolean {
  const ahead = path.split("/");
  const walked: string[] = [];
  for (let hops = 0, part = ahead.shift(); part !== undefined; part = ahead.shift()) {
    if (part === "" || part === ".") continue;
    if (part === "..") {
      if (walked.pop() === undefined) return false;
      continue;
    }
    const target = links.get([...walked, part].join("/"));
    if (target === undefined) walked.push(part);
    else if (posix.isAbsolute(target) || ++hops > MAX_LINK_HOPS) return false;
    else ahead.unshift(...target.split("/"));
  }
  // A link to the root or to .github could present any folder under an agent's own names.
  return walked.length > 0 && walked[0]?.toLowerCase() !== ".git" && !/^\.(?:github|vscode)$/i.test(path);
}
