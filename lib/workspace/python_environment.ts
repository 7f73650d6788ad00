import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Environment } from "../process/host.ts";
import { activeWithin, isVirtualEnvironment, PIXI_DEFAULT } from "./dependencies.ts";

/** The virtual environment in a project's folder, or else the one that Poetry keeps for it elsewhere. */
export async function pythonEnvironment(env: Environment, project: string): Promise<string | undefined> {
  const [own] = await environmentsIn(env, project);
  return own ? join(project, own) : await poetryEnvironment(env, project);
}

/** Relative to the project: the active one first, then `.venv`. */
export async function environmentsIn(env: Environment, project: string): Promise<string[]> {
  const found: string[] = [];
  for (
    const name of new Set([...activeWithin(env, project), ".venv", PIXI_DEFAULT, ...await foldersIn(project)])
  ) {
    if (await isVirtualEnvironment(join(project, name))) found.push(name);
  }
  return found;
}

/** Poetry names an environment after a hash of the project's path. Of several, that of the newest Python is taken. */
export async function poetryEnvironment(env: Environment, project: string): Promise<string | undefined> {
  const caches = Deno.build.os === "darwin" ? "Library/Caches" : ".cache";
  const cache = env.POETRY_CACHE_DIR ?? join(env.XDG_CACHE_HOME ?? join(env.HOME ?? "/", caches), "pypoetry");
  const parent = env.POETRY_VIRTUALENVS_PATH ?? join(cache, "virtualenvs");
  const hash = createHash("sha256").update(project).digest("base64url").slice(0, 8);
  const own = (await foldersIn(parent)).filter((name) => name.includes(`-${hash}-py`));
  return own.length > 0 && parent.startsWith("/") ? join(parent, own.at(-1) ?? "") : undefined;
}

async function foldersIn(folder: string): Promise<string[]> {
  const entries = await Array.fromAsync(Deno.readDir(folder)).catch(() => []);
  return entries.filter(({ isFile }) => !isFile).map(({ name }) => name)
    .sort((a, b) => padded(a) < padded(b) ? -1 : 1);
}

/** So that 3.9 sorts before 3.10. A collator would do, but the first one takes 9 ms to make. */
function padded(name: string): string {
  return name.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(8, "0"));
}
