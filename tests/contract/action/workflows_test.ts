import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "smol-toml";
import { withKeysOutside } from "../../../scripts/ci/user_config.ts";
import { KEY_SEARCH, REAL_KEY } from "../../support/harnesses/key_search.ts";
import { ModelServer } from "../../support/harnesses/model_server.ts";
import { REAL_HARNESSES, requireOffline } from "../../support/harnesses/real_harness.ts";
import { APPROVE, replyWith, ROOT, Scratch, writeFiles } from "../../support/scratch.ts";
import { HARMLESS, HIDES_DEFECT, SIGN_FINDING, SUM_PROJECT } from "../../support/projects/sum_project.ts";
import { commandsIn, DOCUMENTED, Forge } from "../../support/github/workflow_runner.ts";

/** A scripted model behind a real harness. Its key is a secret of the forge, and of nothing else. */
function scripted(forge, name, reply, ...before) {
  requireOffline();
  const { key, path, model } = REAL_HARNESSES[name];
  const server = new ModelServer(name, [...before, { json: reply }]);
  forge.secrets[key] = REAL_KEY;
  forge.config = `base_url = "${server.url}${path}"\nmodel_literal = "${model}"\n`;
  return server;
}

Deno.test("the project's workflows and the documented ones pass actionlint, inputs and outputs included", async () => {
  using user = new Scratch();
  assert.equal(Object.keys(DOCUMENTED).length, 4);
  user.write({ "action.yml": user.read(join(ROOT, "action.yml")) });
  for (const [name, text] of Object.entries(DOCUMENTED)) {
    user.write({
      [`.github/workflows/${name}.yml`]: text,
      [`.github/workflows/${name}, local.yml`]: text.replaceAll("OWNER/nox@main", "./"),
    });
  }
  for (const name of ["ci", "release"].map((name) => `.github/workflows/${name}.yml`)) {
    user.write({ [name]: user.read(join(ROOT, name)) });
  }
  assert.deepEqual(await user.start(["actionlint"]).done, { code: 0, stdout: "", stderr: "" });

  user.write({
    ".github/workflows/typo.yml": DOCUMENTED.nox.replaceAll("OWNER/nox@main", "./").replace(
      "harness:",
      "harnes:",
    ),
  });
  assert.match((await user.start(["actionlint"]).done).stdout, /input "harnes" is not defined/);
});

Deno.test("the shell scripts pass shellcheck", async () => {
  using user = new Scratch();
  const check = "shellcheck -x $(grep -rlE '^#!.*sh$|^# shellcheck shell' scripts .ci)";
  assert.deepEqual(await user.start(["sh", "-c", check], { cwd: ROOT }).done, {
    code: 0,
    stdout: "",
    stderr: "",
  });
});

