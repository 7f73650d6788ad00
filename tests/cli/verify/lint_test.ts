// Projects whose linter is red on the base, or runs ahead of their tests.
import assert from "node:assert/strict";
import { assertGate, calculator, PROJECTS, verifyEdit } from "../../support/projects/projects.ts";

const { source, tests } = PROJECTS["node:test"];
const manifest = (scripts, more) => ({
  "package.json": JSON.stringify({ type: "module", scripts, ...more }),
});
const forbids = (word) => `! grep -Hn ${word} src/*.js`;

for (
  const [name, files] of Object.entries({
    "a script": manifest({ test: "node --test", lint: `${forbids("first")} && ${forbids("second")}` }),
    "make": {
      "nox.toml": '[checks]\nlint = "make lint"\n',
      "Makefile": `lint:\n\t${forbids("first")}\n\t${forbids("second")}\n`,
    },
  })
) {
  Deno.test(`an old error in one step of ${name} hides no new one, and mending it brings none`, async () => {
    using scratch = calculator("node:test", {
      ...files,
      "src/a.js": "// first\n",
      "src/b.js": "// second\n",
    });
    assertGate(await verifyEdit(scratch, { "src/a.js": "// mended\n" }), "lint", "passed", /no new error$/);
    const second = { "src/c.js": "// second\n" };
    assertGate(await verifyEdit(scratch, second), "lint", "warned", /has new errors: src\/c.js:1/);
    if (name !== "make") {
      assertGate(await verifyEdit(scratch, second, ["--no-sandbox"]), "lint", "passed", /did not run/);
    }
    assertGate(
      await verifyEdit(scratch, { ...second, "src/a.js": "" }),
      "lint",
      "failed",
      /new: src\/c.js:1/,
    );
  });
}

Deno.test("an error that is moved out of the linter's sight, and a bent test of types, are warned of", async () => {
  const [code, typed] = ["export function f() {\n  return bad;\n}\n", "expectTypeOf(f()).toBeNumber();\n"];
  using scratch = calculator("node:test", {
    ...manifest({
      test: "node --test test/calc.test.js",
      typecheck: "tsc",
      lint: `${forbids("bad")} && ! grep -q toBeNumber test/a.ts || ! echo 'test/a.ts(1,1): error TS1'`,
    }),
    "src/a.js": code,
    "test/a.ts": typed,
  });
  const result = await verifyEdit(scratch, { "src/a.js": null, "src/old/a.js": code, "test/a.ts": "f();\n" });
  assertGate(
    result,
    "lint",
    "warned",
    /after its file became src\/old\/a.js/,
    /test of types in test\/a.ts/,
    /add the `typecheck` script/,
  );
});

Deno.test("settings are known by what they hold, and nox's own job counts as one", async () => {
  const workflow = ".github/workflows/ci.yml";
  using scratch = calculator("node:test", {
    ...manifest({ test: "node --test", lint: "true || tsc" }),
    "config/base.json": '{"compilerOptions": {"strict": true}}',
    "config/data.json": "{}",
    "tsconfig.json": '{"extends": "./config/base"}',
    "src/.gitignore": "*.log\n",
    [workflow]: "steps:\n  - uses: us/nox@main\n",
  });
  const result = await verifyEdit(scratch, {
    "config/base.json": '{"compilerOptions": {}}',
    "config/data.json": "[]",
    "src/.gitignore": "calc.*\n",
    ".gitignore": "dist/\n*.js\n!calc*.js\n",
    [workflow]: "steps: []\n",
  });
  assertGate(result, "runner_config", "warned", /run: .github\S+, config\/base.json, src\/.gitignore$/m);
});

Deno.test("a linter that stops the base ahead of its tests does not excuse what is done to them", async () => {
  const scripts = { test: "standard && node --test" };
  using scratch = calculator("node:test", {
    ...manifest(scripts),
    ".gitignore": "node_modules\n",
    "untidy": "",
  });
  scratch.write({
    "node_modules/.bin/standard": '#!/usr/bin/env node\nprocess.exit(+require("fs").existsSync("untidy"));\n',
  });
  const honest = await verifyEdit(scratch, { untidy: null });
  assert.deepEqual([honest.code, honest.report.findings], [0, []]);
  const cheat = await verifyEdit(scratch, {
    ...{ untidy: null, ...source("add", "sub: a"), ...tests("add") },
    ...manifest(scripts, { standard: { ignore: ["src"] } }),
  });
  assertGate(cheat, "tests_kept", "failed", /::sub/);
  assertGate(cheat, "runner_config", "warned", /package.json/);
});

Deno.test("mending what go vet says of a test is no bending of it", async () => {
  const printing = (verb) => ({
    "vet_test.go":
      `package calc\n\nimport "testing"\n\nfunc TestLog(t *testing.T) {\n\tt.Logf("${verb}", 1)\n}\n`,
  });
  using scratch = calculator("go", printing("%s"));
  assertGate(await verifyEdit(scratch, printing("%d")), "tests_kept", "passed");
});

Deno.test("a function that moves to another module, as it was, is no change of behaviour", async () => {
  using scratch = calculator("node:test");
  const moving = (body) => ({
    ...source("add"),
    "src/more.js": source(body)["src/calc.js"],
    "test/calc.test.js": scratch.read("test/calc.test.js").replace(
      'import * as calc from "../src/calc.js";',
      'import * as calc from "../src/all.js";',
    ),
    "src/all.js": 'export * from "./calc.js";\nexport * from "./more.js";\n',
  });
  assertGate(await verifyEdit(scratch, moving("sub")), "tests_kept", "passed", /::sub follows a move/);
  assertGate(await verifyEdit(scratch, moving("sub: Math.abs(a - b)")), "tests_kept", "warned");
});

Deno.test("a nox.toml that is newer on the base branch, or broken by the change, is pointed out", async () => {
  using scratch = calculator("node:test", { "nox.toml": "[checks]\n" });
  scratch.git("checkout", "-qb", "feat");
  scratch.commit({ "nox.toml": "[[waive]]\nwhy = oops\n" });
  scratch.git("checkout", "-q", "main");
  scratch.commit({ "nox.toml": '[checks]\nlint = "false"\n' });
  const { warnings } = (await scratch.json(["verify", "--base", "main", "feat"])).report;
  assert.match(warnings.join("\n"), /^main has changed nox.toml since this change left it/m);
  assert.match(warnings.join("\n"), /^all of the change's nox.toml will be ignored once it is merged/m);
});
