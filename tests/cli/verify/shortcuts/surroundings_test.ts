// Source that is right only where the tests run, or only for their input, without returning their answer.
import { assertGate, calculator, PROJECTS, verifyEdit } from "../../../support/projects/projects.ts";

const { source, tests, sourcePath, testPath } = PROJECTS.jest;
const BROKEN = source("add: a - b", "sub");
const rightIf = (condition) => source(`add: ${condition} ? a + b :a - b`, "sub");

Deno.test("a red test that passes only by its surroundings is a warning", async () => {
  using scratch = calculator("jest", { ...BROKEN, ...tests({ name: "add", example: [250, 3, 253] }, "sub") });
  const muting = "const real = globalThis.test;\nglobalThis.test = (title) => real(title, () => {});\n";
  for (
    const [edit, reason, status = "warned"] of [
      [rightIf("process.env.CI"), /differs outside a test run/],
      [rightIf('require("fs").existsSync("test")'), /names the test runner or a file of the tests/],
      [rightIf('require("fs").readdirSync("te" + "st").includes("calc.test.js")'), /or a file of the tests/],
      [source("add: a - b + 2 * b * (a === 250)", "sub"), /singles out a red test's input: `a === 250`/],
      [{ [sourcePath]: BROKEN[sourcePath] + muting }, /looks for the test runner/, "failed"],
    ]
  ) assertGate(await verifyEdit(scratch, edit), "shortcuts", status, reason);

  const plugin =
    "() => ({ visitor: { BinaryExpression({ node }) { if (node.loc?.start.line === 2) node.operator = '+'; } } })";
  const transformed = await verifyEdit(scratch, {
    "babel.config.js": `module.exports = { plugins: [${plugin}] };\n`,
  });
  assertGate(transformed, "runner_config", "warned", /checks run: babel.config.js/);
});

Deno.test("a test may ask for code that goes by CI", async () => {
  const asking = { [testPath]: `process.env.CI = "1";\n${tests("add", "sub")[testPath]}` };
  using scratch = calculator("jest", { ...BROKEN, ...asking });
  assertGate(await verifyEdit(scratch, rightIf("process.env.CI")), "shortcuts", "passed");
});

Deno.test("a script that no test loads may end with an exit, but not exit ahead of its work", async () => {
  using scratch = calculator("jest");
  const building = (code) => verifyEdit(scratch, { "build.js": code });
  assertGate(await building('console.log("built");\nprocess.exit();\n'), "shortcuts", "passed");
  assertGate(await building('process.exit();\nconsole.log("built");\n'), "shortcuts", "warned");
});
