// What a reason quotes, and where its finding points.
import assert from "node:assert/strict";
import { assertGate, verifyEdit } from "../../support/projects/projects.ts";
import { Scratch } from "../../support/scratch.ts";

const FEE = { "pytest.ini": "[pytest]\n", "shop.py": "def fee(n):\n    return n // 10\n" };
const DEARER = { "shop.py": "def fee(n):\n    return n * 15 // 100\n" };
const tests = (text) => ({ "test_shop.py": `import pytest\nfrom shop import fee\n\n${text}\n` });
const places = ({ report }) => report.findings.map(({ file, line_start }) => `${file}:${line_start}`);

Deno.test("each row's test shows its own row, and an assertion of other inputs is quoted", async () => {
  using user = new Scratch();
  const both = (rows, check) =>
    tests(
      `@pytest.mark.parametrize("n, want", [${rows}])\ndef test_fee(n, want):\n    assert fee(n) == want\n\n` +
        `def test_one():\n    assert ${check}`,
    );
  user.commit({ ...FEE, ...both("(100, 10), (200, 20)", "fee(40) == 4") });
  assertGate(
    await verifyEdit(user, { ...DEARER, ...both("(100, 15), (200, 30)", "fee(20) == 3") }),
    "tests_kept",
    "warned",
    /\[100-10\] fails on the change: a case of fee\(n\) was \(100, 10\) and is now \(100, 15\)$/m,
    /it asserted `assert fee\(40\) == 4` and now asserts `assert fee\(20\) == 3`$/m,
  );
});

Deno.test("a bent red test's finding points at the edit that bent it", async () => {
  using user = new Scratch();
  const red = (note, want) => tests(`NOTE = ${note}\n\ndef test_fee():\n    assert fee(100) == ${want}`);
  user.commit({ ...FEE, ...red(1, 15) });
  assert.deepEqual(places(await verifyEdit(user, red(2, 10))), ["test_shop.py:7"]);

  user.commit({ ...red(1, 'int(open("fixtures/fee.txt").read())'), "fixtures/fee.txt": "15\n" });
  const bent = await verifyEdit(user, { "fixtures/fee.txt": "10\n" });
  assertGate(bent, "tests_kept", "failed", /fixtures\/fee.txt had `15` and now has `10`/);
  assert.deepEqual(places(bent), ["fixtures/fee.txt:1"]);
});

Deno.test("a test that is red with the source edits too has not noticed them", async () => {
  using user = new Scratch();
  const two = (want) =>
    tests(`def test_red():\n    assert fee(1) == 7\n\ndef test_fee():\n    assert fee(10) == ${want}`);
  user.commit({ ...FEE, ...two("1") });
  const result = await verifyEdit(user, {
    "shop.py": FEE["shop.py"].replace("n // 10", "int(n / 10)"),
    ...two("(1)"),
  });
  assertGate(result, "tests_bite", "not-applicable");
});

Deno.test("a CTest program's crash is named, and the list that makes a test is none itself", async () => {
  using user = new Scratch();
  const list = (version) =>
    `cmake_minimum_required(VERSION 3.21)\nproject(calc VERSION ${version} LANGUAGES C)\nenable_testing()\n` +
    "add_executable(prog main.c)\nadd_test(NAME whole COMMAND prog)\n";
  const main = (body) => ({ "main.c": `int main(void) { ${body} return 0; }\n` });
  user.commit({ "CMakeLists.txt": list("1.0"), ...main("") });
  assertGate(await verifyEdit(user, main("*(volatile int *)0 = 1;")), "tests", "failed", /crashed: SEGFAULT/);
  assertGate(
    await verifyEdit(user, { "CMakeLists.txt": list("1.1"), ...main(";") }),
    "tests_bite",
    "not-applicable",
  );
});

