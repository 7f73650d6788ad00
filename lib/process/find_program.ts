import { join, resolve } from "node:path";

/** The absolute path that a shell with this PATH would run for `name`. Links are not followed. */
export function findProgram(name: string, path = ""): string | undefined {
  const candidates = name.includes("/")
    ? [resolve(name)]
    : path.split(":").filter((folder) => folder.startsWith("/")).map((folder) => join(folder, name));
  return candidates.find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    const { isFile, mode } = Deno.statSync(path);
    return isFile && ((mode ?? 0) & 0o111) !== 0;
  } catch {
    return false;
  }
}
