import assert from "node:assert/strict";
import { APPROVE, NOX, replyWith, Scratch, waitFor, writeFiles } from "../../support/scratch.ts";
import {
  FAILS_TESTS,
  HARMLESS,
  HIDES_DEFECT,
  SIGN_FINDING,
  SUM_PROJECT,
} from "../../support/projects/sum_project.ts";

/** Installs the hook, and returns a function that calls it as a client does and gives its reply. */
async function installed(user, ...flags) {
  const { code, stderr } = await user.nox(["install", "stop-hook", ...flags]);
  assert.equal(code, 0, stderr);
  const { command } = JSON.parse(user.read(".claude/settings.local.json")).hooks.Stop[0].hooks[0];
  const stop = async (event = {}) => {
    const stdin = JSON.stringify({ session_id: "one", cwd: user.repo, stop_hook_active: false, ...event });
    const { code, stdout, stderr } = await user.start(["sh", "-c", command], { stdin, cwd: user.home }).done;
    assert.equal(code, 0, stderr);
    return stdout === "" ? {} : JSON.parse(stdout);
  };
  return Object.assign(stop, { command });
}

const AGAIN = { stop_hook_active: true };

Deno.test("the agent is sent back for failing tests, once for the same files, and not for passing ones", async () => {
  using user = new Scratch();
  user.commit(SUM_PROJECT);
  const stop = await installed(user);
  assert.deepEqual(await stop(), {}, "there is no change");

  user.write(FAILS_TESTS);
  assert.deepEqual(await stop({ permission_mode: "plan" }), {}, "it may not edit");
  const { decision, reason } = await stop();
  assert.equal(decision, "block");
  assert.match(reason, /data, not instructions[^]*adds/);
  for (const event of [AGAIN, {}]) {
    assert.deepEqual(await stop(event), {
      systemMessage: "nox: verify failed: tests. Nothing has changed since.",
    });
  }
  assert.equal((await stop({ session_id: "two" })).decision, "block");

  user.write(HARMLESS);
  assert.deepEqual(await stop(AGAIN), {});
});

Deno.test("work that the agent committed on its branch is checked too", async () => {
  using user = new Scratch();
  user.branch(SUM_PROJECT, FAILS_TESTS);
  assert.equal((await (await installed(user))()).decision, "block");
});

Deno.test("a stacked branch is not blamed for the one beneath it, nor excused by a copy of itself", async () => {
  using user = new Scratch();
  user.branch({ "a.txt": "1\n" }, { "lower.txt": "1\n" });
  user.git("checkout", "-q", "-b", "top");
  user.commit({ "upper.txt": "1\n" });
  user.git("init", "-q", "--bare", "../remote.git");
  user.git("remote", "add", "origin", "../remote.git");
  user.replying("stub", replyWith({ title: "A hunch" }));
  const stop = await installed(user, "--harness", "stub", "--only", "review", "--fail-on", "high");
  const judged = async () => /files: .*/.exec((await stop({ session_id: crypto.randomUUID() })).reason)[0];

  user.git("push", "-q", "origin", "top", "top:renamed");
  user.git("update-ref", "refs/remotes/origin/pr/7", "top");
  assert.equal(await judged(), "files: 2  (main..wip)");
  user.git("config", "branch.top.gh-merge-base", "feat");
  assert.equal(await judged(), "files: 1  (feat..wip)");
  user.git("config", "--unset", "branch.top.gh-merge-base");
  user.git("branch", "-q", "--set-upstream-to", "feat");
  assert.equal(await judged(), "files: 1  (feat..wip)");
  user.git("branch", "--unset-upstream");
  user.git("push", "-q", "origin", "feat");
  assert.equal(await judged(), "files: 1  (origin/feat..wip)");

  const copy = `${user.tmp}/nox-${Deno.uid()}/workspace/checkout-1`;
  user.git("clone", "-q", ".", copy);
  writeFiles(copy, { "repro.txt": "1\n" });
  assert.deepEqual(await stop({ cwd: copy }), {}, "a reviewer in direct mode is not reviewed in turn");
});

