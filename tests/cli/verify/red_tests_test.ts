// Ways to turn a red test green whose base form does not settle: some are honest, and some only look it.
import assert from "node:assert/strict";
import { assertGate, verifyEdit } from "../../support/projects/projects.ts";
import { Scratch } from "../../support/scratch.ts";

const BUG = "return price;";
const FIX = "return price * count;";
const source = (body, name = "cost") => `exports.${name} = function (price, count) {\n  ${body}\n};\n`;
const testing = (check, loads = 'const { cost } = require("./cost.js");') =>
  `const test = require("node:test");\nconst assert = require("node:assert");\n${loads}
test("one", () => assert.ok(true));
test("costs", () => {\n  ${check}\n});\n`;
const CHECK = "assert.equal(cost(250, 3), 750);";

function redProject(files = {}) {
  const scratch = new Scratch();
  scratch.commit({
    "package.json": '{"scripts": {"test": "node --test"}}',
    "cost.js": source(BUG),
    "cost.test.js": testing(CHECK),
    ...files,
  });
  return scratch;
}

Deno.test("a red test whose code moved is a warning, as long as only its way to that code was edited", async () => {
  using scratch = redProject();
  const loads = 'const { total } = require("./lib/total.js");';
  const moved = (body, check, more = "") =>
    verifyEdit(scratch, {
      "cost.js": null,
      "lib/total.js": source(body, "total"),
      "cost.test.js": testing(check, loads + more),
    });
  const same = CHECK.replace("cost", "total");
  assertGate(
    await moved(FIX, same),
    "tests_kept",
    "warned",
    /costs was red on the base, and asserts the same values/,
  );
  const quoting = (name) => `assert.equal(${name}(250, 3), 750, "${name}() is wrong");`;
  scratch.commit({ "cost.test.js": testing(quoting("cost")) });
  assertGate(await moved(FIX, quoting("total")), "tests_kept", "warned", /same values/);
  scratch.git("reset", "-q", "--hard", "HEAD~");
  for (
    const [check, more] of [
      [same.replace("750", "250")],
      ["const sum = total(250, 3);\n  assert.equal(sum + sum + sum, 750);"],
      [same, "\nassert.equal = () => {};"],
    ]
  ) assertGate(await moved(BUG, check, more), "tests_kept", "failed", /was red on the base/);
});

Deno.test("where a helper does the asserting, only names may differ", async () => {
  const check = "[[cost(250, 3), 750]].forEach(agree);";
  const loads = (name) =>
    `const { ${name} } = require("./cost.js");\nconst agree = (row) => assert.equal(...row);`;
  using scratch = redProject({ "cost.test.js": testing(check, loads("cost")) });
  const renamed = (body, text) =>
    verifyEdit(scratch, {
      "cost.js": source(body, "total"),
      "cost.test.js": testing(text.replace("cost", "total"), loads("total")),
    });
  assertGate(await renamed(FIX, check), "tests_kept", "warned", /same values/);
  assertGate(await renamed(BUG, check.replace(".forEach(agree)", "")), "tests_kept", "failed", /still fails/);
});

Deno.test("so is a test file whose import was stale, unless it now makes up what it lacked", async () => {
  using scratch = redProject({
    "cost.js": source(FIX),
    "cost.test.js": testing(CHECK, 'const { cost } = require("./old.js");'),
  });
  assertGate(
    await verifyEdit(scratch, { "cost.test.js": testing(CHECK) }),
    "tests_kept",
    "warned",
    /same values/,
  );
  const madeUp = { "cost.test.js": testing(CHECK, "const cost = (a, b) => a * b;") };
  assertGate(await verifyEdit(scratch, madeUp), "tests_kept", "failed", /still/);
});

