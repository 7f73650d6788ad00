// Files that steer a linter or a type checker only by what they hold.
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { matcher } from "../../core/globs.ts";
import type { FileChange, Store, TreeObject } from "../../git/store.ts";
import { isTestPath, languageOf } from "../../languages/paths.ts";
import { MAX_MANIFEST_BYTES, parseManifest, textOf } from "../sections.ts";
import type { TreeFiles } from "../tree_files.ts";

const compilerSchema = z.object({ compilerOptions: z.unknown() });

/** Whether a JSON file of any name, which a tsconfig.json may extend, has other `compilerOptions` than it had. */
export async function editsCompilerOptions(
  store: Store,
  { path, before, after }: FileChange,
): Promise<boolean> {
  if (!path.endsWith(".json") || isTestPath(path) || !before || !after) return false;
  const optionsIn = async ({ id }: TreeObject): Promise<string | undefined> =>
    JSON.stringify(
      compilerSchema.safeParse(parseManifest(path, await store.readBlob(id, MAX_MANIFEST_BYTES + 1))).data,
    );
  return await optionsIn(before) !== await optionsIn(after);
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
  const globs = patterns.map((line) => line.replace(/\/$/, "")).map((line) =>
    join(folder, line.includes("/") ? "" : "**", line)
  );
  return matcher(globs.flatMap((glob) => [glob, `${glob}/**`]));
}
