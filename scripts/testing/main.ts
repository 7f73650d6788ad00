// scripts/test, once its tools are installed. Its usage is at the top of that script.
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { die, type Options, parseOptions, ROOT } from "./options.ts";
import { type Job, runFile, type Totals } from "./run_file.ts";
import { readTimes, recordTimes, slowestFirst } from "./schedule.ts";
import { filesIn, HEAVY, HEAVY_TIER, standingOf, TIERS } from "./tiers.ts";

const SCRIPT = "dist/nox.js";
const TIMES = "dist/test-seconds.json";
const ON_RECENT_GIT = ["tests/cli/odd_repositories_test.ts"];
/** The script starts the proxy and the bridge, and gets its permissions, in another way than the binary. */
const ON_SCRIPT = ["containment", "network", "permissions"].map((name) =>
  `tests/cli/sandbox/${name}_test.ts`
);
/** Part of the heavy tier. */
const ON_RECENT_RUNNERS = [
  "tests/cli/verify/runners_test.ts",
  "tests/toolchains/reports_test.ts",
  "tests/cli/tasks/runners_test.ts",
  "tests/cli/verify/gates_test.ts",
  "tests/cli/review/proofs_over_time_test.ts",
];
const RECENTLY = " (on recent toolchains)";

async function build(...args: string[]): Promise<boolean> {
  return (await new Deno.Command("scripts/build", { args }).spawn().status).success;
}

/** The program to test, if it is not the binary of this checkout. */
async function otherProgram(options: Options): Promise<string | undefined> {
  const chosen = Deno.env.get("NOX_BIN") || undefined;
  if (chosen || !options.build || await build()) return chosen;
  if (options.strict) Deno.exit(1);
  console.error("\nTesting the script instead.");
  return await build("--script-only") ? SCRIPT : Deno.exit(1);
}

/** The folder of the recent or the heavy toolchains, which are installed on first use. */
async function toolchains(kind: "recent" | "heavy", strict: boolean): Promise<string | undefined> {
  const sources = ["common", "test_tools", "heavy_toolchains"].map((name) =>
    `. scripts/support/${name}.sh; `
  );
  const args = ["-c", `root=$PWD; ${sources.join("")}${kind}_toolchains`];
  const { success, stdout } = await new Deno.Command("bash", { args, stderr: "inherit" }).output();
  if (success) return new TextDecoder().decode(stdout).trimEnd();
  return strict
    ? die(`The ${kind} toolchains could not be installed. That needs micromamba and the package registries.`)
    : undefined;
}

function testFiles(paths: readonly string[]): string[] {
  return filesIn(paths).filter((path) => path.endsWith("_test.ts"));
}

function jobsFor(files: readonly string[], env: Job["env"], note = ""): Job[] {
  return files.map((file) => ({ name: file + note, file, env }));
}

/** Prints the closing lines, and says whether the run passed. */
function summarize(results: readonly Totals[], scriptOnly: boolean): boolean {
  const sorted = results.toSorted((a, b) => b.seconds - a.seconds);
  for (const { seconds, name } of sorted.length > 5 ? sorted.slice(0, 5) : []) {
    console.log(`slow: ${seconds.toFixed().padStart(4)} s  ${name}`);
  }
  if (scriptOnly) console.log("THE COMPILED BINARY WAS NOT TESTED, only the one-file script.");
  for (const { name, failed } of sorted) if (failed > 0) console.log(`FAILED: ${name}`);
  const sum = (key: "passed" | "failed" | "skipped"): number =>
    results.reduce((all, one) => all + one[key], 0);
  const skipped = sum("skipped") > 0 ? `, ${sum("skipped")} skipped` : "";
  console.log(`${sum("passed")} passed, ${sum("failed")} failed${skipped}`);
  return sum("failed") === 0 && sum("passed") > 0;
}

