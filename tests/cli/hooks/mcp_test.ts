import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { parse } from "smol-toml";
import { stubHarness } from "../../support/harnesses/stub_harness.ts";
import { McpClient } from "../../support/mcp_client.ts";
import {
  FAILS_TESTS,
  HARMLESS,
  HIDES_DEFECT,
  SIGN_FINDING,
  SUM_PROJECT,
} from "../../support/projects/sum_project.ts";
import { APPROVE, fingerprint, NOX, replyWith, Scratch, waitFor, writeFiles } from "../../support/scratch.ts";

/** Configures a reviewer that answers only once the returned function has been called. */
function heldReviewer(user) {
  const wait = 'here=$(dirname "$0"); until [ -e "$here/gate/go" ]; do sleep 0.05; done';
  const folder = dirname(user.harness("held", `cat >/dev/null; ${wait}; echo '${JSON.stringify(APPROVE)}'`));
  Deno.mkdirSync(join(folder, "gate"));
  user.configure(`[sandbox]\nread = ["${folder}"]`);
  return () => writeFiles(folder, { "gate/go": "" });
}

const states = async (user) =>
  Object.fromEntries(
    (await user.json(["reviews", "list"])).report.reviews.map(({ id, state }) => [id, state]),
  );
const idIn = ({ text }) => /^status: running {2}id: (\S+)/.exec(text)[1];

Deno.test("an agent verifies, gets a proven finding, looks at it and rechecks its fix", async () => {
  using user = new Scratch();
  user.branch({ ...SUM_PROJECT, "nox.toml": '[[waive]]\nid = "f-0123456789"\nwhy = "Old."\n' }, FAILS_TESTS);
  user.write({ "notes.txt": "not committed\n" });
  user.replying("stub", replyWith(SIGN_FINDING));
  await using client = await McpClient.connect(user, ["--harness", "stub", "--exclude", "claude"]);

  const failed = await client.call("verify", { mutate: false, staged: false });
  assert.equal(failed.isError, false);
  assert.match(failed.text, /target: main\.\.wip .*2 files[^]*verdict: fail \(tests\)/);
  assert.doesNotMatch(failed.text, /waive/i);
  assert.match(client.progress("verify").join("\n"), /checking/);

  user.write(HIDES_DEFECT);
  const review = await client.call("review");
  assert.match(review.text, /status: ok[^]*sign of the first number[^]*proof: regression/);
  assert.doesNotMatch(review.text, /self-review/);
  assert.match(client.progress("review").join("\n"), /bugs \(stub\): started/);

  const [, id] = /^(f-\w+) +open +high +regression/m.exec((await client.call("findings")).text);
  assert.match((await client.call("findings", { id })).text, /file: repro\.js/);
  user.write(HARMLESS);
  assert.match((await client.call("recheck")).text, /fixed: its reproduction passes now/);
  assert.match((await client.call("findings", { all: true })).text, new RegExp(`${id} +fixed`));
  assert.deepEqual([await client.close(), user.workspaces()], [0, []]);
});

Deno.test("a call with no target takes in what the conversation has committed on main", async () => {
  using user = new Scratch();
  user.commit(SUM_PROJECT);
  await using client = await McpClient.connect(user, []);
  assert.match((await client.call("verify")).text, /empty|nothing/);
  user.commit(FAILS_TESTS);
  for (const files of [{}, { "notes.txt": "not committed\n" }]) {
    user.write(files);
    assert.match((await client.call("verify")).text, /verdict: fail \(tests\)/);
  }
  user.git("clean", "-qf");
  user.write(SUM_PROJECT);
  assert.match((await client.call("verify")).text, /verdict: pass/);
});

