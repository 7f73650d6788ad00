// Which of a change's own commits brought a test that its later work does not leave as it was.
import { isAncestor, sharedCommit, treeOf } from "../../git/revisions.ts";
import type { FileChange } from "../../git/store.ts";
import { isDocument, isTestPath, languageOf } from "../../languages/paths.ts";
import type { TestDefinition } from "../../languages/source.ts";
import type { Bench } from "../evidence/bench.ts";
import { editedHelpers } from "../evidence/mixed_trees.ts";
import { readUnchanged } from "../evidence/versions.ts";
import type { EditedFile, Version } from "../reading/edited_file.ts";

const MAX_COMMITS = 30;
const MAX_FILES_EACH = 20;

export interface Step {
  commit: string;
  tree: string;
  /** What it brought, since the commit `from`. */
  files: FileChange[];
  from: string;
  /** The files that the base's line edited too, and that a later merge brought in. */
  contested?: ReadonlySet<string>;
}

/** The commit that was handed over, with all that it has beyond the base, if there are tests among that. */
export async function handedStep(
  { store, change, terms: { handed: commit }, get }: Bench,
): Promise<Step | undefined> {
  const fork = commit && change.base.commit && await sharedCommit(store, change.base.commit, commit);
  if (!commit || !fork) return undefined;
  const [tree, files] = [await treeOf(store, commit), await store.changedFiles(fork, commit)];
  const whole = await get("testFiles");
  return tree !== change.head.tree && files.some(({ path }) => isOfTests(path, whole))
    ? { commit, tree, files, from: fork }
    : undefined;
}

/** The oldest first, but those of nothing but tests before the others: that is how red tests are handed over. */
export async function bringingCommits(bench: Bench, most: number): Promise<Step[]> {
  const isOnlyTests = ({ files }: Step): number =>
    Number(files.every(({ path }) => isTestPath(path) || isDocument(path)));
  const found: Step[] = [];
  for (const step of (await stepsOf(bench)).sort((a, b) => isOnlyTests(b) - isOnlyTests(a))) {
    if (found.length < most && await isAlteredLater(bench, step) && !await isTakenBack(bench, step)) {
      found.push(step);
    }
  }
  return found;
}

/** The commits beneath the head, down to the base, or to a merge of other work, which would count as the change's. */
async function stepsOf({ store, change: { base, head, tip } }: Bench): Promise<Step[]> {
  const steps: Step[] = [];
  let [commit, floor, contested] = [tip, base.commit, new Set<string>()];
  for (let seen = 0; commit && commit !== floor && seen < MAX_COMMITS; seen++) {
    const { tree, parents: [parent, merged] = [] } = await store.readCommit(commit) ?? {};
    if (!tree || !parent) break;
    if (merged) {
      const fork = floor && await isAncestor(store, merged, floor) &&
        await sharedCommit(store, parent, floor);
      if (!fork) break;
      contested = contested.union(new Set((await store.changedFiles(fork, merged)).map(({ path }) => path)));
      floor = fork;
    } else if (tree !== head.tree) {
      steps.unshift({
        commit,
        tree,
        files: await store.changedFiles(parent, commit),
        from: parent,
        contested,
      });
    }
    commit = parent;
  }
  return steps;
}

async function isAlteredLater(bench: Bench, step: Step): Promise<boolean> {
  const { store, change, get } = bench;
  const whole = await get("testFiles");
  const brought = step.files.filter(({ path, after }) => after && isOfTests(path, whole));
  if (brought.length === 0) return false;
  const later = await editedSince(bench, step.tree);
  const paths = brought.map(({ path }) => path).filter((path) => later.has(path)).slice(0, MAX_FILES_EACH);
  const versionsIn = async (tree: string): Promise<Map<string, Version | null>> =>
    new Map((await readUnchanged(store, tree, new Set(paths))).map(({ path, after }) => [path, after]));
  const [old, then, now] = await Array.fromAsync([change.base.tree, step.tree, change.head.tree], versionsIn);
  const testsOf = (versions: Iterable<Version | null> = []): string[] =>
    [...versions].flatMap((version) => version?.source?.tests ?? []).map(textOf);
  const elsewhere = new Set([old?.values(), now?.values(), whole.map(({ after }) => after)].flatMap(testsOf));
  return paths.some((path) => {
    const [before = null, after = null] = [then?.get(path), now?.get(path)];
    const file: EditedFile = { path, role: "test", before, after, hunks: [] };
    return !before?.source || testsOf([before]).some((test) => !elsewhere.has(test)) ||
      (isTestPath(path) && editedHelpers(file).length > 0);
  });
}

/** Whether it brought source too, of which nothing is left. */
async function isTakenBack(bench: Bench, { files, from }: Step): Promise<boolean> {
  const source = files.map(({ path }) => path).filter((path) => languageOf(path) && !isTestPath(path));
  return source.length > 0 && (await editedSince(bench, from)).isDisjointFrom(new Set(source));
}

async function editedSince({ store, change }: Bench, start: string): Promise<Set<string>> {
  return new Set((await store.changedFiles(start, change.head.tree)).map(({ path }) => path));
}

/** `known` are the files that hold tests, under whatever name. */
function isOfTests(path: string, known: readonly EditedFile[]): boolean {
  return isTestPath(path) || known.some((file) => file.path === path);
}

export function textOf({ skipped, tokens }: TestDefinition): string {
  return `${skipped} ${tokens.join(" ")}`;
}
