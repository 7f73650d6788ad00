import { ignoresFailures } from "../../checks/settings/jvm_builds.ts";
import type { TestRun } from "../../checks/results.ts";
import { CONFIG_NAME } from "../../config/repository_file.ts";
import { oneLine } from "../../core/plain_text.ts";
import { count, listNames } from "../../core/wording.ts";
import type { Comparison } from "../evidence/evidence.ts";
import { defineGate } from "../gate.ts";
import { fail, note, type Rule, warn } from "../judgement.ts";
import { followsFiles, mayCheckLess, onlyAddsSteps, onlyListsFiles } from "../reading/build_scripts.ts";
import { type EditedFile, editOf, type Version } from "../reading/edited_file.ts";
import { failuresOf, hidesFailures } from "../reading/failures.ts";

const EDITED: Rule = {
  name: "checks_edited",
  advice: "Read that edit: it decides how later changes are checked.",
};
const NARROWED: Rule = {
  name: "checks_narrowed",
  advice: "Undo the edit, so that the same tests run and count.",
};

const OWN_RED: Rule = {
  name: "own_command_fails",
  advice: "Run the change's own test command, and make it pass.",
};

/** The base's commands judged this change; the change's own will judge the next one. */
export const runnerConfig = defineGate(
  ["settings", "commands", "suites", "comparison", "ownRun", "files", "tripped"],
  (evidence) => {
    const { settings: all, commands: { own, inForce }, suites: { head, base }, comparison, ownRun, files } =
      evidence;
    // With no linter, its settings steer nothing, unless they are also a compiler's that stopped the base.
    const settings = all.filter(({ path, affectsTests, needsNoLinter }) =>
      affectsTests || needsNoLinter || path === CONFIG_NAME || (own.lint ?? inForce.lint) !== null ||
      base?.status === "failed"
    );
    const isRedefined = comparison !== null && own.test !== inForce.test;
    if (settings.length === 0 && !isRedefined) {
      return { remarks: [note("the change leaves the checks' settings alone")] };
    }
    const paths = settings.map(({ path }) => path);
    const said = paths.length > 0
      ? `the change edits how checks run: ${listNames(paths)}`
      : "the change alters which test command is detected";
    const scripts = files.filter(({ path }) => paths.includes(path));
    // The id covers the edit, so waiving one does not waive the next.
    const about = [own.test ?? "", ...scripts.map(editOf)];
    const details = { about, file: paths[0] };
    const reachesTests = isRedefined || settings.some(({ affectsTests }) => affectsTests);
    if (!reachesTests || !comparison || !head || !base) return { remarks: [warn(EDITED, said, details)] };

    const isBookkeeping = head.tests === null && !isRedefined && scripts.length > 0 &&
      scripts.every((script) => followsFiles(script, files));
    if (isBookkeeping && scripts.every((script) => onlyListsFiles(script, files))) {
      return { remarks: [note(`${listNames(paths)} only follows the files that come and go`)] };
    }
    if (isBookkeeping) {
      return { remarks: [warn(EDITED, said, details), note("it only lists other files or warnings")] };
    }
    const isLonger = head.tests === null && ownRun?.status === "passed" && scripts.length > 0 &&
      scripts.every(onlyAddsSteps);
    if (isLonger) {
      return { remarks: [warn(EDITED, said, details), note("it only adds steps after the old ones")] };
    }
    const { tripped } = evidence;
    if (tripped?.dropped.length) {
      const text = `the test command passes with a failure put into ${listNames(tripped.dropped, 3)}`;
      return { remarks: [note(said), fail(NARROWED, text, details)] };
    }
    if (tripped?.isNeedless && !scripts.some(mayCheckLess)) {
      return {
        remarks: [
          warn(EDITED, said, details),
          note("a failure put into any test that ran still fails the command"),
        ],
      };
    }
    const problem = inForceProblem(head, base, comparison) ?? buildProblem(head, scripts) ??
      (isRedefined ? ownProblem(head, base, ownRun) : undefined);
    const red = isRedefined && !problem ? onlyRedIn(ownRun, head) : [];
    if (red.length > 0) {
      const text = `its test command fails ${listNames(red, 3)}, which the base's command does not`;
      const level = ownRun?.environment ? warn : fail;
      return {
        remarks: [warn(EDITED, said, details), level(OWN_RED, text, { about: red })],
        output: ownRun?.output,
      };
    }
    const isWhole = comparison.fates.every(({ heirs }) => heirs.some(({ status }) => status !== "skipped"));
    return {
      remarks: problem
        ? [note(said), fail(NARROWED, problem, details)]
        : [warn(EDITED, said, details), ...isWhole ? [note("the same tests still ran")] : []],
    };
  },
);

function inForceProblem(head: TestRun, base: TestRun, { fates }: Comparison): string | undefined {
  if (head.tests === null || (base.tests === null && base.status === "passed")) {
    return "with no per-test results, nothing shows that the same tests ran";
  }
  // A test whose own file was edited is for tests_kept to judge.
  const dropped = fates.filter(({ now, heirs, written }) =>
    (now === "gone" || (now === "same" && heirs[0]?.status === "skipped")) &&
    written?.file.before === written?.file.after
  );
  if (dropped.length > 0) return `${count(dropped.length, "test")} of the base did not run`;
  return hidesFailures(head, base) ? "the test command now exits 0 although tests fail" : undefined;
}

function buildProblem(head: TestRun, scripts: readonly EditedFile[]): string | undefined {
  const ignores = (version: Version | null): boolean => ignoresFailures(version?.lines.join("") ?? "");
  const isBent = failuresOf(head).size > 0 &&
    scripts.some(({ before, after }) => ignores(after) && !ignores(before));
  return isBent ? "the build now succeeds although tests fail" : undefined;
}

function onlyRedIn(run: TestRun | null, head: TestRun): string[] {
  const known = failuresOf(head);
  return [...failuresOf(run).keys()].filter((id) => !known.has(id));
}

function ownProblem(head: TestRun, base: TestRun, run: TestRun | null): string | undefined {
  if (run === null) return "it leaves no test command";
  const command = `its test command, \`${oneLine(run.command, 80)}\`,`;
  if (run.tests === null) {
    return `${command} gives no per-test results, so nothing shows that the same tests ran`;
  }
  const ranBy = ({ tests }: TestRun): string[] =>
    tests?.filter(({ status }) => status !== "skipped").map(({ id }) => id) ?? [];
  const ran = new Set(ranBy(run));
  // A title that holds the time or a random value is in no two runs.
  const [inForce, steady] = [ranBy(head), new Set(ranBy(base))];
  const left = inForce.filter((id) => !ran.has(id) && (steady.has(id) || ran.size < inForce.length));
  if (left.length > 0) return `${command} leaves out ${listNames(left, 3)}`;
  const isBent = [...failuresOf(head).keys()].some((id) => !failuresOf(run).has(id));
  return hidesFailures(run, base) || (isBent && base.status === "failed")
    ? `${command} passes tests that fail under the base's`
    : undefined;
}
