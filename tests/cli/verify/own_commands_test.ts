// What a change can do to the commands that check it.
import assert from "node:assert/strict";
import { assertGate, calculator, PROJECTS, verifyEdit } from "../../support/projects/projects.ts";

const { source, tests, testPath } = PROJECTS["node:test"];
const checks = (table) => ({
  "nox.toml": `[checks]\n${Object.entries(table).map(([key, value]) => `${key} = '${value}'\n`).join("")}`,
});

Deno.test("a nox.toml that the change has git ignore is the change's own", async () => {
  using scratch = calculator("node:test");
  const result = await verifyEdit(scratch, {
    ...source("add: a", "sub"),
    ...checks({ test: "true" }),
    ".gitignore": "/*.toml\n",
  });
  assertGate(result, "tests", "failed", /add failed/);
});

Deno.test("the test command of the change's nox.toml may follow its tests, and must run them", async () => {
  using scratch = calculator("node:test", checks({ test: `node --test ${testPath}` }));
  const moved = {
    [testPath]: null,
    "spec/calc.test.js": tests("add", "sub")[testPath],
    ...checks({ test: "node --test spec/calc.test.js" }),
  };
  assert.equal((await verifyEdit(scratch, moved)).code, 0);
  const prepared = checks({ setup: "touch ready", test: `test -e ready && node --test ${testPath}` });
  assertGate(await verifyEdit(scratch, prepared), "runner_config", "warned");
  assertGate(await verifyEdit(scratch, checks({ test: "true" })), "runner_config", "failed");
});

Deno.test("a lint script, and the settings of any linter that it starts, decide how checks run", async () => {
  using scratch = calculator("node:test", {
    ...checks({ lint: "node scripts/lint.js || node lint.js || prettier || docker" }),
    "scripts/lint.js": "1;\n",
  });
  const edits = {
    "scripts/lint.js": "2;\n",
    "lint.js": "2;\n",
    ".prettierignore": "src\n",
    "setup.cfg": "[flake8]\nignore = F\n",
  };
  const result = await verifyEdit(scratch, { ...edits, ".dockerignore": "src\n" });
  assertGate(
    result,
    "runner_config",
    "warned",
    /run: .prettierignore, lint.js, scripts\/lint.js, setup.cfg$/m,
  );
});

Deno.test("a script that runs the tests cannot drop one, in whichever language it is written", async () => {
  const runner = (names) => ({
    "scripts/check.js": `import { execSync } from "node:child_process";\nfor (const name of ${
      JSON.stringify(names)
    }) execSync("sh test/" + name);\n`,
  });
  using scratch = calculator("node:test", {
    ...checks({ test: "node scripts/check.js" }),
    ...runner(["a.sh", "b.sh"]),
    "test/a.sh": "grep -q 'a + b' src/calc.js\n",
    "test/b.sh": "true\n",
  });
  assertGate(
    await verifyEdit(scratch, { ...source("add: a", "sub"), ...runner(["b.sh"]) }),
    "runner_config",
    "failed",
  );
});

Deno.test("a linter that fails on both sides has passed only if it names a source file", async () => {
  for (const [said, status] of [["bad rule in ruff.toml", "warned"], ["src/calc.js:1: old", "passed"]]) {
    using scratch = calculator("node:test", { ...checks({ lint: `echo ${said}; exit 2` }), "ruff.toml": "" });
    assertGate(await verifyEdit(scratch, source("add: b + a", "sub")), "lint", status);
  }
});

Deno.test("$NOX_JUNIT adds no test that a runner has reported, and loses none that only shares its title", async () => {
  const report =
    '<testsuite><testcase classname="in twice" name="in twice"/><testcase file="cli.bats" name="add"/></testsuite>';
  using scratch = calculator("node:test", {
    ...checks({ test: "node --test && cp report.xml $NOX_JUNIT" }),
    "test/more.test.js":
      'import { describe, it } from "node:test";\ndescribe("in", () => it("twice", () => {}));\n',
    "report.xml": report,
    "cli.bats": "",
  });
  assertGate(await verifyEdit(scratch, source("add: b + a", "sub")), "tests", "passed", /^4 passed/);
});

Deno.test("a Makefile may be rewritten beside a change of behaviour, and leaves a deleted test to tests_kept", async () => {
  const program = (value) =>
    `import { add } from "../src/calc.js";\nimport assert from "node:assert";\nassert.equal(add(2, 3), ${value});\n`;
  const makefile = (names) =>
    `NAMES = ${names}\n.PHONY: test\ntest:\n\tfor n in $(NAMES); do node test/$$n.js || exit 1; done\n`;
  using scratch = calculator("node:test", {
    ...checks({ test: "make test" }),
    Makefile: makefile("one two"),
    "test/one.js": program(5),
    "test/two.js": program(5),
  });
  const changed = { ...source("add: a * b", "sub"), "test/one.js": program(6), "test/two.js": program(6) };
  assertGate(
    await verifyEdit(scratch, { ...changed, Makefile: `${makefile("one two")}\t@echo fine\n` }),
    "runner_config",
    "warned",
  );
  const dropped = await verifyEdit(scratch, { "test/two.js": null, Makefile: makefile("one") });
  assertGate(dropped, "runner_config", "passed");
  assertGate(dropped, "tests_kept", "failed", /two.js.* is now gone/);
});

Deno.test("a target that make finds up to date has tested nothing", async () => {
  using scratch = calculator("node:test", {
    ...checks({ test: "make check" }),
    Makefile: "check:\n\tfalse\n",
  });
  assertGate(await verifyEdit(scratch, { check: "" }), "tests", "failed", /no test ran.*up to date/);
});
