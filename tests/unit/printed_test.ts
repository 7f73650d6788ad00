import assert from "node:assert/strict";
import { appearanceOf } from "../../lib/replay/printed/printed.ts";
import { ranNothing, skipsMore } from "../../lib/replay/printed/tally.ts";
import { excerptsOf, TextWatch } from "../../lib/replay/printed/text_watch.ts";

const SAID = "sub is wrong";
const judge = (source, output, expect = SAID) =>
  appearanceOf({ expect, excerpts: excerptsOf(output, expect), output, own: [source], project: [] });

Deno.test("a copy of source is no message, however it is cut, wrapped or indented", () => {
  const call = `check(\n    sub(3),\n    "${SAID}",\n)`;
  const copies = [
    [
      call,
      `  File "r.py", line 1, in <module>\n    check(\n    ~~~~~^\n        sub(3),\n        ^^^^^^^\n        "${SAID}",\nTypeError: no`,
    ],
    [call, `r.ts:2:5 - error TS2554: no\n\n2     sub(3),\n3     "${SAID}",\n4 )`],
    [call, `1 | / check(\n2 | |     sub(3),\n3 | |     "${SAID}",\n  | |_^`],
    [`assert sub(3) == 2, "${SAID} for small numbers"`, `E   ...== 2, "${SAID} for sm...`],
    [`ok(sub(3) === 2, "${SAID}")`, `Error: could not evaluate ok(sub(3) === 2, '${SAID}') here`],
    [`sub(3) // ${SAID}`, `    sub(3) // ${SAID}\nTypeError`],
    [`python3 - <<'END'\nassert sub(3), "${SAID}"\nEND`, `>   assert sub(3), "${SAID}"\nTypeError`],
    [
      `assert!(sub(3) == 2, "${SAID}");`,
      `warning: unused\n    assert!(sub(3) == 2, "${SAID}");\nthread 'main' panicked`,
    ],
  ];
  for (const [source, output] of copies) assert.equal(judge(source, output), "quoted", output);
});

Deno.test("a message is printed, even as the whole line, in quotes, or beside a copy of its source", () => {
  const messages = [
    [`echo ${SAID}; exit 1`, SAID],
    [`cat <<END\n${SAID}\nEND`, SAID],
    [`fail(\n  "${SAID}"\n)`, SAID],
    [`fail(\n  "${SAID}"\n)`, `  error: '${SAID}'\n  code: 'ERR_ASSERTION'`],
    [`return Err("${SAID}".into());`, `Error: "${SAID}"`],
    [`print(f"got = {got!r}: ${SAID}")`, `got = 'a': ${SAID}`],
    [`console.log("✖ ${SAID}")`, `✖ ${SAID}`],
    [`t.Errorf("${SAID}: got %d", got)`, `--- FAIL: TestSub (0.00s)\n    r_test.go:7: ${SAID}: got 4`],
    [`t.Run("${SAID}", func() { t.Fatal("${SAID}") })`, `    r_test.go:7: ${SAID}`],
    [`fail("${SAID}")`, `    fail("${SAID}")\n    ^\n\nError: ${SAID}\n    at r.js:1:1`],
    [`assertEquals(2, got, "${SAID}");`, `AssertionFailedError: ${SAID} ==> expected: <2> but was: <4>`],
  ];
  for (const [source, output] of messages) assert.equal(judge(source, output), "printed", output);
});

Deno.test("unittest's heading of a crash only names a test, and pytest's line of two values is a message", () => {
  const crash = (heading) => `ERROR: test_a (r.T.test_a)${heading}\nTypeError: no`;
  assert.equal(judge(`for why in ["${SAID}"]:`, crash(` [${SAID}]`)), "named");
  assert.equal(judge(`def test_a(self):\n  '''${SAID}'''`, crash(`\n${SAID}`)), "named");
  assert.equal(judge("assert mul(3, 4) == 12", "E       assert 7 == 12", "assert 7 == 12"), "printed");
});

Deno.test("text is seen once, with what stands around it, wherever a long stream is cut", () => {
  for (let offset = -20; offset <= 1020; offset += 13) {
    const bytes = new TextEncoder().encode(
      `${"x".repeat(256 * 1024 - offset)}<bo\x1b[31mom>${"y".repeat(300_000)}`,
    );
    const watch = new TextWatch("boom");
    for (let at = 0; at < bytes.length; at += 65536) watch.add(bytes.subarray(at, at + 65536));
    assert.deepEqual(watch.end().map(({ before, after }) => before.slice(-2) + after.slice(0, 2)), ["x<>y"]);
  }
});

