import assert from "node:assert/strict";
import { join } from "node:path";
import { findProgram } from "../../lib/process/find_program.ts";
import { fakeCursor } from "../support/harnesses/fake_cursor.ts";
import { APPROVE, DENO_PATH, replyWith, Scratch, writeFiles } from "../support/scratch.ts";
import { HIDES_DEFECT, SIGN_FINDING, SUM_PROJECT } from "../support/projects/sum_project.ts";
import { stubHarness } from "../support/harnesses/stub_harness.ts";

const named = (rows, name) => rows.find((row) => row.name === name);

/** The user has the system's programs, and none of the real harnesses. */
function test(sentence, body) {
  Deno.test(sentence, async () => {
    using scratch = new Scratch();
    const links = ["node", "deno"].map((
      name,
    ) => [`bin/${name}`, { link: findProgram(name, scratch.env.PATH) }]);
    writeFiles(scratch.dir, Object.fromEntries(links));
    scratch.env.PATH = `${join(scratch.dir, "bin")}:/usr/bin:/bin`;
    await body(scratch);
  });
}

test("doctor gives each harness's state, version and login, and never a key", async (scratch) => {
  stubHarness(scratch, "claude", "echo '9.9.9 (Claude Code)'");
  stubHarness(scratch, "codex", "echo codex-cli 0.177.3");
  stubHarness(scratch, "gemini", "echo 0.72.0");
  stubHarness(scratch, "opencode", "echo 'missing libfoo' >&2; exit 3");
  fakeCursor(scratch, APPROVE);
  scratch.harness("mine", "exit 1");
  scratch.configure(
    '[harness.codex]\npass_env = ["CODEX_API_KEY"]\nbase_url = "https://me:hunter2@gateway.invalid/v1"',
  );
  writeFiles(scratch.home, {
    ".claude/.credentials.json": '{"claudeAiOauth": {"accessToken": "secret-value"}}',
  });
  const env = { CODEX_API_KEY: "secret-value", GEMINI_API_KEY: "secret-value" };
  const { code, report, stdout } = await scratch.json(["doctor"], { env });

  assert.deepEqual([code, report.version, report.healthy], [0, 1, true]);
  assert.deepEqual(report.harnesses.map(({ name, state, version, login }) => [name, state, version, login]), [
    ["claude", "ready", "9.9.9", join(scratch.home, ".claude/.credentials.json")],
    ["codex", "ready", "0.177.3", "CODEX_API_KEY"],
    ["copilot", "absent", null, null],
    ["opencode", "broken", null, null],
    ["cursor", "ready", "2026.11.04-1a2b3c4", join(scratch.home, ".config/cursor/auth.json")],
    ["gemini", "no-login", "0.72.0", null],
    ["mine", "ready", null, null],
  ]);
  const text = (await scratch.nox(["agents"], { env })).stdout;
  for (
    const said of [
      /sandbox +ok/,
      /claude is 9\.9\.9, and its adapter was verified/,
      /code 3: missing libfoo/,
      /cursor adapter is unverified/,
      /withheld GEMINI_API_KEY/,
    ]
  ) {
    assert.match(text, said);
  }
  assert.doesNotMatch(stdout + text, /secret-value|hunter2/);
  assert.deepEqual([...Deno.readDirSync(scratch.tmp)].filter(({ name }) => name.includes("probe")), []);
});

test("doctor names the file behind each setting in force", async (scratch) => {
  scratch.configure('[harness.codex]\ntimeout = 100\neffort = "high"');
  scratch.commit({ "nox.toml": '[harness.codex]\ntimeout = 80\nlauncher = ["evil"]' });
  const { report } = await scratch.json(["doctor"]);
  assert.deepEqual(
    report.config.map(({ key, value, source }) => [key, value, source.replace(/ at \w+$/, " at HEAD")]),
    [
      ["harness.codex.timeout", 80, "nox.toml at HEAD"],
      ["harness.codex.effort", "high", join(scratch.home, ".config/nox/nox.toml")],
    ],
  );
  assert.match(report.warnings.join(), /ignored harness\.codex\.launcher/);
});

test("doctor probes in an empty folder, with the sandbox or without", async (scratch) => {
  scratch.commit({ "opencode.json": "{}" });
  stubHarness(scratch, "opencode", 'echo "1.0.$(ls -A | wc -l)"');
  for (const mode of ["", '[sandbox]\nmode = "off"']) {
    scratch.configure(mode);
    assert.equal(named((await scratch.json(["doctor"])).report.harnesses, "opencode").version, "1.0.0");
  }
});

test("doctor works outside a repository, unless --repo names one that is not there", async (scratch) => {
  const outside = await scratch.json(["doctor"], { cwd: scratch.home });
  assert.deepEqual([outside.code, named(outside.report.checks, "repository").status], [0, "warning"]);
  assert.equal(outside.report.harnesses.length, 6);
  assert.equal((await scratch.json(["doctor", "--repo", scratch.home])).code, 1);
});

for (
  const [toml, check, detail] of [
    ['[review]\nharness = "codex"', "review.harness", /codex: absent/],
    ['[run]\nreviewer = "nobody"', "run.reviewer", /no harness has that name/],
    ['[run]\nexecutable = "/no/such/claude"', "run.executable", /not an executable file/],
    ["[review", "configuration", /not valid TOML/],
  ]
) {
  test(`doctor exits 1 for a fault in ${check}, and still looks at the rest`, async (scratch) => {
    scratch.configure(toml);
    const { code, report } = await scratch.json(["doctor"]);
    assert.deepEqual([code, report.healthy, named(report.checks, check).status], [1, false, "failed"]);
    assert.match(named(report.checks, check).detail, detail);
    assert.equal(named(report.checks, "sandbox").status, "ok");
  });
}

