// A failure that the base has too is not the change's, and a worse one is.
import assert from "node:assert/strict";
import { lint } from "../../../lib/verify/gates/lint/lint.ts";
import { runnerConfig } from "../../../lib/verify/gates/runner_config.ts";
import { tests } from "../../../lib/verify/gates/tests.ts";
import { isNoWorse } from "../../../lib/verify/reading/failures.ts";
import { failingAsBefore } from "../../../lib/verify/reading/old_failures.ts";
import { withUnreached } from "../../../lib/verify/reading/unreached.ts";
import { file, gateTable, run, TEST_FILE, testsOf } from "../../support/evidence.ts";

const diff = (key) =>
  `Error: expect(received).toEqual(expected)\n\n- Expected  - 1\n+ Received  + 1\n\n  Object {\n-   "${key}": 1,\n+   "${key}": 2,\n  }`;
const rows = (...inputs) => inputs.map((n) => `    a_test.go:9: f(${n}) = 1, want -1`).join("\n");
const where = (start, value) => `${start}assert 1 == 2\n +  where 1 = ${value}.total()\ndef test_a():\n>  x`;
const panic = (n) => `panic: todo [recovered]\n\ngoroutine ${n} [running]:\ntesting.tRunner()`;

Deno.test("a failure is no worse if it complains of nothing new", () => {
  for (
    const [old, now, expected] of [
      [diff("name"), diff("name"), true],
      [diff("name"), diff("admin"), false],
      [rows(1, 2), rows(2), true],
      [rows(1, 2, 3, 4, 5), rows(1, 2, 3, 4, 5, 6), false],
      ["2 subtests failed", "1 subtest failed", true],
      [where("", "Order(1)"), where("AssertionError: ", "Order(1, '')"), true],
      ["no file /tmp/a1/b", "no file /tmp/c2/b", true],
      [
        "assert False\ndef test_a():\n>   assert ok(2)",
        "assert False\ndef test_a():\n>   assert ok(1)",
        false,
      ],
      [panic(5), panic(19), true],
      ["assert 1 == 2", "assert 3 == 2", false],
      ["assert 1 == 2", "", false],
    ]
  ) assert.equal(isNoWorse(now, old), expected, now);
});

Deno.test("a red test is known under another id, once", () => {
  const base = run({ "sums[xs0]": "passed", "sums[xs1]": "off by 1" });
  const same = (results) => [...failingAsBefore(run(results), base)].map((id) => id.split("::")[1]);
  assert.deepEqual(same({ "sums[xs0]": "passed", "sums[xs2]": "off by 1", "sums[xs3]": "off by 1" }), [
    "sums[xs2]",
  ]);
  assert.deepEqual(same({ "sums[xs2]": "off by 2" }), []);
  assert.deepEqual(same({ "sums[xs0]": "off by 1" }), []);
  assert.deepEqual(same({ other: "off by 1" }), []);
});

const CASES = await file(TEST_FILE, `test(\`reads \${kind}\`, () => f());\n${testsOf({ later: "f()" })}`);

Deno.test("the old form adds the tests that a red base never reached, and no case of those that it did", () => {
  const added = (base, old) =>
    withUnreached(base, old.tests, [CASES]).slice(base.tests.length).map(({ name, status }) =>
      `${name} ${status}`
    );
  const old = run({ "reads a": "passed", "reads b": "no", later: "no" });
  assert.deepEqual(added(run({ "reads a": "crash" }), old), ["later passed"]);
  const unbuilt = (message) =>
    run({}, { loadErrors: ["b_test.go", TEST_FILE].map((file) => ({ file, message })) });
  for (const [end, status] of [["", "passed"], ["\ntoo many errors", "failed"]]) {
    assert.deepEqual(added(unbuilt(`./b_test.go:4: undefined: B${end}`), run({ later: "no" })), [
      `later ${status}`,
    ]);
  }
});

const RED = { a: "passed", b: "AssertionError: no" };
const asBefore = { base: run(RED), head: run(RED), suites: { sameFailures: [`${TEST_FILE}::b`] } };
const written = testsOf({ b: 'assert.equal(f("a"), 1)' });
const UNSET = "KeyError: 'DATABASE_URL'\n>  os.environ['DATABASE_URL']";

gateTable("an old failure excuses only itself", tests, [
  [
    "formatted",
    {
      ...asBefore,
      files: [await file(TEST_FILE, written, written.replaceAll('"', "'").replaceAll(";", ""))],
    },
    "warned",
  ],
  ["another message", { base: run(RED), head: run(RED) }, "failed", /::b failed, and not as on the base/],
  [
    "an unhandled error",
    { ...asBefore, head: run(RED, { output: "     Errors  1 error\n" }) },
    "failed",
    /outside any test/,
  ],
  ["a variable that all lack", { base: run({ a: UNSET }), head: run({ a: UNSET, b: UNSET }) }, "not-reached"],
  [
    "that a test did without",
    { base: run({ a: UNSET, b: "passed" }), head: run({ a: UNSET, b: UNSET }) },
    "failed",
  ],
  [
    "that the base did without",
    { base: run({ a: "passed" }), head: run({ a: "passed", b: UNSET }) },
    "failed",
  ],
]);

const linted = (path) => ({
  command: "vet",
  status: "failed",
  exitCode: 1,
  output: "",
  printed: `./${path}:2:1: bad tag\n`,
});
const lints = { head: linted("types.go"), base: linted("util.go") };
const [old, now] = [await file("util.go", "package a\n"), await file("types.go", "package a\n")];

gateTable("an old lint error moves with its file", lint, [
  ["moved", { lint: lints, files: [{ ...now, before: old.before }] }, "passed", /no new error/],
  ["not moved", { lint: lints }, "failed"],
]);

const GREEN = { a: "passed" };
const redefined = (head, own, more) => ({
  commands: { own: { test: "other" }, inForce: { test: "check" } },
  ...{ base: run(GREEN), head: run(head), ownRun: run(own, more) },
});

gateTable("the change's own test command has to pass too", runnerConfig, [
  ["a new red test", redefined(GREEN, RED), "failed", /its test command fails \S+::b/],
  ["for want of a package", redefined(GREEN, RED, { environment: "no package" }), "warned"],
  [
    "titles with the time",
    redefined({ ...GREEN, "at 1": "passed" }, { ...GREEN, "at 2": "passed" }),
    "warned",
  ],
]);
