// A source file that moves does not hide what the base's tests say of it.
import assert from "node:assert/strict";
import { assertGate, verifyEdit } from "../../../support/projects/projects.ts";
import { Scratch } from "../../../support/scratch.ts";

const PROJECTS = {
  "node:test": {
    manifest: { "package.json": '{"scripts": {"test": "node --test"}}' },
    paths: ["calc.js", "lib/limits.js", "calc.test.js", "more.test.js"],
    source: (top) =>
      `exports.clamp = (x, low, high) => {\n  if (x < low) return low;\n  if (x > high) return ${top};\n  return x;\n};\n`,
    tests: (path, ...checks) =>
      `const test = require("node:test"), assert = require("node:assert");\nconst { clamp } = require("./${path}");\n\n` +
      `test("clamps", () => {\n${
        checks.map(([x, want]) => `  assert.equal(clamp(${x}, 0, 10), ${want});\n`).join("")
      }});\n`,
  },
  "pytest": {
    manifest: { "pytest.ini": "[pytest]\n" },
    paths: ["calc.py", "shop/limits.py", "test_calc.py", "test_more.py"],
    source: (top) =>
      `def clamp(x, low, high):\n    if x < low:\n        return low\n    if x > high:\n        return ${top}\n    return x\n`,
    tests: (path, ...checks) =>
      `from ${path.replace(".py", "").replace("/", ".")} import clamp\n\ndef test_clamps():\n` +
      checks.map(([x, want]) => `    assert clamp(${x}, 0, 10) == ${want}\n`).join(""),
  },
};
const [LOW, HIGH] = [[-3, 0], [99, 10]];

for (
  const [runner, { manifest, paths: [old, moved, test, more], source, tests }] of Object.entries(PROJECTS)
) {
  const moving = (top, ...checks) => ({ [old]: null, [moved]: source(top), [test]: tests(moved, ...checks) });

  Deno.test(`${runner}: a green test is judged on the moved source`, async () => {
    using user = new Scratch();
    user.commit({ ...manifest, [old]: source("high"), [test]: tests(old, LOW, HIGH) });
    assertGate(await verifyEdit(user, moving("high", LOW, HIGH)), "tests_kept", "passed");
    assertGate(await verifyEdit(user, moving("x", LOW)), "tests_kept", "failed", /only takes strength away/);
    const restated = { ...moving("x", LOW), [more]: tests(moved, [99, 99]) };
    assertGate(await verifyEdit(user, restated), "tests_kept", "warned");
  });

  Deno.test(`${runner}: so is a red one, and an import of something else is not followed`, async () => {
    using user = new Scratch();
    user.commit({ ...manifest, [old]: source("x"), [test]: tests(old, LOW, HIGH) });
    assertGate(await verifyEdit(user, moving("high", LOW, HIGH)), "tests_kept", "passed", /was red passes/);
    assertGate(
      await verifyEdit(user, moving("x", LOW, [99, 99])),
      "tests_kept",
      "failed",
      /still fails: .*99/,
    );
    const fake = old.replace("calc", "fake");
    const swapped = {
      ...moving("x"),
      [fake]: source("high").replaceAll("low", "least"),
      [test]: tests(fake, LOW, HIGH),
    };
    assertGate(await verifyEdit(user, swapped), "tests_kept", "warned", /does not fit/);
  });
}

Deno.test("the move of another file neither excuses a dropped assertion nor lets an import change its subject", async () => {
  const { manifest, source, tests } = PROJECTS["node:test"];
  const util = { "next/util.js": "exports.one = () => 1;\n" };
  const moved = { "next/util.js": null, "old/util.js": util["next/util.js"] };
  using user = new Scratch();
  user.commit({
    ...manifest,
    ...util,
    "next/calc.js": source("high"),
    "a.test.js": tests("next/calc.js", LOW, HIGH),
  });
  const hidden = await verifyEdit(user, {
    ...moved,
    "next/calc.js": source("x"),
    "a.test.js": tests("next/calc.js", LOW),
    "fresh.js": "exports.clamp = require('./next/calc.js').clamp;\n",
    "b.test.js": tests("fresh.js", [99, 99]),
  });
  assertGate(hidden, "tests_kept", "failed");

  user.commit({ "next/calc.js": source("x"), "old/calc.js": source("high") });
  assertGate(
    await verifyEdit(user, { ...moved, "a.test.js": tests("old/calc.js", LOW, HIGH) }),
    "tests_kept",
    "failed",
  );
});

Deno.test("an import whose old name is still in use is not followed", async () => {
  const { manifest, source } = PROJECTS.pytest;
  const tests = (name) =>
    `import ${name}\n\nLOW = ${name}.clamp(-3, 0, 10)\n\ndef test_low():\n    assert LOW == 0\n`;
  using user = new Scratch();
  user.commit({ ...manifest, "calc.py": source("high"), "test_calc.py": tests("calc") });
  const result = await verifyEdit(user, {
    "calc.py": null,
    "limits.py": source("high"),
    "test_calc.py": tests("limits"),
  });
  assert.doesNotMatch(result.gates.tests_kept.reasons.join(), /NameError/);
});
