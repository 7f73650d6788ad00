import { posix } from "node:path";
import { absencesIn } from "../../../checks/absent/absent_input.ts";
import { withoutOwnName } from "../../../checks/dependency_files.ts";
import { isOffline, missingNames, NO_NETWORK } from "../../../checks/environment_problem.ts";
import { type CopiedPackage, copiedPackage } from "../../../checks/installed/copied_packages.ts";
import type { CommandRun, TestRun } from "../../../checks/results.ts";
import { RUNNERS } from "../../../checks/runners/registry.ts";
import { UNWRITTEN } from "../../../checks/runners/runner.ts";
import { calledScripts, scriptsOf, startsProgram } from "../../../checks/scripts.ts";
import { TreeFiles } from "../../../checks/tree_files.ts";
import { allFinished } from "../../../core/limiter.ts";
import { escapeName, oneLine } from "../../../core/plain_text.ts";
import { MODE } from "../../../git/store.ts";
import { isManifest } from "../../../languages/manifests.ts";
import { isTestPath, languageOf } from "../../../languages/paths.ts";
import { failuresOf, printsAssertion } from "../../reading/failures.ts";
import type { Bench } from "../bench.ts";

const MAX_MANIFESTS = 50;
/** For each test that passes, how many may lack a package. */
const MAX_LACKING = 0.05;
/** Parts of Python that a build of it leaves out where the system lacks a library. */
const OPTIONAL_PYTHON = /^_(?:bz2|ctypes|curses|g?dbm|lzma|sqlite3|ssl|tkinter)$/;
const TEST_NAME = /(?:(?:^|\/)test_[^/]+|[._](?:test|spec))\.\w+$/;
const NO_METADATA = /\bNo package metadata was found for /;

type Run = CommandRun | TestRun;

/**
 * Why a check's failure says nothing about the change, if that is so. Something missing is the change's own doing
 * when the base needs no such thing and the project does not declare it.
 */
export async function machineFault(bench: Bench, run: Run, base: Run | null): Promise<string | undefined> {
  const { change, terms, get } = bench;
  const omitted = omittedFixture(bench, run);
  if (omitted) {
    return `it needs ${escapeName(omitted)}, which is untracked and was left out; \`git add\` brings it in`;
  }
  if (!run.environment) return undefined;
  if ("tests" in run && base && "tests" in base && (await leavesOnlyAFew(bench, run, base))) return undefined;
  const missing = missingNames([run.output, ..."tests" in run ? failuresOf(run).values() : []].join("\n"));
  const planned = new Set(terms.task?.planned.flatMap((glob) => glob.split(/[/.]/)));
  if (missing.length > 0 && missing.every((name) => planned.has(name))) return undefined;

  const movesSubmodule = change.files.some(({ after }) => after?.mode === MODE.submodule);
  if (base === null || movesSubmodule) return run.environment;
  if ((await get("dependencies")).length > 0) return await droppedAmong(bench, missing) ?? run.environment;
  const isDeclared = await declaredBy(bench);
  const isShared = run.status === "missing" ? base.status === "missing" : base.environment !== null;
  if (!isShared && !missing.some(isDeclared)) return undefined;
  return "tests" in run && "tests" in base && hasRegressed(run, base, isDeclared)
    ? undefined
    : run.environment;
}

/** Installing the change's dependencies brings no package that it drops, such as the runner that it replaces. */
async function droppedAmong(bench: Bench, missing: readonly string[]): Promise<string | undefined> {
  const [was, is] = await allFinished([declaredBy(bench), declaredBy(bench, "head")]);
  const dropped = missing.find((name) => was(name) && !is(name));
  return dropped &&
    `\`${oneLine(dropped)}\` is not installed, and the change drops it; declare it again if it is ` +
      "still used, or else install it without saving that, since the base's checks need it one last time";
}

