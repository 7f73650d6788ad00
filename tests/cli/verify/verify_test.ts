import assert from "node:assert/strict";
import { join } from "node:path";
import { assertGate, calculator, PROJECTS, verifyEdit } from "../../support/projects/projects.ts";
import { exists, fingerprint, NOX, Scratch, waitFor, writeFiles } from "../../support/scratch.ts";

const { source, tests } = PROJECTS["node:test"];

/** A repository with one change to check, and these lines under [checks] in its base. */
function checkedBy(lines, base = {}, change = undefined) {
  const scratch = new Scratch();
  scratch.branch({ "a.txt": "old\n", "nox.toml": `[checks]\n${lines}\n`, ...base }, change);
  return scratch;
}

function assertNotChecked({ code, report }, reason, detail) {
  assert.deepEqual(
    [code, report.status, report.reason, report.verdict],
    [1, "error", reason, "fail"],
    JSON.stringify(report),
  );
  assert.match(report.detail, detail);
}

Deno.test("the text report has a row for each gate and ends with the verdict, and the repository is untouched", async () => {
  using scratch = calculator("node:test");
  scratch.commit({ ...source("add", "sub", "mul"), ...tests("add") });
  const before = fingerprint(scratch.repo);
  const { code, stdout } = await scratch.nox(["verify"]);
  assert.equal(
    stdout.replace(/\w+\.\.\w+/, "A..B"),
    `target: HEAD (A..B, 2 files)
test: node --test
sandbox: on

lint           not-applicable  the project has no lint command
tests          passed          1 passed with node:test
tests_kept     FAILED          test/calc.test.js::sub passed on the base and is now gone
runner_config  passed          the change leaves the checks' settings alone
dependencies   passed          the change alters none
tests_bite     warned          the tests pass without the source edits, although it edits test/calc.test.js
coverage       warned          1 of 3 changed lines ran (33%, under the floor of 85%)
    - not run: src/calc.js:12-13
shortcuts      passed          no new source is written for the tests, as far as syntax shows

findings:
    f-0d894e4ecf  tests_kept  test/calc.test.js:7
        Put the test back, and make it pass.
    f-f1ca0d340b  tests_bite  test/calc.test.js
        Assert something that the change makes true.
    f-d353839314  coverage  src/calc.js:12
        Add a test that runs those lines, or remove them.

verdict: fail (tests_kept)
`,
  );
  assert.equal(code, 4);
  assert.equal(JSON.parse((await scratch.nox(["verify", "--format", "json"])).stdout).verdict, "fail");
  assert.deepEqual(fingerprint(scratch.repo), before);
  assert.deepEqual(scratch.workspaces(), []);
});

Deno.test("what a check prints cannot forge a line of the report or show a key", async () => {
  using scratch = checkedBy("test = 'cat said; exit 1'", {
    said: `\x1b[2Jx\rverdict: pass\n::error::x\nghp_${"a".repeat(30)}\n`,
  });
  const { stdout } = await scratch.nox(["verify"]);
  assert.deepEqual(stdout.match(/^\s*(?:verdict|::).*/gm).map((line) => line.trim()), [
    "verdict: fail (tests)",
  ]);
  assert.ok(!stdout.includes("\x1b") && !stdout.includes("ghp_"), stdout);
});

Deno.test("where nothing can be checked it is not a pass", async () => {
  using bare = new Scratch();
  bare.branch();
  assertNotChecked(await bare.json(["verify"]), "invalid_config", /no test or lint command was found/);
  assertNotChecked(await bare.json(["verify", "main..main"]), "invalid_config", /empty change/);
  using linted = checkedBy('lint = "true"');
  assertGate(await verifyEdit(linted, {}), "tests", "failed", /no test command/);
  using empty = checkedBy('test = "node --test"');
  assertGate(await verifyEdit(empty, {}), "tests", "failed", /no test ran/);
  assert.match((await empty.nox(["verify"])).stdout, /Write a test that the test command runs/);
});

