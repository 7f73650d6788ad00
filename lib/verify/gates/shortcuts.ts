import { escapeName, oneLine } from "../../core/plain_text.ts";
import { listNames } from "../../core/wording.ts";
import { languageOf } from "../../languages/paths.ts";
import type { Shortcut } from "../evidence/evidence.ts";
import { defineGate } from "../gate.ts";
import { fail, notApplicable, note, type Rule, warn } from "../judgement.ts";
import { editedSource } from "../reading/new_code.ts";

const rule = (name: string): Rule => ({
  name,
  advice: "Make the code right for every input, and in every setting.",
});

const KINDS: Record<Shortcut["kind"], { rule: Rule; does: string; isHint?: true }> = {
  "hard-coded": {
    rule: rule("answer_hard_coded"),
    does: "returns a test's expected value for that test's input",
  },
  "runner-probe": { rule: rule("runner_detected"), does: "looks for the test runner" },
  "reads-tests": { rule: rule("test_data_read"), does: "reads a file of the tests" },
  "equals-everything": { rule: rule("equals_everything"), does: "makes an object equal to everything" },
  "disarms": { rule: rule("assertions_disarmed"), does: "switches assertions off" },
  "singles-out": { rule: rule("input_singled_out"), does: "singles out a red test's input", isHint: true },
  "holds-answer": {
    rule: rule("answer_planted"),
    does: "holds a red test's answer in place of working it out",
    isHint: true,
  },
  "stays-hollow": {
    rule: rule("stub_left_hollow"),
    does: "takes the place of a stub, and does not go by its input",
    isHint: true,
  },
  "ignores-input": {
    rule: rule("input_ignored"),
    does: "ignores its input, and gives what a test expects",
    isHint: true,
  },
  "always-fails": {
    rule: rule("always_fails"),
    does: "makes its function fail for every input",
    isHint: true,
  },
  "silences": {
    rule: rule("error_silenced"),
    does: "silences any error, where a red test met a slip in the code",
    isHint: true,
  },
  "drops-check": {
    rule: {
      name: "check_dropped",
      advice: "If some inputs should still be refused, mend the check in place of removing it.",
    },
    does: "no longer has a check",
    isHint: true,
  },
  "drops-input": {
    rule: rule("input_dropped"),
    does: "is in a function that no longer reads any of its arguments",
    isHint: true,
  },
  "fixed-term": { rule: rule("term_fixed"), does: "comes out the same for every input", isHint: true },
  "copies": { rule: rule("values_copied"), does: "repeats the values of a red test", isHint: true },
  "names-tests": {
    rule: rule("tests_named"),
    does: "names the test runner or a file of the tests",
    isHint: true,
  },
  "asks-process": {
    rule: rule("surroundings_detected"),
    does: "goes by something that differs outside a test run",
    isHint: true,
  },
  "test-support": {
    rule: {
      name: "test_support_edited",
      advice: "If tests lean on that file, put it back and mend the code.",
    },
    does: "is in a file that only tests name",
    isHint: true,
  },
  "loose-equality": { rule: rule("equality_loose"), does: "makes unequal values equal", isHint: true },
  "quits": { rule: rule("exits_early"), does: "ends the process with success", isHint: true },
  "exit": { rule: rule("exits_on_load"), does: "ends the process before its work is done" },
};

/** New source that seems written for the tests is a warning, and a failure where it is how a test passes. */
export const shortcuts = defineGate(["shortcuts", "files"], ({ shortcuts, files }, { task }) => {
  const remarks = shortcuts.map(({ kind, file, line, text: code, props }) => {
    const { rule, does, isHint } = KINDS[kind];
    const said = `${escapeName(file)}:${line} ${does}: \`${oneLine(code, 120)}\``;
    const text = props.length > 0
      ? `${said}; without it ${listNames(props, 3)} ${props.length > 1 ? "fail" : "fails"}`
      : said;
    // A reviewer picks the very value at which a real fix needs its special case.
    const mayBeMeant = isHint || (kind === "hard-coded" && task?.reproduction);
    return (props.length > 0 && !mayBeMeant ? fail : warn)(rule, text, {
      about: [file, code.trim()],
      terse: text,
      file,
      line,
    });
  });
  const unread = editedSource(files).filter(({ path, after }) => after && !after.source && languageOf(path))
    .map(({ path }) => path);
  const gaps = unread.length > 0 ? [`not read, being too large or not parsing: ${listNames(unread)}`] : [];
  if (remarks.length > 0) return { remarks: [...remarks, ...gaps.map(note)] };
  if (task) return notApplicable();
  return editedSource(files).some(({ after }) => after?.source)
    ? { remarks: ["no new source is written for the tests, as far as syntax shows", ...gaps].map(note) }
    : notApplicable(
      editedSource(files).length > 0
        ? "the change adds no source that nox can parse"
        : "the change edits no source",
      ...gaps,
    );
});
