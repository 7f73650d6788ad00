// Files that steer a linter or a type checker only by what they hold.
import { basename, dirname, join } from "node:path";
import { matcher } from "../../core/globs.ts";
import type { FileChange, TreeObject } from "../../git/store.ts";
import { isTestPath, languageOf } from "../../languages/paths.ts";
import { textOf } from "../sections.ts";
import type { TreeFiles } from "../tree_files.ts";

/** Whether a JSON file is one that others of the base, as a tsconfig.json, name in `extends`. */
export async function isExtended(base: TreeFiles, path: string): Promise<boolean> {
  if (!path.endsWith(".json") || basename(path) === "package.json" || isTestPath(path)) return false;
  return (await base.grep('"extends" *:.*', "*.json")).some(({ path: from, match }) =>
    (match.match(/[\w@./-]+\/[\w.-]+/g) ?? []).map((name) => name.replace(/(?:\.json)?$/, ".json")).some((
      name,
    ) =>
      // A workspace's package is named, and not its folder.
      name.startsWith(".")
        ? join(dirname(from), name) === path
        : path.endsWith(`/${name.split("/").slice(-2).join("/")}`)
    )
  );
}

/** Many linters pass over what these files name, even if git tracks it. */
export async function ignoresTrackedCode(
  base: TreeFiles,
  file: FileChange,
  files: readonly FileChange[],
): Promise<boolean> {
  if (!/^\.(?:git)?ignore$/.test(basename(file.path)) || !file.after) return false;
  const ignoredBy = async (version: TreeObject | null): Promise<(path: string) => boolean> => {
    const lines = (await textOf(base.store, version)).split("\n").map((line) => line.trim());
    const ignored = naming(dirname(file.path), lines.filter((line) => /^[^!#]/.test(line)));
    const kept = naming(
      dirname(file.path),
      lines.filter((line) => /^!./.test(line)).map((line) => line.slice(1)),
    );
    return (path) => ignored(path) && !kept(path);
  };
  const [was, is] = [await ignoredBy(file.before), await ignoredBy(file.after)];
  const changed = new Set(files.map(({ path }) => path));
  const tracked = [
    ...base.paths.filter((path) => !changed.has(path)),
    ...files.filter(({ after }) => after).map(({ path }) => path),
  ];
  return tracked.some((path) => languageOf(path) && is(path) && !was(path));
}

function naming(folder: string, patterns: readonly string[]): (path: string) => boolean {
  const globs = patterns.map((line) => line.replace(/\/$/, "")).filter(Boolean).map((line) =>
    join(folder, line.includes("/") ? "" : "**", line)
  );
  return matcher(globs.flatMap((glob) => [glob, `${glob}/**`]));
}
