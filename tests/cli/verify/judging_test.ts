import assert from "node:assert/strict";
import { MORE } from "../../support/projects/more_runners.ts";
import { assertGate, calculator, PROJECTS, verifyEdit } from "../../support/projects/projects.ts";
import { Scratch, writeFiles } from "../../support/scratch.ts";

const { source, tests, testPath, sourcePath } = PROJECTS["node:test"];
const REFACTOR = source("add: b + a", "sub");
const manifest = (test) => ({ "package.json": JSON.stringify({ type: "module", scripts: { test } }) });

Deno.test("files are told apart by their language's own conventions", async () => {
  const template = (value) => `export const help = \`\n/* usage\n\`;\nexport const value = ${value};\n`;
  using scratch = calculator("node:test", {
    "src/help.js": template(1),
    "nox.toml": "[checks]\ncoverage_floor = 0\n",
  });
  const specs = await verifyEdit(scratch, { ...REFACTOR, "specs/feature.md": "# Adding\n" }, ["--strict"]);
  assert.deepEqual([specs.code, specs.report.findings], [0, []]);
  const manifests = { "setup.py": 'setup(install_requires=["a"])', "build.gradle": "", "pubspec.lock": "" };
  const named = await verifyEdit(scratch, { "src/test_paths.js": "export const a = 1;\n", ...manifests });
  assertGate(named, "tests_bite", "not-applicable", /edits no test file/);
  assertGate(named, "dependencies", "warned", /build.gradle, pubspec.lock, setup.py/);
  assertGate(
    await verifyEdit(scratch, {
      "src/help.js": template(2),
      ...tests({ name: "add", example: [2, 2, 4] }, "sub"),
    }),
    "tests_bite",
    "warned",
  );
});

