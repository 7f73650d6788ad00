import { posix } from "node:path";
import type { Checks } from "../../checks/results.ts";
import { isRunnerSettingsFile } from "../../checks/settings/runner_settings.ts";
import { TreeFiles } from "../../checks/tree_files.ts";
import { allFinished } from "../../core/limiter.ts";
import { isManifest } from "../../languages/manifests.ts";
import { holdsUntrustedCode } from "../../process/sandbox_abilities.ts";
import { dodgesIn, editedTypeTests } from "../reading/lint/dodges.ts";
import { neverLinted, pathsIn } from "../reading/lint/errors.ts";
import { ofAllSteps, withEveryStep } from "../reading/lint/every_step.ts";
import type { Bench } from "./bench.ts";
import type { Evidence, Lints } from "./evidence.ts";
import { machineFault } from "./suites/machine_fault.ts";
import { restoring } from "./mixed_trees.ts";
import { runsOnChange } from "./suites/suites.ts";

export async function gatherLint(bench: Bench): Promise<Lints> {
  const { trials, change, get } = bench;
  const { base: defined, own, inForce } = await get("commands");
  const { lint: head } = await runsOnChange(bench);
  if (head === null || head.status === "passed") return { head, base: null };
  const base = await trials.lint("lint on the base", change.base.tree, defined);
  const hasLostItsFooting = head.status === "missing" || neverLinted(head.printed);
  const successor = hasLostItsFooting && own.lint !== inForce.lint
    ? await trials.lint("the change's own linter", change.head.tree, own)
    : null;
  const files = await TreeFiles.of(bench.store, change.head.tree);
  // An error at a line and a column is a finding, also in a file of settings.
  const namesSource = /^\s+\d+:\d+\s+error\s/m.test(head.printed) ||
    pathsIn(head.printed).some((path) =>
      files.endingWith(posix.basename(path)).some((found) =>
        !isRunnerSettingsFile(found) && !isManifest(found)
      )
    );
  const fault = await machineFault(bench, head, base);
  const plain = { head, base, successor, namesSource, fault };
  if (fault || hasLostItsFooting || head.status !== "failed" || base?.status !== "failed") return plain;
  const [now, before] = await allFinished([
    ofEveryStep(bench, "the change", change.head.tree, inForce),
    ofEveryStep(bench, "the base", change.base.tree, defined),
  ]);
  return now && before ? { ...plain, everyStep: { head: now, base: before } } : plain;
}

export async function gatherHiddenErrors(bench: Bench): Promise<Evidence["hiddenErrors"]> {
  const { store, trials, change, get } = bench;
  const [{ head, base, fault }, { base: checks }, files] = await allFinished([
    get("lint"),
    get("commands"),
    get("files"),
  ]);
  const none = { onChange: "", onBase: "", withOldTypeTests: "" };
  const isComparable = head?.status === "passed" || (base?.status === "failed" && !fault);
  if (!isComparable || checks.lint === null) return none;
  const printedOn = async (what: string, tree: string, ifPassing = false): Promise<string> => {
    const run = await trials.lint(`lint on ${what}`, tree, checks);
    if (run?.status !== "failed") return ifPassing && run ? run.printed : "";
    return await ofEveryStep(bench, what, tree, checks) ?? run.printed;
  };
  const typeTests = files.filter((file) => editedTypeTests(file).length > 0).flatMap(restoring);
  const [onBase, withOldTypeTests] = await allFinished([
    dodgesIn(files).length > 0 ? printedOn("the base", change.base.tree) : "",
    typeTests.length > 0
      ? printedOn("the base's tests of types", await store.editTree(change.head.tree, typeTests))
      : "",
  ]);
  if (onBase + withOldTypeTests === "") return none;
  // A pass that came from the cache has lost its warnings.
  return { onBase, withOldTypeTests, onChange: await printedOn("the change", change.head.tree, true) };
}

/** What the steps print when none stops the command. Undefined if that adds nothing, or cannot be had. */
async function ofEveryStep(
  { trials, context }: Bench,
  what: string,
  tree: string,
  checks: Checks,
): Promise<string | undefined> {
  // A step may be the guard of the next.
  const lint = holdsUntrustedCode(context.sandbox) && withEveryStep(checks.lint ?? "");
  const run = lint ? await trials.lint(`every step of lint on ${what}`, tree, { ...checks, lint }) : null;
  return run?.status === "passed" && !neverLinted(run.printed) ? ofAllSteps(run.printed) : undefined;
}
