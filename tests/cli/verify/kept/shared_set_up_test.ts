// Tests that reach the code through what their file sets up, and name none of it themselves.
import { Scratch } from "../../../support/scratch.ts";
import { assertGate, manifest, verifyEdit } from "../../../support/projects/projects.ts";

const HEAD = 'import { beforeEach, describe, it } from "node:test";\nimport assert from "node:assert";\n';
const NODE = { "package.json": manifest("node --test", { type: "module" }) };
const test = (title, body) => `  it("${title}", () => {\n    ${body};\n  });\n`;

const logging = (joined) => ({ "log.js": `export const log = (entries) => ${joined};\n` });
const suite = (inside, outside = "") => ({
  "log.test.js": `${HEAD}import { log } from "./log.js";\nlet text;\ndescribe("log", () => {
  beforeEach(() => {\n    text = log(["early", "late"]);\n  });
${
    test("has the last", "assert.match(text, /late/)")
  }${inside}});\ndescribe("other", () => {\n${outside}});\n`,
});
const ORDER = test(
  "keeps the order",
  'const [a, b] = [text.indexOf("y"), text.toLowerCase().indexOf("t")];\n    assert.ok(0 < a && a < b)',
);

Deno.test("a test that only reads its suite's result may give way to one that states a new result there", async () => {
  using scratch = new Scratch();
  scratch.commit({ ...NODE, ...logging("entries.join()"), ...suite(ORDER) });
  const judge = async (tests, ...expected) =>
    assertGate(
      await verifyEdit(scratch, { ...logging("entries.at(-1)"), ...tests }),
      "tests_kept",
      ...expected,
    );
  const ONLY_LAST = test("drops the others", 'assert.equal(text, "late")');
  await judge(suite(ONLY_LAST), "warned", /keeps the order gave way to .*drops the others/);
  await judge(suite(test("is text", 'assert.equal(typeof text, "string")')), "failed", /is now gone/);
  await judge(suite("", test("adds", 'assert.equal(log(["p", "q"]), "q")')), "failed", /is now gone/);
});

Deno.test("the tests of a deleted program leave with it, whatever its name begins with", async () => {
  using scratch = new Scratch();
  scratch.commit({
    ...NODE,
    ...logging("entries.join()"),
    ...suite(""),
    "src/test-echo.js": 'console.log("hello");\n',
    "src/test-echo.test.js": `${HEAD}import { execSync } from "node:child_process";
const run = () => execSync("node src/test-echo.js").toString();\n${test("greets", "assert.ok(run())")}`,
    "package.json": manifest("node --test log.test.js src/*.test.js", { type: "module" }),
    "src/kept.test.js": HEAD + test("stays", "assert.ok(beforeEach)"),
  });
  scratch.git("rm", "-q", "src/test-echo.js", "src/test-echo.test.js");
  assertGate(await verifyEdit(scratch, {}), "tests_kept", "passed", /left together with `test-echo`/);
});
