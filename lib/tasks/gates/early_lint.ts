import { defineGate } from "../../verify/gate.ts";
import { lint } from "../../verify/gates/lint/lint.ts";
import { notApplicable } from "../../verify/judgement.ts";
import { newLintLines } from "../../verify/reading/lint/errors.ts";

const PLACED = /([\w./-]+\.\w+)[:(]\d/;
const UNWRITTEN =
  /\bundefined(?:: | \()|no exported member|has no attribute|cannot find (?:module|implementation|function)|does not exist on/i;

/** For a task that writes tests: a linter that checks types misses the code that they call, which is yet to be written. */
export const lintBeforeCode = defineGate(lint.needs, (evidence, terms) => {
  const { head, base } = evidence.lint;
  const errors = head?.status === "failed"
    ? newLintLines(head.printed, base?.printed ?? "").filter((line) => PLACED.test(line))
    : [];
  const isEarly = (line: string): boolean =>
    UNWRITTEN.test(line) &&
    (terms.task?.cited.some(({ file }) =>
      `/${file}`.endsWith(`/${PLACED.exec(line)?.[1]?.replace(/^\.\//, "")}`)
    ) ?? false);
  return errors.length > 0 && errors.every(isEarly)
    ? notApplicable("the linter misses only what the new tests call, which their implementation has to bring")
    : lint.judge(evidence, terms);
});
