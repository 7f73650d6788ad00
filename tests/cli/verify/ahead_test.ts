import assert from "node:assert/strict";
import { followNox, Scratch } from "../../support/scratch.ts";

const REVERSAL = "the change's tests without its source";

/** A change of `value` from 1 to 2, with a new test that does one thing with the new source and another with the old. */
function changeTestedBy({ withNew, withOld }) {
  assert.ok(navigator.hardwareConcurrency > 1, "runs go side by side only on two cores or more");
  const scratch = new Scratch();
  const test = (body) => `const lib = require("./lib.js"); require("node:test")("it", () => { ${body} });\n`;
  scratch.branch({
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    "lib.js": "exports.value = 1;\n",
    "old.test.js": test('require("node:assert").ok(lib.value);'),
  }, {
    "lib.js": "exports.value = 2;\n",
    "new.test.js": test(`if (lib.value === 2) { ${withNew} } else { ${withOld} }`),
  });
  return scratch;
}

const HANG = "return new Promise(() => setInterval(() => {}, 1000));";
const FAIL = 'require("node:assert").fail();';

Deno.test("the new tests run without their source while the change's own run is still going", async () => {
  using scratch = changeTestedBy({ withNew: HANG, withOld: FAIL });
  const done = `${REVERSAL}: done`;
  const { code, said } = await followNox(
    scratch,
    ["verify", "--timeout", "90"],
    ({ before, said, child }) => {
      if (!before.includes(done) && said.includes(done)) child.kill("SIGINT");
    },
  );
  assert.equal(code, 130, said);
  assert.deepEqual(scratch.workspaces(), []);
});

Deno.test("a run that was started ahead and that no gate needs is stopped, and is not reported", async () => {
  const lateFailure = `return new Promise((done) => setTimeout(done, 3000)).then(() => { ${FAIL} });`;
  using scratch = changeTestedBy({ withNew: lateFailure, withOld: HANG });
  const { code, report, stderr } = await scratch.json(["verify", "--timeout", "90"]);
  assert.equal(code, 4, stderr);
  assert.ok(!stderr.includes(`${REVERSAL}: done`), stderr);
  assert.ok(!report.runs.some(({ purpose }) => purpose === REVERSAL));
  assert.deepEqual(scratch.workspaces(), []);
});
