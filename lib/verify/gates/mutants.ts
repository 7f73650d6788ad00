import { escapeName, oneLine } from "../../core/plain_text.ts";
import { count } from "../../core/wording.ts";
import type { MutantResult } from "../evidence/evidence.ts";
import { defineGate } from "../gate.ts";
import { notApplicable, note, type Rule, warn } from "../judgement.ts";

const MAX_SHOWN = 5;

const SURVIVED: Rule = {
  name: "mutant_survived",
  advice: "If that edit changes behaviour, add an assertion that it breaks.",
};
const UNTRIED: Rule = { name: "mutants_untried", advice: "Raise --mutate-seconds." };

export const mutants = defineGate(["mutants"], ({ mutants }, { mutateSeconds }) => {
  if (mutants === null) return notApplicable();
  const { results, untried } = mutants;
  const having = (wanted: MutantResult["outcome"]): MutantResult[] =>
    results.filter(({ outcome }) => outcome === wanted);
  const [caught, survivors] = [having("caught").length, having("survived")];
  const aside = (["does-not-build", "timed-out"] as const).filter((outcome) => having(outcome).length > 0)
    .map((outcome) => `, ${having(outcome).length} ${outcome}`);
  const summary = `the tests caught ${caught} of ${count(results.length, "mutant")}${aside.join("")}`;
  if (caught + survivors.length + untried === 0) {
    return notApplicable(results.length > 0 ? summary : "no changed line that ran has a mutant");
  }
  const unshown = survivors.length - MAX_SHOWN;
  return {
    remarks: [
      note(summary),
      ...survivors.slice(0, MAX_SHOWN).map((mutant, at) =>
        warn(SURVIVED, `survived: ${asDiff(mutant)}`, {
          about: identity(mutant, survivors.slice(0, at)),
          file: mutant.file,
          line: mutant.line,
        })
      ),
      ...unshown > 0
        ? [
          warn(SURVIVED, `${unshown} more survived; --json lists them`, {
            about: survivors.slice(MAX_SHOWN).flatMap((mutant) => identity(mutant, [])),
          }),
        ]
        : [],
      ...untried > 0
        ? [
          warn(
            UNTRIED,
            `${
              count(untried, "mutant was", "mutants were")
            } left untried within --mutate-seconds ${mutateSeconds}`,
            { about: [] },
          ),
        ]
        : [],
    ],
  };
});

/** A line that a file repeats is another finding each time. */
function identity({ file, before, after }: MutantResult, earlier: readonly MutantResult[]): string[] {
  const repeats = earlier.filter((each) =>
    each.file === file && each.before === before && each.after === after
  );
  return [file, before.trim(), after.trim(), ...repeats.length > 0 ? [String(repeats.length)] : []];
}

export function asDiff({ file, line, before, after }: MutantResult): string {
  return `${escapeName(file)}:${line} \`${oneLine(before, 120)}\` -> \`${oneLine(after, 120)}\``;
}
