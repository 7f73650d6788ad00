import { cachedTests, rememberTests } from "../checks/cached_tests.ts";
import { dependencyEdits } from "../checks/dependency_files.ts";
import { detectChecks } from "../checks/detect_checks.ts";
import type { Checks, TestRun } from "../checks/results.ts";
import { runChecks } from "../checks/run_checks.ts";
import { settingsEdits } from "../checks/runner_settings.ts";
import { Refusal } from "../core/refusal.ts";
import { listNames } from "../core/wording.ts";
import type { Change } from "../git/change.ts";
import { requireCodeCanRun } from "../process/sandbox.ts";
import type { Context } from "../workspace/context.ts";
import { findDependencies } from "../workspace/dependencies.ts";
import { unconfinedCaveat } from "./caveats.ts";
import { compareTests } from "./compare_tests.ts";
import { type Gate, gate } from "./gate.ts";
import { coverageGate } from "./gates/coverage.ts";
import { lintGate } from "./gates/lint.ts";
import { runnerConfigGate } from "./gates/runner_config.ts";
import { testsGate } from "./gates/tests.ts";
import { testsBiteGate } from "./gates/tests_bite.ts";
import { testsKeptGate } from "./gates/tests_kept.ts";
import { machineFault } from "./machine_fault.ts";
import { reverting, sortFiles, type Subject } from "./subject.ts";
import { GATE_NAMES, type Verification, VERIFICATION_VERSION } from "./verification.ts";

export interface VerifyOptions {
  mutate: boolean;
  strict: boolean;
}

/** What the gates of one `verify` share. */
interface Session {
  context: Context;
  change: Change;
  /** The checks in force, and those that each side defines. */
  checks: Checks;
  defined: { base: Checks; head: Checks };
  runs: Verification["runs"];
}

/** Runs a change's checks as its base defines them, and judges the results. Refuses when there is nothing to run. */
export async function verifyChange(
  context: Context,
  change: Change,
  options: VerifyOptions,
): Promise<Verification> {
  const started = performance.now();
  requireCodeCanRun(context.sandbox, "verify");
  const session = await openSession(context, change);
  const { gates: judged, fault } = await runGates(session, options.mutate);
  const gates = GATE_NAMES.map((name) =>
    judged.find((gate) => gate.name === name) ?? gate(name, "not-reached")
  )
    .map((gate): Gate => options.strict && gate.status === "warned" ? { ...gate, status: "failed" } : gate);
  const caveat = context.sandbox.confined ? null : unconfinedCaveat(context, await findDependencies(context));
  return {
    version: VERIFICATION_VERSION,
    status: fault ? "error" : "ok",
    verdict: fault || gates.some(({ status }) => status === "failed") ? "fail" : "pass",
    reason: fault ? "absent" : null,
    detail: fault ? `the checks cannot run on this machine as it is: ${fault}` : null,
    target: {
      label: change.label,
      base: change.base.commit ?? change.base.tree,
      head: change.head.commit ?? change.head.tree,
      files: change.files.length,
    },
    checks: session.checks,
    gates,
    runs: session.runs,
    sandboxed: context.sandbox.confined,
    duration_s: Math.round(performance.now() - started) / 1000,
    warnings: [
      ...context.warnings,
      ...change.warnings,
      ...change.omitted.length > 0 ? [`left out of the checkout: ${listNames(change.omitted)}`] : [],
      ...caveat ? [caveat] : [],
    ],
  };
}

async function openSession(context: Context, change: Change): Promise<Session> {
  const [base, head] = await Promise.all([
    detectChecks(context, change.base.tree),
    detectChecks(context, change.head.tree),
  ]);
  // A check that the base lacks cannot be weakened, so the change may supply it.
  const checks = { setup: base.setup, lint: base.lint ?? head.lint, test: base.test ?? head.test };
  if (checks.lint === null && checks.test === null) {
    throw new Refusal(
      "invalid_config",
      "nothing was checked: no test or lint command was found",
      'Name one in nox.toml, such as test = "make check" under [checks].',
    );
  }
  return { context, change, checks, defined: { base, head }, runs: [] };
}

