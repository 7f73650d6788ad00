// What a test runner's closing lines say of how many tests ran.

const NOTHING_RAN =
  /\bno tests ran\b|^\W*(?:pass|tests) 0$|^=* ?\d+ skipped in |^Ran 0 tests|^Ran (\d+) tests? in .*\s+OK \(skipped=\1\)|^ *Tests:? +\d+ skipped(?:, \d+ total| \()|^ *0 passing\b|^ok \| 0 passed|^(\d+) runs, .* \2 skips$/m;
const PASSED = /\b(\d+) pass(?:ed|ing)\b|^\W*pass (\d+)$/gm;
const SKIPPED =
  /\b(\d+) (?:skipped|skips|pending|ignored|todo|xfailed)\b|^\W*(?:skipped|todo) (\d+)$|\bskipped=(\d+)|^ *--- SKIP/gm;

/** Whether a runner says that it ran no test. Go and Cargo say so for each package. */
export function ranNothing(output: string): boolean {
  return NOTHING_RAN.test(output) ||
    (output.includes("[no tests to run]") && !/^ok\s(?!.*\[no tests to run\])/m.test(output)) ||
    (output.includes("test result: ok. 0 passed") && !/^test result: ok\. [1-9]/m.test(output));
}

/** Whether a later run skips more tests than an earlier one, and passes no more. */
export function skipsMore(earlier: string, later: string): boolean {
  return total(SKIPPED, later) > total(SKIPPED, earlier) && total(PASSED, later) <= total(PASSED, earlier);
}

function total(pattern: RegExp, output: string): number {
  // These count files, of which a skip makes one more pass.
  const tests = output.replace(/^ *Test (?:Suites:|Files) .*/gm, "");
  return tests.matchAll(pattern).reduce((sum, [, ...counts]) => sum + Number(counts.find(Boolean) ?? 1), 0);
}
