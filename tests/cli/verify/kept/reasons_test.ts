// What a reason quotes, and where its finding points.
import assert from "node:assert/strict";
import { assertGate, verifyEdit } from "../../../support/projects/projects.ts";
import { Scratch } from "../../../support/scratch.ts";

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
