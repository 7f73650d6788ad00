// Checks give the result that they give in the user's own shell.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { directChecks } from "../../support/projects/direct_checks.ts";
import { assertGate, calculator, PROJECTS, verifyEdit } from "../../support/projects/projects.ts";
import { Scratch, writeFiles } from "../../support/scratch.ts";

/** A project whose test command is this shell line, with an uncommitted edit. */
function checkedBy(test, files = {}) {
  const scratch = new Scratch();
  scratch.commit({ "a.txt": "a\n", "nox.toml": `[checks]\ntest = ${JSON.stringify(test)}\n`, ...files });
  scratch.write({ "a.txt": "b\n" });
  return scratch;
}

const verify = (scratch, options) => scratch.json(["verify"], options);

Deno.test("an LFS file has its content, which is not taken for something that the tests wrote", async () => {
  const id = createHash("sha256").update("rows\n").digest("hex");
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize 5\n`;
  using scratch = checkedBy("grep -qx rows data.csv && git diff --quiet", { "data.csv": pointer });
  scratch.write({ [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: "rows\n" });
  await using checks = await directChecks(scratch);
  const { status, wrote } = await checks.run();
  assert.deepEqual([status, wrote], ["passed", []]);

  scratch.commit({ "data.csv": pointer.replace(id, "0".repeat(64)) });
  const { report } = await scratch.json(["verify", "HEAD"]);
  assert.match(report.gates.find(({ name }) => name === "tests").reasons[0], /as on the base/);
});

Deno.test("the time zone is the user's, and a result from another is not reused", async () => {
  using scratch = checkedBy('test "$TZ" = Asia/Tokyo');
  assert.equal((await verify(scratch, { env: { TZ: "Asia/Tokyo" } })).code, 0);
  assert.equal((await verify(scratch, { env: { TZ: "UTC" } })).code, 4);
});

Deno.test("the active virtual environment is used, wherever in the repository it lies", async () => {
  using scratch = checkedBy("which-one", { ".gitignore": ".venv/\n.direnv/\n" });
  for (const [folder, code] of [[".venv", 1], [".direnv/python", 0]]) {
    scratch.write({ [`${folder}/pyvenv.cfg`]: "", [`${folder}/bin/which-one`]: `#!/bin/sh\nexit ${code}\n` });
  }
  const env = { VIRTUAL_ENV: join(scratch.repo, ".direnv/python") };
  assert.equal((await verify(scratch, { env })).code, 0);
  assert.equal((await verify(scratch)).code, 4);
});

Deno.test("an environment of conda's kind is used: the active one, else pixi's default", async () => {
  using scratch = checkedBy("which-one", { ".gitignore": ".pixi/*\n!.pixi/config.toml\n" });
  for (const [name, code] of [["default", 1], ["test", 0]]) {
    const folder = `.pixi/envs/${name}`;
    const program = `#!/bin/sh\nexit ${code}\n`;
    scratch.write({ [`${folder}/conda-meta/history`]: "", [`${folder}/bin/which-one`]: program });
  }
  const env = { CONDA_PREFIX: join(scratch.repo, ".pixi/envs/test") };
  assert.equal((await verify(scratch, { env })).code, 0);
  assert.equal((await verify(scratch)).code, 4);
});

Deno.test("an ignored choice of interpreter is in the checkout", async () => {
  using scratch = checkedBy("grep -q 3.8 .python-version", { ".gitignore": ".python-version\n" });
  scratch.write({ ".python-version": "3.8\n" });
  assert.equal((await verify(scratch)).code, 0);
});

Deno.test("a variable that an ignored .env holds is named, and its value is not", async () => {
  const test = `require("node:test")("a", () => {
    if (!require("fs").existsSync(".env")) throw new Error("API_URL is not set");
  });`;
  using scratch = checkedBy("node --test", { ".gitignore": ".env\n", "a.test.js": test });
  scratch.write({ ".env": "OTHER=1\r\nexport API_URL=private\r\n" });
  const { code, report, stdout } = await verify(scratch);
  assert.deepEqual([code, stdout.includes("private")], [1, false]);
  scratch.configure(`[sandbox]\n${/API_URL from \.env.*put `(.*?)`/.exec(report.detail)[1]}`);
  assert.equal((await verify(scratch)).code, 0);
});

Deno.test("tests may write to a listed folder of the project, and the user's stays as it is", async () => {
  using scratch = checkedBy("grep -q old logs/a && echo new >logs/a", { ".gitignore": "logs/\n" });
  scratch.write({ "logs/a": "old\n" });
  scratch.configure(`[sandbox]\nread = ["${scratch.repo}/logs"]`);
  assert.deepEqual([(await verify(scratch)).code, scratch.read("logs/a")], [0, "old\n"]);
});

