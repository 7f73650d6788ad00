import assert from "node:assert/strict";
import { testResult } from "../../../lib/checks/results.ts";
import { failingAsBefore } from "../../../lib/verify/reading/old_failures.ts";
import { underKnownNames } from "../../../lib/verify/reading/unsteady_names.ts";

const runOf = (names) => ({ tests: names.map((name) => testResult("a", name, "passed")) });

Deno.test("a test takes its earlier name only where an unsteady value is all that differs", () => {
  for (
    const [known, now, isSame] of [
      [["of[Cart@1e802ef9](1)"], ["of[Cart@79b06cab](1)"], true],
      [["N/0xc000012345", "N/0xc000012346"], ["N/0xc0000aaaaa", "N/0xc0000bbbbb"], true],
      [["N//tmp/N123456789/001"], ["N//tmp/N987654321/001"], true],
      [["at 2024-01-31T23:59:59.999Z"], ["at 2024-02-01T00:00:00.001Z"], true],
      [["at 1700000000", "at 1700000001"], ["at 1700000002"], false],
      [["of[5]", "of[7]"], ["of[-61]", "of[7]"], true],
      [["of[five]"], ["of[six]"], false],
    ]
  ) {
    const names = underKnownNames(runOf(now), runOf(known)).tests.map(({ name }) => name);
    assert.deepEqual(names, isSame ? known : now);
  }
});

Deno.test("a long number in a failure may differ only where the test's name holds such a value too", () => {
  const red = (file, name, n) => ({ tests: [testResult(file, name, "failed", `${n} != 1`)], loadErrors: [] });
  assert.equal(failingAsBefore(red("a", "at 2000000", 2000000), red("a", "at 3000000", 3000000)).size, 1);
  assert.equal(failingAsBefore(red("b", "sums", 2000000), red("a", "sums", 3000000)).size, 0);
});