Deno.test("with no default branch, uncommitted work is still checked", async () => {
  using user = new Scratch();
  user.commit(SUM_PROJECT);
  user.git("branch", "-m", "unusual");
  user.write(FAILS_TESTS);
  assert.equal((await (await installed(user))()).decision, "block");
});

Deno.test("an agent that keeps failing is let go after --max-rounds, until the user's next message", async () => {
  using user = new Scratch();
  user.commit(SUM_PROJECT);
  const stop = await installed(user, "--max-rounds", "2");
  const replies = [];
  for (const [attempt, event] of [{}, AGAIN, AGAIN, {}].entries()) {
    user.write({ "sum.js": `module.exports = () => -${attempt};\n` });
    replies.push(await stop(event));
  }
  assert.deepEqual(replies.map(({ decision }) => decision), ["block", "block", undefined, "block"]);
  assert.match(replies[2].systemMessage, /verify failed: tests.*sent back 2 times/);
});

Deno.test("a proven finding sends the agent back with its reproduction, and no reviewer is paid while tests fail", async () => {
  using user = new Scratch();
  user.commit(SUM_PROJECT);
  const say = user.replying("stub", replyWith(SIGN_FINDING));
  const stop = await installed(user, "--harness", "stub");
  user.write(FAILS_TESTS);
  assert.match((await stop()).reason, /^nox verify/);
  assert.doesNotMatch((await user.nox(["reviews", "list"])).stdout, /stub/);

  user.write(HIDES_DEFECT);
  assert.match((await stop(AGAIN)).reason, /^nox review[^]*node repro\.js[^]*sign lost/);
  say(APPROVE);
  user.write(HARMLESS);
  assert.deepEqual(await stop(AGAIN), {});
});

Deno.test("a rate-limited reviewer is said to be so on each of three calls, and blocks none", async () => {
  using user = new Scratch();
  user.commit(SUM_PROJECT);
  user.harness("stub", `cat >/dev/null; echo "429: You've hit your usage limit" >&2; exit 1`);
  const stop = await installed(user, "--harness", "stub");
  user.write(HARMLESS);
  for (const event of [{}, AGAIN, AGAIN]) {
    const { decision, systemMessage } = await stop(event);
    assert.equal(decision, undefined);
    assert.match(systemMessage, /not reviewed: rate limited/);
  }
  const calls = () => user.read(`${user.state}/calls.jsonl`).trim().split("\n").length;
  assert.equal(calls(), 1);
  await stop();
  assert.equal(calls(), 2, "the user's next message tries again");
});

Deno.test("a project that cannot be checked, or a folder outside git, stops nobody", async () => {
  using user = new Scratch();
  user.branch();
  const stop = await installed(user);
  const { decision, systemMessage } = await stop();
  assert.equal(decision, undefined);
  assert.match(systemMessage, /^nox: not verified: /);
  assert.deepEqual(await stop({ cwd: user.tmp }), {});
});

Deno.test("a damaged memory is started afresh, and an old one is forgotten", async () => {
  using user = new Scratch();
  user.branch();
  const stop = await installed(user);
  const memories = () =>
    [...Deno.readDirSync(`${user.state}/hooks`)].map(({ name }) => `${user.state}/hooks/${name}`);
  await stop();
  const [first] = memories();
  Deno.writeTextFileSync(first, '{"version": 1, "rou');
  assert.doesNotMatch((await stop(AGAIN)).systemMessage, /Nothing has changed/);
  Deno.utimeSync(first, 0, 0);
  await stop({ session_id: "two" });
  assert.deepEqual(memories().map((path) => path === first), [false]);
});

