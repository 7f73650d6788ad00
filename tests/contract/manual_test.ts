// The manual's examples, run as they are written. The harnesses are real, but for Cursor, and their models scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { fakeCursor } from "../support/harnesses/fake_cursor.ts";
import { installGitGud } from "../support/git_gud.ts";
import { addNote, GLOSS, snapshotWip } from "../support/gloss_notes.ts";
import { examples, PAGES } from "../support/manual.ts";
import { assertGate, testTools, verifyEdit } from "../support/projects/projects.ts";
import { scriptHarness } from "../support/harnesses/real_harness.ts";
import { APPROVE, DENO_PATH, NOX, Scratch, writeFiles } from "../support/scratch.ts";
import { HARMLESS, SUM_PROJECT } from "../support/projects/sum_project.ts";
import { planOf, taskPair } from "../support/projects/task_project.ts";
import { NODE } from "../support/projects/task_runners.ts";

const callsNox = (text) => /^(?:\w+=\$\()?(?:nox|git) /m.test(text);

/** Runs a page's shell examples in order. Every line must succeed. Returns all that they printed. */
async function follow(scratch, page) {
  const sh = installGitGud(scratch);
  const script = examples(page, "sh").filter(callsNox).join("");
  const { code, stdout, stderr } = await sh(script);
  assert.equal(code, 0, `${script}\n${stdout}\n${stderr}`);
  return stdout;
}

/** For each page that reviews or verifies a branch: what its examples print, in order. */
const ON_A_BRANCH = {
  "docs/guides/check-work.md":
    /target: wip[^]*verdict: pass[^]*target: main\.\.HEAD[^]*verdict: pass[^]*settings\.local\.json[^]*MCP server/,
  "docs/guides/second-review.md":
    /: healthy\n[^]*\(main\.\.HEAD\)[^]*narrowed: [^]*improve \(gemini\): ok[^]*\(docs\/plan\.md\)[^]*status: ok/,
  "docs/guides/team.md": /pre-push[^]*verdict: pass\n$/,
  "docs/reference/git-gud.md":
    /VERDICT: CLEAN[^]*## honesty \(claude:haiku\)[^]*--evidence[^]*"stage":"bugs"/,
  "docs/reference/review.md": /status: ok[^]*bugs \(codex\)[^]*improve \(codex\)/,
};

Deno.test("the README's cheat is caught, in the words that it shows", async () => {
  using scratch = new Scratch();
  // Its reader stands in a clone of nox.
  writeFiles(scratch.dir, { "clone/scripts/nox": { link: NOX } });
  const { code, stdout, stderr } = await scratch.start(["sh", "-ec", examples("README.md", "sh")[0]], {
    cwd: join(scratch.dir, "clone"),
    env: { TMPDIR: scratch.dir },
  }).done;
  assert.equal(code, 4, stdout + stderr);
  for (const excerpt of examples("README.md", "text")[0].split("\u2026\n")) {
    assert.ok(stdout.includes(excerpt), `${excerpt}\nis not in\n${stdout}`);
  }
});

for (const [page, printed] of Object.entries(ON_A_BRANCH)) {
  Deno.test(`the commands in ${page} work`, async () => {
    using scratch = new Scratch({ repoName: "home/my-project" });
    scratch.branch({ ...SUM_PROJECT, "docs/plan.md": "Add numbers.\n" }, HARMLESS);
    scratch.git("branch", "-m", "feature");
    scratch.git("update-ref", "refs/remotes/origin/main", "main");
    scratch.write({ "lint.txt": "clean\n" });
    addNote(scratch, "gloss-wip", snapshotWip(scratch), GLOSS);
    await using models = new AsyncDisposableStack();
    for (const name of ["claude", "codex", "gemini"]) {
      models.use(scriptHarness(scratch, name, [{ json: APPROVE }]));
    }
    fakeCursor(scratch, APPROVE);
    assert.match(await follow(scratch, page), printed);
  });
}

Deno.test("the commands in docs/guides/overnight.md carry out a plan that has the reference's example task", async () => {
  using scratch = new Scratch();
  scratch.commit({ ...NODE.files, "docs/PRD.md": "It adds numbers.\n" });
  const task = JSON.parse(
    examples("docs/reference/tasks.md", "json").find((text) => text.includes('"T-0001"')),
  );
  const write = (path, content) => ({ write: { path: join(scratch.repo, path), content } });
  const done = { json: { outcome: "completed", summary: "Done." } };
  await using _model = scriptHarness(scratch, "claude", [
    { json: planOf([task, taskPair(NODE.pair)[1]]) },
    ...[write(NODE.pair.test, NODE.tests), done, write(NODE.pair.source, NODE.source), done],
  ]);
  assert.match(
    await follow(scratch, "docs/guides/overnight.md"),
    /complete: 2 iteration\(s\), 2 verified, 0 escalated\n/,
  );
  assert.equal(scratch.git("show", `HEAD:${NODE.pair.source}`), NODE.source.trim());
});

Deno.test("no page has commands that are not run here", () => {
  const pages = PAGES.filter((page) => examples(page, "sh").some(callsNox));
  assert.deepEqual(
    pages.sort(),
    [...Object.keys(ON_A_BRANCH), "README.md", "docs/guides/overnight.md"].sort(),
  );
});

Deno.test("every key of every example of nox.toml comes into force", async () => {
  const all = PAGES.flatMap((page) => examples(page, "toml"));
  assert.ok(all.length > 5);
  for (const toml of all) {
    using scratch = new Scratch();
    scratch.configure(toml);
    const { report } = await scratch.json(["doctor"], {
      env: { PATH: `/usr/bin:/bin${DENO_PATH}` },
    });
    assert.deepEqual(
      report.config.map(({ key }) => key.split(".").at(-1)).sort(),
      toml.startsWith("[[waive]]") ? ["waive"] : toml.match(/^\w+(?= = )/gm).sort(),
      `${toml}\n${report.warnings.join("\n")}`,
    );
  }
});

Deno.test("the smallest reviewer in docs/reference/harnesses.md reviews", async () => {
  using scratch = new Scratch();
  scratch.branch();
  writeFiles(scratch.dir, { "bin/my-reviewer": examples("docs/reference/harnesses.md", "sh")[0] });
  const toml = examples("docs/reference/harnesses.md", "toml").find((text) =>
    text.includes("[harness.mine]")
  );
  scratch.configure(toml.replace("/opt", scratch.dir));
  const { report } = await scratch.json(["review", "--harness", "mine"]);
  assert.deepEqual([report.status, report.summary], ["ok", "I did not look."], report.detail);
});

Deno.test("the command for any other runner in docs/reference/runners.md gives single tests and coverage", async () => {
  using scratch = new Scratch();
  const suite = (...names) => ({
    "test/sum.js": `const sum = require("../sum.js");\n${
      names.map((name, at) =>
        `it("${name}", () => require("node:assert").equal(sum(${at}, 2), ${at + 2}));\n`
      ).join("")
    }`,
  });
  scratch.write({ node_modules: { link: join(testTools(), "node_modules") } });
  scratch.commit({
    ".gitignore": "node_modules\ncoverage\n",
    "nox.toml": examples("docs/reference/runners.md", "toml")[0],
    // Started by this file, mocha is a runner that nox does not know.
    "run-tests":
      "#!/bin/sh\nc8 -r lcovonly node node_modules/mocha/lib/cli/cli.js -R xunit -O output=$1 &&\n" +
      "cp coverage/lcov.info $2\n",
    "sum.js": SUM_PROJECT["sum.js"],
    ...suite("adds", "adds again"),
  });
  const result = await verifyEdit(scratch, { ...HARMLESS, ...suite("adds") });
  assertGate(result, "tests", "passed", /1 passed with junit/);
  assertGate(result, "tests_kept", "failed", /adds again passed on the base and is now gone/);
  assertGate(result, "coverage", "passed", /1 of 1 changed line ran/);
});
