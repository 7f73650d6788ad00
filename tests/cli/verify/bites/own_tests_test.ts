import assert from "node:assert/strict";
import { Scratch } from "../../../support/scratch.ts";

const REVERSAL = "the change's tests without its source";
const HEADER = 'const test = require("node:test"), assert = require("assert"), lib = require("./lib.js");\n';
const OLD = Array.from(
  { length: 10 },
  (_, n) =>
    `test("old ${n}", () => { globalThis.isReady = true; assert.equal(lib.half(${2 * n}), ${n}); });\n`,
).join("");

/** Verifies a mended `half`, in a file whose ten old tests are followed by `before`, and then by `after`. */
async function verified(before, after, others = {}) {
  using scratch = new Scratch();
  scratch.branch({
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    ...others,
    "lib.js": "exports.half = (n) => n >> 1;\n",
    "lib.test.js": HEADER + OLD + before,
  }, { "lib.js": "exports.half = (n) => n / 2;\n", "lib.test.js": HEADER + OLD + after });
  const { report } = await scratch.json(["verify"]);
  return {
    reversals: report.runs.filter(({ purpose }) => purpose === REVERSAL).length,
    isNarrowed: report.runs.some(({ purpose }) => purpose === "the change's tests alone"),
    gate: (wanted) => report.gates.find(({ name }) => name === wanted),
  };
}

Deno.test("a new test that notices the change runs on the old source without the rest of its file", async () => {
  const { reversals, isNarrowed, gate } = await verified(
    "",
    'test("odd", () => assert.equal(lib.half(3), 1.5));\n',
  );
  assert.deepEqual([reversals, isNarrowed, gate("tests_bite").status], [1, true, "passed"]);
});

Deno.test("it runs with its file where the rest of that is under a tenth of the suite", async () => {
  const others = { "more.test.js": `${HEADER}for (let n = 0; n < 100; n++) test("case " + n, () => {});\n` };
  const { isNarrowed } = await verified("", 'test("odd", () => assert.equal(lib.half(3), 1.5));\n', others);
  assert.equal(isNarrowed, false);
});

Deno.test("a new test that fails alone with any source is not taken to notice the change", async () => {
  const { reversals, gate } = await verified(
    "",
    'test("even", () => assert.equal(globalThis.isReady && lib.half(100), 50));\n',
  );
  assert.equal(reversals, 2);
  assert.match(gate("tests_bite").reasons.join(), /even passes without the change/);
});

Deno.test("an unedited test that an edit beside it bends is still run on the old source", async () => {
  const wanting = (value) =>
    `globalThis.wanted = ${value};\ntest("three", () => assert.equal(lib.half(3), globalThis.wanted));\n`;
  const { reversals, gate } = await verified(
    wanting(1),
    `${wanting(1.5)}test("odd", () => assert.equal(lib.half(5), 2.5));\n`,
  );
  assert.deepEqual([reversals, gate("tests_kept").status], [2, "warned"]);
});

Deno.test("a new test with cases is not run ahead under a name that it does not have", async () => {
  using scratch = new Scratch();
  const old = Array.from({ length: 10 }, (_, n) => `def test_old_${n}():\n    assert lib.half(2) == 1\n`);
  const tests = `import lib, pytest, time\ndef test_slow():\n    time.sleep(2)\n${old.join("")}`;
  scratch.commit({ "pytest.ini": "", "lib.py": "def half(n):\n    return n // 2\n", "test_lib.py": tests });
  scratch.write({ "README.md": "" });
  await scratch.json(["verify"]);
  scratch.commit({});
  scratch.write({
    "lib.py": "def half(n):\n    return n / 2\n",
    "test_lib.py":
      `${tests}@pytest.mark.parametrize("n", [1, 3])\ndef test_odd(n):\n    assert lib.half(n) * 2 == n\n`,
  });
  const { code, stderr } = await scratch.json(["verify"]);
  assert.equal(code, 0, stderr);
  assert.equal(stderr.match(/the change's tests alone: checking/g).length, 1, stderr);
});
