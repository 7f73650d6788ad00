import { Buffer } from "node:buffer";
import { join, posix } from "node:path";
// @ts-types="@types/semver"
import semver from "semver";
import * as z from "zod";
import type { FileChange, Store, TreeObject } from "../../git/store.ts";
import { editsSections, parseManifest } from "../sections.ts";

const MAX_BYTES = 32 * 1024 ** 2;
const MAX_PACKAGES = 2000;
const RANGES = z.record(z.string(), z.string()).default({});
const MANIFEST = z.object({ dependencies: RANGES, devDependencies: RANGES, optionalDependencies: RANGES });
const LOCKFILE = z.object({
  packages: z.record(
    z.string(),
    z.object({ version: z.string().optional(), optional: z.boolean().optional() }),
  ),
});
/** They steer packages that the manifest does not name. */
const OVERRIDES = /^(?:overrides|resolutions|pnpm)$/;

type Want = { range: string; optional: boolean };
/** By a package's name, or by its folder in a lockfile. */
type Wanted = Map<string, Want>;

/** A package whose range an edit changes, and the version that is installed. */
interface Edited {
  name: string;
  before: Want | undefined;
  after: Want | undefined;
  version: string | undefined;
}

/** Whether `node_modules` already holds what an edit of npm's manifest or lockfile asks for, and nothing that it drops. */
export async function holdsNodePackages(root: string, store: Store, file: FileChange): Promise<boolean> {
  const { base, dir } = posix.parse(file.path);
  if (base === "pnpm-lock.yaml") return await isPnpmLock(join(root, dir), store, file);
  if (base === "package.json" && await editsSections(store, file, OVERRIDES)) return false;
  return (await editedPackages(root, store, file))?.every(({ after, version }) =>
    version === undefined ? !after || after.optional : after && semver.satisfies(version, after.range)
  ) ?? false;
}

/** The packages that are installed in the version that an edit asks for, and that the old file rules out. */
export async function replacedNodePackages(root: string, store: Store, file: FileChange): Promise<string[]> {
  return (await editedPackages(root, store, file) ?? []).filter(({ before, after, version }) =>
    before && after && version && semver.satisfies(version, after.range) &&
    !semver.satisfies(version, before.range)
  ).map(({ name }) => name.replace(/^.*node_modules\//s, ""));
}

async function editedPackages(root: string, store: Store, file: FileChange): Promise<Edited[] | undefined> {
  const { base, dir } = posix.parse(file.path);
  const isLock = base === "package-lock.json";
  if (!isLock && base !== "package.json") return undefined;
  const read = async (side: TreeObject | null): Promise<Wanted | undefined> =>
    side
      ? (isLock ? locked : declared)(
        parseManifest(base, await store.readBlob(side.id, MAX_BYTES + 1), MAX_BYTES),
      )
      : new Map();
  const [before, after] = await Promise.all([read(file.before), read(file.after)]);
  if (!before || !after) return undefined;
  const names = [...new Set([...before.keys(), ...after.keys()])].filter((name) =>
    before.get(name)?.range !== after.get(name)?.range
  );
  if (names.length > MAX_PACKAGES) return undefined;
  return await Array.fromAsync(names, async (name) => ({
    name,
    before: before.get(name),
    after: after.get(name),
    version: await (isLock ? versionAt(join(root, dir, name)) : nearestVersion(root, dir, name)),
  }));
}

/** pnpm keeps a copy of the lockfile that it installed from. */
async function isPnpmLock(folder: string, store: Store, { after }: FileChange): Promise<boolean> {
  const installed = await readSmall(join(folder, "node_modules/.pnpm/lock.yaml"));
  return after !== null && installed !== undefined &&
    Buffer.compare(installed, await store.readBlob(after.id, MAX_BYTES + 1)) === 0;
}

async function readSmall(path: string): Promise<Uint8Array | undefined> {
  const isFile = await Deno.stat(path).then(({ isFile, size }) => isFile && size <= MAX_BYTES, () => false);
  return isFile ? await Deno.readFile(path) : undefined;
}

function declared(manifest: unknown): Wanted | undefined {
  const { data } = MANIFEST.safeParse(manifest);
  return data && new Map(
    Object.entries(data).flatMap(([section, ranges]) =>
      Object.entries(ranges).map((
        [name, range],
      ) => [name, { range, optional: section === "optionalDependencies" }])
    ),
  );
}

function locked(lockfile: unknown): Wanted | undefined {
  const { data } = LOCKFILE.safeParse(lockfile);
  return data && new Map(
    Object.entries(data.packages).flatMap(([folder, { version, optional = false }]) =>
      version !== undefined && folder.includes("node_modules/")
        ? [[folder, { range: version, optional }]]
        : []
    ),
  );
}

/** As Node.js looks for a package: beside the manifest, and then in each folder above it. */
async function nearestVersion(root: string, folder: string, name: string): Promise<string | undefined> {
  const version = await versionAt(join(root, folder, "node_modules", name));
  return version ?? (folder === "" ? undefined : await nearestVersion(root, posix.parse(folder).dir, name));
}

async function versionAt(folder: string): Promise<string | undefined> {
  const path = join(folder, "package.json");
  const bytes = await readSmall(path);
  const manifest = bytes && parseManifest(path, bytes);
  return z.object({ version: z.string() }).safeParse(manifest).data?.version;
}
