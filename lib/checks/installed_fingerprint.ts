import { join } from "node:path";
import { findProgram } from "../process/find_program.ts";
import type { Context } from "../workspace/context.ts";
import { findDependencies } from "../workspace/dependencies.ts";

const TOOLCHAINS = ["node", "deno", "python3", "pytest", "go", "cargo"];

/** Folders on the way down to packages, and those that tools write while they run. */
const HOLDS_PACKAGES = /^(?:@.+|lib|python[\d.]+t?|site-packages)$/;
const SCRATCH = /^(?:\.cache|\.vite.*|\.tmp|__pycache__)$/;

/** Differs once a package or a toolchain has been installed, removed or replaced. No package's files are read. */
export async function installedFingerprint(context: Context): Promise<string[]> {
  const { host, repository } = context;
  const programs = TOOLCHAINS.flatMap((name) => findProgram(name, host.env.PATH) ?? []);
  const folders = (await findDependencies(context)).map((folder) => join(repository.root, folder));
  const packages = (await Promise.all(folders.map(packagesIn))).flat();
  return await Promise.all([...programs, ...packages].map(async (path) => {
    const found = await Deno.stat(path).catch(() => undefined);
    // A link to a workspace package leads into the user's source, which has no part in a checkout.
    const isSource = found?.isDirectory && (await Deno.lstat(path)).isSymlink;
    return isSource
      ? `${path} ${await Deno.readLink(path)}`
      : `${path} ${found?.ino} ${Number(found?.mtime)}`;
  }));
}

async function packagesIn(folder: string): Promise<string[]> {
  const entries = await Array.fromAsync(Deno.readDir(folder)).catch(() => []);
  const found = entries.filter(({ name }) => !SCRATCH.test(name)).map(({ name, isDirectory }) =>
    isDirectory && HOLDS_PACKAGES.test(name) ? packagesIn(join(folder, name)) : [join(folder, name)]
  );
  return (await Promise.all(found)).flat().sort();
}
