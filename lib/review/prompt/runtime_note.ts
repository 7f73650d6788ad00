import { join } from "node:path";
import type { Change } from "../../git/change.ts";
import { findProgram } from "../../process/find_program.ts";
import type { Context } from "../../workspace/context.ts";

/** The programs with which a reviewer would run a kind of file. */
const RUNTIMES: [RegExp, string[]][] = [
  [/\.py$/, ["python3", "python", "pytest"]],
  [/\.[cm]?[jt]sx?$/, ["node", "deno", "bun"]],
  [/\.[cm]?tsx?$/, ["tsx", "tsc"]],
  [/\.go$/, ["go"]],
  [/\.rs$/, ["cargo", "rustc"]],
  [/\.(?:java|kt)$/, ["java", "javac", "mvn", "gradle"]],
  [/\.rb$/, ["ruby"]],
  [/\.php$/, ["php"]],
  [/\.(?:c|cc|cpp|h|hpp)$/, ["cc", "c++", "make"]],
  [/\.(?:ba)?sh$/, ["bash"]],
];

/** Room for `runtimeNote`, which differs between machines. */
export const RUNTIME_NOTE_BYTES = 256;

/** Which of the programs that suit the changed files a reproduction can count on. */
export function runtimeNote({ host, repository }: Context, { files }: Change): string {
  const own = [".venv/bin", "node_modules/.bin"].map((folder) => join(repository.root, folder));
  const path = [...own, host.env.PATH].join(":");
  const wanted = RUNTIMES.flatMap(([name, programs]) =>
    files.some(({ path }) => name.test(path)) ? programs : []
  );
  const { here = [], absent = [] } = Object.groupBy(
    wanted,
    (name) => findProgram(name, path) ? "here" : "absent",
  );
  return `\n\nWhere nox runs commands, PATH has: ${["sh", ...here].join(", ")}.${
    absent.length > 0 ? ` It lacks: ${absent.join(", ")}.` : ""
  }`;
}
