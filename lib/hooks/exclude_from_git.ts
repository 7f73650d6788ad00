import { join, relative } from "node:path";
import type { Repository } from "../git/repository.ts";
import { unlessMissing, writeAtomically } from "../process/files.ts";
import { readUserBytes } from "../process/read_user_file.ts";

const MAX_EXCLUDE_BYTES = 16 * 1024 ** 2;

/**
 * Keeps a personal file out of `git status`, and so out of reviews, through the clone's own exclude list.
 * The entry follows the file: it goes when the file has gone.
 */
export async function excludeFromGit({ root, commonDir }: Repository, path: string): Promise<void> {
  const usual = join(commonDir, "info/exclude");
  const list = await unlessMissing(Deno.realPath(usual)) ?? usual;
  const entry = `\n# added by nox\n/${relative(root, path)}\n`;
  const bytes = await unlessMissing(Deno.stat(list)) &&
    await readUserBytes("git's list", list, MAX_EXCLUDE_BYTES);
  const before = new TextDecoder().decode(bytes);
  const after = before.replace(entry, "") + (await unlessMissing(Deno.lstat(path)) ? entry : "");
  if (after !== before) await writeAtomically(list, after, 0o644);
}