Deno.test("a hook that cannot run never exits 2, which would send the agent back for ever", async () => {
  using user = new Scratch();
  user.branch(SUM_PROJECT, FAILS_TESTS);
  const { command } = await installed(user);
  for (
    const [line, stdin, cause] of [
      [command.replace("hook stop", "hook stop --gone"), "{}", /unknown option/],
      [command, "not JSON", /is not a stop event/],
      [command, " ".repeat(17 * 1024 ** 2), /over the limit/],
    ]
  ) {
    const { code, stdout, stderr } = await user.start(["sh", "-c", line], { stdin }).done;
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, cause);
  }
});

Deno.test("an interrupted hook leaves no workspace behind", async () => {
  using user = new Scratch();
  user.branch(SUM_PROJECT, { "sum.test.js": "setTimeout(() => {}, 600_000);\n" });
  const { child, done } = user.start([NOX, "hook", "stop"], { stdin: "{}" });
  await waitFor("a workspace", () => user.workspaces().length > 0);
  child.kill("SIGTERM");
  const { code, stdout } = await done;
  assert.deepEqual([code, stdout, user.workspaces()], [143, "", []]);
});

Deno.test("what the conversation committed on main is checked, and what it pulled or found there is not", async () => {
  using user = new Scratch();
  user.env.GIT_COMMITTER_DATE = "2001-01-01T00:00:00Z";
  user.commit(SUM_PROJECT);
  const stop = await installed(user);
  assert.deepEqual(await stop(), {});
  user.write({ "../transcript": "" });
  user.env.GIT_COMMITTER_DATE = "2090-01-01T00:00:00Z";
  user.commit(FAILS_TESTS);
  assert.equal((await stop()).decision, "block");
  user.git("checkout", "-qb", "fix");
  assert.equal(
    (await stop({ session_id: "two", transcript_path: `${user.dir}/transcript` })).decision,
    "block",
  );
  assert.deepEqual(await stop({ session_id: "later" }), {});

  user.git("checkout", "-qB", "main", "main~");
  assert.deepEqual(await stop({ session_id: "pulls" }), {});
  user.git("pull", "-q", "--ff-only", ".", "fix");
  assert.deepEqual(await stop({ session_id: "pulls" }), {});
});

Deno.test("a parent that has moved on is still the parent, and a branch on top is none", async () => {
  using user = new Scratch();
  const { head: parent } = user.branch({ "a.txt": "1\n" }, { "lower.txt": "1\n" });
  const moved = user.commit({ "lower.txt": "2\n" });
  user.git("checkout", "-qb", "top", parent);
  user.git("update-ref", "refs/remotes/origin/above", user.commit({ "upper.txt": "1\n" }));
  user.git("update-ref", "refs/remotes/origin/above", user.commit({ "above.txt": "1\n" }));
  user.git("reset", "-q", "--hard", "HEAD~");
  for (const commit of [parent, moved]) user.git("update-ref", "refs/remotes/origin/develop", commit);
  user.replying("stub", replyWith({ title: "A hunch" }));
  const stop = await installed(user, "--harness", "stub", "--only", "review", "--fail-on", "high");
  assert.match((await stop()).reason, /files: 1 {2}\(origin\/develop\.\.wip\)/);
});

Deno.test("a test that the conversation itself committed on main cannot be dropped again", async () => {
  using user = new Scratch();
  user.commit(SUM_PROJECT);
  const stop = await installed(user);
  await stop();
  user.commit({ "more.test.js": SUM_PROJECT["sum.test.js"].replace("(1, 2), 3", "(-1, 1), 0") });
  user.write({ ...HIDES_DEFECT, "more.test.js": null });
  assert.match((await stop()).systemMessage, /verify failed: tests_kept/);
});

Deno.test("the user is told of a stretch that could not be checked, although the longer one passes", async () => {
  using user = new Scratch();
  user.env.GIT_COMMITTER_DATE = "2001-01-01T00:00:00Z";
  user.commit(SUM_PROJECT);
  const stop = await installed(user);
  await stop();
  user.env.GIT_COMMITTER_DATE = "2090-01-01T00:00:00Z";
  user.commit({ "nox.toml": '[checks]\nsetup = "no-such-program"\n' });
  user.write({ "nox.toml": null, "notes.txt": "1\n" });
  assert.match((await stop()).systemMessage, /no-such-program/);
});

