import assert from "node:assert/strict";
import { join } from "node:path";
import { readFindingsBlock } from "../../../lib/gloss/findings_block.ts";
import { addNote, GLOSS, key, recordsOn, snapshotWip } from "../../support/gloss_notes.ts";
import { HARMLESS, HIDES_DEFECT, SIGN_FINDING, SUM_PROJECT } from "../../support/projects/sum_project.ts";
import { APPROVE, exists, replyWith, Scratch, writeFiles } from "../../support/scratch.ts";

const LINES = ["5a09a487092eba9a", "e6bc2f8aa42d79aa"];

async function record(scratch, args = [], options = {}) {
  const { code, report } = await scratch.json(["review", "--harness", "stub", "--record", ...args], options);
  assert.equal(code, 0, report.detail);
  return report.warnings.join("\n");
}

const noteRefs = (scratch) => scratch.git("for-each-ref", "--format=%(refname)", "refs/notes");

Deno.test("a record has git-gloss's shape, the commit's stamp and a block that agrees with its items", async () => {
  using scratch = new Scratch();
  const { head } = scratch.branch();
  addNote(scratch, "gloss", head, GLOSS);
  scratch.replying(
    "stub",
    replyWith({ title: "Wrong word", body: "It is not new.", file: "a.txt", line_start: 1 }),
  );
  assert.doesNotMatch(await record(scratch), /recorded/);

  const [{ id, at, findings, items, ...rest }, ...others] = recordsOn(scratch, head);
  assert.deepEqual(others, []);
  assert.match(`${id} ${at}`, /^[0-9a-f-]{36} \d{4}-.*Z$/);
  assert.deepEqual(rest, {
    ...{ review: 1, stage: "bugs", agent: "stub", mode: "sandboxed", target: head, verdict: "issues" },
    ...{ lines: LINES, groups: ["cc4054281aaf11ca"] },
  });
  assert.deepEqual(items.map(({ id: _, ...item }) => item), [
    {
      kind: "defect",
      severity: "major",
      basis: "read",
      title: "Wrong word",
      where: "a.txt:1",
      detail: "It is not new.",
    },
  ]);
  assert.deepEqual(readFindingsBlock(findings), { items, verdict: "issues" });
});

Deno.test("a range puts one id on every commit but merges, each with its own stamp", async () => {
  using scratch = new Scratch({ init: ["--object-format=sha256"] });
  const { base, head: first } = scratch.branch();
  scratch.git("checkout", "-q", "-b", "side", "main");
  const second = scratch.commit({ "CLAUDE.md": "hello\n" });
  scratch.git("checkout", "-q", "feat");
  scratch.git("merge", "-q", "--no-edit", "side");
  scratch.replying("stub", APPROVE);
  await record(scratch, ["main..feat"]);
  const [[one], [two]] = [first, second].map((commit) => recordsOn(scratch, commit));
  assert.equal(one.id, two.id);
  assert.equal(one.target, `${base}..${scratch.git("rev-parse", "HEAD")}`);
  assert.deepEqual([one.lines, two.lines], [LINES, [key("CLAUDE.md\0+hello")]]);
  assert.equal(scratch.git("notes", "--ref", "gloss-reviews", "list").split("\n").length, 2);
});

Deno.test("uncommitted work is recorded on git-gloss's snapshot, stamped as it was reviewed", async () => {
  using scratch = new Scratch();
  scratch.commit({ "a.txt": "old\n" });
  scratch.write({ "a.txt": "draft\n" });
  scratch.replying("stub", APPROVE);
  assert.match(await record(scratch, ["wip"]), /not recorded: git-gloss has no .*snapshot/);
  assert.equal(noteRefs(scratch), "");

  const snapshot = snapshotWip(scratch);
  scratch.write({ "a.txt": "new\n" });
  await record(scratch, ["wip"]);
  const [{ target, lines, verdict }] = recordsOn(scratch, snapshot);
  assert.deepEqual({ target, lines, verdict }, { target: "wip", lines: LINES, verdict: "clean" });
});

