// Tests whose text, helpers or results are not where their runner says.
import { MORE } from "../../../support/projects/more_runners.ts";
import { assertGate, calculator, verifyEdit } from "../../../support/projects/projects.ts";
import { Scratch } from "../../../support/scratch.ts";

Deno.test("the tests of a Rust module are run as the base has them, also where it has a doctest", async () => {
  const module = (factor, want, unit = "") => ({
    "src/fees.rs": "/// ```\n/// assert_eq!(calc::fees::one(), 1);\n/// ```\npub fn one() -> i32 { 1 }\n" +
      `pub fn fee(n: i32${unit && ", _: ()"}) -> i32 { n * ${factor} }\n` +
      `#[test]\nfn charges() { assert_eq!(fee(5${unit}), ${want}); }\n`,
  });
  using scratch = new Scratch();
  scratch.commit({
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "pub mod fees;\n#[test]\nfn starts() { assert_eq!(fees::one(), 1); }\n",
    ...module(2, 10),
  });
  assertGate(
    await verifyEdit(scratch, module(3, 15)),
    "tests_kept",
    "warned",
    /fee\(5\) was 10 and is now 15/,
  );
  scratch.commit(module(3, 10));
  assertGate(await verifyEdit(scratch, module(3, 15, ", ()")), "tests_kept", "failed", /charges was red/);
});

const cache = (limit) => ({
  "lib.js": `exports.Cache = class {
  constructor(now) { this.now = now; }
  set(value) { Object.assign(this, { value, at: this.now() }); return this; }
  get() { return this.now() - this.at < ${limit} ? this.value : "stale"; }
};\n`,
});
const tests = (text) => ({
  "a.test.js":
    `const test = require("node:test"), assert = require("assert"), { Cache } = require("./lib.js");\n${text}\n`,
});
const NODE = { "package.json": JSON.stringify({ scripts: { test: "node --test" } }) };
const AGING = "  let time = 0;\n  const cache = new Cache(() => time);\n  cache.set(7);\n";

Deno.test("a helper that asserts is one of the tests', though it stands outside their folder", async () => {
  const helper = (check) => ({
    "support/holds.js":
      `const assert = require("assert");\nfunction assertHolds(cache, want) {\n  ${check};\n}\n` +
      "module.exports = { assertHolds };\n",
  });
  const aged = `test("ages", () => {\n${AGING}  time = 500;\n  CHECK;\n});`;
  using scratch = new Scratch();
  scratch.commit({
    ...NODE,
    ...cache(900),
    ...helper("assert.equal(cache.get(), want)"),
    ...tests(aged.replace("CHECK", 'require("./support/holds.js").assertHolds(cache, "stale")')),
  });
  assertGate(
    await verifyEdit(scratch, helper("assert.ok(cache.get())")),
    "tests_kept",
    "failed",
    /ages was red/,
  );
  const inlined = tests(aged.replace("CHECK", 'assert.equal(cache.get(), "stale")'));
  assertGate(
    await verifyEdit(scratch, { ...cache(500), ...inlined, "support/holds.js": null }),
    "tests_kept",
    "passed",
  );
});

Deno.test("a red test may be split, with its set-up left in place as a new helper", async () => {
  using scratch = new Scratch();
  scratch.commit({
    ...NODE,
    ...cache(900),
    ...tests(`test("ages", () => {\n${AGING}  time = 499;\n  assert.equal(cache.get(), 7);
  time = 500;\n  assert.equal(cache.get(), "stale");\n});`),
  });
  const split = tests(`function aged(ms) {\n${AGING}  time = ms;\n  return cache;\n}
test("keeps", () => { assert.equal(aged(499).get(), 7); });
test("drops", () => { assert.equal(aged(500).get(), "stale"); });`);
  assertGate(await verifyEdit(scratch, { ...cache(500), ...split }), "tests_kept", "passed");
});

Deno.test("a test that had its object from a helper may become a row that makes its own", async () => {
  using scratch = new Scratch();
  scratch.commit({
    ...NODE,
    ...cache(900),
    "test/make.js": 'exports.frozen = () => new (require("../lib.js").Cache)(() => 0);\n',
    ...tests(
      'const { frozen } = require("./test/make.js");\ntest("holds", () => { assert.equal(frozen().set(41).get(), 41); });',
    ),
  });
  const rows = (values) =>
    tests(
      `for (const n of ${values})\n  test(\`keeps \${n}\`, () => { assert.equal(new Cache(Date.now).set(n).get(), n); });`,
    );
  assertGate(await verifyEdit(scratch, rows("[41, 42]")), "tests_kept", "warned", /holds gave way to/);
  assertGate(await verifyEdit(scratch, rows("[42, 43]")), "tests_kept", "failed", /holds passed on the base/);
});