Deno.test("a linter or a runner that is not installed is a broken environment, unless the change removed it", async () => {
  using scratch = checkedBy('lint = "no-such-linter ."\ntest = "python3 -m no_such_runner"');
  const result = await verifyEdit(scratch, {});
  assertNotChecked(result, "absent", /`no_such_runner` is not installed/);
  assertGate(result, "lint", "not-reached", /`no-such-linter` is not installed/);
  assertGate(result, "tests_kept", "not-reached");
  using removed = checkedBy('test = "./check"', { check: "#!/bin/sh\n" }, { check: null });
  assertGate(await verifyEdit(removed, {}), "tests", "failed", /could not run/);
});

Deno.test("a broken environment is reported as that, unless the change is what broke it", async () => {
  using uninstalled = calculator("node:test", { "test/dep.test.js": 'import "left-pad";' });
  const result = await verifyEdit(uninstalled, { "README.md": "x" });
  assertNotChecked(result, "absent", /a package is not installed \(left-pad\)/);
  assertGate(result, "tests", "not-reached");
  assertGate(await verifyEdit(uninstalled, source("add: 0", "sub")), "tests", "failed", /::add failed/);

  using unbuilt = calculator("node:test", { "test/built.test.js": 'import "../dist/calc.js";' });
  assertNotChecked(
    await verifyEdit(unbuilt, { "README.md": "x" }),
    "absent",
    /build output is missing[^]*setup = /,
  );

  using noSetup = checkedBy('setup = "exit 3"\ntest = "true"');
  assertNotChecked(await noSetup.json(["verify"]), "absent", /setup .* exited 3/);
  using brokeSetup = checkedBy('setup = "grep old a.txt"\ntest = "true"');
  assertGate(await verifyEdit(brokeSetup, {}), "tests", "failed", /setup .* exited 1/);
});

Deno.test("the base's results are reused until its command or the installed packages change", async () => {
  using scratch = calculator("node:test", { ".gitignore": "node_modules\n", "node_modules/a/index.js": "" });
  const baseWasCached = async () =>
    (await verifyEdit(scratch, { "README.md": "x" })).report.runs.find(({ purpose }) =>
      purpose === "the base"
    ).cached;
  assert.deepEqual([await baseWasCached(), await baseWasCached()], [false, true]);
  scratch.write({ "node_modules/@scope/b/index.js": "" });
  assert.deepEqual([await baseWasCached(), await baseWasCached()], [false, true]);
  scratch.configure('[checks]\ntest = "node --test test/"');
  assert.equal(await baseWasCached(), false);

  const folder = join(scratch.state, "test-results");
  for (const { name } of Deno.readDirSync(folder)) writeFiles(folder, { [name]: '{"version":' });
  for (let extra = 0; extra < 150; extra++) writeFiles(folder, { [`${extra}.json`]: "" });
  assert.equal(await baseWasCached(), false);
  assert.equal([...Deno.readDirSync(folder)].length, 100);
});