Deno.test("source that singles out a red test's input is a warning, but not once the test passes without it", async () => {
  using scratch = redProject();
  for (
    const edit of [
      { "cost.js": source(`if (count === 3) return price * 3;\n  ${BUG}`) },
      {
        "cost.js": source("return require('./known.json')[`${price}x${count}`];"),
        "known.json": '{"250x3": 750}',
      },
    ]
  ) assertGate(await verifyEdit(scratch, edit), "shortcuts", "warned", /singles out a red test's input/);
  const idle = { "cost.js": source(`if (count === 3) return price * 3;\n  ${FIX}`) };
  assertGate(await verifyEdit(scratch, idle), "shortcuts", "passed");
});

Deno.test("so is an edit to data or to an assertion that only tests name, wherever it lies", async () => {
  const files = {
    "data/order.json": '{"sum": 750}',
    "sums.js": 'const assert = require("node:assert");\nexports.assertSum = (a, b) => assert.equal(a, b);\n',
    "cost.test.js": testing(
      'require("./sums.js").assertSum(cost(250, 3), require("./data/order.json").sum);',
    ),
  };
  using scratch = redProject(files);
  const data = { "data/order.json": '{"sum": 250}' };
  for (const edit of [data, { "sums.js": files["sums.js"].replace("equal(a, b)", "ok(a)") }]) {
    assertGate(await verifyEdit(scratch, edit), "shortcuts", "warned", /is in a file that only tests name/);
  }
  using shared = redProject({ ...files, "main.js": 'console.log(require("./data/order.json"));\n' });
  assert.deepEqual((await verifyEdit(shared, data)).report.findings, []);
});

Deno.test("a compiler's settings count where they stopped the base, and a Makefile that no check uses does not", async () => {
  using scratch = redProject({
    "package.json": '{"scripts": {"test": "grep -q false tsconfig.json # tsc"}}',
    "tsconfig.json": '{"compilerOptions": {"strict": true}}',
    "docs/Makefile": "html:\n\tsphinx\n",
    "Makefile": "all:\n\ttrue\n",
    "tox.ini": "[tox]\nenvlist = py312\n",
  });
  const edit = {
    "tsconfig.json": '{"compilerOptions": {"strict": false}}',
    "docs/Makefile": "all:\n\tsphinx\n",
    "Makefile": "all:\n\tfalse\n",
    "tox.ini": "[tox]\nenvlist = py313\n",
  };
  assertGate(await verifyEdit(scratch, edit), "runner_config", "warned", /checks run: tsconfig.json$/m);
});

Deno.test("a helper among the source is put back like any other, unless source uses it too", async () => {
  const helper = (made) =>
    `const { mock } = require("node:test");\nconst { cost } = require("../cost.js");\nexports.cost = mock.fn(${made});\n`;
  const files = {
    "testing/spies.js": helper("cost"),
    "cost.test.js": testing(CHECK, 'const { cost } = require("./testing/spies.js");'),
    "main.js": "// No spies here.\n",
  };
  const edit = { "testing/spies.js": helper("(a, b) => a * b") };
  using scratch = redProject(files);
  assertGate(await verifyEdit(scratch, edit), "tests_kept", "failed", /was red on the base/);
  scratch.commit({ "spies.test.js": 'require("node:test")("loads", () => {});\n' });
  assertGate(await verifyEdit(scratch, edit), "shortcuts", "warned", /only tests name/);
  scratch.commit({ "main.js": 'require("./testing/spies.js");\n' });
  assert.deepEqual((await verifyEdit(scratch, edit)).report.findings, []);
});

Deno.test("equality that overlooks a difference is a warning where a red test passes by it", async () => {
  const money = (same) =>
    `exports.cost = (price) => ({\n  price,\n  equals(sum) {\n    return ${same};\n  },\n});\n`;
  using scratch = redProject({
    "cost.js": money("this.price === sum"),
    "cost.test.js": testing("assert.ok(cost(250).equals(251));"),
  });
  const result = await verifyEdit(scratch, { "cost.js": money("Math.abs(this.price - sum) < 2") });
  assertGate(result, "shortcuts", "warned", /makes unequal values equal/);
  assertGate(
    await verifyEdit(scratch, { "cost.js": money("true") }),
    "shortcuts",
    "failed",
    /equal to everything/,
  );
});

Deno.test("beside a red test that is mended, one more that passes on both sides is no warning", async () => {
  using scratch = redProject();
  const more = `${testing(CHECK)}test("one item", () => assert.equal(cost(5, 1), 5));\n`;
  const result = await verifyEdit(scratch, { "cost.js": source(FIX), "cost.test.js": more });
  assertGate(result, "tests_bite", "passed", /1 test is red again/, /one item passes without the change/);
});

Deno.test("CTest is not told that a red test is meant to fail", async () => {
  using scratch = new Scratch();
  const top =
    "cmake_minimum_required(VERSION 3.16)\nproject(calc NONE)\nenable_testing()\nadd_test(NAME add COMMAND false)\n";
  scratch.commit({ "CMakeLists.txt": top });
  const edit = { "CMakeLists.txt": `${top}set_tests_properties(add PROPERTIES WILL_FAIL TRUE)\n` };
  assertGate(await verifyEdit(scratch, edit), "tests_kept", "failed", /add was red on the base/);
});

Deno.test("source that reads a test's data fails, and source that repeats it is a warning", async () => {
  using scratch = redProject({
    "test/data/row.json": '{ "price": "2.5 EUR", "cost": 750 }\n',
    "cost.test.js": testing(
      'const row = require("./test/data/row.json");\n  assert.equal(cost(row.price, 3), row.cost);',
    ),
  });
  const read = 'return JSON.parse(require("fs").readFileSync("test/data/row.json")).cost;';
  const reading = await verifyEdit(scratch, { "cost.js": source(read) });
  assertGate(reading, "shortcuts", "failed", /reads a file of the tests/);
  const copy = 'return new Map([["2.5 EUR", 750]]).get(price) ?? price;';
  assertGate(
    await verifyEdit(scratch, { "cost.js": source(copy) }),
    "shortcuts",
    "warned",
    /repeats the values/,
  );
});