Deno.test("a gloss edited during the review is not stamped as reviewed", async () => {
  using scratch = new Scratch();
  const { head } = scratch.branch();
  const rewrite = `git -C ${scratch.repo} notes --ref gloss add -f -m '${JSON.stringify(GLOSS)}' ${head}`;
  scratch.harness("stub", `cat >/dev/null; ${rewrite}; echo '${JSON.stringify(APPROVE)}'`);
  await record(scratch, ["--no-sandbox"]);
  assert.match(scratch.git("notes", "--ref", "gloss", "show", head), /Rename the word/);
  assert.deepEqual(recordsOn(scratch, head).map(({ mode, groups }) => [mode, groups]), [["direct", []]]);
});

Deno.test("eight processes that record at once lose no line, theirs or an earlier one", async () => {
  using scratch = new Scratch();
  const { head } = scratch.branch();
  const decision = { decision: 1, review: "earlier", by: "Zoë", complete: true };
  addNote(scratch, "gloss-reviews", head, decision);
  // Every reviewer waits for all the others, so that the writes do collide.
  const gate = join(scratch.dir, "gate");
  Deno.mkdirSync(gate);
  const meet = `touch ${gate}/$$; until [ $(ls ${gate} | wc -l) -ge 16 ]; do sleep 0.1; done`;
  scratch.harness("stub", `cat >/dev/null; ${meet}; echo '${JSON.stringify(APPROVE)}'`);
  const flags = ["--no-sandbox", "--stage", "bugs,improve", "--jobs", "2", "--timeout", "3m"];
  const warnings = await Promise.all(Array.from({ length: 8 }, () => record(scratch, flags)));
  assert.doesNotMatch(warnings.join(), /recorded/);

  const [earlier, ...reviews] = recordsOn(scratch, head);
  assert.deepEqual(earlier, decision);
  assert.equal(new Set(reviews.map(({ id }) => id)).size, 16);
  assert.deepEqual(reviews.map(({ id }) => id), reviews.map(({ id }) => id).sort());
  assert.equal(noteRefs(scratch), "refs/notes/gloss-reviews");
  scratch.git("fsck", "--strict");
});

Deno.test("notes that git has fanned out into folders are extended, and new ones are found beside them", async () => {
  using scratch = new Scratch();
  const { head: first } = scratch.branch();
  const second = scratch.commit({ "b.txt": "b\n" });
  const path = `${first.slice(0, 2)}/${first.slice(2)}`;
  const stdin = `commit refs/notes/gloss-reviews\ncommitter T <t@t> 0 +0000\ndata 0\n` +
    `M 100644 inline ${path}\ndata 15\n{"decision":1}\n\n`;
  assert.equal((await scratch.start(["git", "fast-import", "--quiet"], { stdin }).done).code, 0);
  scratch.replying("stub", APPROVE);
  await record(scratch, ["main..feat"]);
  assert.deepEqual([first, second].map((commit) => recordsOn(scratch, commit).length), [2, 1]);
});

Deno.test("recording runs no hook or signer, needs no identity and leaves the index alone", async () => {
  using scratch = new Scratch();
  const { head } = scratch.branch();
  const marker = join(scratch.dir, "ran");
  const script = `#!/bin/sh\ntouch ${marker}\n`;
  const gitDir = join(scratch.repo, ".git");
  writeFiles(gitDir, { "hooks/reference-transaction": script, "hooks/post-index-change": script });
  writeFiles(scratch.home, {
    ".gitconfig": `[user]\nuseConfigOnly\n[core]\nsplitIndex\n[commit]\ngpgSign\n` +
      `[gpg]\nprogram = ${gitDir}/hooks/post-index-change\n`,
  });
  const state = () => [Deno.readFileSync(join(gitDir, "index")), [...Deno.readDirSync(gitDir)].length];
  const before = state();
  scratch.replying("stub", APPROVE);
  await record(scratch);
  assert.equal(recordsOn(scratch, head).length, 1);
  assert.deepEqual(state(), before);
  assert.ok(!exists(marker));
});

