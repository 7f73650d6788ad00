import { join } from "node:path";
import { maskCredentials } from "../core/credentials.ts";
import { plainText } from "../core/plain_text.ts";
import type { Git } from "../git/git.ts";
import { OutputTail } from "../process/output_tail.ts";
import type { Context } from "../workspace/context.ts";
import type { RealCheckout } from "../workspace/real_checkout.ts";
import { absentInput } from "./absent/absent_input.ts";
import { unsetVariable } from "./absent/unset_variable.ts";
import { BuildCaches } from "./build_caches.ts";
import { completed } from "./cut_short.ts";
import { environmentProblem } from "./environment_problem.ts";
import { mayBeNarrowingFault, usableSelection, widened } from "./narrowing.ts";
import { ECOSYSTEMS } from "./runners/registry.ts";
import { installStandIns } from "./runners/stand_ins.ts";
import { openProject, type Project } from "./project.ts";
import { readReports, type Reports } from "./reports/read_reports.ts";
import type { Checks, LintRun, TestOptions, TestRun, WantedTest } from "./results.ts";
import { isToolCache } from "./tool_cache.ts";
import { TreeFiles } from "./tree_files.ts";

const MAX_LINT_BYTES = 4 * 1024 ** 2;

/** Null where `checks` has no such command. */
export interface CheckRuns {
  lint: LintRun | null;
  tests: TestRun | null;
}

/**
 * Runs `setup`, `lint` and `test` on a fresh checkout of any tree in the store. To leave one out, pass it as null.
 * Refuses when there is no sandbox and the user has not turned it off.
 */
export async function runChecks(
  context: Context,
  tree: string,
  checks: Checks,
  options: TestOptions = {},
): Promise<CheckRuns> {
  if (checks.lint === null && checks.test === null) return { lint: null, tests: null };
  const only = usableSelection(options.only);
  const { lint, tests, files } = await runOnce(context, tree, checks, { ...options, only });
  const again = async (changed: TestOptions): Promise<TestRun | null> =>
    (await runChecks(context, tree, { ...checks, lint: null }, { ...options, ...changed })).tests;
  if (tests && options.coverage && mayBeCoverageFault(tests)) {
    const plain = await again({ coverage: false });
    return { lint, tests: plain && { ...plain, coverage: tests.coverage } };
  }
  if (tests && only && mayBeNarrowingFault(tests, only.filter(({ file }) => files.has(file)))) {
    return { lint, tests: await again({ only: widened(only) }) };
  }
  if (!tests || options.bail || options.mayEndEarly) return { lint, tests };
  const runOnly = async (rest: WantedTest[]): Promise<TestRun | null> =>
    (await runOnce(context, tree, { ...checks, lint: null }, { only: usableSelection(rest), goOn: true }))
      .tests;
  const { timeout: seconds } = context.config.checks;
  return { lint, tests: await completed(tests, { files, wanted: only, seconds }, runOnly) };
}

async function runOnce(
  context: Context,
  tree: string,
  checks: Checks,
  options: TestOptions,
): Promise<CheckRuns & { files: TreeFiles }> {
  // A whole run decides a verdict, so nothing that another tree built has a part in it.
  const caches = await BuildCaches.take(context.workspace, Boolean(options.only || options.bail));
  await using project = await openProject(context, tree, { setup: checks.setup, git: true });
  const files = new TreeFiles(context.workspace.store, tree, project.checkout.entries);
  const lint = checks.lint === null ? null : await runLint(project, checks.lint);
  const tests = checks.test === null
    ? null
    : await runTests(context, { project, files, caches }, checks.test, options);
  caches.release();
  return { lint, tests, files };
}

/** What it writes is discarded, so that a linter which also fixes cannot change what is tested. */
async function runLint(project: Project, command: string): Promise<LintRun> {
  const printed = new OutputTail(MAX_LINT_BYTES);
  const run = await project.run(command, { writes: "discard", onOutput: printed.add });
  // With no sandbox each checkout has a path of its own.
  return {
    ...run,
    printed: maskCredentials(plainText(printed.text())).replace(/\/\S*\/nox-\d+\/\S*?checkout[^/\s]*\//g, ""),
  };
}

/** A missing plugin, or a threshold that the project's own command never applies, must not fail the tests. */
function mayBeCoverageFault({ status, tests, loadErrors, output, unreadable, runners }: TestRun): boolean {
  if (status !== "failed") return false;
  // Go links each measured package into every test program, so one that does not build stops them all.
  if (runners.includes("go") && tests?.length === 0) return true;
  // Instrumented code calls `Function`, which some test environments forbid.
  if (loadErrors.length > 0) return loadErrors.some(({ message }) => /EvalError|\bcov_\w+/.test(message));
  if (tests === null) return unreadable.tests.length > 0 || /--cov|coverage|jacoco|llvm-cov/i.test(output);
  return !tests.some(({ status }) => status === "failed");
}

async function runTests(
  context: Context,
  { project, files, caches }: { project: Project; files: TreeFiles; caches: BuildCaches },
  command: string,
  options: TestOptions,
): Promise<TestRun> {
  const { checkout } = project;
  const git = checkoutView(context, checkout);
  const before = new Set(project.wasSetUp ? await differences(git, checkout) : []);
  let reports: Reports = {
    environment: null,
    runners: [],
    tests: null,
    loadErrors: [],
    coverage: null,
    unreadable: { tests: [], coverage: [] },
  };
  const coverage = options.coverage && !command.includes("NOX_LCOV");
  const run = await project.run(command, {
    writes: "keep",
    async prepare(seen): Promise<string> {
      await caches.moveInto("home", seen.home);
      await caches.moveInto("checkout", checkout.dir);
      return await installStandIns(seen, files, command, { ...options, coverage });
    },
    async collect(seen, ended): Promise<void> {
      reports = await readReports({ seen, checkout: checkout.dir, files, ...ended });
      await caches.moveOutOf("home", seen.home);
      await caches.moveOutOf("checkout", checkout.dir);
    },
  });
  const wrote = (await differences(git, checkout)).filter((path) => !before.has(path));
  const failures = [
    ...reports.tests?.filter(({ status }) => status === "failed") ?? [],
    ...reports.loadErrors,
  ];
  const status = run.status === "passed" && (failures.length > 0 || reports.environment)
    ? "failed"
    : run.status;
  const said = failures.map(({ message }) => message).join("\n");
  const environment = reports.environment ??
    (status === "failed"
      ? await absentInput(context, checkout, said) ?? run.environment ?? environmentProblem(said, checkout) ??
        await unsetVariable(context, checkout, failures)
      : run.environment);
  return { ...run, ...reports, status, environment: environment ?? null, wrote };
}

/** git over the checkout's files, with none of the checkout's own `.git`, which the tests could have edited. */
function checkoutView({ workspace }: Context, { dir, index }: RealCheckout): Git {
  return workspace.store.git.with({ GIT_WORK_TREE: dir, GIT_INDEX_FILE: index }, dir);
}

async function differences(git: Git, { dependencies }: RealCheckout): Promise<string[]> {
  const paths = await git.records(["ls-files", "-z", "--modified", "--others", "--exclude-standard"]);
  return [...new Set(paths)].filter((path) =>
    !isToolCache(path) && !ECOSYSTEMS.some(({ output }) => output?.test(path)) &&
    !dependencies.some((folder) => join(path, "/").startsWith(`${folder}/`))
  );
}
