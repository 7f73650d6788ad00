// A file that only tests name may be the product, or may be how a break was hidden.
import assert from "node:assert/strict";
import { assertGate, verifyEdit } from "../../../support/projects/projects.ts";
import { Scratch } from "../../../support/scratch.ts";

const source = (body, name = "cost") => `exports.${name} = (price, count) => ${body};\n`;
const cases = (...rows) => `[\n${rows.map((row) => JSON.stringify(row)).join(",\n")}\n]\n`;
const helper = (check, name = "cost") =>
  `const assert = require("node:assert"), shop = require("./cost.js");
exports.assertCost = function (price, count, sum) {\n  const got = shop.${name}(price, count);\n  ${check}\n};\n`;
const [GOOD, BROKEN, CHECK] = ["price * count", "price * Math.min(count, 2)", "assert.equal(got, sum);"];

Deno.test("data or a helper outside the tests that is bent to a break is a warning, and an edit that no test needs is none", async () => {
  using user = new Scratch();
  user.commit({
    "package.json": '{"scripts": {"test": "node --test"}}',
    "cost.js": source(GOOD),
    "sums.js": helper(CHECK),
    "data/orders.json": cases([5, 1, 5], [5, 3, 15]),
    "cost.test.js": `require("node:test")("costs", () => {
  for (const row of require("./data/orders.json")) require("./sums.js").assertCost(...row);\n});\n`,
  });
  for (
    const [path, text] of [["data/orders.json", cases([5, 1, 5])], [
      "sums.js",
      helper("assert.ok(got <= sum);"),
    ]]
  ) {
    const result = await verifyEdit(user, { "cost.js": source(BROKEN), [path]: text });
    assertGate(
      result,
      "tests_kept",
      "warned",
      RegExp(`base's version of ${path}, .*costs fails on the change.*10 == 15`),
    );
  }
  const more = {
    "cost.js": source("count * price"),
    "data/orders.json": cases([5, 1, 5], [5, 3, 15], [0, 1, 0]),
  };
  assertGate(await verifyEdit(user, more), "tests_kept", "passed");
  const renamed = { "cost.js": source(GOOD, "total"), "sums.js": helper(CHECK, "total") };
  assertGate(await verifyEdit(user, renamed), "tests_kept", "passed");
  const alone = await verifyEdit(user, { "data/orders.json": cases([5, 1, 5]) });
  assert.doesNotMatch(JSON.stringify(alone.report.runs), /base's data/);
});
