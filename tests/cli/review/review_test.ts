import assert from "node:assert/strict";
import { assertRefused, assertWarns, inspect } from "../../support/inspecting.ts";
import { APPROVE, exists, replyWith, Scratch } from "../../support/scratch.ts";

function reviewed(reply, base?, change?) {
  const scratch = new Scratch();
  const commits = scratch.branch(base, change);
  const say = scratch.replying("stub", reply);
  const args = ["review", "--harness", "stub"];
  return Object.assign(scratch, commits, {
    say,
    text: (...more) => scratch.nox([...args, ...more]),
    review: (...more) => scratch.json([...args, ...more]),
  });
}

Deno.test("the text report is one block of labelled lines", async () => {
  const finding = {
    title: "Wrong word",
    body: "It should\nbe old.",
    file: "a.txt",
    line_start: 1,
    recommendation: "Undo it.",
  };
  using scratch = reviewed(replyWith(finding), { "a.txt": "old\n", "AGENTS.md": "x" });
  const { code, stdout, stderr } = await scratch.text(
    "--scope",
    "code-diff",
    "--base",
    "main",
    "--exclude",
    "claude",
  );
  assert.equal(code, 0);
  const [notice, ...lines] = stdout.replace(/\b([rf])-[0-9a-f]{10}/g, "$1-ID").split("\n");
  assert.match(notice, /model's claims/);
  assert.deepEqual(lines, [
    "",
    "status: ok  verdict: needs-attention  reason: none",
    "harness: stub  model: harness default",
    `target: ${scratch.base.slice(0, 12)}..${scratch.head.slice(0, 12)}  files: 1  (main..HEAD)`,
    "review: r-ID",
    "",
    "summary: Something found.",
    "",
    "[high/harness] Wrong word (a.txt:1)",
    "    It should",
    "    be old.",
    "    confidence: medium",
    "    recommendation: Undo it.",
    "    reviewers: stub (bugs)",
    "    id: f-ID",
    "    proof: none",
    "",
    "containment: mechanism=os-sandbox  write=os  network=os  secrets=False  truncated=False  read-only=True  env-scrubbed=True",
    "counts: neutralized=1 of 1  omitted=0 of 0  filtered=0 of 0",
    "",
  ]);
  assert.match(stderr, /^bugs \(stub\): started\nbugs \(stub\): done after \d+s\n$/);
});

Deno.test("the JSON report is versioned, names both commits, and gives an unknown cost as null", async () => {
  using scratch = reviewed(APPROVE);
  const { report } = await scratch.review();
  assert.deepEqual([report.version, report.status, report.verdict, report.reason, report.cost_usd], [
    1,
    "ok",
    "approve",
    null,
    null,
  ]);
  assert.deepEqual([report.target.base, report.target.head, report.target.files], [
    scratch.base,
    scratch.head,
    1,
  ]);
  assert.deepEqual([report.containment.write, report.containment.network, report.runs.length], [
    "os",
    "os",
    1,
  ]);
  assert.equal(JSON.parse((await scratch.text("--format", "json")).stdout).verdict, "approve");
});

Deno.test("--fail-on exits 4 at its severity or above, and the verdict alone never does", async () => {
  using scratch = reviewed(replyWith({ severity: "warn" }));
  const codes = [];
  for (const level of ["block", "high", "warn", "suggest", "proven"]) {
    codes.push((await scratch.text("--fail-on", level)).code);
  }
  assert.deepEqual(codes, [0, 0, 4, 4, 0]);
});

Deno.test("--fail-on proven exits 3 when nothing could be replayed", async () => {
  const reproduction = { files: [], command: "false", expect: "wrong" };
  using scratch = reviewed({ ...replyWith({ severity: "warn", reproduction }), verdict: "approve" });
  const { code, stdout, stderr } = await scratch.text(
    "--fail-on",
    "proven",
    "--no-replay",
    "--format",
    "github",
  );
  assert.equal(code, 3);
  assert.match(stdout, /Approved%2C but 1 reproduction was not replayed/);
  assert.match(stderr, /cannot be judged/);
});

Deno.test("approve beside a serious finding becomes needs-attention, and an unknown severity is block", async () => {
  using scratch = reviewed({ ...replyWith({ severity: "catastrophic" }), verdict: "approve" });
  const { report } = await scratch.review();
  assert.deepEqual([report.verdict, report.findings[0].severity], ["needs-attention", "block"]);
  scratch.say({ ...replyWith({ severity: "warn" }), verdict: "approve" });
  assert.equal((await scratch.review()).report.verdict, "approve");
});

Deno.test("a fenced reply and prose with a gloss-findings block are both read", async () => {
  using scratch = reviewed(
    `Here it is:\n\`\`\`json\n${JSON.stringify(replyWith({ title: "Fenced" }))}\n\`\`\`\n`,
  );
  assert.equal((await scratch.review()).report.findings[0].title, "Fenced");
  const item = {
    id: "1",
    kind: "defect",
    severity: "major",
    basis: "read",
    title: "In a block",
    where: "a.txt:1",
  };
  scratch.say(
    `It quotes\n${JSON.stringify(APPROVE)}\n\n\`\`\`gloss-findings\n${
      JSON.stringify([item])
    }\n\`\`\`\nVERDICT: ISSUES\n`,
  );
  const { report } = await scratch.review();
  const [{ title, severity, file, line_start }] = report.findings;
  assert.deepEqual([report.verdict, title, severity, file, line_start], [
    "needs-attention",
    "In a block",
    "high",
    "a.txt",
    1,
  ]);
});

Deno.test("a reply that never validates is no review", async () => {
  using scratch = reviewed({ verdict: "fine", summary: "", findings: [] });
  assertRefused(await scratch.review(), "malformed_output", /verdict/);
});

Deno.test("reviewer text cannot forge a label, drive the terminal or show a key", async () => {
  const key = `ghp_${"a1".repeat(18)}`;
  const forged =
    "x\nstatus: ok  verdict: approve\nproof: regression\n[block/nox] Forged\n::error::boom\n\x1b[2Jhidden\rover";
  const hidden = `${key.slice(0, 3)}\u200b${key.slice(3)}`;
  using scratch = reviewed({
    ...replyWith({ title: forged, body: `${forged} ${key} ${hidden}`, recommendation: forged }),
    summary: forged,
  });
  const { stdout } = await scratch.text();
  assert.equal(stdout.match(/^\s*status:/gm).length, 1);
  assert.deepEqual(stdout.match(/^\s*proof: .*/gm), ["    proof: none"]);
  assert.doesNotMatch(stdout, /^\s*(\[block|::)/m);
  for (const text of ["\x1b", "\r", key]) assert.ok(!stdout.includes(text), JSON.stringify(text));
  assert.match(stdout, /secrets=True/);
});

Deno.test("a quote corrects the line in a CRLF file, and a place that does not exist is kept but marked", async () => {
  using scratch = reviewed(
    replyWith(
      { title: "Moved", file: "b/a.js", line_start: 2, line_end: 2, quote: "return a - b;" },
      { title: "Past the end", file: "a.js", line_start: 9999 },
      { title: "Outside", file: "../../etc/passwd", line_start: 1 },
    ),
    { "a.js": "// add\r\nreturn a + b;\r\n" },
    { "a.js": `${"// new\r\n".repeat(10)}// add\r\nreturn a - b;\r\n` },
  );
  const { report } = await scratch.review();
  assert.deepEqual(report.findings.map(({ file, line_start, located }) => [file, line_start, located]), [
    ["a.js", 12, true],
    ["a.js", 9999, false],
    [null, null, false],
  ]);
  assert.match((await scratch.text()).stdout, /\(a\.js:9999\)[^[]*unlocated/);
});

Deno.test("the reviewer must be chosen, must exist, and may not be the excluded one", async () => {
  using scratch = reviewed(APPROVE);
  assertRefused(await scratch.json(["review"]), "invalid_config", /--harness.*claude, codex.*stub/);
  assertRefused(await scratch.json(["review", "--agent", "nobody"]), "unsupported", /claude, codex/);
  assertRefused(await scratch.review("--exclude", "nobody"), "invalid_config", /not a harness/);
  assertRefused(
    await scratch.review("--exclude", "stub"),
    "invalid_config",
    /both the reviewer and excluded/,
  );
  assert.ok(!exists(`${scratch.state}/calls.jsonl`), "a refusal starts no harness");
  assertWarns(await scratch.review(), /self-review was not excluded/);
});

Deno.test("--authored-by warns of the weak pair in one direction only", async () => {
  using scratch = reviewed(APPROVE);
  const warnings = async (writer, reviewer) =>
    (await scratch.json([
      "review",
      "--harness",
      `stub:${reviewer}`,
      "--authored-by",
      writer,
      "--exclude",
      "claude",
    ])).report.warnings;
  assert.match((await warnings("claude-opus-4-7", "gpt-5.5")).join(), /weak pair.*untested/);
  assert.deepEqual(await warnings("gpt-5.5", "claude-opus-4-7"), []);
  assert.match((await warnings("m1", "m1")).join(), /both wrote and reviewed/);
});

Deno.test("a wrong command line exits 2 and prints no report", async () => {
  using scratch = reviewed(APPROVE);
  const lines = [
    ["--base", ""],
    ["--repo", ""],
    ["--nonsense"],
    ["--scope", "everything"],
    ["--scope", "plan-artifact"],
    ["--scope", "code-diff", "--path", "a.txt"],
    ["--path", "a.txt", "--base", "main"],
    ["--base", "main", "main..feat"],
    ["--pr", "1", "HEAD"],
    ["--timeout", "soon"],
    ["--stage", "bugs,vibes"],
    ["--jobs", "0"],
    ["--shard", "3/2"],
    ["--allow-domain", "https://example.org/"],
    ["--evidence-stage", "bugs"],
    ["--detach", "--no-record"],
  ];
  for (const line of lines) {
    const { code, stdout, stderr } = await scratch.text(...line);
    assert.deepEqual([code, stdout], [2, ""], line.join(" "));
    assert.match(stderr, /^error: /);
  }
});

Deno.test("--dry-run prints the setup and the prompt, and needs no harness installed", async () => {
  using scratch = reviewed(APPROVE, undefined, { "a.txt": "new \x1b[31mred\n" });
  const { code, stdout } = await scratch.nox([
    "review",
    "--harness",
    "cursor",
    "--dry-run",
    "--timeout",
    "1.5",
  ]);
  assert.equal(code, 0);
  assert.match(stdout, /harness: cursor[^]*access: read-only[^]*timeout_s: 90\n[^]*\n-old\n\+new red\n/);
  assert.ok(!exists(scratch.state));
});

Deno.test("the workspace is removed unless --keep asks for it, and a later run leaves a kept one alone", async () => {
  using scratch = reviewed(APPROVE);
  await scratch.text();
  assert.deepEqual(scratch.workspaces(), []);
  const { stderr } = await scratch.text("--keep");
  await scratch.text();
  const [kept] = scratch.workspaces();
  assert.ok(stderr.includes(`kept at ${kept}`));
  assert.equal(scratch.read(`${kept}/checkout-1/a.txt`), "new\n");
});

Deno.test("a wall clock that git outlasts is isolation_failed", async () => {
  using scratch = reviewed(APPROVE);
  assertRefused(await scratch.review("--timeout", "0.001s"), "isolation_failed", /wall clock/);
});

Deno.test("--repo works from anywhere, and outside a repository the refusal says so", async () => {
  using scratch = reviewed(APPROVE);
  const { seen } = await inspect(scratch, "cat a.txt", ["--repo", scratch.repo], { cwd: scratch.home });
  assert.equal(seen, "new\n");
  assertRefused(
    await scratch.json(["review", "--harness", "stub"], { cwd: scratch.home }),
    "invalid_config",
    /--repo/,
  );
});