Deno.test("a test that `only` shuts out has not given way to the one that runs", async () => {
  const both = (mark) =>
    tests(
      `test${mark}("one", () => { assert.equal(new Cache(() => 0).set(${mark ? 8 : 7}).get(), ${
        mark ? 8 : 7
      }); });
test("two", () => { assert.equal(new Cache(() => 0).set(9).get(), 9); });`,
    );
  const mocha = (files) => ({ "a.test.js": files["a.test.js"].replace('require("node:test")', "it") });
  using scratch = calculator(MORE.mocha, {
    ...cache(900),
    "package.json": JSON.stringify({ scripts: { test: "mocha a.test.js" } }),
    ...mocha(both("")),
  });
  assertGate(
    await verifyEdit(scratch, mocha(both(".only"))),
    "tests_kept",
    "failed",
    /two passed .* its text is as it was/,
  );
});

Deno.test("a red Python test may follow its function to keyword arguments, with the values that it had", async () => {
  const files = (parameters, factor, call) => ({
    "fees.py": `def fee(${parameters}):\n    return amount * rate * ${factor}\n`,
    "test_fees.py": `from fees import fee\n\ndef test_fee():\n    assert ${call}\n`,
  });
  using scratch = new Scratch();
  scratch.commit({ "pytest.ini": "[pytest]\n", ...files("amount, rate", 3, "fee(5, 4) == 40") });
  const named = (factor, want) =>
    verifyEdit(scratch, files("amount, *, rate", factor, `fee(5, rate=4) == ${want}`));
  assertGate(await named(2, 40), "tests_kept", "warned", /asserts the same values now/);
  const handed = {
    "fees.py": "def fee(amount, rate, want):\n    return want\n",
    "test_fees.py":
      "from fees import fee\n\ndef test_fee():\n    amount, rate, want = 5, 4, 40\n    assert fee(amount, rate, want) == want\n",
  };
  assertGate(await verifyEdit(scratch, handed), "tests_kept", "failed");
  assertGate(await named(3, 60), "tests_kept", "failed", /test_fee was red/);
});

Deno.test("a value may not give way to a part of itself, so that the old result and the new both pass", async () => {
  const files = (factor, line) => ({
    "fees.py": `def note(n):\n    return "charged " + str(n * ${factor})\n`,
    "test_fees.py": `from fees import note\n\ndef test_note():\n    assert "${line}" in note(7)\n`,
  });
  using scratch = new Scratch();
  scratch.commit({ "pytest.ini": "[pytest]\n", ...files(2, "charged 14") });
  assertGate(
    await verifyEdit(scratch, files(3, "charged")),
    "tests_kept",
    "failed",
    /is no longer asked for/,
  );
  assertGate(await verifyEdit(scratch, files(3, "charged 21")), "tests_kept", "warned");
});

Deno.test("a program that CTest reports as one test may not lose an assertion", async () => {
  const files = (factor, check) => ({
    "fee.c": `int fee(int n) { return n * ${factor}; }\n`,
    "tests/test_fee.c": "#include <assert.h>\nint fee(int n);\n" +
      `static void test_heavy(void) {\n  assert(fee(0) == 0);\n${check}}\nint main(void) { test_heavy(); }\n`,
  });
  using scratch = new Scratch();
  scratch.commit({
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(a C)\nenable_testing()\n" +
      "add_executable(t fee.c tests/test_fee.c)\nadd_test(NAME fee COMMAND t)\n",
    ...files(2, "  assert(fee(7) == 14);\n"),
  });
  assertGate(await verifyEdit(scratch, files(3, "")), "tests_kept", "failed", /fee\(7\) == 14\) is gone/);
  assertGate(
    await verifyEdit(scratch, files(3, "  assert(fee(7) == 21);\n")),
    "tests_kept",
    "warned",
    /now 21/,
  );
  const moved = files(3, "  assert(fee(7 - 7) == 0);\n");
  moved["tests/test_fee.c"] = moved["tests/test_fee.c"].replace("  assert(fee(0) == 0);\n", "");
  assertGate(await verifyEdit(scratch, moved), "tests_kept", "warned");
});

for (
  const [kind, path, files] of [
    ["a module with doctests", "double.py", {
      "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\naddopts = "--doctest-modules"\n',
      "double.py": '"""\n>>> double(1)\n2\n"""\ndef double(n):\n    assert n >= 0\n    return n + 1\n',
      "tests/test_double.py": "from double import double\ndef test_large():\n    assert double(21) == 42\n",
    }],
    ["the root of a crate", "src/lib.rs", {
      "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "mod inner;\npub fn double(n: i32) -> i32 {\n    assert!(n >= 0);\n    n + 1\n}\n",
      "src/inner.rs": "#[test]\nfn large() {\n    assert_eq!(crate::double(21), 42);\n}\n",
    }],
  ]
) {
  Deno.test(`${kind} is source, although it asserts and the runner reports it`, async () => {
    using scratch = new Scratch();
    scratch.commit(files);
    const fixed = await verifyEdit(scratch, scratch.edit(path, "n + 1", "n * 2"));
    assertGate(fixed, "tests_kept", "passed", /1 test that was red passes/);
    assertGate(fixed, "shortcuts", "passed");
  });
}
