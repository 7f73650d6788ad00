// Which of a change's own commits brought a test that its later work does not leave as it was.
import type { TestRun } from "../../checks/results.ts";
import { isAncestor, sharedCommit, treeOf } from "../../git/revisions.ts";
import type { FileChange } from "../../git/store.ts";
import { isManifest } from "../../languages/manifests.ts";
import { isDocument, isTestPath, languageOf } from "../../languages/paths.ts";
import type { TestDefinition } from "../../languages/source.ts";
import type { Bench } from "../evidence/bench.ts";
import { editedHelpers, filesOf } from "../evidence/mixed_trees.ts";
import { readUnchanged } from "../evidence/versions.ts";
import { titleOf } from "../reading/definitions.ts";
import type { EditedFile, Version } from "../reading/edited_file.ts";
import { examplesIn } from "../reading/vanished/doc_examples.ts";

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

/** Whether a test that it brought is not written as it was, or no longer runs. */
async function isAlteredLater(bench: Bench, step: Step): Promise<boolean> {
  const { store, change, get } = bench;
  const [whole, { head }] = [await get("testFiles"), await get("suites")];
  const reported = filesOf(head);
  const brought = step.files.filter(({ path, after }) =>
    after && (isOfTests(path, whole) || reported.has(path) || path.endsWith(".rs"))
  );
  if (brought.length === 0) return false;
  const later = await editedSince(bench, step.tree);
  const isSteered =
    (await get("settings")).some(({ path, affectsTests }) => affectsTests && later.has(path)) ||
    later.values().some((path) => isManifest(path) || path.endsWith("CMakeLists.txt"));
  const paths = brought.map(({ path }) => path).filter((path) => isSteered || later.has(path)).slice(
    0,
    MAX_FILES_EACH,
  );
  const versionsIn = async (tree: string): Promise<Map<string, Version | null>> =>
    new Map((await readUnchanged(store, tree, new Set(paths))).map(({ path, after }) => [path, after]));
  const [old, then, now] = await Array.fromAsync([change.base.tree, step.tree, change.head.tree], versionsIn);
  const runs = runsIn(head);
  const textsOf = (version: Version | null, isWanted: typeof runs = () => true): string[] =>
    !version?.source ? [] : [
      ...version.source.tests.filter((test) => isWanted(version.path, test)).map(textOf),
      ...reported.has(version.path) ? examplesIn(version) : [],
    ];
  const elsewhere = new Set([
    ...[...old?.values() ?? []].flatMap((version) => textsOf(version)),
    ...[...now?.values() ?? [], ...whole.map(({ after }) => after)].flatMap((version) =>
      textsOf(version, runs)
    ),
  ]);
  return paths.some((path) => {
    const [before = null, after = null] = [then?.get(path), now?.get(path)];
    const file: EditedFile = { path, role: "test", before, after, hunks: [] };
    const isDisabled = head?.tests?.some((test) => test.file === path) && !before?.source?.tests.length &&
      head.tests.every((test) => test.file !== path || test.status === "skipped");
    return isDisabled || (!before?.source && later.has(path)) || textsOf(before).some((text) =>
      !elsewhere.has(text)
    ) ||
      (isTestPath(path) && editedHelpers(file).length > 0);
  });
}

/** Tells the tests that a run passed, as far as their file or title shows. One that is marked as skipped has that in its text. */
function runsIn(run: TestRun | null): (path: string, test: TestDefinition) => boolean {
  const passed = run?.tests?.filter(({ status }) => status === "passed");
  const [files, titles] = [new Set(passed?.map(({ file }) => file)), new Set(passed?.map(titleOf))];
  return (path, { title, skipped }) => !passed || skipped || files.has(path) || titles.has(title);
}

/** Whether it brought source too, of which nothing is left, under any path. */
async function isTakenBack(bench: Bench, { files, from, tree }: Step): Promise<boolean> {
  const { store, change: { head } } = bench;
  const source = files.filter(({ path }) => isSource(path));
  const hasSuccessor = source.some(({ before }) => before === null) &&
    (await store.changedFiles(tree, head.tree)).some(({ path, before }) => before === null && isSource(path));
  return source.length > 0 && !hasSuccessor &&
    (await editedSince(bench, from)).isDisjointFrom(new Set(source.map(({ path }) => path)));
}

function isSource(path: string): boolean {
  return languageOf(path) !== undefined && !isTestPath(path);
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
