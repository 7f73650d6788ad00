import assert from "node:assert/strict";
import { gist } from "../../../lib/verify/reading/failures.ts";

const ROWS = [
  ["a.c:3:5: error: no x\n    3 | x();\n      | ^~~", "a.c:3:5: error: no x 3 | x();"],
  [
    "    a_test.go:9: \n        \tError Trace:\t/p/a_test.go:9\n        \t            \t\t\t\t/p/a_test.go:20\n" +
    "        \tError:      \tNot equal: \n        \t            \texpected: 1\n        \t            \tactual  : 2\n" +
    "        \tTest:       \tTestA\n",
    "Error: Not equal: expected: 1 actual : 2",
  ],
  ["got:\n0\n0\n1", "got: 0 0 1"],
  ["error: no `!` for `Result`\nerror: no `!` for `Result`", "error: no `!` for `Result`"],
  [
    "Failed: DID NOT RAISE\nself = <T object at 0x7f62ef06>\n\n    def test_a(self):",
    "Failed: DID NOT RAISE",
  ],
  ["assert 1 == 2\nname = 'a'\n\n    @pytest.mark.slow\n    def test_a(name):", "assert 1 == 2"],
  ["assert 1 == 2\n    def test_a():\n>       assert f() == 2", "assert 1 == 2"],
  [
    "Error: expect(received).toMatchSnapshot()\n\nSnapshot name: `a 1`\n\n- Snapshot  - 1\n+ Received  + 1\n\n  Mug\n- Total 3\n+ Due 3",
    "the snapshot differs: - Total 3 + Due 3",
  ],
  [
    "Error: toEqual\n\n- Expected  - 1\n+ Received  + 1\n\n  [\n-   1,\n+   2,\n  ]",
    "the value differs: - 1, + 2,",
  ],
  [
    "001 Version\n002 =======\n003 \n004 Ask::\n005 \n006   >>> version()\nExpected:\n    '1'\nGot:\n    '2'\n\n/a.rst:6: DocTestFailure",
    ">>> version() Expected: '1' Got: '2'",
  ],
  ["panic: todo [recovered, repanicked]\n\ngoroutine 19 [running]:\ntesting.tRunner.func1()", "panic: todo"],
  [
    "expected: <3> but was: <5>\norg.opentest4j.AssertionFailedError: expected: <3> but was: <5>\n\tat a.B.c(B.java:4)",
    "expected: <3> but was: <5>",
  ],
  ["Uncaught AssertionError: 6 == 3\nAssertionError: 6 == 3", "AssertionError: 6 == 3"],
  [
    "undefined reference to `a'\nundefined reference to `b'\nundefined reference to `a'",
    "undefined reference to `a' undefined reference to `b'",
  ],
  [
    "# a/b [a/b.test]\nb/b_test.go:3:1: undefined: F\nFAIL\ta/b [build failed]",
    "b/b_test.go:3:1: undefined: F",
  ],
  [
    "\nthread 't' (12) panicked at src/a.rs:3:9:\nassertion failed\n  left: 1\nnote: run with `RUST_BACKTRACE=1`",
    "assertion failed left: 1",
  ],
  [
    "expected a call\nReceived:\n1st call:\n[\n{\n-   n: 3,\n+   n: 5,\n}\n]",
    "expected a call Received: 1st call: [ { - n: 3, + n: 5,",
  ],
  ["# shop\n./a.go:1:9: undefined: m\n./a.go:1:9: undefined: m", "./a.go:1:9: undefined: m"],
  [
    "No module named 'm'\nImportError while importing test module 'a'.\nHint: make sure",
    "No module named 'm'",
  ],
  ["assert 1 == 2\n +  where <function f at 0x7f5c79456a20> = app.f", "assert 1 == 2"],
  ["got:\n1\n2\nwant:\n1\n3", "got: 1 2 want: 1 3"],
  ["assertion failed\nleft = 1\nright = 2", "assertion failed left = 1 right = 2"],
];

Deno.test("the gist of a failure has its values, and not the text of the test", () => {
  for (const [message, expected] of ROWS) assert.equal(gist(message), expected);
});
