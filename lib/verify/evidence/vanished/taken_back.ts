import { isTestPath, languageOf } from "../../../languages/paths.ts";
import { codeOf, type Version } from "../../reading/edited_file.ts";
import type { Bench } from "../bench.ts";
import type { Evidence } from "../evidence.ts";
import { readUnchanged } from "../versions.ts";

/** Each test costs a walk through its file's history. */
const MAX_TESTS = 20;
const MAX_FILES = 50;
/** For each line that a commit brought, how many may stay or be new when it is taken back. */
const LEEWAY = 0.2;

/** Finds the green tests that are gone together with the source that came in the same commit as they did. */
export async function gatherTakenBack(bench: Bench): Promise<Evidence["takenBack"]> {
  const { store, change: { base }, get } = bench;
  const gone =
    (await get("comparison"))?.fates.filter(({ now, test }) => now === "gone" && test.status === "passed") ??
      [];
  const tests = Map.groupBy(gone, ({ written }) => written?.definition);
  if (base.commit === null || tests.size > MAX_TESTS) return [];
  const undone = new Map<string, Promise<boolean>>();
  const found: Evidence["takenBack"] = [];
  for (const [definition, fates] of tests) {
    const path = fates[0]?.written?.file.before?.path;
    if (!definition?.title || path === undefined) continue;
    const log = ["log", "--format=%H %P", `-S${definition.title}`, base.commit, "--", path];
    const [commit, parent] = (await store.git.optional(log))?.split("\n").at(-1)?.split(" ") ?? [];
    if (!commit || !parent) continue;
    if (!undone.has(commit)) undone.set(commit, isUndone(bench, commit, parent));
    if (await undone.get(commit)) found.push(...fates.map(({ test: { id } }) => ({ id, commit })));
  }
  return found;
}

async function isUndone({ store, change, get }: Bench, commit: string, parent: string): Promise<boolean> {
  const paths = (await store.changedFiles(parent, commit)).map(({ path }) => path).filter((path) =>
    languageOf(path) && !isTestPath(path)
  );
  if (paths.length > MAX_FILES) return false;
  const codeIn = async (tree: string): Promise<string[]> =>
    (await readUnchanged(store, tree, new Set(paths))).flatMap(({ after }) => statementsOf(after));
  const earlier = await codeIn(parent);
  const added = less(await codeIn(commit), earlier);
  const brought = less(added, less(added, await codeIn(change.base.tree)));
  const source = (await get("files")).filter(({ role }) => role === "source");
  const on = (side: "before" | "after"): string[] => source.flatMap((file) => statementsOf(file[side]));
  const left = less(brought, less(on("before"), on("after")));
  const novel = less(less(on("after"), on("before")), earlier);
  return brought.length > 0 && left.length + novel.length <= LEEWAY * brought.length;
}

function statementsOf(version: Version | null): string[] {
  return codeOf(version).map((line) => line.trim()).filter((line) => /\p{L}/u.test(line));
}

/** The lines of `all` without those of `some`, each as often as it occurs there. */
function less(all: readonly string[], some: readonly string[]): string[] {
  const spare = Map.groupBy(some, (line) => line);
  return all.filter((line) => spare.get(line)?.pop() === undefined);
}
