import { buildFailure } from "../checks/build_failure.ts";
import type { Project } from "../checks/project.ts";
import { isRunnerSettingsFile, settingsEdits } from "../checks/settings/runner_settings.ts";
import { isTestPath } from "../languages/paths.ts";
import type { Edit, Proof, Reproduction } from "../core/finding.ts";
import { treePath } from "../core/paths.ts";
import { escapeName, oneLine, tailOf } from "../core/plain_text.ts";
import type { Store } from "../git/store.ts";
import { applyEdits } from "./apply_edits.ts";
import { ranNothing } from "./printed/tally.ts";
import { runTwice } from "./sighting.ts";

/** Code that ends a program as a success, or skips a test, whatever would have been asserted next. */
const LEAVES_EARLY =
  /\b(?:_?exit|Exit|SystemExit|halt)\s*\(\s*0?\s*\)|\bexit(?: 0)?\s*(?:;|$)|\bSystemExit\s*$|\bSkipTest\b|\bpytest\.(?:skip|xfail)\b|#\[ignore\b/gm;

export type FixOutcome = Pick<Proof, "fix" | "fix_detail">;

/** Applies a reviewer's fix to a fresh checkout of `tree`, on which the reproduction shows, and runs that twice. */
export async function checkFix(
  store: Store,
  tree: string,
  open: (tree: string) => Promise<Project>,
  reproduction: Reproduction,
  fix: readonly Edit[],
): Promise<FixOutcome> {
  const evasion = fix.map((edit) => evasionIn(edit, reproduction)).find(Boolean);
  if (evasion) return untriedFix(`refused: ${evasion}`);
  const edited = await applyEdits(store, tree, fix);
  if ("problem" in edited) return untriedFix(edited.problem);
  const files = await store.changedFiles(tree, edited.tree);
  // With no command named, a script that is itself the code under test does not count as a setting.
  const called = /\b(?:npm|pnpm|yarn|bun)\b.*/.exec(reproduction.command)?.[0] ?? null;
  const [setting] = await settingsEdits(store, files, { setup: null, lint: null, test: called }, tree);
  if (setting) return untriedFix(`refused: it edits ${escapeName(setting.path)}, which says how checks run`);

  await using project = await open(edited.tree);
  const { kind, run, expect } = await runTwice(store, project, reproduction);
  if (kind === "stopped") return untriedFix(`with the fix, ${run.environment ?? "it timed out"}`);
  if (kind === "differs") return untriedFix("two runs with the fix differed");
  if (kind === "shows") return { fix: "stays-red", fix_detail: null };
  if (kind === "passes") {
    if (ranNothing(run)) return untriedFix("with the fix, no test runs");
    return expect === "printed"
      ? { fix: "stays-red", fix_detail: "it exits 0, but still prints the expected text" }
      : { fix: "turns-green", fix_detail: null };
  }
  const unbuilt = buildFailure(run.output, { edited: files.map(({ path }) => path) });
  return unbuilt
    ? untriedFix(`with the fix, the code does not build or load: ${unbuilt}`)
    : { fix: "stays-red", fix_detail: `it now fails in another way: ${oneLine(tailOf(run.output, 300))}` };
}

export function untriedFix(why: string): FixOutcome {
  return { fix: "could-not-run", fix_detail: why };
}

/** How an edit would get past the reproduction without mending what it shows. */
function evasionIn({ file, find, replace }: Edit, { files }: Reproduction): string | undefined {
  const [path, name] = [treePath(file) ?? file, escapeName(file)];
  if (files.some((own) => treePath(own.path) === path)) {
    return `it edits ${name}, the reproduction's own file`;
  }
  if (isTestPath(path)) return `it edits ${name}, which belongs to the tests`;
  if (isRunnerSettingsFile(path)) return `it edits ${name}, which says how checks run`;
  const exits = (text: string): number => text.match(LEAVES_EARLY)?.length ?? 0;
  return exits(replace) > exits(find) ? `it adds a successful exit or a skip to ${name}` : undefined;
}