const options = parseOptions(Deno.args);
// Tests spend about a third of their time waiting.
const width = Number(Deno.env.get("NOX_TEST_JOBS") || Math.ceil(1.5 * availableParallelism()));
if (!Number.isInteger(width) || width < 1) die("NOX_TEST_JOBS must be a whole number above zero.");
Deno.chdir(ROOT);
Deno.env.set("PWD", ROOT);

const isFull = options.paths.length === 0;
const standings = new Map(TIERS.map((tier) => [tier, standingOf(tier)]));
const leftOut = TIERS.filter((tier) => isFull && !options.all && !standings.get(tier)?.isDue);
const isWholeTier = isFull ? !leftOut.includes(HEAVY) : options.paths.includes(HEAVY_TIER);
const other = await otherProgram(options);
const NOX_BIN = resolve(other ?? "dist/nox");
const maySkip = NOX_BIN.endsWith(".js") && !options.strict;
const recent = isFull || isWholeTier ? await toolchains("recent", options.strict) : undefined;

const isHeavy = (file: string): boolean => file.startsWith(`${HEAVY_TIER}/`);
const unneeded = testFiles(leftOut.flatMap(({ paths }) => paths));
const files = testFiles(isFull ? ["tests"] : options.paths).filter((file) => !unneeded.includes(file));
const heavyFiles = files.filter(isHeavy);
const heavy = heavyFiles.length > 0 ? await toolchains("heavy", options.strict || !isFull) : undefined;

const jobs = jobsFor(files.filter((file) => !isHeavy(file)), { NOX_BIN });
if (heavy) jobs.push(...jobsFor(heavyFiles, { NOX_BIN, NOX_TEST_TOOLCHAINS: heavy }));
if (jobs.length === 0) die("No file named *_test.ts was found.");
if (isFull && !other) {
  jobs.push(...jobsFor(ON_SCRIPT, { NOX_BIN: resolve(SCRIPT) }, " (against nox.js)"));
}
if (recent) {
  const PATH = `${recent}:${Deno.env.get("PATH")}`;
  const again = [...isFull ? ON_RECENT_GIT : [], ...isWholeTier ? ON_RECENT_RUNNERS : []];
  jobs.push(...jobsFor(again, { NOX_BIN, PATH }, RECENTLY));
}

for (const signal of ["SIGINT", "SIGTERM"] as const) Deno.addSignalListener(signal, () => Deno.exit(130));
const queue = slowestFirst(jobs, readTimes(TIMES)).values();
const results: Totals[] = [];
await Promise.all(Array.from({ length: width }, async () => {
  for (const job of queue) results.push(await runFile(job, options.flags, maySkip));
}));

const whole = results.filter(({ name, failed }) => name.startsWith("tests/") && failed === 0);
if (options.flags.length === 0 && whole.length > 0) recordTimes(TIMES, whole);
for (const [tier, { isDue, recordPass }] of standings) {
  const again = tier === HEAVY ? ON_RECENT_RUNNERS.map((file) => file + RECENTLY) : [];
  if (
    !isDue || ![...testFiles(tier.paths), ...again].every((job) => whole.some(({ name }) => name === job))
  ) continue;
  if (options.flags.length === 0 && options.build && !other) {
    recordPass();
    console.log(`Commit ${tier.record}, so that full runs can leave those tests out.`);
  } else console.log(`${tier.record} is not written: that takes a fresh build and no other flag.`);
}
for (const { paths } of leftOut) {
  console.log(
    `NOT RUN, as what they test has not changed since they last passed (--all runs them): ${paths.join(" ")}`,
  );
}
if (isFull && isWholeTier && !heavy) {
  console.log(`${HEAVY_TIER.toUpperCase()} WAS NOT RUN: that needs micromamba.`);
}
if (isFull && !recent) console.log("RECENT TOOLCHAINS WERE NOT TESTED: that needs micromamba.");
Deno.exit(summarize(results, maySkip) ? 0 : 1);