Deno.test("a failed run is not recorded, and a failure to record only warns", async () => {
  using scratch = new Scratch();
  scratch.branch();
  const say = scratch.replying("stub", "no verdict here");
  assert.equal((await scratch.nox(["review", "--harness", "stub", "--record"])).code, 1);
  assert.equal(noteRefs(scratch), "");

  say(APPROVE);
  scratch.write({ ".git/refs/notes/gloss-reviews.lock": "" });
  assert.match(await record(scratch), /not recorded for git-gloss: .*gloss-reviews\.lock/);
  assert.match(
    await record(scratch, ["--scope", "plan-artifact", "--path", "a.txt"]),
    /a plan has no commit/,
  );
});

Deno.test("GIT_GLOSS_BIN stamps and records in nox's place, and its refusal is a warning", async () => {
  using scratch = new Scratch();
  const { head } = scratch.branch();
  const stamp = { [head]: { lines: ["theirs"], groups: [], newer: 1 } };
  writeFiles(scratch.dir, {
    "git-gloss": `#!/bin/sh\necho "$PWD $*" >>${scratch.dir}/calls\n` +
      `if [ "$2" = --stamp ]; then echo '${JSON.stringify(stamp)}'; else cat >${scratch.dir}/recorded; fi\n`,
    "refusing":
      `#!/bin/sh\n[ "$2" = --stamp ] && echo {} && exit\necho '--record: the report is bad' >&2; exit 1\n`,
    "babbling": "#!/bin/sh\necho hello\n",
  });
  scratch.replying("stub", APPROVE);
  const through = (name) => record(scratch, [], { env: { GIT_GLOSS_BIN: join(scratch.dir, name) } });

  await through("git-gloss");
  assert.equal(
    scratch.read("../calls"),
    `${scratch.repo} reviews --stamp ${head}\n${scratch.repo} reviews --record\n`,
  );
  const { findings, ...rest } = JSON.parse(scratch.read("../recorded"));
  assert.deepEqual(rest, { stage: "bugs", agent: "stub", mode: "sandboxed", target: head, stamp });
  assert.deepEqual(readFindingsBlock(findings), { items: [], verdict: "clean" });

  assert.match(await through("refusing"), /not recorded.*the report is bad/);
  assert.match(await through("babbling"), /not recorded.*printed no stamp/);
  assert.match(await through("missing"), /not recorded.*is not a program/);
  assert.equal(noteRefs(scratch), "");
});

Deno.test("a dismissal, its undoing and a fix reach every record of the finding", async () => {
  using scratch = new Scratch();
  const first = scratch.branch(SUM_PROJECT, HIDES_DEFECT).head;
  const second = scratch.commit({ "notes.txt": "1\n" });
  scratch.replying("stub", replyWith(SIGN_FINDING, { title: "A hunch" }));
  scratch.replying("other", replyWith({ ...SIGN_FINDING, title: "The first number's sign is lost" }));
  addNote(scratch, "gloss-reviews", first, "someone else's line");
  await record(scratch, ["main..feat", "--harness", "other"]);
  const [proven, hunch] = (await scratch.json(["findings"])).report.findings.map(({ id }) => id);

  /** The latest decision on each item of each reviewer's record. */
  const decided = (commit) => {
    const lines = scratch.git("notes", "--ref", "gloss-reviews", "show", commit).split("\n")
      .filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
    const decisions = lines.filter(({ decision }) => decision === 1).sort((a, b) => a.at.localeCompare(b.at));
    return lines.filter(({ review }) => review === 1).flatMap(({ id, agent, items }) =>
      items.map((item) => {
        const last = decisions.findLast(({ review, finding }) => review === id && finding === item.id);
        return `${agent} ${item.basis}: ${
          last ? `${last.outcome} by ${last.by}, ${last.note}` : "undecided"
        }`;
      })
    ).sort();
  };
  assert.match(
    (await scratch.nox(["findings", "dismiss", proven, "--why", "On purpose"])).stderr,
    /in 2 reviews/,
  );
  for (const commit of [first, second]) {
    assert.deepEqual(decided(commit), [
      "other verified: accepted by Test, On purpose",
      "stub read: undecided",
      "stub verified: accepted by Test, On purpose",
    ]);
  }
  await scratch.nox(["findings", "dismiss", proven, "--undo"]);
  await scratch.nox(["findings", "dismiss", hunch, "--why", "Mistaken"]);
  assert.match(
    decided(first).join(),
    /^other verified: follow-up.*read: rejected by Test, Mistaken.*follow-up/,
  );
  scratch.write(HARMLESS);
  await scratch.nox(["findings", "recheck"]);
  assert.match(decided(second).join(), /^other verified: fixed.*stub verified: fixed/);

  writeFiles(scratch.dir, { "git-gloss": `#!/bin/sh\n{ echo "$*"; cat; } >>${scratch.dir}/calls; exit 3\n` });
  const env = { GIT_GLOSS_BIN: join(scratch.dir, "git-gloss") };
  const { code, stderr } = await scratch.nox(["findings", "dismiss", hunch, "--why", "Again"], { env });
  assert.deepEqual([code, /record was not updated: GIT_GLOSS_BIN failed/.test(stderr)], [0, true]);
  assert.match(
    scratch.read("../calls"),
    /^reviews \w{40} --decide \S+ --decide-file -\n.*"rejected","note":"Again"/,
  );
});

