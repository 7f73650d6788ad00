import { join } from "node:path";
import { decodeLeniently } from "../../core/decode_text.ts";
import type { FileChange, Store, TreeObject } from "../../git/store.ts";
import { isMetBy, normalized, type Requirements, requirementsIn } from "./python_requirements.ts";

const MAX_BYTES = 32 * 1024 ** 2;

/** Whether a virtual environment already holds what an edit of Python's requirements asks for, and nothing that it drops. */
export async function holdsPythonPackages(
  environment: string,
  store: Store,
  file: FileChange,
): Promise<boolean> {
  const edit = await readEdit(environment, store, file);
  return edit !== undefined && isMetBy(...edit);
}

/** The packages that are installed in the version that an edit asks for, and that the old file rules out. */
export async function replacedPythonPackages(
  environment: string,
  store: Store,
  file: FileChange,
): Promise<string[]> {
  const edit = await readEdit(environment, store, file);
  if (edit === undefined) return [];
  const [before, after, installed, accepts] = edit;
  const verdicts = ({ wanted }: Requirements, name: string, version: string): boolean[] =>
    wanted.filter((each) => each.name === name).map(({ range }) => range === "" || accepts(version, range));
  return [...installed].filter(([name, version]) => {
    const old = verdicts(before, name, version);
    return old.length > 0 && !old.includes(true) && verdicts(after, name, version).includes(true);
  }).map(([name]) => name);
}

async function readEdit(
  environment: string,
  store: Store,
  file: FileChange,
): Promise<Parameters<typeof isMetBy> | undefined> {
  const read = async (side: TreeObject | null): Promise<Requirements | undefined> => {
    const bytes = side ? await store.readBlob(side.id, MAX_BYTES + 1) : new Uint8Array();
    return bytes.length > MAX_BYTES ? undefined : requirementsIn(file.path, decodeLeniently(bytes));
  };
  const [before, after] = await Promise.all([read(file.before), read(file.after)]);
  if (!before || !after) return undefined;
  const { satisfies } = await import("@renovatebot/pep440");
  const accepts = (version: string, range: string): boolean =>
    satisfies(version, range, { prereleases: true });
  return [before, after, await versionsIn(environment), accepts];
}

async function versionsIn(environment: string): Promise<Map<string, string>> {
  const list = (folder: string): Promise<string[]> =>
    Array.fromAsync(Deno.readDir(folder), ({ name }) => name).catch(() => []);
  const versions = new Map<string, string>();
  for (const python of await list(join(environment, "lib"))) {
    for (const entry of await list(join(environment, "lib", python, "site-packages"))) {
      const [, name, version] = /^([^-]+)-([^-]+)\.dist-info$/.exec(entry) ?? [];
      if (name && version) versions.set(normalized(name), version);
    }
  }
  return versions;
}