Deno.test("a call narrows the change or brings a plan, and its words stay words", async () => {
  using user = new Scratch();
  user.branch({ "a.txt": "1\n" }, { "a.txt": "2\n", "b.md": "2\n" });
  const seen = `$(grep -o -E '^\\+\\+\\+ b/.*|Build a moat|--no-sandbox' | sort -u | xargs -d '\\n' echo)`;
  user.harness(
    "stub",
    `echo "{\\"verdict\\": \\"approve\\", \\"summary\\": \\"$NOX_STAGE saw ${seen}.\\", \\"findings\\": []}"`,
  );
  await using client = await McpClient.connect(user);
  const review = async (input) => (await client.call("review", { harness: ["stub"], ...input })).text;

  assert.match(
    await review({ only: ["*.md"], focus: "--no-sandbox" }),
    /saw \+\+\+ b\/b\.md --no-sandbox\.[^]*write=os/,
  );
  assert.match(await review({ target: "main..feat" }), /saw \+\+\+ b\/a\.txt \+\+\+ b\/b\.md\./);
  user.write({ "c.txt": "3\n", "d.txt": "4\n" });
  user.git("add", "c.txt");
  assert.match(await review({ since_last: true }), /saw \+\+\+ b\/c\.txt \+\+\+ b\/d\.txt\./);
  assert.match(await review({ staged: true, stage: ["improve"] }), /improve saw \+\+\+ b\/c\.txt\./);
  assert.match(await review({ plan: "Build a moat\n", with_code: true }), /status: ok[^]*Build a moat/);
  const { stdout } = await user.nox(["review", "--harness", "stub", "--path", "-", "--detach"], {
    stdin: "Build a moat",
  });
  assert.match((await client.call("wait", { id: stdout.trim() })).text, /status: ok[^]*Build a moat/);
  assert.match(await review({ target: "--no-sandbox" }), /status: error[^]*"--no-sandbox" names no commit/);
});

Deno.test("no call waives, dismisses, loosens the sandbox, reviews its own work or leaves the repository", async () => {
  using user = new Scratch();
  using stranger = new Scratch();
  user.branch(SUM_PROJECT, HARMLESS);
  user.git("worktree", "add", "-q", "--detach", join(user.dir, "linked"));
  user.replying("stub", APPROVE);
  stubHarness(user, "bwrap", "exit 1");
  await using client = await McpClient.connect(user, ["--exclude", "stub"]);
  const { tools } = (await client.request("tools/list")).result;
  assert.deepEqual(tools.map(({ name }) => name), [
    "verify",
    "review",
    "findings",
    "recheck",
    "wait",
    "cancel",
  ]);
  const fields = tools.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties));
  assert.doesNotMatch(fields.join(), /waive|dismiss|trust|sandbox|network|domain|exclude|path|evidence/);

  for (
    const [tool, input, said] of [
      ["verify", { sandbox: false }, /Unrecognized key.*sandbox/],
      ["verify", { waive: ["f-0123456789"] }, /Unrecognized key.*waive/],
      ["verify", { target: 7 }, /target.*expected string/],
      ["dismiss", {}, /dismiss not found/],
      ["verify", {}, /there is no sandbox[^]*verdict: not checked/],
      ["review", { harness: ["stub"] }, /stub is both the reviewer and excluded/],
      ["review", { plan: "A plan", staged: true }, /names one document/],
      ["findings", { repo: stranger.repo }, /neither inside .* nor a worktree/],
      ["findings", { id: "f-0" }, /no finding in this repository has the id/],
      ["wait", { id: "r-0" }, /no saved review has the id/],
      ["cancel", { id: "job-0" }, /no job of this session/],
    ]
  ) {
    const { text, isError } = await client.call(tool, input);
    assert.match(text, said);
    assert.equal(isError, true, text);
  }
  assert.match(
    (await client.call("findings", { repo: "../linked" })).text,
    /^repository: .*linked\nNo finding/,
  );

  await using unconfined = await McpClient.connect(user, ["--no-sandbox"]);
  assert.match((await unconfined.call("verify")).text, /sandbox: off[^]*verdict: pass/);
});

Deno.test("a slow review hands back its id, and outlives malformed requests and the session itself", async () => {
  using user = new Scratch();
  user.branch();
  const release = heldReviewer(user);
  await using first = await McpClient.connect(user, ["--wait", "0.1s", "--harness", "held"]);
  const id = idIn(await first.call("review"));

  for (
    const line of ["{not json", '{"id": 90, "method": 7}', "[]", `"${"x".repeat(9 * 1024 ** 2)}"`, "", "\r"]
  ) {
    await first.write(line);
  }
  assert.equal(idIn(await first.call("wait", { id })), id);
  const errors = first.heard.filter(({ error }) => error);
  assert.deepEqual(errors.map(({ id, error }) => [id, error.code]), [
    [null, -32700],
    [90, -32600],
    [null, -32600],
    [null, -32600],
  ]);
  assert.match(errors.map(({ error }) => error.message).join(), /not JSON.*not a JSON-RPC.*at most 4\.0 MiB/);
  await waitFor("the review to begin", async () => (await states(user))[id]);
  assert.equal(await first.close(), 0);

  await using second = await McpClient.connect(user);
  release();
  assert.match((await second.call("wait", { id })).text, /status: ok {2}verdict: approve/);
  assert.match((await second.call("cancel", { id })).text, /had already ended/);
});

