import type { Coverage, TestReport, TestRun, WantedTest } from "../results.ts";
import type { TreeFiles } from "../tree_files.ts";

/** What one start of a runner left behind. */
export interface Invocation {
  /** False for the folder `NAME.0`, which a hook makes ahead of the command to be asked about all of it. */
  hasBegun: boolean;
  /** A file of its report folder. Throws `Unreadable` for one that is too large or is not a regular file. */
  read(name: string): Promise<string | undefined>;
  /** The names in a folder below its report folder. */
  list(folder: string): Promise<string[]>;
  /** The files that the command wrote in a folder of the checkout or one level below, whose names match. */
  written(folder: string, names: RegExp): AsyncIterable<string>;
  /** The tree's own path for one that the runner printed, if the tree has such a file. */
  locate(path: string): string | undefined;
  files: TreeFiles;
  /** Whether the whole command exited 0, and the end of what it printed. */
  passed: boolean;
  output: string;
}

/** What is asked of a runner in one run. */
export interface Request {
  coverage: boolean;
  /** The files in its language whose coverage is wanted. Undefined for all. */
  measured: readonly string[] | undefined;
  bail: boolean;
  /** A runner that also lints should not. */
  testsAlone?: boolean;
  /** The wanted tests in its language, which may be none. Undefined when all are wanted. */
  only: readonly WantedTest[] | undefined;
  files: TreeFiles;
  /** The checkout, as the command sees it. */
  root: string;
}

/** Shell and files that make a runner report. `stand_ins.ts` says what the shell can call. */
export interface Hooks {
  /** By program: shell that runs in its place, with the real one in `$real`. It may fall through to that. */
  standIns?: Record<string, string>;
  /** Runs once, ahead of the command. */
  ahead?: string;
  /** Files that the shell finds in `$NOX_HOOKS`. */
  support?: Record<string, string>;
}

/** What the user has installed. */
export interface Machine {
  home: string;
  /** The project's virtual environment. */
  python: string | undefined;
  has(program: string): boolean;
  /** The names in a folder on disk. A relative path starts in the project. */
  list(folder: string): Promise<string[]>;
}

/** A folder of build results that a tool checks against the source, so that a later run can start from it. */
export interface BuildCache {
  in: "home" | "checkout";
  path: string;
  /** A file by which the folder is known to be the tool's. */
  mark: string;
  /** It saves too little for a run to wait for it. */
  isMinor?: true;
}

/** Runners for the same files. A project gets one default command for each. */
export interface Ecosystem {
  /** Matches the paths that its tests can have. A tree with none gets none of its hooks. */
  files: RegExp;
  /** The names of the files that make a folder a project. */
  manifests: RegExp;
  /** The dependency files whose versions its tools take for themselves, so that no stale package is tested. */
  resolves?: RegExp;
  /** Its project often lies beside the main one, as a back end or a binding, so finding it does not end the search. */
  isOftenBeside?: true;
  /** Whether a project's own test script already tests it. */
  testedBy(script: string): boolean;
  /** Untracked paths that its tools make, which are nobody's work. */
  output?: RegExp;
  buildCache?: BuildCache;
}

/**
 * One test runner. nox never replaces a project's test command: it steps in as the runner starts, however deep in
 * scripts and Makefiles that is, and makes it write a report.
 */
export interface Runner {
  name: string;
  ecosystem: Ecosystem;
  /** The command for a project that has no test script, if it uses this runner. */
  detect?(files: TreeFiles, machine: Machine): Promise<string | undefined> | string | undefined;
  /** Matches the paths of files that decide, all through, which tests run and what is measured. */
  settings?: RegExp;
  /** By a manifest's name, the dotted names of the sections that do. */
  sections?: Record<string, RegExp>;
  hooks(request: Request): Promise<Hooks> | Hooks;
  /** Undefined when there is nothing to read. Both throw `Unreadable` for a damaged report. */
  tests(invocation: Invocation): Promise<TestReport | undefined>;
  coverage?(invocation: Invocation): Promise<Coverage | undefined>;
  /** Where a failure ended the runner or one of its processes, all the tests which that was to run. */
  endedEarly?(run: TestRun, files: TreeFiles): Promise<WantedTest[] | undefined>;
  /** Completes "to get coverage, ...", for a runner that needs something installed. */
  coverageHint?: string;
}

/** A report that cannot be trusted to be whole. The message completes "the report ...". */
export class Unreadable extends Error {}

export const UNWRITTEN = "was never written, so the runner ended before its tests did";

/** A runner began and left no report. That needs saying only if the command claims to have passed. */
export class Unwritten extends Unreadable {
  constructor() {
    super(UNWRITTEN);
  }
}

/** The text of a report that the runner must have written. */
export async function required({ read }: Invocation, name: string): Promise<string> {
  const text = await read(name);
  if (text === undefined) throw new Unwritten();
  return text;
}
