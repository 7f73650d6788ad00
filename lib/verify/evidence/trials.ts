import { TestCache } from "../../checks/cached_tests.ts";
import type { Checks, LintRun, Measuring, TestOptions, TestRun } from "../../checks/results.ts";
import { type CheckRuns, runChecks } from "../../checks/run_checks.ts";
import { allFinished, type Limiter, limiter } from "../../core/limiter.ts";
import type { Context } from "../../workspace/context.ts";
import { hangs } from "../reading/failures.ts";

const MAX_SIDE_BY_SIDE = 4;

/** One time that the test command was needed. Field names are those of the JSON report. */
export interface TrialRecord {
  purpose: string;
  seconds: number;
  cached: boolean;
}

export interface TrialOptions extends TestOptions {
  /** Neither taken from the cache nor put there. */
  fresh?: boolean;
  /** A failure is the expected result, and is cached like a pass. */
  isMeantToFail?: boolean;
  /** In place of `timeout` under `[checks]`. */
  seconds?: number;
}

interface Attempt {
  runs: CheckRuns;
  cached: boolean;
}

/** The runs of a project's checks in one command. Each is shown as progress under its purpose, and none is made twice. */
export class Trials {
  readonly record: TrialRecord[] = [];
  /** How many runs go side by side. */
  readonly width: number;
  readonly #inTurn: Limiter;
  readonly #cache: TestCache;
  readonly #made = new Map<string, Promise<CheckRuns>>();
  readonly #attempts: Map<string, Promise<Attempt>>;
  #running = 0;
  #since = 0;
  #milliseconds = 0;

  /** With `peer`, the two take turns and make no run twice, but each records only the runs that it asked for. */
  constructor(private readonly context: Context, peer?: Trials) {
    // Runs that share a network would take each other's ports.
    const areApart = context.sandbox.abilities.separatesPorts;
    this.width = areApart ? Math.min(navigator.hardwareConcurrency, MAX_SIDE_BY_SIDE) : 1;
    this.#inTurn = peer ? peer.#inTurn : limiter(this.width);
    this.#attempts = peer ? peer.#attempts : new Map();
    this.#cache = peer ? peer.#cache : new TestCache(context);
  }

  /** How long any check has been running, in all. */
  get milliseconds(): number {
    return this.#milliseconds;
  }

  /** Every check on the change itself. Only a run that passed is remembered or taken from the cache. */
  ofChange(tree: string, checks: Checks, measuring: Measuring): Promise<CheckRuns> {
    return this.#once([tree, checks, measuring], () =>
      this.#recorded("the change", checks, async () => {
        const earlier = await this.#cache.passed(tree, checks, measuring);
        if (earlier) return this.#known("the change", earlier);
        const runs = await this.#lintAndTests(tree, checks, measuring);
        await this.#cache.rememberPassed(tree, checks, measuring, runs);
        if (runs.tests) this.#made.set(keyOf(tree, checks, {}), Promise.resolve(runs));
        return { runs, cached: false };
      }));
  }

  async lint(purpose: string, tree: string, checks: Checks): Promise<LintRun | null> {
    const alone = { ...checks, test: null };
    return (await this.#once([tree, alone], () => this.#run(purpose, tree, alone, {}))).lint;
  }

  async tests(purpose: string, tree: string, checks: Checks, options: TrialOptions = {}): Promise<TestRun> {
    const attempt = async (): Promise<Attempt> => {
      const earlier = options.fresh ? undefined : await this.#cache.read(tree, checks, options.only);
      if (earlier) return this.#known(purpose, { lint: null, tests: earlier });
      const runs = await this.#run(purpose, tree, { ...checks, lint: null }, options);
      // Any other red run waits for `remember`, so that a flaky failure is never kept.
      if (runs.tests && !options.fresh && (runs.tests.status === "passed" || options.isMeantToFail)) {
        await this.#cache.write(tree, checks, options.only, runs.tests);
      }
      return { runs, cached: false };
    };
    const key = keyOf(tree, checks, options);
    const make = (): Promise<CheckRuns> =>
      this.#recorded(purpose, checks, options.fresh ? attempt : () => once(this.#attempts, key, attempt));
    const { tests } = await (options.fresh ? make() : once(this.#made, key, make));
    if (!tests) throw new Error("there is no test command to run");
    // A run that was started ahead may have had less time than this one is due.
    const due = Math.min(options.seconds ?? 0, this.context.config.checks.timeout);
    const wasCutShort = tests.status === "timed-out" && !options.fresh && !hangs(tests, due);
    return wasCutShort ? await this.tests(purpose, tree, checks, { ...options, fresh: true }) : tests;
  }

  /** Keeps a whole run whose failures have each been seen twice. */
  async remember(tree: string, checks: Checks, tests: TestRun): Promise<void> {
    this.#made.set(keyOf(tree, checks, {}), Promise.resolve({ lint: null, tests }));
    await this.#cache.write(tree, checks, undefined, tests);
  }

  /** Side by side, unless `setup` would then run twice. */
  async #lintAndTests(tree: string, checks: Checks, measuring: Measuring): Promise<CheckRuns> {
    if (this.width === 1 || checks.setup !== null || checks.lint === null || checks.test === null) {
      return await this.#run("the change", tree, checks, measuring);
    }
    const [{ tests }, lint] = await allFinished([
      this.#run("the change", tree, { ...checks, lint: null }, measuring),
      this.lint("lint on the change", tree, checks),
    ]);
    return { lint, tests };
  }

  #once(parts: unknown[], make: () => Promise<CheckRuns>): Promise<CheckRuns> {
    return once(this.#made, JSON.stringify(parts), make);
  }

  async #recorded(
    purpose: string,
    checks: Checks,
    work: () => Promise<Attempt>,
  ): Promise<CheckRuns> {
    const entry = { purpose, seconds: 0, cached: false };
    if (checks.test !== null) this.record.push(entry);
    const { runs, cached } = await work();
    Object.assign(entry, { seconds: Number((runs.tests?.seconds ?? 0).toFixed(3)), cached });
    return runs;
  }

  #known(purpose: string, runs: CheckRuns): Attempt {
    this.context.host.progress(purpose, "known from an earlier run", "done");
    return { runs, cached: true };
  }

  #run(
    purpose: string,
    tree: string,
    checks: Checks,
    { seconds, ...options }: TrialOptions,
  ): Promise<CheckRuns> {
    const { host, config } = this.context;
    const timeout = Math.min(seconds ?? Infinity, config.checks.timeout);
    const context = { ...this.context, config: { ...config, checks: { ...config.checks, timeout } } };
    return this.#inTurn(async () => {
      const started = performance.now();
      if (this.#running++ === 0) this.#since = started;
      host.progress(purpose, "checking");
      const runs = await runChecks(context, tree, checks, options).finally(() => {
        if (--this.#running === 0) this.#milliseconds += performance.now() - this.#since;
      });
      host.progress(purpose, `done in ${((performance.now() - started) / 1000).toFixed(1)}s`, "done");
      return runs;
    });
  }
}

function once<T>(known: Map<string, T>, key: string, make: () => T): T {
  const made = known.get(key) ?? make();
  known.set(key, made);
  return made;
}

function keyOf(tree: string, { setup, test }: Checks, { only }: TestOptions): string {
  return JSON.stringify(["tests", tree, setup, test, only]);
}