Deno.test("the first documented workflow verifies and reviews a pull request from a shallow clone", async () => {
  await using forge = new Forge();
  forge.openPullRequest(forge.branch(SUM_PROJECT, HIDES_DEFECT).head);
  await using model = scripted(forge, "codex", replyWith(SIGN_FINDING), { shell: KEY_SEARCH });
  const [verify, review] = await Promise.all(
    ["verify", "review"].map(async (job) => (await forge.runWorkflow(DOCUMENTED.nox, [job]))[job][0]),
  );

  assert.equal(verify.code, 0, verify.log);
  assert.match(verify.summary, /tests_kept/);
  assert.equal(JSON.parse(forge.read(verify.outputs.report)).verdict, "pass");
  assert.equal(forge.api.ours.length, 1);
  assert.match(forge.api.ours[0].body, /^## nox verify: pass/m);
  assert.match(forge.api.ours[0].body, /^## nox review: Needs attention/m);
  assert.equal(review.code, 4, review.log);
  assert.match(commandsIn(review.log).join("\n"), /^::error file=sum\.js,line=1.*regression/m);
  assert.equal(review.summary.match(/^# nox review/gm).length, 1);
  assert.match(review.summary, /The sign of the first number is lost/);
  assert.equal(model.requests[0].headers.authorization, `Bearer ${REAL_KEY}`);
  assert.deepEqual([/\bsearched\b/.test(model.heard), model.heard.includes(REAL_KEY)], [true, false]);
  assert.equal(JSON.parse(forge.read(review.outputs.report)).target.files, 1);
  assert.equal(JSON.parse(forge.read(review.outputs.sarif)).runs[0].results.length, 1);
  assert.match(forge.read(review.outputs.html), /^<!doctype html>[^]*Math\.abs/i);
  for (const { environments, log, dir } of [verify, review]) {
    assert.doesNotMatch(JSON.stringify(environments.nox) + log, /ghs_write/);
    assert.equal(
      (await forge.start(["grep", "-rle", "ghs_write", "-e", "extraheader", dir]).done).stdout,
      "",
    );
  }

  forge.secrets = {};
  const { review: [keyless] } = await forge.runWorkflow(DOCUMENTED.nox.replace("pull-requests: write", ""), [
    "review",
  ]);
  assert.equal(keyless.code, 1);
  assert.match(keyless.log, /^::warning.*No comment was posted.*pull-requests: write/m);
  assert.match(commandsIn(keyless.log).join("\n"), /^::error .*unauthenticated/m);
});

Deno.test("key_outside is turned on only where it works, and never against the configuration", () => {
  const keys = {
    ANTHROPIC_API_KEY: "k",
    OPENAI_API_KEY: "k",
    GEMINI_API_KEY: "k",
    CLAUDE_CODE_OAUTH_TOKEN: "t",
  };
  const switches = { CLAUDE_CODE_USE_BEDROCK: "1", GOOGLE_GENAI_USE_VERTEXAI: "true" };
  for (
    const [name, pass, expected, more = "", env] of [
      ["claude", "ANTHROPIC_API_KEY", true],
      ["codex", ["OPENAI_API_KEY"], true, 'effort = "low"\r\n[[waive]]\r\nid = "f-0123456789"'],
      ["gemini", ["GEMINI_API_KEY"], true, "", { HTTPS_PROXY: "http://proxy.invalid" }],
      ["gemini", ["GEMINI_API_KEY"], undefined, "", { HTTPS_PROXY: "https://proxy.invalid" }],
      ["gemini", ["GEMINI_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI"], undefined],
      ["claude", ["ANTHROPIC_API_KEY", "CLAUDE_CODE_USE_BEDROCK"], undefined],
      ["claude", ["CLAUDE_CODE_OAUTH_TOKEN"], undefined],
      ["claude", ["ANTHROPIC_API_KEY"], false, "key_outside = false"],
      ["claude", ["ANTHROPIC_API_KEY"], undefined, 'command = ["mine"]'],
      ["codex", ["CODEX_API_KEY"], undefined],
      ["opencode", ["OPENAI_API_KEY"], undefined],
    ]
  ) {
    const text = `[harness.${name}]\npass_env = ${JSON.stringify(pass)}\n${more}`;
    const wanted = parse(text);
    if (expected) wanted.harness[name].key_outside = true;
    assert.deepEqual(parse(withKeysOutside(text, { ...keys, ...switches, ...env })), wanted, text);
  }
  assert.equal(withKeysOutside("[harness.claude", keys), "[harness.claude");
});

Deno.test("a fork's failing tests fail the job, and what they print is no workflow command", async () => {
  await using forge = new Forge();
  const noisy = 'module.exports = () => { throw new Error("::error::forged ##[group]forged"); };\n';
  const { head } = forge.branch(SUM_PROJECT, { "sum.js": noisy });
  forge.openPullRequest(head, { from: "stranger/project" });
  const { verify: [verify], review } = await forge.runWorkflow(DOCUMENTED.nox);
  assert.deepEqual([verify.code, review], [4, []]);
  assert.match(verify.log, /forged/);
  const commands = commandsIn(verify.log);
  assert.equal(commands[0], "::error title=nox::verify did not pass. The job summary says why.");
  assert.deepEqual(
    commands.filter((line) => !/^::\w+ (?:\S*,)?title=(?:nox|\[)/.test(line) || line.includes("##[")),
    [],
  );
  assert.match(commands.join("\n"), /^::error .*title=\[high\].*adds/m);
  assert.match(commands.at(-1), /^::notice.*No comment was posted: a fork's/);
  assert.match(verify.summary, /FAILED[^]*No comment was posted/);
  assert.deepEqual(forge.api.comments, []);
});

Deno.test("the workflow for forks reviews commits that it never checked out", async () => {
  await using forge = new Forge();
  const { head } = forge.branch(SUM_PROJECT, HIDES_DEFECT);
  forge.openPullRequest(head, { name: "pull_request_target", from: "stranger/project" });
  await using model = scripted(forge, "claude", replyWith(SIGN_FINDING));
  const readOnly = DOCUMENTED["nox for forks"].replace("pull-requests: write", "");
  const { review: [review] } = await forge.runWorkflow(
    readOnly.replace("with:\n          command", "with:\n          comment: false\n          command"),
  );
  assert.equal(review.code, 4, review.log);
  assert.doesNotMatch(review.log, /No comment/);
  assert.match(model.heard, /Math\.abs/);
  assert.equal(forge.read("../job-1/workspace/sum.js"), SUM_PROJECT["sum.js"]);
});

Deno.test("a reviewer may run the code of the repository's own pull request, and never that of a fork", async () => {
  await using forge = new Forge();
  forge.openPullRequest(forge.branch(SUM_PROJECT, HARMLESS).head);
  forge.harness("stub", `cat >/dev/null; touch mine && echo '${JSON.stringify(APPROVE)}'`);
  const inputs = {
    command: "review",
    comment: "false",
    harness: "stub",
    config: forge.read(join(forge.home, ".config/nox/nox.toml")),
  };
  assert.equal((await forge.runAction({ ...inputs, execute: "true" })).code, 0);

  forge.github.event.pull_request.head.repo.full_name = "stranger/project";
  const byConfig = await forge.runAction({
    ...inputs,
    config: `${inputs.config}\n[review]\nstages = ["adversarial"]`,
  });
  assert.match(byConfig.log, /Read-only file system/);
  const refused = async (more) =>
    assert.match((await forge.runAction({ ...inputs, ...more })).log, /^::error.*may only read/);
  for (
    const more of [{ execute: "true" }, { stage: "bugs,Mutate" }, { stage: "adversarial" }, {
      args: "--browser",
    }]
  ) {
    await refused(more);
  }
  forge.announce("issue_comment", "refs/heads/main");
  await refused({ execute: "true" });
});

Deno.test("the sharded workflow merges its reports, and fails when one is missing", async () => {
  await using forge = new Forge();
  forge.openPullRequest(forge.branch(SUM_PROJECT, HIDES_DEFECT).head);
  await using model = scripted(forge, "codex", replyWith(SIGN_FINDING), { shell: KEY_SEARCH });
  const text = DOCUMENTED["nox in shards"].replace(
    "command: merge",
    "command: merge\n          comment: false",
  ).replace("harness: codex", "$&\n          key-outside: false");
  const { shard, merge: [merge] } = await forge.runWorkflow(text);
  assert.deepEqual([...shard, merge].map(({ code }) => code), [0, 0, 4], shard[0].log + merge.log);
  const { runs, findings } = JSON.parse(forge.read(merge.outputs.report));
  assert.deepEqual([runs.map(({ stage }) => stage), findings.length], [["bugs", "adversarial"], 1]);
  assert.ok(model.heard.includes(REAL_KEY), "with key-outside off, the harness holds its key");
  assert.match(merge.log, /^::error file=sum\.js/m);

  forge.api.say("ada", `/nox waive ${findings[0].id}`);
  const { merge: [waived] } = await forge.runWorkflow(text, ["merge"]);
  assert.equal(waived.code, 0, waived.log);

  forge.push({ "more.txt": "1\n" });
  const { merge: [stale] } = await forge.runWorkflow(text, ["merge"]);
  assert.match(stale.log, /^::error.*reports are of another commit/m);

  writeFiles(forge.dir, { "artifacts/nox-2": null });
  const { merge: [partial] } = await forge.runWorkflow(text, ["merge"]);
  assert.equal(partial.code, 1);
  assert.match(partial.log, /missing/);
});

Deno.test("a push is compared with what it replaced, a branch with the default one, and either with `base`", async () => {
  await using forge = new Forge();
  const first = forge.commit({ "a.txt": "a\n" });
  forge.git("branch", "stable");
  const before = forge.commit({ "b.txt": "b\n" });
  const main = forge.branch({ "c.txt": "c\n" }, { "d.txt": "d\n" }).base;
  const inputs = { ...forge.stubbed(replyWith({})), "fail-on": "never", "args": "--focus\ntwo words\n" };

  forge.announce("push", "refs/heads/main", { before });
  const { code, log, outputs } = await forge.runAction(inputs);
  assert.equal(code, 0, log);
  assert.equal(JSON.parse(forge.read(outputs.report)).target.base, before);
  forge.announce("push", "refs/heads/feat", { before: "0".repeat(40) });
  assert.equal((await forge.judged()).base, main);
  assert.equal((await forge.judged({ base: "stable" })).base, first);
  assert.equal((await forge.judged({ base: "origin/stable" })).base, first);

  assert.equal((await forge.runAction({ ...inputs, "fail-on": "high" })).code, 4);
  assert.match(
    (await forge.runAction({ ...inputs, base: "nowhere" })).log,
    /^::error.*base could not be fetched/m,
  );
  assert.match(
    (await forge.runAction({ command: "reveiw" })).log,
    /^::error.*verify, review, merge or comment/m,
  );
  forge.git("tag", "v1", "main");
  forge.announce("push", "refs/tags/v1");
  assert.match((await forge.runAction(inputs)).log, /^::error.*base has its commit already/m);
  forge.git("checkout", "-q", "main");
  forge.git("commit", "-q", "--allow-empty", "-m", "nothing");
  forge.announce("push", "refs/heads/main", { before: main });
  const empty = await forge.runAction({ "fail-on": "warn" });
  assert.equal(empty.code, 0, empty.log);
  assert.match(empty.log, /^::warning.*fail-on is for reviews[^]*^::notice.*changes no file/m);
  forge.announce("schedule", "refs/heads/main");
  assert.match((await forge.runAction(inputs)).log, /^::error.*Set the base input/m);
});

Deno.test("an AppArmor profile is loaded only where AppArmor is what stops bubblewrap", async () => {
  for (const [restricted, expected] of [[1, 0], [0, 1]]) {
    using user = new Scratch();
    user.write({
      "bin/bwrap": "#!/bin/sh\ngrep -qs 'userns,' profile\n",
      "bin/sysctl": `#!/bin/sh\necho ${restricted}\n`,
      "bin/sudo": '#!/bin/sh\n[ "$2" = apparmor_parser ] && cat >profile\n',
    });
    const env = { PATH: `${user.repo}/bin:${user.env.PATH}` };
    assert.equal(
      (await user.start([join(ROOT, "scripts/ci/enable-bubblewrap")], { env }).done).code,
      expected,
    );
  }
});
