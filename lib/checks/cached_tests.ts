import { join } from "node:path";
import * as z from "zod";
import { stateDirectory } from "../config/directories.ts";
import { sha256 } from "../core/digest.ts";
import { limiter } from "../core/limiter.ts";
import { VERSION } from "../core/version.ts";
import { unlessMissing, writeAtomically } from "../process/files.ts";
import { holdsUntrustedCode } from "../process/sandbox_abilities.ts";
import type { Context } from "../workspace/context.ts";
import { largeFilesToFill } from "../workspace/large_files.ts";
import { absentSubmodules } from "../workspace/submodules.ts";
import { installedFingerprint, sharedPackages } from "./installed/fingerprint.ts";
import type { Checks, Measuring, TestRun, WantedTest } from "./results.ts";
import type { CheckRuns } from "./run_checks.ts";

const CACHE_VERSION = 1;
const MAX_ENTRIES = 100;
const MAX_ENTRY_BYTES = 16 * 1024 ** 2;
const MAX_COVERED_LINES = 200_000;
const MAX_TOTAL_BYTES = 64 * 1024 ** 2;
/** Tests also depend on things that no key can hold, such as the date. */
const MAX_AGE_MS = 7 * 24 * 3_600_000;
/** A verdict rests on the change's own run, so that one is trusted only for as long as a piece of work takes. */
const MAX_PASS_AGE_MS = 3_600_000;

const entrySchema = z.object({
  version: z.literal(CACHE_VERSION),
  run: z.object({
    command: z.string(),
    status: z.enum(["passed", "failed"]),
    exitCode: z.number(),
    output: z.string(),
    seconds: z.number(),
    runners: z.array(z.string()),
    tests: z.array(z.object({
      id: z.string(),
      file: z.string(),
      name: z.string(),
      status: z.enum(["passed", "failed", "skipped"]),
      message: z.string(),
      lines: z.array(z.number()).optional(),
      rows: z.array(z.object({ label: z.string(), message: z.string() })).optional(),
      flaky: z.literal(true).optional(),
    })).nullable(),
    loadErrors: z.array(z.object({ file: z.string(), message: z.string() })),
    wrote: z.array(z.string()),
  }),
  /** A digest of the shared packages, submodules and LFS files that it ran with. */
  around: z.string().optional(),
  /** Set for the run of a change: the linter that passed with it, and its coverage. */
  change: z.object({
    lint: z.string().nullable(),
    measured: z.boolean(),
    /** The only files that were measured, if not all were. */
    files: z.array(z.string()).optional(),
    coverage: z.array(z.tuple([z.string(), z.array(z.tuple([z.number(), z.boolean()]))])).nullable(),
  }).optional(),
});

type Entry = z.output<typeof entrySchema> & { ageMs: number };

/** Results of earlier runs, by tree, command, sandbox settings, installed packages and toolchains. */
export class TestCache {
  #installed: Promise<string[]> | undefined;
  #shared: Promise<string[]> | undefined;

  constructor(private readonly context: Context) {}