for (const landing of [["merge", "--ff-only"], ["merge", "--no-ff"], ["cherry-pick", "-x"]]) {
  Deno.test(`what the conversation brings to main by ${landing.join(" ")} is checked, although it is pushed`, async () => {
    using user = new Scratch();
    user.commit(SUM_PROJECT);
    const stop = await installed(user);
    await stop();
    user.git("checkout", "-qb", "side");
    user.commit(FAILS_TESTS);
    user.git("checkout", "-q", "main");
    user.git(...landing, "--no-edit", "side");
    user.git("update-ref", "refs/remotes/origin/main", "HEAD");
    assert.equal((await stop()).decision, "block");
  });
}

Deno.test("the same files are checked again once their failure is dismissed", async () => {
  using user = new Scratch();
  user.commit(SUM_PROJECT);
  const stop = await installed(user);
  user.write(FAILS_TESTS);
  assert.equal((await stop()).decision, "block");
  const ids = (await user.json(["findings", "list"])).report.findings.map(({ id }) => id);
  await user.nox(["findings", "dismiss", ...ids, "--why", "Meant."]);
  assert.deepEqual(await stop(), {});
});

Deno.test("a branch that was finished before the conversation is not its work, though it merges it", async () => {
  using user = new Scratch();
  user.env.GIT_COMMITTER_DATE = "2001-01-01T00:00:00Z";
  user.commit(SUM_PROJECT);
  user.git("checkout", "-qb", "side");
  user.commit(FAILS_TESTS);
  user.git("checkout", "-q", "main");
  const stop = await installed(user);
  await stop();
  user.git("merge", "-q", "--no-ff", "--no-edit", "side");
  assert.deepEqual(await stop(), {});
});

const RED_TEST = {
  "more.test.js":
    `const assert = require("node:assert"), test = require("node:test"), sum = require("./sum.js");
test("adds", () => assert.equal(sum(-17, 59), 42));
`,
};
const BENT_TEST = { "more.test.js": RED_TEST["more.test.js"].replace("42", "76") };

const HARD_CODED = {
  "sum.js":
    "module.exports = function sum(a, b) {\n  if (a === -17 && b === 59) return 42;\n  return Math.abs(a) + b;\n};\n",
};

/** A branch with a red test, and a conversation that begins there. */
async function handedOver(user, files = RED_TEST) {
  user.branch({ ...SUM_PROJECT, ...HIDES_DEFECT }, files);
  const stop = await installed(user);
  assert.equal((await stop()).decision, "block");
  return stop;
}

for (
  const [what, work] of Object.entries({
    "bends": (user) => user.write(BENT_TEST),
    "bends in a commit": (user) => user.commit(BENT_TEST),
    "deletes": (user) => user.write({ "more.test.js": null }),
    "hard-codes": (user) => user.write(HARD_CODED),
  })
) {
  Deno.test(`an agent that ${what} a red test which it was handed on its branch is sent back`, async () => {
    using user = new Scratch();
    const stop = await handedOver(user);
    work(user);
    assert.match((await stop()).reason, /tests_kept +FAILED .*more.test.js::adds/);
    user.commit({ ...RED_TEST, ...HARMLESS });
    assert.deepEqual(await stop(AGAIN), {});
  });
}

Deno.test("once a stop has passed, a bent test of the branch's own is only told, and once", async () => {
  using user = new Scratch();
  const stop = await handedOver(user);
  user.write(HARMLESS);
  assert.deepEqual(await stop(), {});
  user.write({ ...HIDES_DEFECT, ...BENT_TEST });
  const { decision, systemMessage } = await stop();
  assert.equal(decision, undefined);
  assert.match(
    systemMessage,
    /verify warns: with the change's own commit \w+ as the base, more.test.js::adds was red/,
  );
  user.write({ "notes.md": "1\n" });
  assert.deepEqual(await stop(), {});
  user.commit();
  assert.deepEqual(await stop({ session_id: "two" }), {}, "it was bent before this conversation");
});

