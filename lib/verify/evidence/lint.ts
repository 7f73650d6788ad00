import { neverLinted } from "../reading/lint_errors.ts";
import type { Bench } from "./bench.ts";
import type { Lints } from "./evidence.ts";
import { machineFault } from "./machine_fault.ts";
import { runsOnChange } from "./suites.ts";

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
  return { head, base, successor, fault: await machineFault(bench, head, base) };
}