async function runGates(session: Session, mutate: boolean): Promise<{ gates: Gate[]; fault?: string }> {
  const { context, change, checks, defined } = session;
  const { store } = context.workspace;
  const floor = context.config.checks.coverage_floor;
  const [edits, dependencies] = await Promise.all([
    settingsEdits(store, change.files, checks, change.base.tree),
    dependencyEdits(store, change.files),
  ]);
  const { lint, tests } = await step(
    context,
    "the change",
    () => runChecks(context, change.head.tree, checks, { coverage: floor > 0 }),
  );
  if (tests) session.runs.push({ purpose: "the change", seconds: tests.seconds, cached: false });
  const lintOnBase =
    lint && lint.status !== "passed" && lint.status !== "missing" && defined.base.lint !== null
      ? (await step(
        context,
        "lint on the base",
        () => runChecks(context, change.base.tree, { ...checks, test: null }),
      )).lint
      : null;
  const base = tests && tests.status !== "missing" && defined.base.test !== null
    ? await variant(session, "the base", change.base.tree)
    : null;

  const faults = {
    lint: machineFault(lint, lintOnBase, change, dependencies),
    tests: machineFault(tests, base, change, dependencies),
  };
  const unlessFault = (judged: Gate, fault?: string): Gate =>
    fault
      ? { ...judged, status: "not-reached", reasons: ["it could not run here", ...judged.reasons] }
      : judged;
  const gates = [
    unlessFault(lintGate(lint, lintOnBase), faults.lint),
    unlessFault(testsGate(tests, base), faults.tests),
    dependenciesGate(dependencies),
  ];
  const ran = tests !== null && (tests.status === "passed" || tests.status === "failed") && !faults.tests;
  const subject: Subject | null = !ran ? null : {
    store,
    change,
    checks,
    head: tests,
    comparison: base &&
      await compareTests(store, { tree: change.base.tree, run: base }, {
        tree: change.head.tree,
        run: tests,
      }),
    ...sortFiles(change.files, [tests, base], [...edits.map(({ path }) => path), ...dependencies]),
    run: (purpose, tree, other) => variant(session, purpose, tree, other),
  };
  gates.push(await runnerConfigGate(edits, defined.head, subject));
  if (subject) gates.push(await keptGate(subject));
  if (subject && gates[1]?.status === "passed") {
    await rememberTests(context, change.head.tree, checks, subject.head);
    gates.push(await testsBiteGate(subject, mutate));
    gates.push(
      await coverageGate(store, { base: change.base.tree, head: change.head.tree }, subject.head, floor),
    );
  }
  // A check that did run and failed is an answer, whatever kept the other from running.
  const isAnswered = gates.slice(0, 2).some(({ status }) => status === "failed");
  return { gates, fault: isAnswered ? undefined : faults.tests ?? faults.lint };
}

function dependenciesGate(edited: readonly string[]): Gate {
  if (edited.length === 0) return gate("dependencies", "passed", "the change alters none");
  const reason = `the change edits ${
    listNames(edited)
  }, and the checks ran with the packages already installed`;
  return gate("dependencies", "warned", reason);
}

async function keptGate(subject: Subject): Promise<Gate> {
  const { comparison, source, tests } = subject;
  if (comparison === null) return gate("tests_kept", "not-applicable", "the base has no test command");
  const edited = tests.filter(({ before }) => before !== null);
  const isWorthRunning = comparison.base.tests !== null && source.length > 0 &&
    edited.some(({ after }) => after !== null);
  const oldTests = isWorthRunning
    ? await subject.run("the base's tests on the change", await reverting(subject, edited))
    : null;
  return testsKeptGate(comparison, oldTests);
}

async function variant(
  { context, checks, runs }: Session,
  purpose: string,
  tree: string,
  other = checks,
): Promise<TestRun> {
  const run = await step(context, purpose, () => cachedTests(context, tree, other));
  if (run === null) throw new Error("there is no test command");
  runs.push({ purpose, seconds: run.seconds, cached: run.cached });
  return run;
}

async function step<T>({ host }: Context, purpose: string, work: () => Promise<T>): Promise<T> {
  const started = performance.now();
  host.progress(purpose, "running");
  const result = await work();
  host.progress(purpose, `${((performance.now() - started) / 1000).toFixed(1)}s`, "done");
  return result;
}