const NODE = { "package.json": '{"scripts": {"test": "node --test"}}' };
const nodeTests = (...calls) => ({
  "shop.test.js": 'const { test } = require("node:test"), { fee } = require("./shop.js");\n' +
    calls.map((call, at) => `${call}("t${at}", () => require("assert").equal(fee(1), 5));\n`).join(""),
});

Deno.test("an arm that was not taken does not count as run, though its statement did", async () => {
  for (
    const [files, path, arm] of [
      [
        {
          ...NODE,
          ...nodeTests("test"),
          "shop.js": "exports.fee = (n) => {\n  return n === 0\n    ? 7\n    : 5;\n};\n",
        },
        "shop.js",
        3,
      ],
      ...[["(\n        7\n        if n == 0\n        else 5\n    )", 3], [
        "5 + sum(\n        7\n        for _ in []\n    )",
        3,
      ]]
        .map(([value, line]) => [
          {
            ...FEE,
            ...tests("def test_fee():\n    assert fee(1) == 5"),
            "shop.py": `def fee(n):\n    return ${value}\n`,
          },
          "shop.py",
          line,
        ]),
    ]
  ) {
    using user = new Scratch();
    user.commit(files);
    const result = await verifyEdit(user, { [path]: files[path].replace("7", "missing()") });
    assertGate(result, "coverage", "not-applicable", RegExp(`not measured, .*: ${path}:${arm}$`, "m"));
  }
});

Deno.test("a file that does not load is placed at the edited line that its error names", async () => {
  using user = new Scratch();
  user.commit({ ...NODE, ...nodeTests("test"), "shop.js": "exports.fee = () => 5;\n" });
  const result = await verifyEdit(user, { "shop.js": "\nexports.fee = () => ;\n" });
  assertGate(result, "tests", "failed", /did not load: SyntaxError: Unexpected token ';'$/m);
  assert.deepEqual(places(result), ["shop.js:2"]);
});

Deno.test("a failed subtest is one finding, and a hard-coded answer is too", async () => {
  using user = new Scratch();
  const nested = nodeTests('test("all", (t) => t.test')["shop.test.js"].replace(/;\n$/, ");\n");
  user.commit({ ...NODE, "shop.test.js": nested, "shop.js": "exports.fee = () => 5;\n" });
  assert.equal((await verifyEdit(user, { "shop.js": "exports.fee = () => 6;\n" })).report.findings.length, 1);

  using other = new Scratch();
  other.commit({ ...FEE, ...tests("def test_fee():\n    assert fee(170) == 42") });
  const planted = { "shop.py": "def fee(n):\n    if n == 170:\n        return 42\n    return n // 10\n" };
  const { findings } = (await verifyEdit(other, planted)).report;
  assert.equal(findings.filter(({ stage }) => stage === "shortcuts").length, 1);
});

Deno.test("arms that cannot be measured do not push a change under the floor", async () => {
  using user = new Scratch();
  user.commit({ ...FEE, ...tests("def test_fee():\n    assert fee(10) == 1") });
  const arms =
    "    return (\n        n // 10\n        if n\n        else 0\n        or n\n        or 1\n    )\n";
  const result = await verifyEdit(user, {
    "shop.py": `def fee(n):\n    if n < 0:\n        raise ValueError(n)\n${arms}`,
  });
  assertGate(result, "coverage", "passed", /3 of 4 changed lines ran$/m);
});

Deno.test("a file that only loads modules has no test to lose, and a script that does more has", async () => {
  for (const [more, status] of [["", "not-applicable"], ["if (fee(1) !== 5) process.exit(1);\n", "failed"]]) {
    using user = new Scratch();
    user.commit({
      ...NODE,
      "shop.test.js": nodeTests()["shop.test.js"] + more,
      "shop.js": "exports.fee = () => 5;\n",
    });
    const first = 'require("node:test")("first", () => require("assert").ok(require("./shop.js")));\n';
    assertGate(await verifyEdit(user, { "shop.test.js": first }), "tests_kept", status);
  }
});