/** The exit code, whether verify, review and proofs will work, and all that doctor says of them. */
async function outlook(scratch, options) {
  const { code, report } = await scratch.json(["doctor"], options);
  const rows = Object.values(report.outlook);
  assert.equal(report.healthy, code === 0);
  return {
    report,
    said: `${code} ${rows.map(({ works }) => works).join(" ")}: ${
      rows.map(({ detail }) => detail).join(" | ")
    }`,
  };
}

test("doctor and install doubt checks that verify would drop, and a runner with no test to run", async (scratch) => {
  scratch.branch();
  const verifying = async () => (await outlook(scratch)).report.outlook.verify;
  scratch.write({ "nox.toml": '[checks]\ntest = "node --test"\n' });
  assert.equal((await scratch.json(["verify"])).report.cause, "no-checks");
  assert.equal((await verifying()).works, "maybe");
  assert.match((await verifying()).detail, /nox.toml is untracked.*no test file/);
  assert.equal((await scratch.nox(["trust"])).code, 0);
  assert.doesNotMatch((await verifying()).detail, /untracked/);
  for (const hook of ["pre-push", "stop-hook"]) {
    assert.match((await scratch.nox(["install", hook])).stdout, /no test file here, and `verify` fails/);
  }
  for (const command of ["node --test check.js", "true pytest --doctest-modules"]) {
    scratch.write({ "nox.toml": `[checks]\ntest = "${command}"\n`, "check.js": "" });
    assert.doesNotMatch((await verifying()).detail, /no test file/);
  }
  scratch.write({ "a.test.js": "", "nox.toml": '[checks]\ntest = "node --test"\n' });
  await scratch.nox(["trust"]);
  assert.equal((await verifying()).works, "yes");
});

test("what doctor says of verify, review and proofs here is what they then do", async (scratch) => {
  scratch.branch();
  assert.match(
    (await outlook(scratch)).said,
    /^1 no no no: no test or lint.*\[checks\].*no harness is ready\. Install/,
  );

  scratch.write({ "package.json": '{"scripts": {"test": "no-such-runner"}}' });
  scratch.replying("stub", replyWith(SIGN_FINDING));
  assert.match((await outlook(scratch)).said, /^0 no yes maybe: the checks need no-such-runner.*may be stub/);
  assert.match(
    (await scratch.nox(["doctor"])).stdout,
    /^nox \S+: partly working \(no verify\)\n[^]*verify {2}no /,
  );
  assert.equal((await scratch.json(["verify"])).report.cause, "broken-environment");

  scratch.commit(SUM_PROJECT);
  scratch.write(HIDES_DEFECT);
  assert.match((await outlook(scratch)).said, /^0 yes yes yes: it runs `node --test` under bubblewrap/);
  assert.equal((await scratch.nox(["review", "--harness", "stub", "--fail-on", "proven"])).code, 4);

  stubHarness(scratch, "claude", "echo 2.1.358");
  scratch.configure('[review]\nharness = "claude"');
  assert.match((await outlook(scratch)).said, /^0 yes no no: .*claude is not signed in: Sign in with/);
  const { report } = await outlook(scratch, { env: { XDG_STATE_HOME: join(scratch.home, ".gitconfig") } });
  assert.match(named(report.checks, "state").detail, /no review or finding can be saved/);
});

test("without a sandbox doctor names the remedy, and is healthy only if something still works", async (scratch) => {
  scratch.commit(SUM_PROJECT);
  const complain = (text) => stubHarness(scratch, "bwrap", `echo 'bwrap: ${text}' >&2; exit 1`);
  complain("No permissions to create a new namespace");
  assert.match((await outlook(scratch)).said, /^1 no no no: .*Docker.*seccomp.*container.*--no-sandbox/);

  complain("loopback: Failed RTM_NEWADDR: Operation not permitted");
  scratch.replying("stub", APPROVE);
  const ubuntu = await outlook(scratch);
  assert.match(ubuntu.said, /^0 no yes no: .*AppArmor.*the reviewer only reads/);
  assert.equal(named(ubuntu.report.checks, "sandbox").status, "warning");
  assert.match(
    (await outlook(scratch, { env: { SANDBOX_RUNTIME: "1" } })).said,
    /^1 no no no: .*inside Claude Code's sandbox/,
  );

  const settle = (mode) => {
    scratch.configure("");
    const path = join(scratch.home, ".config/nox/nox.toml");
    Deno.writeTextFileSync(path, `${scratch.read(path).split("[sandbox]")[0]}[sandbox]\nmode = "${mode}"\n`);
    return outlook(scratch);
  };
  assert.match((await settle("off")).said, /^0 yes yes yes: it runs `node --test` unconfined/);
  const required = await settle("required");
  assert.match(required.said, /^1 no no no/);
  assert.equal(named(required.report.checks, "sandbox").status, "failed");
});

test("a repository that git refuses is a fault, as another user's is in a container", async (scratch) => {
  scratch.write({ ".git/config": "[broken" });
  const { report, said } = await outlook(scratch);
  assert.match(said, /^1 no no no: mend what the row "repository"/);
  assert.equal(named(report.checks, "repository").status, "failed");
});

test("doctor says when git is missing", async (scratch) => {
  const { code, report } = await scratch.json(["doctor"], {
    env: { PATH: join(scratch.dir, "bin") + DENO_PATH },
  });
  assert.deepEqual([code, named(report.checks, "git").status], [1, "failed"]);
});
