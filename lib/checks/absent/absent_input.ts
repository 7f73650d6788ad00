import type { Context } from "../../workspace/context.ts";
import type { RealCheckout } from "../../workspace/real_checkout.ts";
import { buildScript } from "../build_step.ts";
import { TreeFiles } from "../tree_files.ts";
import { missingIgnoredPath } from "./ignored_paths.ts";
import { missingSibling } from "./sibling_folders.ts";
import { setupLines } from "./toml_lines.ts";

const NOT_FOUND =
  /(?:can ?not|can't|could ?not|couldn't|unable to|failed to) (?:find|load|resolve|read|open|import)|no such file|no module named|not found|(?:does ?not|doesn't) exist|ENOENT|no test files|undefined: |not an existing directory/i;
const UNBUILT =
  /Cannot find module ['"](?:[^'"\n]{0,500}\/)?(?:dist|build)[/'"]|Failed to resolve entry for package /;
const MAX_COMPLAINTS = 50;

/** The lines that say that something is not there. */
export function absencesIn(output: string): string[] {
  return [...new Set(output.split("\n"))].filter((line) => NOT_FOUND.test(line));
}

/** What a failed command lacked that git does not hold, with the lines of `nox.toml` that supply it. */
export async function absentInput(
  context: Context,
  checkout: RealCheckout,
  output: string,
): Promise<string | undefined> {
  const lines = absencesIn(output);
  if (lines.length === 0) return undefined;
  const complaints = lines.slice(0, MAX_COMPLAINTS).map((line) => line.slice(0, 1000)).join("\n");
  const files = new TreeFiles(context.workspace.store, checkout.tree, checkout.entries);
  const found = await missingSibling(context, checkout, files, complaints) ??
    await missingIgnoredPath(context, checkout, files, complaints);
  if (found !== undefined || !UNBUILT.test(complaints)) return found;
  const build = await buildScript(files);
  return `build output is missing; ${setupLines(context, build ? `npm run ${build}` : "YOUR BUILD COMMAND")}`;
}