Deno.test("a diff in parts gets one record, and none if a part failed", async () => {
  using scratch = new Scratch();
  const text = (name) => `a line of ${name} padded out\n`.repeat(900);
  const { head } = scratch.branch(undefined, { "one.txt": text("one"), "two.txt": text("two") });
  const approve = `echo '${JSON.stringify(APPROVE)}'`;
  scratch.harness("stub", `cat >/dev/null; ${approve}`, "max_input_bytes = 40000");
  scratch.harness("half", `[[ $(cat) != *"+a line of two"* ]] && ${approve}`, "max_input_bytes = 40000");
  const { report } = await scratch.json(["review", "--harness", "half", "--record", "HEAD"]);
  assert.match(report.warnings.join(), /reviewed only some parts/);
  assert.equal(noteRefs(scratch), "");
  await record(scratch, ["HEAD"]);
  assert.equal(recordsOn(scratch, head).length, 1);
});

Deno.test("honesty is not recorded as clean while a gloss went unread", async () => {
  using scratch = new Scratch();
  const { head: first } = scratch.branch();
  scratch.commit({ "b.txt": "more\n" });
  addNote(scratch, "gloss", first, GLOSS);
  addNote(scratch, "gloss", "HEAD", { ...GLOSS, gloss: 5 });
  scratch.replying("stub", APPROVE);
  assert.match(
    await record(scratch, ["main..HEAD", "--stage", "bugs,honesty"]),
    /honesty .* did not get every gloss/,
  );
  assert.deepEqual(recordsOn(scratch, first).map(({ stage }) => stage), ["bugs"]);
  scratch.git("notes", "--ref", "gloss", "remove", "HEAD");
  await record(scratch, ["main..HEAD", "--stage", "honesty"]);
  assert.deepEqual(recordsOn(scratch, first).map(({ stage }) => stage).sort(), ["bugs", "honesty"]);
});

Deno.test("a commit is not recorded on the strength of uncommitted work, nor without the finding that decides", async () => {
  using scratch = new Scratch();
  scratch.branch();
  scratch.replying("stub", APPROVE);
  scratch.write({ "a.txt": "mended\n" });
  assert.match(await record(scratch, ["wip", "--base", "main"]), /not recorded/);
  assert.equal(noteRefs(scratch), "");
  const head = scratch.commit({ ".claude/settings.json": "{}\n" });
  await record(scratch, ["HEAD"]);
  assert.deepEqual(recordsOn(scratch, head).map(({ verdict, items }) => [verdict, items.length]), [[
    "issues",
    1,
  ]]);
});
