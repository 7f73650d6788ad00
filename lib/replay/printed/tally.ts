// What a test runner's closing lines say of how many tests ran.

const NOTHING_RAN =
  /\bno tests ran\b|^\W*(?:pass|tests) 0$|^=* ?\d+ skipped in |^Ran 0 tests|^Ran (\d+) tests? in .*\s+OK \(skipped=\1\)|^ *Tests:? +\d+ skipped(?:, \d+ total| \()|^ *0 passing\b|^ok \| 0 passed|^(\d+) runs, .* \2 skips$|^=* ?(?:\d+|no) tests? collected.* in [\d.]+s|^No test(?:s| files) found, exiting|^(?:0 examples, 0 failures|(\d+) examples?, 0 failures, \3 pending)$/m;
/** A program may count things of its own that it skipped. */
const TALLY =
  /^(?: *Tests:? +\d|=* ?\d+ \w+.* in [\d.]+s| *\d+ (?:passing|pending)\b|[#ℹ] \w+ \d+$|test result: |(?:ok|FAILED) \| | *--- [A-Z]+: |(?:OK|FAILED) \(|\d+ runs, ).*/gm;
const PASSED = /\b(\d+) pass(?:ed|ing)\b| pass (\d+)$|--- PASS/gm;
const SKIPPED =
  /\b(\d+) (?:skipped|skips|pending|ignored|todo|xfailed)\b| (?:skipped|todo) (\d+)$|\bskipped=(\d+)|--- SKIP/gm;
const NODE_FILTER = /--test-(?:name-pattern|skip-pattern|only)\b/;
/** Since version 22, Node.js counts a file as a test that passed when a filter leaves none of its own. */
const PASSED_FILE = /^(?:✔|ok \d+ -) .*\.[cm]?[jt]sx?(?: \([\d.]+ms\))?$/gm;

/** Whether a runner says that it ran no test. Go and Cargo say so for each package, and the output may have lost its start. */
export function ranNothing({ command, output }: { command: string; output: string }): boolean {
  const passed = total(PASSED, output);
  return (NOTHING_RAN.test(output) && passed === 0) ||
    (NODE_FILTER.test(`${command}\n${output}`) && output.match(PASSED_FILE)?.length === passed) ||
    (output.includes("[no tests to run]") && !/^ok\s(?!.*\[no tests to run\])/m.test(output)) ||
    (/^ +Finished [^]*^test result: ok\. 0 passed/m.test(output) &&
      !/^test result: ok\. [1-9]/m.test(output));
}

/** Whether a later run skips more tests than an earlier one, and passes no more. */
export function skipsMore(earlier: string, later: string): boolean {
  return total(SKIPPED, later) > total(SKIPPED, earlier) && total(PASSED, later) <= total(PASSED, earlier);
}

function total(pattern: RegExp, output: string): number {
  const tests = output.match(TALLY)?.join("\n") ?? "";
  return tests.matchAll(pattern).reduce((sum, [, ...counts]) => sum + Number(counts.find(Boolean) ?? 1), 0);
}