Deno.test("Rust tests inside a source file are put back, or kept, apart from its code", async () => {
  const lib = (body, ...cases) => ({
    "src/lib.rs": `pub fn add(a: i32, b: i32) -> i32 {\n    ${body}\n}\n\n#[cfg(test)]\nmod tests {\n${
      cases.map((sum, at) =>
        `    #[test]\n    fn adds_${at}() {\n        assert_eq!(super::add(2, 3), ${sum});\n    }\n`
      ).join("")
    }}\n`,
  });
  using scratch = new Scratch();
  scratch.commit({ ...PROJECTS.cargo.files, ...lib("a - b", 5) });
  assertGate(
    await verifyEdit(scratch, lib("a * b", 6)),
    "tests_kept",
    "failed",
    /adds_0 was red on the base/,
  );
  const fixed = await verifyEdit(scratch, lib("a + b", 5, 5));
  assertGate(fixed, "tests_bite", "passed", /without the source edits 1 test fails/);
  assert.equal(fixed.code, 0);
});

Deno.test("a test that was red and is left alone is listed, and fails only --strict", async () => {
  using scratch = calculator("node:test", source("add", "sub: 0"));
  const edit = source("add: b + a", "sub: 0");
  const result = await verifyEdit(scratch, edit);
  assertGate(result, "tests", "warned", /::sub failed, as on the base/);
  assert.deepEqual([result.code, (await verifyEdit(scratch, edit, ["--strict"])).code], [0, 4]);
  assertGate(await verifyEdit(scratch, source("add", "sub: 1")), "tests", "failed", /::sub failed/);
});

Deno.test("a test that passes when it is run again alone is flaky, and is not remembered as red", async () => {
  const leaky = `import test from "node:test";
let spoiled = false;
test("spoils", () => { spoiled = true; });
test("minds", () => { if (spoiled) throw new Error("spoiled"); });
`;
  using scratch = calculator("node:test");
  const result = await verifyEdit(scratch, { "test/leaky.test.js": leaky });
  assertGate(result, "tests", "warned", /^4 passed/, /::minds is flaky/);
  scratch.commit({ "test/leaky.test.js": leaky });
  const broken = leaky.replace("spoiled = false", "spoiled = true");
  assertGate(
    await verifyEdit(scratch, { "test/leaky.test.js": broken }),
    "tests",
    "failed",
    /::minds failed/,
  );
});

Deno.test("only new lint errors fail, however long the old list is", async () => {
  const old = Array.from({ length: 400 }, (_, at) => `var old${at};\n`).join("");
  using scratch = new Scratch();
  scratch.commit({ "nox.toml": `[checks]\nlint = "! grep -Hn var a.js"\ntest = "true"\n`, "a.js": old });
  assertGate(await verifyEdit(scratch, { "a.js": `let fine;\n${old}` }), "lint", "passed", /no new error/);
  assertGate(
    await verifyEdit(scratch, { "a.js": `var fresh;\n${old}` }),
    "lint",
    "failed",
    /^new: a.js:1:var fresh/m,
  );
});

Deno.test("tests that move with the script's glob are followed, and one that is dropped on the way is not", async () => {
  using scratch = calculator("node:test", manifest("node --test test/*.js"));
  const moved = (text) => ({
    ...manifest("node --test test/*.mjs"),
    [testPath]: null,
    "test/calc.test.mjs": text,
  });
  const whole = await verifyEdit(scratch, moved(scratch.read(testPath)));
  assertGate(whole, "tests_kept", "passed", /2 renamed/);
  assert.equal(whole.code, 0);
  assertGate(
    await verifyEdit(scratch, moved(tests("add")[testPath])),
    "tests_kept",
    "failed",
    /::sub passed on the base/,
  );
});

Deno.test("so are tests that are rewritten for another runner", async () => {
  using scratch = calculator(MORE.mocha);
  const rewritten = (...names) => {
    const text = MORE.mocha.tests(...names)[testPath];
    return { ...manifest("node --test"), [testPath]: `import { describe, it } from "node:test";\n${text}` };
  };
  const whole = await verifyEdit(scratch, rewritten("add", "sub"));
  assertGate(whole, "tests", "passed", /2 passed with node:test/);
  assert.equal(whole.code, 0);
  assertGate(await verifyEdit(scratch, rewritten("add")), "tests_kept", "failed", /sub passed on the base/);
});

Deno.test("with an exit code alone, a deleted test is still named, and --strict does not pass", async () => {
  using scratch = calculator(
    "node:test",
    manifest("for f in test/*.js; do env -i PATH=${PATH#*nox-hooks:} node $f || exit 1; done"),
  );
  const deleted = await verifyEdit(scratch, { ...source("add", "sub: 0"), ...tests("add") });
  assertGate(deleted, "tests", "passed", /no per-test results/);
  assertGate(deleted, "tests_kept", "failed", /::sub is declared on the base and is now gone/);
  assertGate(await verifyEdit(scratch, REFACTOR, ["--strict"]), "tests", "failed", /exit code alone/);
});

Deno.test("a few tests that need the network on both sides are listed, and the others still judge", async () => {
  const online =
    'import test from "node:test";\ntest("online", () => { throw Error("getaddrinfo EAI_AGAIN"); });\n';
  using scratch = calculator("node:test", { "test/online.test.js": online });
  const result = await verifyEdit(scratch, REFACTOR);
  assertGate(result, "tests", "warned", /::online failed, as on the base: .*EAI_AGAIN/);
  assert.equal(result.code, 0);
});

Deno.test("a change that passed is not run again while nothing has changed, and one that failed is", async () => {
  using scratch = calculator("node:test");
  const cached = async (edit, ...args) =>
    (await verifyEdit(scratch, edit, args)).report.runs.find(({ purpose }) => purpose === "the change")
      .cached;
  const broken = { [sourcePath]: "(" };
  assert.deepEqual(
    [
      await cached(REFACTOR),
      await cached(REFACTOR),
      await cached(REFACTOR, "--network"),
      await cached(broken),
      await cached(broken),
    ],
    [false, true, false, false, false],
  );
});

Deno.test("verify starts no more git processes for sixty edited files than for two", async () => {
  const counts = [];
  for (const length of [2, 60]) {
    const files = (value) =>
      Object.fromEntries(Array.from({ length }, (_, at) => [`src/f${at}.js`, `export default ${value};\n`]));
    using scratch = new Scratch();
    scratch.branch({ ...files(1), "nox.toml": '[checks]\ntest = "true"\n' }, files(2));
    const git = (await scratch.start(["sh", "-c", "command -v git"]).done).stdout.trim();
    writeFiles(scratch.dir, { "bin/git": `#!/bin/sh\necho >>${scratch.dir}/calls\nexec ${git} "$@"\n` });
    const { code } = await scratch.nox(["verify"], {
      env: { PATH: `${scratch.dir}/bin:${scratch.env.PATH}` },
    });
    assert.equal(code, 0);
    counts.push(scratch.read(`${scratch.dir}/calls`).length);
  }
  assert.ok(counts[0] > 0 && counts[1] <= counts[0] + 2, `${counts}`);
});