Deno.test("a worktree has the packages of the main one, from above or by a link, and no other folder by their name", async () => {
  using scratch = checkedBy("tool", { ".gitignore": "node_modules/\n.claude/\n" });
  scratch.write({ "node_modules/.bin/tool": "#!/bin/sh\n" });
  const [inside, beside] = [join(scratch.repo, ".claude/worktrees/x"), join(scratch.dir, "beside")];
  for (const cwd of [inside, beside]) {
    scratch.git("worktree", "add", "-q", "--detach", cwd);
    writeFiles(cwd, { "a.txt": "c\n" });
    if (cwd === beside) Deno.symlinkSync(join(scratch.repo, "node_modules"), join(cwd, "node_modules"));
    const { code, report, stdout } = await verify(scratch, { cwd });
    assert.deepEqual([code, report.target.files], [0, 1], stdout);
  }
  Deno.renameSync(join(scratch.repo, "node_modules"), join(scratch.dir, "private"));
  Deno.symlinkSync(join(scratch.dir, "private"), join(scratch.repo, "node_modules"));
  for (const cwd of [inside, beside]) assert.equal((await verify(scratch, { cwd })).code, 1);
});

Deno.test("a skipped suite of node:test is named, also in GitHub's notice, and so is an ignored file that a new test needs", async () => {
  const suite = 'const { describe, it } = require("node:test");\nit("a", () => {});\n';
  using scratch = checkedBy("node --test", {
    ".gitignore": "gen/\n",
    "a.test.js": `${suite}describe("db", { skip: true }, () => it("b", () => {}));\n`,
  });
  assert.match(
    (await scratch.nox(["verify", "--format", "github"])).stdout,
    /^::notice.*skipped here: a.test.js::db/,
  );
  assert.deepEqual((await scratch.json(["verify"])).report.skipped, ["a.test.js::db"]);
  scratch.write({
    "gen/a": "",
    "b.test.js": `${suite}it("b", () => require("fs").readFileSync("gen/a"));\n`,
  });
  assert.match(
    (await scratch.nox(["verify"])).stdout,
    /in this run, it needs gen\/, which git ignores.*`git add -f \.\/gen`/,
  );
});

Deno.test("a script that neither side has is the cause of checking nothing", async () => {
  using scratch = checkedBy("npm run tset", { "package.json": '{"scripts": {"test": "true"}}' });
  const { code, report } = await verify(scratch);
  assert.deepEqual([code, /no script "tset"/.test(report.detail)], [1, true]);
});

Deno.test("a tracked map of Yarn's is not used unasked, and is named as the cause of a missing package", async () => {
  using scratch = checkedBy("node -e 'require(\"dep\")'", { ".pnp.cjs": "" });
  assert.match((await verify(scratch)).report.detail, /test = "yarn test"/);
});

Deno.test("a released copy that hides the project's own package is named", async () => {
  using scratch = calculator("pytest", {
    ".gitignore": "env/\n",
    "nox.toml": '[checks]\ntest = "PYTHONPATH=$PWD/env/site-packages:src pytest"\n',
    "src/own/__init__.py": "",
    "conftest.py": "import own\n",
  });
  scratch.write({ "env/pyvenv.cfg": "", "env/site-packages/own/__init__.py": "" });
  scratch.write(PROJECTS.pytest.source("add: b + a", "sub"));
  const result = await verify(scratch);
  assert.match(result.report.detail, /installed copy of src\/own/);
});

Deno.test("a report's paths may have backslashes, and one that cannot be read loses no test", async () => {
  using scratch = checkedBy('cp tests/junit "$NOX_JUNIT"; cp tests/lcov "$NOX_LCOV"', {
    "tests/junit": '<testsuite><testcase name="a"/></testsuite>',
    "tests/lcov": "SF:src\\a.js\nDA:1,1\nend_of_record\n",
    "src/a.js": "run(1);\n",
  });
  assertGate(await verifyEdit(scratch, { "src/a.js": "run(2);\n" }), "coverage", "passed", /1 of 1/);
  const unread = await verifyEdit(scratch, { "tests/junit": [..."<testsuite/>", ""].join("\0") });
  assertGate(unread, "tests", "failed", /UTF-16 without a BOM/);
  assertGate(unread, "tests_kept", "not-reached");
});

Deno.test("a plan's spec is no test of the project's", async () => {
  using scratch = checkedBy("true");
  assertGate(
    await verifyEdit(scratch, { "a.txt": "b\n", ".nox/spec/spec.json": "{}\n" }),
    "tests_bite",
    "not-applicable",
  );
});

Deno.test("a toolchain that is too old or not there is the cause of checking nothing", async () => {
  for (
    const [command, cause] of [
      ["node --from-the-future a.js", /Node.js does not take --from-the-future/],
      [
        `echo "error: toolchain '1.0.0-x86_64-unknown-linux-gnu' is not installed"; exit 1`,
        /rustup has no toolchain/,
      ],
    ]
  ) {
    using scratch = checkedBy(command);
    const { code, report } = await verify(scratch);
    assert.deepEqual([code, cause.test(report.detail)], [1, true], report.detail);
  }
});

Deno.test("a build tool is told not to replay an earlier run", async () => {
  using scratch = checkedBy('[ "$TURBO_FORCE $TURBO_ENV_MODE $NX_SKIP_NX_CACHE" = "true loose true" ]');
  assert.equal((await verify(scratch)).code, 0);
});