  /** A run that is only compared against. It has no coverage. */
  async read(tree: string, checks: Checks, only?: readonly WantedTest[]): Promise<TestRun | undefined> {
    const entry = await readEntry(await this.#path(tree, checks, only));
    if (!entry || (entry.around !== undefined && entry.around !== await this.#around(tree))) return undefined;
    return { ...runOf(entry), ...!this.#isSure(entry) && { mayBeStale: true } };
  }

  async write(
    tree: string,
    checks: Checks,
    only: readonly WantedTest[] | undefined,
    run: TestRun,
  ): Promise<void> {
    await writeEntry(await this.#path(tree, checks, only), await this.#around(tree), run);
  }

  /** All the checks of a change that passed them a moment ago, if nothing that the key lacks can have mattered. */
  async passed(tree: string, checks: Checks, wanted: Measuring): Promise<CheckRuns | undefined> {
    const entry = this.context.workspace.keep ? undefined : await readEntry(await this.#path(tree, checks));
    if (!entry?.change || entry.change.lint !== checks.lint || !this.#isSure(entry)) return undefined;
    if (entry.around !== await this.#around(tree)) return undefined;
    const { lint: command, coverage, measured, files } = entry.change;
    const has = new Set(files);
    if (wanted.coverage && !(measured && (!files || wanted.measured?.every((path) => has.has(path))))) {
      return undefined;
    }
    const quiet = { exitCode: 0, output: "", printed: "", environment: null, seconds: 0 };
    return {
      lint: command === null ? null : { ...quiet, command, status: "passed" },
      tests: {
        ...runOf(entry),
        coverage: coverage && new Map(coverage.map(([file, lines]) => [file, new Map(lines)])),
      },
    };
  }

  /** Keeps a change whose tests passed: for when it is checked again, and for when it is the base of the next. */
  async rememberPassed(
    tree: string,
    checks: Checks,
    { coverage: measured = false, measured: files }: Measuring,
    { lint, tests }: CheckRuns,
  ): Promise<void> {
    if (tests?.status !== "passed") return;
    const covered = [...tests.coverage?.values() ?? []].reduce((sum, { size }) => sum + size, 0);
    const isWhole = (lint?.status ?? "passed") === "passed" && tests.unreadable.coverage.length === 0 &&
      covered <= MAX_COVERED_LINES;
    const coverage = isWhole && tests.coverage &&
      [...tests.coverage].map(([file, lines]) => [file, [...lines]]);
    await writeEntry(
      await this.#path(tree, checks),
      await this.#around(tree),
      tests,
      isWhole ? { lint: checks.lint, measured, files, coverage } : undefined,
    );
  }

  /** Whether nothing that the key lacks can have mattered. */
  #isSure({ ageMs, around }: Entry): boolean {
    const { sandbox, config: { sandbox: { read, network, allow_domains } } } = this.context;
    return around !== undefined && ageMs <= MAX_PASS_AGE_MS && holdsUntrustedCode(sandbox) && !network &&
      read.length + allow_domains.length === 0;
  }

  async #around(tree: string): Promise<string> {
    const shared = await (this.#shared ??= sharedPackages(this.context.host.env));
    const filled = (await largeFilesToFill(this.context, tree)).map(({ path }) => path);
    return sha256(JSON.stringify([shared, await absentSubmodules(this.context, tree), ...filled]));
  }

  async #path(tree: string, { setup, test }: Checks, only?: readonly WantedTest[]): Promise<string> {
    const { host, repository, sandbox, config } = this.context;
    const installed = await (this.#installed ??= installedFingerprint(this.context));
    const key = [
      VERSION,
      repository.root,
      tree,
      setup,
      test,
      holdsUntrustedCode(sandbox),
      config.sandbox,
      installed,
      ...only ? [only] : [],
    ];
    return join(
      stateDirectory(host.env, repository.root),
      "test-results",
      `${sha256(JSON.stringify(key))}.json`,
    );
  }
}

function runOf({ run }: Entry): TestRun {
  return { ...run, environment: null, coverage: null, unreadable: { tests: [], coverage: [] } };
}

async function readEntry(path: string): Promise<Entry | undefined> {
  try {
    const { mtime, size } = await Deno.stat(path);
    const ageMs = Date.now() - Number(mtime);
    if (size > MAX_ENTRY_BYTES || ageMs > MAX_AGE_MS) return undefined;
    return { ...entrySchema.parse(JSON.parse(await Deno.readTextFile(path))), ageMs };
  } catch {
    return undefined;
  }
}

/** Pruning beside another write would count its draft as an entry. */
const inTurn = limiter(1);

/** Only a run that says something about its tree is kept. A cache that cannot be written costs time and no more. */
async function writeEntry(path: string, around: string, run: TestRun, change?: unknown): Promise<void> {
  const { data } = entrySchema.safeParse({ version: CACHE_VERSION, run, around, change });
  if (data === undefined || run.environment !== null || run.unreadable.tests.length > 0) return;
  const bytes = new TextEncoder().encode(JSON.stringify(data));
  if (bytes.length > MAX_ENTRY_BYTES) return;
  await inTurn(() => writeAtomically(path, bytes).then(() => prune(join(path, "..")))).catch(() => {});
}

async function prune(folder: string): Promise<void> {
  const entries = await Array.fromAsync(Deno.readDir(folder), async ({ name }) => {
    // Another run may be pruning too.
    const found = await unlessMissing(Deno.stat(join(folder, name)));
    return found ? [{ name, size: found.size, age: Date.now() - Number(found.mtime) }] : [];
  });
  let total = 0;
  for (const [rank, { name, size, age }] of entries.flat().sort((a, b) => a.age - b.age).entries()) {
    total += size;
    if (rank >= MAX_ENTRIES || total > MAX_TOTAL_BYTES || age > MAX_AGE_MS) {
      await unlessMissing(Deno.remove(join(folder, name)));
    }
  }
}