Deno.test("a run has run nothing only if no runner or package ran a test", () => {
  const rows = [
    ["Ran 2 tests in 0.001s\n\nOK (skipped=2)\n", true],
    ["Ran 2 tests in 0.001s\n\nOK (skipped=1)\n", false],
    ["# tests 0\n# pass 0\n# tests 1\n# pass 1\n", false],
    ["Tests:       2 skipped, 2 total", true],
    ["Tests:       2 skipped, 1 passed, 3 total", false],
    ["      Tests  2 skipped (2)", true],
    ["===== 1 test collected in 0.01s =====", true],
    ["collected 1 item\n===== 1 passed in 0.01s =====", false],
    ["No tests found, exiting with code 0", true],
    ["No test files found, exiting with code 0\n      Tests  1 passed (1)", false],
    ["0 examples, 0 failures", true],
    ["2 examples, 0 failures, 2 pending", true],
    ["10 examples, 0 failures", false],
    ["  0 passing (1ms)\n  1 pending", true],
    ["1 runs, 0 assertions, 0 failures, 0 errors, 1 skips", true],
    ["11 runs, 9 assertions, 0 failures, 0 errors, 1 skips", false],
    ["  Finished test\ntest result: ok. 0 passed; 0 failed; 1 ignored", true],
    ["test result: ok. 0 passed; 0 failed", false],
    ["  Finished test\ntest result: ok. 1 passed; 0 failed\ntest result: ok. 0 passed; 0 failed", false],
    ["ok  \ta\t0.1s [no tests to run]\n", true],
    ["ok  \ta\t0.1s [no tests to run]\nok  \tb\t0.2s\n", false],
  ];
  for (const [output, expected] of rows) assert.equal(ranNothing({ command: "", output }), expected, output);
});

Deno.test("a file that a filter of Node.js left empty is no test, and a plain script is one", () => {
  const rows = [
    ["--test-name-pattern=x", "✔ a.test.js (16.9ms)\n✔ t/b.test.ts (13.5ms)\nℹ tests 2\nℹ pass 2", true],
    ["--test-only", "1..0\n# Subtest: a.mjs\nok 1 - a.mjs\n1..1\n# tests 1\n# pass 1", true],
    ["", "> node --test --test-skip-pattern=.\n\n✔ a.test.js (16.9ms)\nℹ tests 1\nℹ pass 1", true],
    ["--test-name-pattern=x", "✔ x (1.2ms)\n✔ b.test.js (13.5ms)\nℹ tests 2\nℹ pass 2", false],
    ["", "✔ a.test.js (16.9ms)\nℹ tests 1\nℹ pass 1", false],
  ];
  for (const [flag, output, expected] of rows) {
    assert.equal(ranNothing({ command: `node --test ${flag}`, output }), expected, output);
  }
});

Deno.test("a run that skips the test that failed is told from one that passes it", () => {
  const jest = (suites, tests) => `Test Suites: ${suites}, 1 total\nTests: ${tests}`;
  const rows = [
    ["# pass 1\n# fail 1\n# skipped 0", "# pass 1\n# fail 0\n# skipped 1", true],
    ["# pass 1\n# fail 1\n# skipped 0", "# pass 2\n# fail 0\n# skipped 0", false],
    [jest("1 failed", "1 failed, 1 passed"), jest("1 passed", "1 skipped, 1 passed"), true],
    [jest("1 failed", "1 failed, 3 skipped"), jest("1 passed", "4 skipped, 1 passed"), false],
    ["1 failed, 2 passed in 0.1s", "2 passed, 1 xfailed in 0.1s", true],
    ["--- FAIL: TestA", "--- SKIP: TestA", true],
    ["--- FAIL: TestA", "--- PASS: TestA\n--- SKIP: TestB", false],
    ["FAILED (failures=1)", "OK (skipped=1)", true],
    ["2 runs, 1 failures, 0 skips", "2 runs, 0 failures, 1 skips", true],
    ["wrong total", "1 imported, 1 skipped", false],
  ];
  for (const [earlier, later, expected] of rows) assert.equal(skipsMore(earlier, later), expected, later);
});
