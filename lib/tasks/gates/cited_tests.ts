import { testResult } from "../../checks/results.ts";
import type { Assertion, TestDefinition } from "../../languages/source.ts";
import { defineGate, type Gate } from "../../verify/gate.ts";
import { resultsOf } from "../../verify/gates/criteria.ts";
import { type Complaint, notApplicable, type Rule, tagged } from "../../verify/judgement.ts";
import { locator } from "../../verify/reading/definitions.ts";
import { flawOf, FLAWS } from "../../verify/reading/new_tests/flaws.ts";
import { calledBy } from "../../verify/reading/words.ts";
import { type Feature, typoIn } from "./typos.ts";

const HOLLOW: Rule = { name: "asserts_nothing", advice: "Assert the value that the code should give." };
const TYPO: Rule = { name: "invalid_red", advice: "Mend the test itself." };

const WORDS = { ...FLAWS, vacuous: "asserts only what no code can change" };

/** For a task that writes tests: each one that it cites asserts something, and none fails by a slip of its own. */
export function soundTests(feature: Feature): Gate {
  // A call of the feature itself is no assertion, even if it is named like one.
  const subjects = new Set(feature.text.match(/\b(?!assert|expect)[\w$]+/gi));
  return defineGate(["suites", "testFiles"], ({ suites: { head: run }, testFiles }, { task }) => {
    const locate = locator(testFiles, "after");
    const remarks = (task?.cited ?? []).flatMap((selector): Complaint[] => {
      const { text, file, name } = selector;
      const results = resultsOf(selector, run);
      if (results.some(({ status }) => status === "skipped")) return [];
      const unloaded = run?.loadErrors.filter((error) => error.file === file) ?? [];
      const source = testFiles.find(({ path }) => path === file)?.after?.lines.join("") ?? "";
      const typo = [...results, ...unloaded].map(({ message }) => typoIn(message, source, feature)).find(
        Boolean,
      );
      if (typo) return [tagged(TYPO, `${results.length > 0 ? text : file}: ${typo}`, { file })];

      const written = locate(results[0] ?? testResult(file, name, "failed"));
      if (written && onlyFails(written.definition)) {
        return [
          tagged(HOLLOW, `${text} fails whatever the code does`, { file, line: written.definition.start }),
        ];
      }
      const flaw = written && flawOf(written, subjects);
      return flaw && flaw !== "type-only"
        ? [tagged(HOLLOW, `${text} ${WORDS[flaw]}`, { file, line: written.definition.start })]
        : [];
    });
    return remarks.length > 0 ? { remarks, output: run?.output } : notApplicable();
  });
}

/** A placeholder, which calls nothing and fails on no condition. */
function onlyFails(test: TestDefinition): boolean {
  const isFalse = ({ relation, actual }: Assertion): boolean =>
    /^(?:ok (?:false|0)|not ok true)$/i.test(`${relation} ${actual}`);
  return (test.assertions.some(isFalse) ||
    test.tokens.some((token) => /^(?:fail|flunk|Fatalf?|raise|throw)$/.test(token))) &&
    test.assertions.every((each) => isFalse(each) || /^(?:\w+\.)?(?:fail|flunk|Fatal)/.test(each.text)) &&
    !test.tokens.some((token) => /^(?:if|unless|for|switch|try|begin|\|\||or)$/.test(token)) &&
    calledBy(test).every((name) => /^(?:fail|flunk|\w*Error)$/.test(name));
}