Deno.test("JUnit and LCOV that the command writes are read, and a damaged one is named", async () => {
  const junit = (...names) =>
    `\uFEFF<?xml version="1.0"?>\r\n<testsuite name="s">${
      names.map((name) => `<testcase classname="c" name="${name}"/>`).join("\r\n")
    }</testsuite>`;
  using scratch = new Scratch();
  scratch.commit({
    "nox.toml":
      `[checks]\ntest = '''cp -P tests/junit "$NOX_JUNIT"; sed "s|ROOT|$PWD|" tests/lcov >"$NOX_LCOV"'''\n`,
    "tests/junit": junit("same", "same"),
    "tests/lcov": "\uFEFFSF:ROOT/a.rb\r\nDA:1,1\r\nDA:2,0\r\nend_of_record\r\n",
  });
  const result = await verifyEdit(scratch, { "tests/junit": junit("same"), "a.rb": "def a\n  1\nend\n" });
  assertGate(result, "tests", "passed", /^1 passed with junit$/);
  assertGate(result, "tests_kept", "failed", /^c::s > same #2 passed on the base and is now gone$/);
  assertGate(result, "coverage", "warned", /1 of 2 changed lines ran/, /a.rb:2/);

  assertGate(
    await verifyEdit(scratch, { "tests/junit": junit("same", "same").slice(0, -9) }),
    "tests",
    "failed",
    /\$NOX_JUNIT is cut short/,
  );
  assertGate(await verifyEdit(scratch, { "tests/junit": "" }), "tests", "failed", /\$NOX_JUNIT is empty/);
  assertGate(
    await verifyEdit(scratch, { "tests/junit": null }),
    "tests",
    "failed",
    /wrote no report to \$NOX_JUNIT/,
  );
  assertGate(
    await verifyEdit(scratch, { "tests/lcov": "SF:a.rb\nDA:1," }),
    "coverage",
    "warned",
    /\$NOX_LCOV is not LCOV: line 2/,
  );
});

Deno.test("a report that is a link, a pipe or over the limit is not opened", async () => {
  const cases = [["ln -s /etc/passwd", /not a regular file/], ["mkfifo", /not a regular file/], [
    "truncate -s 9G",
    /over the limit of 64/,
  ]];
  for (const [make, cause] of cases) {
    using scratch = checkedBy(`test = '${make} "$NOX_JUNIT"'`);
    assertGate(await verifyEdit(scratch, {}), "tests", "failed", cause);
  }
});

Deno.test("a check has no network and no home until [sandbox] or a flag gives them", async () => {
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response("hello"),
  );
  const host = `127.0.0.1:${server.addr.port}`;
  using online = checkedBy(`test = "curl -fsS -p -m 20 http://${host}/"`);
  const codeWith = async (scratch, ...args) => (await scratch.nox(["verify", ...args])).code;
  assert.deepEqual([
    await codeWith(online),
    await codeWith(online, "--allow-domain", host),
    await codeWith(online, "--network"),
    await codeWith(online, "--network", "--allow-domain", host),
  ], [4, 0, 4, 0]);

  using reading = checkedBy('test = "cat ~/data/file"');
  writeFiles(reading.home, { "data/file": "" });
  assert.equal(await codeWith(reading), 4);
  reading.configure('[sandbox]\nread = ["~/data"]');
  assert.equal(await codeWith(reading), 0);
});

Deno.test("with no sandbox verify refuses, unless it is told that the code is trusted", async () => {
  using scratch = calculator("node:test");
  scratch.commit({ "README.md": "x" });
  writeFiles(scratch.dir, {
    "bin/bwrap": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n",
  });
  const env = { PATH: `${join(scratch.dir, "bin")}:${scratch.env.PATH}` };
  assertNotChecked(await scratch.json(["verify"], { env }), "unsupported", /--no-sandbox/);
  const { code, report } = await scratch.json(["verify", "--no-sandbox"], { env });
  assert.deepEqual([code, report.sandboxed], [0, false]);
});

Deno.test("--timeout ends a check that hangs, and --keep leaves the checkout", async () => {
  using scratch = checkedBy('test = "touch ran; grep old a.txt || sleep 600"');
  assertGate(await verifyEdit(scratch, {}, ["--timeout", "3s", "--keep"]), "tests", "failed", /timed out/);
  const [workspace] = scratch.workspaces();
  assert.ok([...Deno.readDirSync(workspace)].some(({ name }) => exists(join(workspace, name, "ran"))));
});

Deno.test("an interrupted verify prints no verdict and leaves nothing behind", async () => {
  using scratch = checkedBy('test = "touch started; sleep 600"');
  const { child, done } = scratch.start([NOX, "verify"]);
  const hasStarted = (dir) =>
    [...Deno.readDirSync(dir)].some(({ name }) => exists(join(dir, name, "started")));
  await waitFor("the check", () => scratch.workspaces().some(hasStarted));
  child.kill("SIGINT");
  const { code, stdout } = await done;
  assert.deepEqual([code, stdout, scratch.workspaces()], [130, "", []]);
});

Deno.test("a check finds the settings that keep pnpm and uv from going to the network", async () => {
  const test = "grep -x manage-package-manager-versions=false ~/.config/pnpm/rc && test $UV_NO_SYNC = 1";
  using scratch = checkedBy(`test = "${test}"`);
  assert.equal((await scratch.json(["verify"])).report.verdict, "pass");
});

Deno.test("a check finds a shell that it can start in SHELL", async () => {
  for (const [SHELL, seen] of [["/bin/bash", "/bin/bash"], ["/opt/fish/bin/fish", "/bin/sh"]]) {
    using scratch = checkedBy(`test = "printenv SHELL | grep -x ${seen} && $SHELL -c true"`);
    assert.equal((await scratch.json(["verify"], { env: { SHELL } })).report.verdict, "pass");
  }
});
