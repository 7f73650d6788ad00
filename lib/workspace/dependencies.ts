import { basename, dirname, join, relative } from "node:path";
import { holds } from "../core/paths.ts";
import { linksToMainPackages, mainPackages } from "../git/working_tree.ts";
import type { Environment } from "../process/host.ts";
import type { Context } from "./context.ts";
import { covers, listIgnored } from "./ignored_files.ts";

/** Where package managers install. Build output is not here: it was made from other source than the checkout's. */
const DEPENDENCY_FOLDER =
  /(?:^|\/)(?:node_modules|bower_components|jspm_packages|vendor|vendor\/bundle|__pypackages__|\.tox|[^/]+\.egg-info|\.yarn\/(?:cache|unplugged))$/;

/** The environment in which pixi runs a command that names none. */
export const PIXI_DEFAULT = ".pixi/envs/default";

/** The ignored folders of installed dependencies, at any depth, relative to the repository and sorted. */
export async function findDependencies(context: Context, ignored?: readonly string[]): Promise<string[]> {
  const { host, repository } = context;
  const listed = ignored ?? await listIgnored(context);
  // A virtual environment ignores itself from within, so git may list its files in place of the folder.
  const candidates = listed.flatMap((path) => {
    if (path.startsWith(".tox/")) return [".tox"];
    if (path === ".yarn/") return [".yarn/cache", ".yarn/unplugged"];
    if (basename(path) === "pyvenv.cfg") return path.includes("/") ? [join(path, "..")] : [];
    return path.endsWith("/") || DEPENDENCY_FOLDER.test(path) ? [path.replace(/\/$/, "")] : [];
  });
  const nested = [...activeWithin(host.env, repository.root), PIXI_DEFAULT];
  candidates.push(...nested.filter((path) => listed.some((entry) => covers(entry, path))));
  if (await linksToMainPackages(repository)) candidates.push("node_modules");
  const found: string[] = [];
  for (const path of [...new Set(candidates)].sort()) {
    if (found.some((folder) => path.startsWith(`${folder}/`))) continue;
    const folder = join(repository.root, path);
    const holdsPackages = DEPENDENCY_FOLDER.test(path)
      ? (await Deno.stat(folder).catch(() => undefined))?.isDirectory
      : await isVirtualEnvironment(folder);
    if (holdsPackages) found.push(path);
  }
  return found;
}

/** The activated environments that lie within a folder, relative to that. */
export function activeWithin({ VIRTUAL_ENV, CONDA_PREFIX }: Environment, folder: string): string[] {
  return [VIRTUAL_ENV, CONDA_PREFIX].flatMap((active) =>
    active && active !== folder && holds(folder, active) ? [relative(folder, active)] : []
  );
}

/** The packages that Node.js finds from a worktree inside the main one. Unconfined, their links would lead to that one's source. */
export async function enclosingPackages({ repository, sandbox }: Context): Promise<string[]> {
  const folder = sandbox.abilities.replacesRepository ? await mainPackages(repository) : undefined;
  return folder && holds(dirname(folder), repository.root) ? [folder] : [];
}

/** Python's own kind, or conda's. */
export async function isVirtualEnvironment(folder: string): Promise<boolean> {
  const marks = ["pyvenv.cfg", "conda-meta"].map((name) => Deno.lstat(join(folder, name)));
  return (await Promise.allSettled(marks)).some(({ status }) => status === "fulfilled");
}