Deno.test("cancelling a call or an id stops the work, and hanging up stops only a verify", async () => {
  using user = new Scratch();
  user.branch(SUM_PROJECT, { "sum.test.js": "setTimeout(() => {}, 600_000);\n" });
  heldReviewer(user);
  await using client = await McpClient.connect(user, ["--harness", "held"]);
  const begin = async (name, token, news) => {
    const requestId = await client.send("tools/call", { name, _meta: { progressToken: token } });
    const line = await waitFor(news, () => client.progress(token).find((line) => line.includes(news)));
    return { requestId, id: line.split(":")[0] };
  };

  const escaped = await begin("review", "escaped", "started");
  await client.notify("notifications/cancelled", { requestId: escaped.requestId });
  assert.match((await client.call("wait", { id: escaped.id })).text, /was cancelled, so nothing was checked/);
  const { id } = await begin("verify", "named", "checking");
  assert.equal((await client.call("cancel", { id })).text, `${id} was cancelled`);
  assert.deepEqual(user.workspaces(), []);

  const [kept] = await Promise.all([
    begin("review", "kept", "started"),
    begin("verify", "dropped", "checking"),
  ]);
  assert.equal(await client.close(), 0);
  assert.deepEqual(await states(user), { [escaped.id]: "interrupted", [kept.id]: "running" });
  await using later = await McpClient.connect(user);
  assert.equal((await later.call("cancel", { id: kept.id })).text, `${kept.id} was cancelled`);
  assert.deepEqual(user.workspaces(), []);
});

Deno.test("a long report fits what clients take, with its status and its warnings", async () => {
  using user = new Scratch();
  user.branch();
  const findings = Array.from({ length: 40 }, (_, at) => ({ title: `Defect ${at}`, body: "é".repeat(1500) }));
  user.replying("stub", replyWith(...findings));
  await using client = await McpClient.connect(user);
  const { text } = await client.call("review", { harness: ["stub"] });
  assert.ok(new Blob([text]).size <= 30_000);
  assert.match(text, /status: ok[^]*The middle is left out[^]*warnings:/);
});

Deno.test("install mcp joins Codex's settings once, lists the variables that nox needs, and is undone exactly", async () => {
  using user = new Scratch();
  const path = join(user.home, ".codex/config.toml");
  writeFiles(user.home, {
    ".codex/config.toml": '# Mine\r\nmodel = "big"\r\n\r\n[mcp_servers.docs]\r\ncommand = "docs"\r\n',
  });
  user.configure('[harness.gemini]\npass_env = ["MY_KEY"]');
  const before = fingerprint(user.home);
  const install = (...flags) =>
    user.nox(["install", "mcp", "--client", "codex", ...flags], { env: { PYENV_ROOT: "/p", SECRET: "s" } });

  assert.match((await install("--harness", "codex")).stderr, /both the reviewer and excluded/);
  await install();
  assert.match((await install("--harness", "gemini", "--no-sandbox")).stdout, /Start Codex again/);
  const { args, env_vars } = parse(user.read(path)).mcp_servers.nox;
  assert.match(args.join(" "), /mcp --exclude codex --wait 4m --harness gemini --no-sandbox$/);
  const names = ["ANTHROPIC_BASE_URL", "HTTPS_PROXY", "XDG_STATE_HOME", "MY_KEY", "PYENV_ROOT", "SECRET"];
  assert.deepEqual(names.filter((name) => !env_vars.includes(name)), ["SECRET"]);
  await install("--undo");
  assert.deepEqual(fingerprint(user.home), before);
  assert.match((await install("--undo")).stdout, /nothing to undo/);

  const { code, stderr } = await user.nox(["install", "mcp"], {
    env: { PATH: `/usr/bin:/bin:${dirname(Deno.execPath())}` },
  });
  assert.deepEqual([code, /neither claude nor codex/.test(stderr)], [1, true]);
});

Deno.test("in a sandbox like Claude Code's, which masks files and forbids nesting, verify says what to use", async () => {
  using user = new Scratch();
  user.commit(SUM_PROJECT);
  user.write(HARMLESS);
  const masked = ["--dev-bind", "/", "/", "--dev-bind", "/dev/null", join(user.repo, ".bash_profile")];
  const argv = ["bwrap", ...masked, "--unshare-user", "--disable-userns", NOX, "verify"];
  const { code, stdout, stderr } = await user.start(argv, { env: { SANDBOX_RUNTIME: "1" } }).done;
  assert.equal(code, 1, stderr);
  assert.match(stdout, /outside Claude Code's sandbox.*nox install mcp/);
});
