// Installed dependencies in a job's checkout: as overlays, as copies where there are none, and with no sandbox.
import assert from "node:assert/strict";
import { join } from "node:path";
import { Inside, lacking, reporting, seenIn } from "../../support/inside.ts";
import { inspect } from "../../support/inspecting.ts";
import { rawServer } from "../../support/loopback.ts";
import { fingerprint, Scratch, writeFiles } from "../../support/scratch.ts";

const BASE = { ".gitignore": "node_modules\n", "a.txt": "old\n", "package.json": "{}" };
const INSTALLED = { "node_modules/a/index.js": "installed\n", "node_modules/b/index.js": "doomed\n" };
const EDIT = "cat node_modules/a/index.js; echo edited >node_modules/a/index.js; rm -r node_modules/b";

const WAYS = {
  "overlays": () => [],
  "overlays, as an ordinary user": (scratch) => (scratch.become("ordinary"), []),
  "copies": (scratch) => (scratch.fakeBwrap(lacking("--overlay-src")), []),
  "no sandbox": () => ["--no-sandbox"],
};

for (const [way, prepare] of Object.entries(WAYS)) {
  Deno.test(`a reviewer edits its own checkout and dependencies, and the originals stay (${way})`, async () => {
    using scratch = new Inside({ base: BASE });
    scratch.write(INSTALLED);
    const args = ["--execute", ...prepare(scratch)];
    const before = fingerprint(scratch.repo);
    const seen = await scratch.sees(
      `${EDIT}; echo mine >a.txt; cat node_modules/*/index.js a.txt; grep -c " $PWD/node_modules .* overlay overlay .*userxattr" /proc/self/mountinfo`,
      { args },
    );
    const overlays = way.startsWith("overlays") ? 1 : 0;
    assert.equal(seen, `installed\nedited\nmine\n${overlays}\n`, `${seen}\nOverlays need bubblewrap 0.11.`);
    assert.deepEqual(fingerprint(scratch.repo), before);
    assert.deepEqual(scratch.workspaces(), []);
  });

  Deno.test(`what setup writes among the dependencies is there for the tests (${way})`, async () => {
    const test = "grep edited node_modules/a/index.js && test ! -e node_modules/b";
    using scratch = new Inside({ base: BASE, toml: `[checks]\nsetup = "${EDIT}"\ntest = "${test}"` });
    scratch.write(INSTALLED);
    const args = prepare(scratch);
    const before = fingerprint(scratch.repo);
    const { code, stdout, stderr } = await (await scratch.startNox(["verify", "--base", "main", ...args]))
      .done;
    assert.equal(code, 0, stdout + stderr);
    assert.deepEqual(fingerprint(scratch.repo), before);
    assert.deepEqual(scratch.workspaces(), []);
  });
}

Deno.test("a socket among the dependencies cannot be reached, overlaid or copied", async () => {
  using scratch = new Inside({ base: BASE });
  scratch.write(INSTALLED);
  await using server = rawServer((wire) => wire.connection.close(), join(scratch.repo, "node_modules/a/s"));
  const script = "curl -s --unix-socket node_modules/a/s http://localhost/; echo $?";
  assert.equal(await scratch.sees(script, { args: ["--execute"] }), "7\n");
  WAYS.copies(scratch);
  assert.equal(await scratch.sees(script, { args: ["--execute"] }), "7\n");
  assert.equal(server.wires.length, 0);
});

Deno.test("a reviewer that runs code in a worktree inside the main one has that one's packages", async () => {
  using scratch = new Scratch();
  scratch.branch({ ".gitignore": "node_modules/\n.claude/\n" }, { "a.txt": "b\n" });
  scratch.write({ "node_modules/dep/index.js": "found\n" });
  const cwd = join(scratch.repo, ".claude/worktrees/x");
  scratch.git("worktree", "add", "-q", "--detach", cwd);
  const seen = async (...args) =>
    (await inspect(scratch, "cat ../../../node_modules/dep/index.js", ["HEAD", "--sandbox", ...args], {
      cwd,
    })).seen;
  assert.equal(await seen("--execute"), "found\n");
  assert.match(await seen(), /No such file/);
});

Deno.test("dependencies are not mounted or copied through a link that the change made", async () => {
  using scratch = new Inside({ base: { ...BASE, "app/package.json": "{}", "target/file": "" } });
  scratch.commit({ app: null });
  scratch.commit({ app: { link: "target" } });
  scratch.git("checkout", "-q", "main");
  scratch.write({ ...INSTALLED, "app/node_modules/a/index.js": "installed\n" });
  scratch.harness("lister", reporting("readlink app; ls target; ls node_modules"));
  for (const flags of [[], ["--no-sandbox"]]) {
    const { report } = await scratch.json([
      "review",
      "main..feat",
      "--harness",
      "lister",
      "--execute",
      ...flags,
    ]);
    assert.equal(seenIn(report), "target\nfile\na\nb\n");
  }
});

Deno.test("a link that a reviewer leaves in its home is not followed when its repair turn is mounted", async () => {
  using scratch = new Inside();
  writeFiles(scratch.dir, { "target/file": "", "home/tools/bin/tool": "#!/bin/sh\n" });
  scratch.harness(
    "planter",
    `if [ ! -e ~/moved ]; then mv ~/tools ~/moved; ln -s ${scratch.dir}/target ~/tools; echo nonsense; exit; fi
    tool && echo '{"verdict":"approve","summary":"fine","findings":[]}'`,
  );
  const env = { PATH: `${scratch.home}/tools/bin:${scratch.env.PATH}` };
  const { report } = await scratch.json(["review", "--base", "main", "--harness", "planter"], { env });
  assert.equal(report.status, "ok", report.detail);
  assert.deepEqual(Object.keys(fingerprint(join(scratch.dir, "target"))), ["file"]);
});
