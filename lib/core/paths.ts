import { isAbsolute, posix, relative } from "node:path";

/** Whether `path` is `folder` or below it, by name alone. */
export function isWithin(folder: string, path: string): boolean {
  const rest = relative(folder, path);
  return rest !== ".." && !rest.startsWith("../") && !isAbsolute(rest);
}

/** `isWithin` for two paths in normal form, both absolute or both relative. It is cheap enough for long lists. */
export function holds(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** The normal form of a relative path that stays inside its tree and out of `.git`, or else undefined. */
export function treePath(path: string): string | undefined {
  const normal = posix.normalize(path);
  const leaves = normal.split("/").some((part) => ["", ".", "..", ".git"].includes(part.toLowerCase()));
  return leaves || path.includes("\0") ? undefined : normal;
}
