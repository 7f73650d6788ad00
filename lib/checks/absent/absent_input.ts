import { join, relative } from "node:path";
import type { Context } from "../../workspace/context.ts";
import type { RealCheckout } from "../../workspace/real_checkout.ts";
import { buildScript, OUTPUT_FOLDERS } from "../build_step.ts";
import { TreeFiles } from "../tree_files.ts";
import { missingIgnoredPath } from "./ignored_paths.ts";
import { missingSibling } from "./sibling_folders.ts";
import { setupLines } from "./toml_lines.ts";

const NOT_FOUND =
  /(?:can ?not|can't|could ?not|couldn't|unable to|failed to) (?:find|load|resolve|read|open|import)|no such file|no module named|not found|(?:does ?not|doesn't) exist|ENOENT|no test files|undefined: |not an existing directory/i;
const UNBUILT =
  /Cannot find module ['"](?:[^'"\n]{0,500}\/)?(?:dist|build)(?![^'"\n]{0,500}\.node['"])[/'"]|Failed to resolve entry for package /;
const IN_PACKAGE = /['"](\/(?:[^'"\n]*\/)?node_modules\/(?:@[\w.-]+\/)?[\w.-]+)\/(\w+)\//g;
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
  if (found !== undefined) return found;
  if (!UNBUILT.test(complaints) && !await lacksWorkspaceOutput(context, files, complaints)) return undefined;
  const build = await buildScript(files);
  return `build output is missing; ${setupLines(context, build ? `npm run ${build}` : "YOUR BUILD COMMAND")}`;
}

/** Whether what is missing lies, through a link in `node_modules`, in a package's output folder that git does not hold. */
async function lacksWorkspaceOutput(
  { repository: { root } }: Context,
  files: TreeFiles,
  complaints: string,
): Promise<boolean> {
  for (const [, link = "", folder = ""] of complaints.matchAll(IN_PACKAGE)) {
    if (!OUTPUT_FOLDERS.includes(folder) || !link.startsWith(`${root}/`)) continue;
    const home = relative(root, await Deno.realPath(link).catch(() => link));
    const output = join(home, folder, "/");
    if (files.has(join(home, "package.json")) && !files.paths.some((path) => path.startsWith(output))) {
      return true;
    }
  }
  return false;
}
