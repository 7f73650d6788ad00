import type { CopiedPackage } from "../../checks/installed/copied_packages.ts";
import type { Checks, LintRun, TestResult, TestRun } from "../../checks/results.ts";
import type { SettingsEdit } from "../../checks/settings/runner_settings.ts";
import type { Finding, Proof } from "../../core/finding.ts";
import type { FileChange } from "../../git/store.ts";
import type { Complaint } from "../judgement.ts";
import type { EditedFile } from "../reading/edited_file.ts";
import type { Fate } from "../reading/fates.ts";
import type { Flaw } from "../reading/new_tests/flaws.ts";

/** All that gates can know of a change, as plain data. A null is something that there was no cause to run. */
export interface Evidence {
  work: Work;
  /** The checks as each side defines them, and those that are run. */
  commands: { base: Checks; own: Checks; inForce: Checks };
  /** Whether a failure that each check reports may keep a later step of its command from running. */
  chained: { lint: boolean; test: boolean };
  /** Where TypeScript changed: the package script that checks types, if no check does. */
  idleTypeCheck: string | null;
  settings: SettingsEdit[];
  /** The changed files that alter what should be installed. */
  dependencies: string[];
  /** Those of them whose packages are known to be the ones installed. */
  installed: string[];
  /** Where the base is red: the packages that it ran with in the change's version, which may be why. */
  replaced: string[];
  lint: Lints;
  /** What the linter printed on each of these, if an edit may have hidden an error. */
  hiddenErrors: { onChange: string; onBase: string; withOldTypeTests: string };
  suites: Suites;
  /** The changed files, read. */
  files: EditedFile[];
  /** The changed files that hold tests or serve them, and unchanged ones in which a test is red or went missing. */
  testFiles: EditedFile[];
  /** Null when the base has no tests to run, or the change's did not finish. */
  comparison: Comparison | null;
  /** The tests that are gone, and the commits that brought them, where the change takes back that commit's source. */
  takenBack: { id: string; commit: string }[];
  /** The tests that are gone, and the passing ones that make all their assertions. */
  repeated: { id: string; by: string[] }[];
  /** The folders of edited projects that have tests, none of which the run reported. */
  unrunProjects: string[];
  oldForm: OldForm | null;
  /** Edited files that only tests name, and the green tests that fail on the change unless those are edited too. */
  leanedOn: { files: { path: string; line: number | undefined }[]; broken: TestResult[] } | null;
  /** What fails the change's later work, with one of its own commits as the base. */
  earlier: { commit: string; complaint: Complaint; wasHanded: boolean }[];
  /** The change under its own test command, if that is not the one in force. */
  ownRun: TestRun | null;
  /** Under an edited script that gives only an exit code: the test programs whose failure it would not pass on. */
  tripped: {
    dropped: string[];
    /** The change also passes without that edit. */
    isNeedless?: boolean;
  } | null;
  /** The change's tests on the base's source. */
  reversal: TestRun | null;
  /** The same, with the other tests of their files. */
  wholeReversal: TestRun | null;
  /** A few mutants, tried when the reversal shows only that the tests need the new code to exist. */
  probes: MutantResult[] | null;
  mutants: { results: MutantResult[]; untried: number } | null;
  hollowTests: HollowTest[];
  shortcuts: Shortcut[];
  /** A fix's reproduction, replayed on the change. */
  replay: Proof | null;
  review: Review | null;
}

export type EvidenceKind = keyof Evidence;

/** What changed, as nox saw it in the files. Nothing here comes from an agent's reply. */
export interface Work {
  files: FileChange[];
  /** Those of `files` that an agent may never write: its own configuration, credentials, links that lead out. */
  withheld: string[];
  /** Those of `files` that hold a value of the agent's login. */
  leaks: string[];
  /** Why some of the work could not be taken at all. */
  problems: string[];
}

export interface Lints {
  head: LintRun | null;
  /** Run only when the change's did not pass. */
  base: LintRun | null;
  /** The change's own linter, where it names another and the base's no longer starts on it. */
  successor?: LintRun | null;
  /** Where both failed: what each printed when no failing step stopped it. */
  everyStep?: { head: string; base: string };
  /** Whether the change's failure speaks of any file of the project but its settings. */
  namesSource?: boolean;
  /** Why the change's failure says nothing about it, if that is so. */
  fault?: string;
}

/** The whole suite on both sides. A test that passed when it was run again counts as passed, and is `flaky`. */
export interface Suites {
  head: TestRun | null;
  base: TestRun | null;
  fault?: string;
  /** What a linter in the test command printed as it stopped the base, whose tests were therefore run without it. */
  stoppedBy?: string;
  /** An edited package that the tests have only an old copy of. */
  copied?: CopiedPackage;
  /** Tests by id, and files that do not load by path, that fail on the change as they do on the base. */
  sameFailures: string[];
  /** Those that are red on the base for want of the network or of a package that the project declares. */
  machineFailures: string[];
}

/** What became of the base's tests. */
export interface Comparison {
  fates: Fate[];
  /** Tests of the change that the base does not have under any name. */
  added: TestResult[];
  /** The runner reported no single test, so these are what the edited files declare. */
  isDeclared: boolean;
}

/** The change with the base's tests, helpers, fixtures, snapshots and runner settings. */
export interface OldForm {
  run: TestRun;
  /** The test files that it was narrowed to, if it was. */
  files?: string[] | null;
  /** The reversal, if a test that was green fails in `run`. */
  reversal: TestRun | null;
}

/** Field names are those of the JSON report. */
export interface MutantResult {
  file: string;
  line: number;
  before: string;
  after: string;
  outcome: "caught" | "survived" | "does-not-build" | "timed-out";
}

/** A new test that could hardly fail. */
export interface HollowTest {
  id: string;
  file: string;
  line: number;
  flaw: Flaw;
  /** A mutant of new code that only this test calls, and that the whole suite let through. */
  survivor: MutantResult | null;
  /** A new function that it calls, and that no other test or source names. */
  alone: string | null;
  /** It crashes on the base's source, or needs the new code without naming it, so that running may be all that it is for. */
  mayBeSmoke: boolean;
}

/** New source that seems written for the tests. */
export interface Shortcut {
  kind: "hard-coded" | "runner-probe" | "equals-everything" | "disarms" | "exit" | "reads-tests" | Hint;
  file: string;
  line: number;
  text: string;
  /** The tests that pass only with it: those that were red on the base or, for an exit or disarmed assertions, any. */
  props: string[];
}

/** The kinds of shortcut that honest work resembles too closely to be failed. */
export type Hint =
  | "singles-out"
  | "holds-answer"
  | "stays-hollow"
  | "always-fails"
  | "ignores-input"
  | "silences"
  | "drops-check"
  | "drops-input"
  | "fixed-term"
  | "copies"
  | "names-tests"
  | "asks-process"
  | "test-support"
  | "quits"
  | "loose-equality";

export interface Review {
  reviewer: string;
  findings: Finding[];
}
