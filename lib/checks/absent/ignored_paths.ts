import { join, posix } from "node:path";
import { escapeName } from "../../core/plain_text.ts";
import { shellQuote } from "../../core/wording.ts";
import { isCredentialFile } from "../../git/credential_files.ts";
import type { Context } from "../../workspace/context.ts";
import { covers, isFree } from "../../workspace/ignored_files.ts";
import type { RealCheckout } from "../../workspace/real_checkout.ts";
import { buildScript, OUTPUT_FOLDERS } from "../build_step.ts";
import { literal } from "../runners/selection.ts";
import { isToolCache } from "../tool_cache.ts";
import type { TreeFiles } from "../tree_files.ts";
import { readLines, setupLines } from "./toml_lines.ts";

const MAX_ENTRIES = 2000;

/**
 * Says which ignored path a failure is about. The user's copy of build output was made from other source than the
 * checkout's, so for that the remedy is always to build.
 */
export async function missingIgnoredPath(
  context: Context,
  { ignored, dependencies, entries, dir }: RealCheckout,
  files: TreeFiles,
  complaints: string,
): Promise<string | undefined> {
  const { root } = context.repository;
  const text = complaints.replaceAll(dir, root);
  const candidates = ignored.slice(0, MAX_ENTRIES).filter((entry) =>
    !isToolCache(entry) && !dependencies.some((folder) => covers(`${folder}/`, entry.replace(/\/$/, "")))
  );
  for (const entry of candidates.filter((entry) => mentionOf(entry, root).test(text))) {
    const path = entry.replace(/\/$/, "");
    const isThere = await Deno.lstat(join(dir, path)).then(() => true, () => false);
    if (isThere || !isFree(path, entries) || context.config.sandbox.read.includes(join(root, path))) continue;
    const needs = `it needs ${escapeName(entry)}, which git ignores`;
    const orAdd = `; if it belongs in the repository, run \`git add -f ${
      shellQuote(escapeName(`./${path}`))
    }\``;
    if (OUTPUT_FOLDERS.includes(posix.basename(path)) || /\.(?:so|node|o|a|jar)$/.test(path)) {
      const build = await buildScript(files);
      return `${needs} and which must be built from the checkout; ${
        setupLines(context, build ? `npm run ${build}` : "YOUR BUILD COMMAND")
      }${build ? "" : orAdd}`;
    }
    const caution = isCredentialFile(path)
      ? "if the tested code may read it"
      : "if it is not made from the source";
    return `${needs}; have \`setup\` under [checks] make it or, ${caution}, ${
      readLines(context, join(root, path))
    }${isCredentialFile(path) ? "" : orAdd}`;
  }
  return undefined;
}

/** Matches a path as loaders print it: whole, relative with no extension, or as a Python or Rust module. */
function mentionOf(entry: string, root: string): RegExp {
  const { dir, base, name, ext } = posix.parse(entry);
  const [path, stem] = [literal(entry.replace(/\/$/, "")), literal(name.split(".")[0] || base)];
  const forms = [`(?:${literal(root)}/|\\./|[\\s"'\`])${path}(?![\\w.-]*\\w)`];
  if (!entry.endsWith("/")) forms.push(`[\\s"'\`/]${literal(base)}(?![\\w-])`);
  forms.push(`["'](?:\\.\\.?/)+(?:[\\w-]+/)*${stem}["'/]`);
  if (/^(?:\.py|\.so|\.rs|\.rb|)$/.test(ext)) {
    forms.push(`(?:module(?: named)?|import name|such file --) ["'\`]?(?:\\S*[./])?${stem}\\b(?![./])`);
  }
  // Go compiles a whole folder, and only misses the names that the file declares.
  if (ext === ".go") forms.push(`^(?:\\./)?${dir && `${literal(dir)}/`}\\w+\\.go:[\\d:]+ undefined: `);
  return new RegExp(forms.join("|"), "m");
}