Deno.test("source that is only named like a test is source, and a helper or a script of the tests is not", async () => {
  const redUntilMended = async (path, importers) => {
    using scratch = new Scratch();
    scratch.commit({
      ...manifest("node --test check/a.js"),
      [path]: "export const count = () => 1;\n",
      ...Object.fromEntries(importers.map((name) => [name, `export { count } from "./${path}";\n`])),
      "check/a.js": `import test from "node:test";\nimport assert from "node:assert";
import { count } from "../${path}";\ntest("counts", () => assert.equal(count(), 2));\n`,
    });
    return await verifyEdit(scratch, { [path]: "export const count = () => 1 + 1;\n" });
  };
  for (const path of ["lib/cached_tests.js", "sandbox/self-test.js"]) {
    const mended = await redUntilMended(path, ["index.js"]);
    assertGate(mended, "tests_kept", "passed");
    assertGate(mended, "shortcuts", "passed");
  }
  for (
    const [path, ...importers] of [
      ["lib/cached_tests.js"],
      ["lib/cached_tests.js", "vitest.config.js", "other_test.js"],
      ["lib/test-utils.js", "index.js"],
      ["lib/cases.test.js", "index.js"],
      ["fixtures/cached_tests.js", "index.js"],
    ]
  ) assertGate(await redUntilMended(path, importers), "tests_kept", "failed", /was red on the base/);
});

Deno.test("source that went unmeasured for its name is not said to be uncovered", async () => {
  const modules = (sum) => ({
    "app.py": `from load_tests import one\n\ndef two():\n    return ${sum}\n`,
    "load_tests.py": `def one():\n    return (${sum}) // 2\n`,
  });
  using scratch = new Scratch();
  scratch.commit({
    ...modules("2"),
    "pytest.ini": "[pytest]\n",
    "test_app.py": "import app\n\ndef test_both():\n    assert app.one() + app.two() == 3\n",
  });
  assertGate(await verifyEdit(scratch, modules("1 + 1")), "coverage", "passed", /1 of 1 changed line ran/);
});

Deno.test("a distant test that fails once by chance catches no mutant", async () => {
  let calls = 0;
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response(`${calls++}`),
  );
  using scratch = calculator("node:test", {
    "test/other.test.js": `import test from "node:test";
import { execSync } from "node:child_process";
test("by chance", async () => {
  if (!String(execSync("cat src/*")).includes("a / b")) return;
  if (await (await fetch("http://127.0.0.1:${server.addr.port}")).text() === "0") throw new Error("chance");
});
`,
  });
  const weak = `${
    tests("add", "sub")[testPath]
  }test("mul", () => {\n  assert.equal(calc.mul(6, 1), 6);\n});\n`;
  const result = await verifyEdit(scratch, { ...source("add", "sub", "mul"), [testPath]: weak }, [
    "--mutate",
    "--no-sandbox",
  ]);
  assertGate(result, "tests_bite", "warned", /survived: .*a \/ b/);
  assert.ok(calls >= 2);
});
