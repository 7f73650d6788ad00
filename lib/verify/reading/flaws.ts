import { isLive } from "../../languages/weakening.ts";
import type { Written } from "./definitions.ts";
import { isWithinSpans } from "./edited_file.ts";
import { calledBy } from "./words.ts";

/** A call to something from another file that probably asserts. */
const CHECKER =
  /assert|expect|check|verify|should|must|ensure|validate|compare|snapshot|golden|^(?:run_?)?[tT]est/i;
/** A method of some object that nox does not know to make assertions. */
const MATCHER = /^(?:ok|eq|eql|same|is|(?:deep|strict)?[eE]quals?)$/;
const RAISES = /^(?:throw|raise|panic|unreachable|abort|exit)$/;

export type Flaw = "no-assertion" | "vacuous" | "type-only";

/** Why a test could hardly fail, if that is so. `subjects` are the names that the change's source defines. */
export function flawOf({ file, definition }: Written, subjects: ReadonlySet<string>): Flaw | undefined {
  const { definitions = [], assertions = [], tests = [], routines = [] } = file.after?.source ?? {};
  const helpers = definitions.filter((helper) =>
    definition.names.includes(helper.name) && !isWithinSpans(definition.start, [helper])
  );
  const nested = tests.filter(({ start }) => isWithinSpans(start, [definition]));
  const made = [
    ...nested.flatMap((test) => test.assertions),
    ...assertions.filter(({ line }) => isWithinSpans(line, helpers)),
  ];
  const disarmed = new Set(
    routines.flatMap(({ checks }) => checks).filter((check) => !isLive(check)).map(({ assertion }) =>
      assertion
    ),
  );
  const real = made.filter((assertion) => !assertion.vacuous && !disarmed.has(assertion));
  if (real.length > 0) return real.every(({ kind }) => kind === "type") ? "type-only" : undefined;
  if (made.length > 0) return "vacuous";
  const mayAssert = !file.after?.source?.tests.length ||
    definition.tokens.some((token, at, all) =>
      RAISES.test(token) ||
      (MATCHER.test(token) && all[at - 1] === "." && all[at + 1] === "(" && !subjects.has(token))
    ) ||
    calledBy(definition).some((name) => CHECKER.test(name) && !subjects.has(name));
  return mayAssert ? undefined : "no-assertion";
}
