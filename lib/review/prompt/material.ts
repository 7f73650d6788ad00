import { escapeName } from "../../core/plain_text.ts";
import type { Change } from "../../git/change.ts";
import { type FileDiff, readDiff } from "../../git/diff.ts";
import { type FileChange, isRegular, type Store, type TreeObject } from "../../git/store.ts";
import { hazardOf } from "../../workspace/neutralized.ts";
import type { AgentTree } from "../../workspace/withhold.ts";
import { isLockfile } from "../../languages/manifests.ts";
import type { Selection } from "../narrow/selection.ts";
import type { Target, Withheld } from "../report.ts";

const MAX_LISTED = 1000;

export const SOURCE_NAME =
  /\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|php|p[lm]|lua|go|rs|java|kts?|scala|groovy|[cf]s|vb[as]?|[ch](?:pp|xx)?|cc|hh|mm?|swift|dart|exs?|r|(?:ba|z)?sh|ps[dm]?1|bat|cmd|sql|html)$/i;
const SETTINGS_NAME =
  /\.(?:ya?ml|toml|jsonc?|xml|ini|cfg|conf(?:ig)?|prop(?:ertie)?s|targets|reg|tf|gradle|cmake|\w+proj|s?css)$|(?:^|\/)(?:(?:Docker|Make)file|(?:requirements|constraints|CMakeLists)[^/]*\.txt)$/i;

/** A change as reviewers get it, and everything of it that they do not. */
export interface Material {
  change: Change;
  selection: Selection;
  base: AgentTree;
  head: AgentTree;
  diff: FileDiff[];
  /** Changed files that were neutralized by name. */
  neutralizedEdits: FileChange[];
  /** The paths among those whose edits are quoted all the same. They stay out of the checkout. */
  quoted: string[];
  /** Changed links and submodules. */
  filteredEdits: FileChange[];
}

export interface MaterialOptions {
  keepLinks: boolean;
  showAgentFiles: boolean;
  quoteRecords: boolean;
  maxBytes: number;
}

export async function prepareMaterial(
  store: Store,
  { change, selection, base, head }: Pick<Material, "change" | "selection" | "base" | "head">,
  options: MaterialOptions,
): Promise<Material> {
  const isPlan = change.kind === "plan";
  const neutralizedEdits = selection.files.filter(({ path }) => hazardOf(path) !== undefined);
  const filtered = new Set([...base.filtered, ...head.filtered].map(({ path }) => path));
  const filteredEdits = selection.files.filter(({ path }) =>
    filtered.has(path) && hazardOf(path) === undefined
  );

  // A plan that the user named is shown wherever it lives; agents keep theirs under folders such as .claude.
  const quoted = !options.showAgentFiles && !isPlan
    ? []
    : neutralizedEdits.filter(({ path, before, after }) =>
      hazardOf(path) !== "credential" && (options.quoteRecords || hazardOf(path) !== "record") &&
      [before, after].every((side) => side === null || isRegular(side))
    );
  const shownHead = await store.editTree(head.tree, quoted);
  const undone = (files: readonly FileChange[]): FileChange[] =>
    files.map(({ path, before, after }) => ({ path, before: after, after: before }));
  const isShown = (path: string, side: TreeObject | null): boolean =>
    side !== null && (isRegular(side) || (options.keepLinks && !filtered.has(path)));
  const plain = selection.files.filter(({ path }) => hazardOf(path) === undefined)
    .map((file) => isShown(file.path, file.before) ? file : { ...file, before: null });
  const shownBase = selection.narrowed
    ? await store.editTree(shownHead, undone([...plain, ...quoted]))
    : await store.editTree(base.tree, undone(quoted));
  const diff = await readDiff(store, shownBase, shownHead, options.maxBytes);
  return {
    change,
    selection,
    base,
    head,
    diff,
    neutralizedEdits,
    quoted: quoted.map(({ path }) => path),
    filteredEdits,
  };
}

/** Whether a file's diff goes to reviewers as a file of its own, and not in the prompt. */
export function isHandedOver({ path, binary }: FileDiff): boolean {
  return !binary && isLockfile(path);
}

/** UTF-16, or one NUL byte in a comment, makes git call a program binary, and so keeps its lines out of the diff. */
export function isUnshownText({ path, binary, status }: FileDiff): boolean {
  return binary && status !== "deleted" && (SOURCE_NAME.test(path) || SETTINGS_NAME.test(path));
}

/** Without `material`, as far as it is known before the diff is read. */
export function targetOf(change: Change, material?: Material): Target {
  const { diff = [], selection } = material ?? {};
  const names = (test: (file: FileDiff) => boolean): string[] =>
    diff.filter(test).map(({ path }) => escapeName(path));
  return {
    label: escapeName(change.label),
    base: change.base.commit ?? change.base.tree,
    head: change.head.commit ?? change.head.tree,
    files: (selection ?? change).files.length,
    lockfiles: names(isHandedOver),
    binaries: names(({ binary }) => binary),
    narrowed: selection?.narrowed ?? null,
  };
}

export function withheldOf(material?: Material): Withheld {
  const ends = material ? [material.base, material.head] : [];
  const neutralized = [...new Set(ends.flatMap((end) => end.neutralized))].sort().map(escapeName);
  const filtered = [
    ...new Map(ends.flatMap((end) => end.filtered).map(({ path, shown }) => [path, shown])).values(),
  ];
  const omitted = material?.selection.omitted.map(escapeName) ?? [];
  return {
    neutralized: neutralized.slice(0, MAX_LISTED),
    neutralized_total: neutralized.length,
    omitted: omitted.slice(0, MAX_LISTED),
    omitted_total: omitted.length,
    filtered: filtered.sort().slice(0, MAX_LISTED),
    filtered_total: filtered.length,
  };
}
