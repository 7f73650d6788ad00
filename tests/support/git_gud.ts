// `git gud`, installed for a scratch user as it is for a real one.
import { join } from "node:path";
import { NOX, ROOT } from "./scratch.ts";

/** Puts the shim and nox on the user's PATH. Returns a function that runs a shell line in the repository. */
export function installGitGud(scratch) {
  const folder = join(scratch.dir, "bin");
  Deno.mkdirSync(folder, { recursive: true });
  Deno.copyFileSync(join(ROOT, "scripts/git-gud"), join(folder, "git-gud"));
  Deno.symlinkSync(NOX, join(folder, "nox"));
  scratch.env.PATH = `${folder}:${scratch.env.PATH}`;
  return (line, options) => scratch.start(["sh", "-ec", line], options).done;
}