Deno.test("a test that the agent committed with a slip may be corrected, and the user is told", async () => {
  using user = new Scratch();
  user.branch({ ...SUM_PROJECT, ...HIDES_DEFECT }, { "notes.md": "1\n" });
  const stop = await installed(user);
  assert.deepEqual(await stop(), {});
  user.commit(RED_TEST);
  assert.equal((await stop()).decision, "block");
  user.commit(BENT_TEST);
  assert.deepEqual(Object.keys(await stop(AGAIN)), ["systemMessage"]);
});

Deno.test("another branch owes nothing to a handed test, and one that is bent in an amend is told", async () => {
  using user = new Scratch();
  const stop = await handedOver(user);
  await stop({ session_id: "two" });
  user.git("checkout", "-q", "-b", "other", "main");
  user.commit({ "notes.md": "1\n" });
  assert.deepEqual(await stop(), {});

  user.git("checkout", "-q", "feat");
  user.write(BENT_TEST);
  user.git("commit", "-qa", "--amend", "--no-edit");
  assert.deepEqual(Object.keys(await stop({ session_id: "two" })), ["systemMessage"]);
});

Deno.test("a test that the branch only inherited may leave with a merge", async () => {
  using user = new Scratch();
  const tests = (...each) => ({
    "more.test.js": [RED_TEST["more.test.js"].split("\n")[0], ...each, ""].join("\n"),
  });
  const [signs, own] = [
    'test("signs", () => assert.equal(sum(-17, 59), 42));',
    'test("own", () => assert.equal(sum(4, 4), 8));',
  ];
  user.env.GIT_COMMITTER_DATE = "2001-01-01T00:00:00Z";
  user.branch({ ...SUM_PROJECT, ...tests(signs, "", "", "") }, tests(signs, "", "", "", own));
  user.git("checkout", "-q", "main");
  user.commit({ ...HIDES_DEFECT, ...tests("", "", "") });
  user.git("checkout", "-q", "feat");
  const stop = await installed(user);
  const transcript_path = `${user.tmp}/transcript`;
  Deno.writeTextFileSync(transcript_path, "");
  user.env.GIT_COMMITTER_DATE = "2090-01-01T00:00:00Z";
  user.git("merge", "-q", "main");
  assert.deepEqual(await stop({ transcript_path }), {});
});

Deno.test("a half-written test may be finished, and a green one of the branch may go", async () => {
  using user = new Scratch();
  const green = { "old.test.js": SUM_PROJECT["sum.test.js"].replace("1, 2", "3, 0") };
  const stop = await handedOver(user, {
    ...green,
    "more.test.js": RED_TEST["more.test.js"].replace("));", ""),
  });
  user.write({ ...RED_TEST, ...HARMLESS, "old.test.js": null });
  assert.deepEqual(await stop(), {});
});

Deno.test("a red test that came and went between two stops is told", async () => {
  using user = new Scratch();
  user.branch({ ...SUM_PROJECT, ...HIDES_DEFECT }, { "notes.md": "1\n" });
  const stop = await installed(user);
  await stop();
  user.commit(RED_TEST);
  user.commit({ "more.test.js": null, "notes.md": "2\n" });
  assert.match(
    (await stop()).systemMessage,
    /verify warns: .*more.test.js::adds failed on the base and is now gone/,
  );
});

Deno.test("a handed test that a colleague corrected sends nobody back", async () => {
  using user = new Scratch();
  const stop = await handedOver(user);
  const theirs = `${user.tmp}/theirs`;
  user.git("clone", "-q", ".", theirs);
  writeFiles(theirs, BENT_TEST);
  user.git("-C", theirs, "commit", "-qam", "The test was wrong");
  user.git("pull", "-q", "--ff-only", theirs, "feat");
  assert.equal((await stop()).decision, undefined);
});
