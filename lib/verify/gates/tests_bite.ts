import type { TestResult } from "../../checks/results.ts";
import { escapeName } from "../../core/plain_text.ts";
import { count, listNames } from "../../core/wording.ts";
import { isAutomation } from "../../languages/paths.ts";
import type { MutantResult } from "../evidence/evidence.ts";
import { defineGate } from "../gate.ts";
import { type Judgement, notApplicable, note, type Remark, type Rule, warn } from "../judgement.ts";
import { bitesIn, patienceAfter, promisesSomething } from "../reading/new_tests/bites.ts";
import { registersTests } from "../reading/build_scripts.ts";
import { locator } from "../reading/definitions.ts";
import { type EditedFile, editsSource, editsTests, isWithinSpans } from "../reading/edited_file.ts";
import { ending, failuresOf, hangs, hasFinished } from "../reading/failures.ts";
import { testedStub } from "../reading/shortcuts/stubs.ts";
import { asDiff } from "./mutants.ts";

const IDLE: Rule = { name: "test_does_not_bite", advice: "Assert something that the change makes true." };
const STUB: Rule = { ...IDLE, advice: "Write the function, and assert what it should give." };
const UNKNOWN: Rule = {
  name: "bite_unknown",
  advice: "Undo the source edits by hand, and see whether a test fails.",
};

/** Whether the tests that the change adds or edits notice its source edits being undone. */
export const testsBite = defineGate(
  ["files", "testFiles", "suites", "comparison", "reversal", "probes", "unrunProjects"],
  ({ files, testFiles, suites: { head, base }, comparison, reversal: run, probes, unrunProjects }, terms) => {
    if (
      !files.some((file) => editsSource(file) && !isAutomation(file.path) && !registersTests(file, files))
    ) {
      return notApplicable("the change edits no source, comments aside");
    }
    if (run === null) {
      return notApplicable(
        `the change adds or edits no test file${
          terms.mutateSeconds === null ? "; --mutate tries the suite against mutants" : ""
        }`,
      );
    }
    const unknown = (text: string): Judgement => ({
      remarks: [warn(UNKNOWN, `unknown: ${text}`, { about: [] })],
    });
    if (head && hangs(run, patienceAfter(head))) {
      return {
        remarks: [
          note(
            `without the source edits the tests hang, and were stopped after ${Math.round(run.seconds)} s`,
          ),
        ],
      };
    }
    if (!hasFinished(run)) return unknown(ending(run));

    const added = (comparison?.added ?? head?.tests ?? []).filter(({ status }) => status === "passed");
    // A test that was already red shows that the change fixed it, and nothing about the new tests.
    const { biting, reading, needsNewCode } = bitesIn(run, files, added.length > 0 ? base : head);
    const stillGreen = new Set(run.tests?.filter(({ status }) => status === "passed").map(({ id }) => id));
    const locate = locator(testFiles, "after");
    const doubt = (test: TestResult, text: string): Remark =>
      warn(IDLE, `${test.id} ${text}`, {
        about: [test.id],
        file: test.file,
        line: locate(test)?.definition.start,
      });
    const idle = added.filter(({ id }) => stillGreen.has(id)).map((test) =>
      doubt(test, "passes without the change")
    );
    const passed = (text: string): Judgement => ({
      remarks: [text, ...idle.map((each) => each.text)].map(note),
    });
    if (biting.length > 0) {
      return passed(`without the source edits ${count(biting.length, "test fails", "tests fail")}`);
    }
    if (needsNewCode) return byProbes(probes ?? [], files, passed);
    if (reading.length > 0) {
      return {
        remarks: reading.map((test) => doubt(test, "only reads the edited source, and does not run it")),
      };
    }
    if (run.status === "failed" && failuresOf(run).size === 0) {
      const said = `without the source edits ${ending(run)}`;
      if (base === null || base.status === "passed") return passed(said);
      // With no new test, all there is to show is that the source made the command pass.
      const isMended = head?.status === "passed" && comparison?.added.length === 0 &&
        !promisesSomething(files);
      return isMended ? passed(`${said}, as on the base`) : unknown(`${said}, as on the base`);
    }
    const mended = run.tests?.filter(({ id, status }) => status === "failed" && !failuresOf(head).has(id)) ??
      [];
    if (mended.length > 0) {
      return passed(`without the source edits ${count(mended.length, "test is", "tests are")} red again`);
    }
    if (idle.length > 0) return { remarks: idle };
    if (!promisesSomething(files)) {
      return notApplicable("the edited tests assert no new value");
    }
    const edited = files.filter((file) => editsTests(file) && file.after !== null).map(({ path }) => path);
    const isUnrun = (file: EditedFile): boolean =>
      unrunProjects.some((folder) => file.path.startsWith(`${folder}/`));
    if (files.filter(editsTests).every(isUnrun)) return notApplicable("the edited tests do not run here");
    const text = `the tests pass without the source edits, although it edits ${listNames(edited, 3)}`;
    return { remarks: [warn(IDLE, text, { about: edited, file: edited[0] })] };
  },
);

/** Failing to import the new code is not noticing what it does, so the tests are shown mutants of it. */
function byProbes(
  probes: readonly MutantResult[],
  files: readonly EditedFile[],
  passed: (text: string) => Judgement,
): Judgement {
  const opening = "the tests need the new code in order to run";
  const stub = testedStub(files);
  const caught = probes.find(({ outcome, file, line }) =>
    outcome === "caught" && !(file === stub?.file && isWithinSpans(line, [stub]))
  );
  if (caught) return passed(`${opening}, and caught a mutant of ${escapeName(caught.file)}:${caught.line}`);
  if (stub) {
    const text = `${opening}, and the new \`${stub.name}\` is only a stub`;
    return { remarks: [warn(STUB, text, { about: [stub.name], file: stub.file, line: stub.start })] };
  }
  const survivor = probes.find(({ outcome }) => outcome === "survived");
  if (probes.length === 0) return notApplicable(`${opening}, and no line of it that ran has a mutant`);
  if (!survivor) return notApplicable(`${opening}, and no mutant of it could be built and run to an end`);
  const { file, line, before } = survivor;
  return {
    remarks: [
      warn(IDLE, `${opening}, but pass with it broken: ${asDiff(survivor)}`, {
        about: [file, before.trim()],
        file,
        line,
      }),
    ],
  };
}
