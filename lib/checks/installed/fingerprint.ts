import { join } from "node:path";
import { findProgram } from "../../process/find_program.ts";
import type { Environment } from "../../process/host.ts";
import type { Context } from "../../workspace/context.ts";
import { activeWithin, enclosingPackages, findDependencies } from "../../workspace/dependencies.ts";
import { carriedFiles, listIgnored } from "../../workspace/ignored_files.ts";
import { poetryEnvironment } from "../../workspace/python_environment.ts";

const TOOLCHAINS = [
  "node",
  "deno",
  "bun",
  "python3",
  "pytest",
  "go",
  "cargo",
  "java",
  "mvn",
  "gradle",
  "ruby",
  "cmake",
  "cc",
];

/** Folders on the way down to packages, and those that tools write while they run. */
const HOLDS_PACKAGES = /^(?:@.+|lib|python[\d.]+t?|site-packages)$/;
const LEADS_TO_PACKAGES = /^(?:lib|versions|ruby|gems|(?:python)?\d[\d.]*t?)$/;
const LISTS_PACKAGES = /^(?:(?:site|dist)-packages|specifications)$/;
const MAX_DEPTH = 6;
const SCRATCH = /^(?:\.cache|\.vite.*|\.tmp|__pycache__)$/;

/** Differs once a package or a toolchain has been installed, removed or replaced, or another environment or time zone chosen. No package's files are read. */
export async function installedFingerprint(context: Context): Promise<string[]> {
  const { host, repository } = context;
  const programs = TOOLCHAINS.flatMap((name) => findProgram(name, host.env.PATH) ?? []);
  const ignored = await listIgnored(context);
  const carried = (await carriedFiles(context, ignored)).map((path) => join(repository.root, path));
  const folders = (await findDependencies(context, ignored)).map((folder) => join(repository.root, folder));
  const poetry = await poetryEnvironment(host.env, repository.root);
  folders.push(...poetry ? [poetry] : [], ...await enclosingPackages(context));
  const packages = (await Promise.all(folders.map(packagesIn))).flat();
  const stamps = await Promise.all([...programs, ...packages, ...carried].map(async (path) => {
    const found = await Deno.stat(path).catch(() => undefined);
    // A link to a workspace package leads into the user's source, which has no part in a checkout.
    const isSource = found?.isDirectory && (await Deno.lstat(path)).isSymlink;
    return isSource
      ? `${path} ${await Deno.readLink(path)}`
      : `${path} ${found?.ino} ${Number(found?.mtime)}`;
  }));
  const active = activeWithin(host.env, repository.root).filter((folder) => folder !== ".venv");
  return [...stamps, ...active, ...host.env.TZ ? [host.env.TZ] : []];
}

/** The same for packages that lie with a toolchain, as in an activated environment, and not with the project. */
export async function sharedPackages({ PATH, HOME = "/" }: Environment): Promise<string[]> {
  const programs = ["python3", "python", "pytest", "ruby"].flatMap((name) => findProgram(name, PATH) ?? []);
  const prefixes = new Set([
    ...programs.map((path) => join(path, "../..")),
    "/usr/local",
    "/var",
    join(HOME, ".local"),
  ]);
  const folders = await Promise.all([...prefixes].map((prefix) => packageFolders(prefix)));
  return await Promise.all(
    folders.flat().sort().map(async (path) =>
      `${path} ${Number((await Deno.stat(path).catch(() => undefined))?.mtime)}`
    ),
  );
}

/** An install adds or removes an entry in one of these, which changes its time. */
async function packageFolders(folder: string, depth = 0): Promise<string[]> {
  const entries = depth > MAX_DEPTH ? [] : await Array.fromAsync(Deno.readDir(folder)).catch(() => []);
  const found = entries.filter(({ isDirectory }) => isDirectory).map(({ name }) =>
    LISTS_PACKAGES.test(name)
      ? [join(folder, name)]
      : LEADS_TO_PACKAGES.test(name)
      ? packageFolders(join(folder, name), depth + 1)
      : []
  );
  return (await Promise.all(found)).flat();
}

async function packagesIn(folder: string): Promise<string[]> {
  const entries = await Array.fromAsync(Deno.readDir(folder)).catch(() => []);
  const found = entries.filter(({ name }) => !SCRATCH.test(name)).map(({ name, isDirectory }) =>
    isDirectory && HOLDS_PACKAGES.test(name) ? packagesIn(join(folder, name)) : [join(folder, name)]
  );
  return (await Promise.all(found)).flat().sort();
}