/** A file of the tests that the change left out, if every failure is for want of one. */
function omittedFixture({ change }: Bench, run: Run): string | undefined {
  const fixtures = run.status === "failed" ? change.omitted.filter(isTestPath) : [];
  if (fixtures.length === 0) return undefined;
  const failures = "tests" in run ? [...failuresOf(run).values()] : [];
  const wanted = (failures.length > 0 ? failures : [run.output]).map((text) => {
    const words = absencesIn(text).join(" ").split(/[\s/"'`:,]/);
    return fixtures.find((path) => words.includes(posix.basename(path)));
  });
  return wanted.every(Boolean) ? wanted[0] : undefined;
}

/** On the base the command fails ahead of its runner, as at a linter, and on the change no test explains its failure. */
export async function stoppedShort(
  { store, change, terms }: Bench,
  run: TestRun,
  base: TestRun | null,
): Promise<string | undefined> {
  if (terms.task || base?.status !== "failed" || base.runners.length > 0) return undefined;
  if (run.status !== "failed" || failuresOf(run).size > 0 || printsAssertion(run)) return undefined;
  const files = await TreeFiles.of(store, change.base.tree);
  const scripts = calledScripts(scriptsOf(await files.manifest("package.json")), base.command);
  const later = [...scripts.values()].join(";").split("&&").slice(1).join(";");
  const runner = RUNNERS.find(({ name }) =>
    name === "node:test" ? /\bnode [^;&|]*--test\b/.test(later) : startsProgram(later, name)
  );
  return runner &&
    `\`${
        oneLine(base.command, 80)
      }\` fails on the base too, before ${runner.name} starts; mend that step, or name ` +
      "the tests alone as `test` under [checks] in nox.toml";
}

/** The command finds no test on either side, although the base has some, as when this Node.js knows no TypeScript. */
export async function findsNoTest(
  { store, change, terms }: Bench,
  run: TestRun,
  base: TestRun | null,
): Promise<string | undefined> {
  const isEmpty = (each: TestRun | null): boolean =>
    each?.tests?.length === 0 && each.loadErrors.length === 0;
  if (terms.task || run.status !== "passed" || !isEmpty(run) || !isEmpty(base)) return undefined;
  const { paths } = await TreeFiles.of(store, change.base.tree);
  const test = paths.find((path) => languageOf(path) && TEST_NAME.test(path));
  return test &&
    `\`${oneLine(run.command, 80)}\` finds no test, on the base too, although there is ${
      escapeName(test)
    }; check the runner's version, or name the right command as \`test\` under [checks] in nox.toml`;
}

/** The runner succeeds without a report on both sides, as a version of it may that nox's hook does not fit. */
export function neverReports({ terms }: Bench, run: TestRun, base: TestRun | null): string | undefined {
  const silent = run.unreadable.tests.find((text) => text.endsWith(UNWRITTEN));
  return !terms.task && run.status === "passed" && silent && base?.unreadable.tests.includes(silent)
    ? `${silent}, on the base too; if no test ends the process, nox cannot read this version of the runner: ` +
      "begin `test` under [checks] in nox.toml with `env -u NOX_REPORTS`"
    : undefined;
}

export async function editsCopiedPackage({ store, change }: Bench): Promise<CopiedPackage | undefined> {
  const edited = change.files.map(({ path }) => path);
  return await copiedPackage(store.repository.root, await TreeFiles.of(store, change.base.tree), edited);
}

/**
 * The failures of the base's run that come from the closed network, from a declared package that is not installed, or
 * from the project being installed under the new name that the change gives it.
 */
export async function machineFailures(bench: Bench, run: TestRun | null): Promise<string[]> {
  const isDeclared = run?.environment ? await declaredBy(bench) : undefined;
  const mayBeRenamed = bench.change.files.some(({ path }) => isManifest(path));
  return [...failuresOf(run)].filter(([, message]) =>
    (isDeclared && (isOffline(message) || missingNames(message).some(isDeclared))) ||
    (mayBeRenamed && NO_METADATA.test(message))
  )
    .map(([id]) => id);
}

/**
 * A few tests that need the network, or a package that the rest do without, fail on both sides. They are listed as red,
 * and the others still judge the change.
 */
async function leavesOnlyAFew({ get }: Bench, run: TestRun, base: TestRun): Promise<boolean> {
  const [now, before] = [failuresOf(run), failuresOf(base)];
  const passed = run.tests?.filter(({ status }) => status === "passed").length ?? 0;
  if (run.loadErrors.length > 0 || now.size === 0 || ![...now.keys()].every((id) => before.has(id))) {
    return false;
  }
  if (run.environment === NO_NETWORK) return now.size < passed;
  return now.size <= MAX_LACKING * passed &&
    [...now.values()].every((text) => missingNames(text).length > 0) &&
    (await get("dependencies")).length === 0;
}

/** Whether a test that passed on the base fails now for a reason of its own. */
function hasRegressed(run: TestRun, base: TestRun, isDeclared: (name: string) => boolean): boolean {
  const passed = new Set(base.tests?.filter(({ status }) => status === "passed").map(({ id }) => id));
  return [...failuresOf(run)].some(([id, message]) =>
    passed.has(id) && !missingNames(message).some(isDeclared)
  );
}

/** Tells the names that one side's manifests hold. A package's own name is among them, but is never missing. */
async function declaredBy(
  { store, change }: Bench,
  side: "base" | "head" = "base",
): Promise<(name: string) => boolean> {
  const files = await TreeFiles.of(store, change[side].tree);
  const manifests = files.paths.filter((path) => isManifest(path))
    .sort((a, b) => a.length - b.length).slice(0, MAX_MANIFESTS);
  const texts = await Promise.all(manifests.map((path) => files.text(path)));
  const spelling = (name: string): string => name.toLowerCase().replaceAll("_", "-");
  const words = new Set(
    spelling(texts.map(withoutOwnName).join("\n")).split(/[^\w@/.-]+/),
  );
  return (name) => words.has(spelling(name)) || OPTIONAL_PYTHON.test(name);
}
