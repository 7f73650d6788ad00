import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isExample } from "../../lib/languages/paths.ts";
import { removeTree } from "../../lib/process/files.ts";
import type { MutantResult } from "../../lib/verify/evidence/evidence.ts";
import { start } from "../../tests/support/scratch.ts";
import { type Benchmark, sideBySide, succeeding } from "./benchmark.ts";
import { Subject } from "./verify.ts";

const SOURCE = /^(?!.*(?:\btests?\b|\.spec\.|\.d\.ts$)).*\.[cm]?[jt]s$/;
const RUNNERS = ["mocha", "jest", "vitest"];
const SCRATCH = "stryker-tmp";

interface StrykerReport {
  files: Record<string, { mutants: { status: string; location: { start: { line: number } } }[] }>;
}

/** The source lines that the last commit adds or edits, as Stryker's `--mutate` takes them. */
async function changedRanges(cwd: string): Promise<string[]> {
  const { stdout } = await succeeding(start(["git", "diff", "--unified=0", "HEAD~", "HEAD"], { cwd }).done);
  return stdout.split(/^\+\+\+ b\//m).slice(1).flatMap((patch) => {
    const path = patch.slice(0, patch.indexOf("\n"));
    return [...patch.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)].filter(([, , length]) =>
      length !== "0" && SOURCE.test(path) && !isExample(path)
    )
      .map(([, first, length = 1]) => `${path}:${first}-${Number(first) + Number(length) - 1}`);
  });
}

/** The files that the project's own command has mocha load, which Stryker does not look for there. */
function mochaOptions(command: string): { require: string[]; spec: string[] } {
  const words = command.split(" ");
  const isRequired = (_: string, at: number): boolean => words[at - 1] === "--require";
  const folders = words.filter((word) => word.endsWith("/"));
  return { require: words.filter(isRequired), spec: folders.map((folder) => `${folder}*.js`) };
}

export const mutate: Benchmark = {
  name: "mutate",
  about:
    "verify --mutate against Stryker on the same lines; needs a --repo that has Stryker, and uses its mocha, jest or vitest plugin if that is there",
  rounds: 3,
  needsRepo: true,
  async measure({ repo, rounds }) {
    using subject = new Subject(repo);
    const { cwd, state } = subject;
    const test: string = JSON.parse(Deno.readTextFileSync(join(cwd, "package.json"))).scripts?.test ?? "";
    const runner =
      RUNNERS.find((name) => existsSync(join(cwd, `node_modules/@stryker-mutator/${name}-runner`))) ??
        "command";
    const [settings, fileName] = [`${state}.stryker.json`, `${state}.report.json`];
    const options = {
      testRunner: runner,
      mutate: await changedRanges(cwd),
      reporters: ["json"],
      // Its default starts with a dot, and a web server refuses to send files from such a folder.
      tempDirName: SCRATCH,
      mochaOptions: runner === "mocha" ? mochaOptions(test) : undefined,
      jsonReporter: { fileName },
    };
    Deno.writeTextFileSync(settings, JSON.stringify(options));
    let ours: MutantResult[] = [];
    const figure = await sideBySide(rounds, 0.5, {
      label: "nox",
      async run(): Promise<void> {
        await removeTree(state);
        ours = (await subject.verify("HEAD", "--mutate")).mutants?.results ?? [];
      },
    }, { label: `Stryker (${runner})`, run: () => subject.shell(`stryker run ${settings}`) });
    await removeTree(join(cwd, SCRATCH));

    const report: StrykerReport = JSON.parse(Deno.readTextFileSync(fileName));
    const theirs = Object.entries(report.files).flatMap(([file, { mutants }]) =>
      mutants.map(({ status, location }) => ({ status, place: `${file}:${location.start.line}` }))
    );
    assert.ok(ours.length > 0 && theirs.length > 0, "the commit has no line to mutate");
    const weak = (places: string[]): string => [...new Set(places)].sort().join(" ") || "none";
    const lines = [
      `nox: ${ours.length} mutants, survivors at ${
        weak(ours.filter(({ outcome }) => outcome === "survived").map(({ file, line }) => `${file}:${line}`))
      }`,
      `Stryker: ${theirs.length} mutants, survivors at ${
        weak(theirs.filter(({ status }) => status === "Survived").map(({ place }) => place))
      }`,
    ];
    return { ...figure, detail: [figure.detail, ...lines].join("\n    ") };
  },
};
