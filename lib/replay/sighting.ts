import { join } from "node:path";
import type { Project } from "../checks/project.ts";
import type { CommandRun } from "../checks/results.ts";
import type { Reproduction } from "../core/finding.ts";
import { plainText } from "../core/plain_text.ts";
import { shellQuote } from "../core/wording.ts";
import type { Store } from "../git/store.ts";
import { unlessMissing } from "../process/files.ts";
import { type Appearance, appearanceOf } from "./printed/printed.ts";
import { TextWatch } from "./printed/text_watch.ts";
import { stageFiles } from "./reproduction_files.ts";

const EDITED = ".nox-edited";
const MAX_SOURCES = 20;
const MAX_SOURCE_BYTES = 1024 ** 2;

/** Data, such as a log or a fixture, is left out: a program may well print that line for line. */
const NOT_SOURCE = /\.(?:txt|md|rst|log|out|snap|golden|csv|tsv|json|ya?ml|toml|ini|xml|html)$/i;

/** `shows` is a failure that printed `expect`. `differs` is two runs that did not agree, and `edits` one that rewrote a guarded file. */
export interface Sighting {
  kind: "passes" | "shows" | "fails" | "stopped" | "differs" | "edits";
  run: CommandRun;
  expect: Appearance;
}

export async function runTwice(
  store: Store,
  project: Project,
  reproduction: Reproduction,
  guarded: readonly string[] = [],
): Promise<Sighting> {
  const first = await runOnce(store, project, reproduction, guarded);
  if (first.kind === "stopped" || first.kind === "edits") return first;
  const second = await runOnce(store, project, reproduction, []);
  return second.kind === first.kind
    ? first
    : { ...first.kind === "passes" ? second : first, kind: "differs" };
}

async function runOnce(
  store: Store,
  project: Project,
  reproduction: Reproduction,
  guarded: readonly string[],
): Promise<Sighting> {
  const { command, files } = reproduction;
  const watch = new TextWatch(plainText(reproduction.expect).trim());
  // What the command writes is gone once it ends, so the files are compared beside it.
  const sums = `$(cksum -- ${guarded.map(shellQuote).join(" ")} </dev/null 2>&1)`;
  let hasEdited = false;
  const run = await project.run(command, {
    writes: "discard",
    prepare: async (seen) =>
      `${await stageFiles(reproduction, seen)}\n${guarded.length > 0 ? `sums=${sums}` : ""}`,
    ...guarded.length > 0 && {
      afterwards: ({ homeInside }) =>
        `[ "$sums" = "${sums}" ] || mkdir ${shellQuote(join(homeInside, EDITED))}`,
      collect: async ({ home }) =>
        void (hasEdited = await unlessMissing(Deno.lstat(join(home, EDITED))) !== undefined),
    },
    onOutput: watch.add,
  });
  if (run.status === "timed-out" || run.status === "broken") {
    return { kind: "stopped", run, expect: "absent" };
  }
  if (hasEdited && run.status !== "passed") return { kind: "edits", run, expect: "absent" };
  const excerpts = watch.end();
  const expect = appearanceOf({
    expect: watch.wanted,
    excerpts,
    output: run.output,
    own: [
      command,
      ...files.filter(({ path, content }) => !NOT_SOURCE.test(path) || /^ *>>> /m.test(content)).map((
        { content },
      ) => content),
    ],
    project: excerpts.length > 0 ? await sourcesHolding(store, project.checkout.tree, watch.wanted, run) : [],
  });
  const isThere = expect === "printed" || expect === "generic";
  return { kind: run.status === "passed" ? "passes" : isThere ? "shows" : "fails", run, expect };
}

/** A trace names the file that it quotes, so those that the output names come first. */
async function sourcesHolding(
  store: Store,
  tree: string,
  text: string,
  { output }: CommandRun,
): Promise<string[]> {
  const start = text.split("\n", 1)[0]?.slice(0, 200).toWellFormed() ?? "";
  const found = await store.git.optional(["grep", "-z", "-l", "-I", "-F", "-e", start, tree]) ?? "";
  const isNamed = (path: string): number => Number(output.includes(path.slice(path.lastIndexOf("/") + 1)));
  const paths = found.split("\0").map((place) => place.slice(tree.length + 1))
    .filter((path) => /\.\w+$/.test(path) && !NOT_SOURCE.test(path))
    .sort((a, b) => isNamed(b) - isNamed(a)).slice(0, MAX_SOURCES);
  const sources: string[] = [];
  for (const path of paths) {
    sources.push(new TextDecoder().decode(await store.readFile(tree, path, MAX_SOURCE_BYTES)));
  }
  return sources;
}
