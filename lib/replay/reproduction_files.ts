import { Buffer } from "node:buffer";
import { basename, dirname, join } from "node:path";
import type { Seen } from "../checks/project.ts";
import type { Reproduction } from "../core/finding.ts";
import { treePath } from "../core/paths.ts";
import { escapeName, plainText } from "../core/plain_text.ts";
import { byteSize, shellQuote } from "../core/wording.ts";
import { isTestPath, languageOf } from "../languages/paths.ts";
import { unlessMissing } from "../process/files.ts";
import type { RealCheckout } from "../workspace/real_checkout.ts";

const MAX_FILES = 50;
const MAX_PATH_BYTES = 255;
const MAX_BYTES = 4 * 1024 ** 2;
const MAX_COMMAND_BYTES = 64 * 1024;
const BUILT = /(?:^|[/._-])(?:dist|build|out|gen|generated|bundle|min)[/._-]/;

/** Why nox will not run a reproduction on any tree. */
export function malformed({ files, command, expect }: Reproduction): string | undefined {
  if (plainText(expect).trim() === "") return "`expect` is empty, so any failure would match";
  const problem = commandProblem(command);
  if (problem) return problem;
  const size = files.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0);
  if (files.length > MAX_FILES || size > MAX_BYTES) {
    return `it has more than ${MAX_FILES} files or ${byteSize(MAX_BYTES)}`;
  }
  const outside = files.find(({ path }) => treePath(path) === undefined);
  if (outside) return `${escapeName(outside.path)} is outside the tree`;
  const isLong = (path: string): boolean => Buffer.byteLength(path) > MAX_PATH_BYTES;
  if (files.some(({ path }) => isLong(path))) return `a path is over ${byteSize(MAX_PATH_BYTES)}`;
  const paths = files.map(({ path }) => `${treePath(path)}/`);
  const twice = files.find((_, at) =>
    paths.some((other, index) => index !== at && other.startsWith(paths[at] ?? ""))
  );
  return twice && `${escapeName(twice.path)} is named twice`;
}

export function commandProblem(command: string): string | undefined {
  if (command.trim() === "" || command.includes("\0")) return "its command is empty or holds a NUL";
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
    return `its command is over ${byteSize(MAX_COMMAND_BYTES)}`;
  }
  return undefined;
}

/** Why the files may not be added to this checkout: each must be new unless `mayReplace`, and reached through no link. */
export async function collision(
  { dir, dependencies }: RealCheckout,
  { files }: Reproduction,
  mayReplace: boolean,
): Promise<string | undefined> {
  for (const path of files.map(({ path }) => treePath(path) ?? "")) {
    const parts = path.split("/");
    for (let depth = 1; depth <= parts.length; depth++) {
      const step = parts.slice(0, depth).join("/");
      if (dependencies.includes(step)) return `${escapeName(path)} is inside the installed dependencies`;
      const found = await unlessMissing(Deno.lstat(join(dir, step)));
      if (found?.isFile && step === path && mayReplace) continue;
      if (found && step === path) return `${escapeName(path)} would replace an existing file`;
      if (found && !found.isDirectory) {
        return `${escapeName(path)} goes through ${escapeName(step)}, which is a ${
          found.isSymlink ? "link" : "file"
        }`;
      }
    }
  }
  return undefined;
}

/** The source files that a reproduction spells out, and so could rewrite. Its build may rewrite what is built. */
export function namedSources({ entries }: RealCheckout, { command, files }: Reproduction): string[] {
  const names = new Set(
    [command, ...files.map(({ content }) => content)].join(" ").split(/[^\p{L}\p{N}_.-]+/u),
  );
  const named = entries.map(({ path }) => path).filter((path) => names.has(basename(path)));
  return named.filter((path) => languageOf(path) && !isTestPath(path) && !BUILT.test(path)).slice(
    0,
    MAX_FILES,
  );
}

/** Leaves the files in the command's home, and returns the shell line that copies them into its checkout. */
export async function stageFiles({ files }: Reproduction, { home, homeInside }: Seen): Promise<string> {
  if (files.length === 0) return "";
  for (const { path, content } of files) {
    const staged = join(home, "reproduction", treePath(path) ?? "");
    await Deno.mkdir(dirname(staged), { recursive: true });
    await Deno.writeTextFile(staged, content, { mode: content.startsWith("#!") ? 0o755 : 0o644 });
  }
  return `cp -R ${shellQuote(join(homeInside, "reproduction"))}/. . || exit`;
}
