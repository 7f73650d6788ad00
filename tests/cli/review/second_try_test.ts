import assert from "node:assert/strict";
import { dirname } from "node:path";
import { claudeResult, printing, stubHarness } from "../../support/harnesses/stub_harness.ts";
import { assertWarns } from "../../support/inspecting.ts";
import { replyWith, Scratch, writeFiles } from "../../support/scratch.ts";

const SHOWS = { files: [], command: "grep -q old a.txt || { echo boom; exit 1; }", expect: "boom" };
const CRASHES = { ...SHOWS, command: "echo a slip of the pen; exit 1" };
const PASSES = { ...SHOWS, command: "true" };
const claim = (title, reproduction) => ({ title, file: `${title}.txt`, reproduction });

/** A reviewer that gives `first`, and runs the shell line `second` with the prompt of a second try in $prompt. */
function reviewed(first, second) {
  const scratch = new Scratch();
  scratch.branch();
  const script =
    `prompt=$(cat); if [[ $prompt == *"# Second try"* ]]; then ${second}; else cat "\${0%/*}/first"; fi`;
  writeFiles(dirname(scratch.harness("stub", script)), { first: JSON.stringify(first) });
  return Object.assign(scratch, {
    review: (...args) => scratch.json(["review", "--harness", "stub", "main..feat", ...args]),
  });
}

const answering = (reply) => printing(reply) + ":";
const byTitle = ({ findings }) => Object.fromEntries(findings.map((finding) => [finding.title, finding]));

Deno.test("one second try mends, withdraws or leaves each faulty reproduction, and worsens none", async () => {
  const first = replyWith(
    claim("mended", CRASHES),
    claim("dropped", PASSES),
    claim("ignored", PASSES),
    claim("worsened", PASSES),
    claim("proven", SHOWS),
  );
  const findings = [
    {
      title: "mended",
      withdrawn: "false",
      reproduction: SHOWS,
      fix: [{ file: "a.txt", find: "new", replace: "old" }],
    },
    { title: "dropped", withdrawn: "It is meant." },
    { title: "worsened", withdrawn: "No, it stands.", reproduction: CRASHES },
    { title: "proven", withdrawn: true },
    { title: "added", reproduction: SHOWS },
  ];
  using scratch = reviewed(
    first,
    `[[ $prompt == *"text"$'\\n'"a slip of the pen"* && $prompt == *"+new"* && $prompt != *proven.txt* ]] || exit 1\n${
      answering({ findings })
    }`,
  );
  const { report } = await scratch.review();
  assert.deepEqual(
    report.findings.map((
      { title, proof, second_try, withdrawn },
    ) => [title, proof.status, second_try?.result, withdrawn]),
    [
      ["mended", "regression", "replaced", false],
      ["proven", "regression", undefined, false],
      ["ignored", "not-reproduced", "unchanged", false],
      ["worsened", "not-reproduced", "unchanged", false],
      ["dropped", "not-reproduced", "withdrawn", true],
    ],
  );
  assert.equal(byTitle(report).mended.proof.fix, "turns-green");
  assert.equal(report.runs[0].second_try.findings, 4);
  assert.equal(scratch.read(`${scratch.state}/calls.jsonl`).trim().split("\n").length, 2);
  for (const format of ["text", "markdown", "html", "sarif", "github"]) {
    const { stdout } = await scratch.nox(["reviews", "show", "--format", format]);
    for (const words of [/It is meant/, /turns.{1,2}green/, /replaced, after the first/]) {
      assert.match(stdout, words, format);
    }
  }

  const off = await scratch.review("--no-second-try", "--no-record");
  assert.deepEqual([off.report.runs[0].second_try, byTitle(off.report).dropped.withdrawn], [null, false]);
});

Deno.test("a corrected reply that has lost its findings is no approval", async () => {
  using scratch = new Scratch();
  scratch.branch();
  const first = { ...replyWith({ severity: "block" }), verdict: "reject" };
  const second = { verdict: "approve", summary: "Fine.", findings: [] };
  scratch.harness(
    "stub",
    `if grep -q "could not accept"; then ${answering(second)}; else ${answering(first)}; fi`,
  );
  const { report } = await scratch.json(["review", "--harness", "stub", "main..feat"]);
  assert.deepEqual([report.verdict, report.cause], [null, "bad-reply"]);
  assert.match(report.detail, /none of the findings of its first/);
});

Deno.test("a finding that is withdrawn by its id stays listed and no longer counts", async () => {
  using scratch = reviewed(
    replyWith(claim("wrong", PASSES)),
    `printf '{"verdict": "approve", "findings": [{"id": "%s", "withdrawn": "I misread."}]}' "$(sed -n 's/^## Finding //p' <<<"$prompt")"`,
  );
  const { code, report } = await scratch.review("--fail-on", "suggest");
  assert.deepEqual([code, report.verdict, report.findings[0].withdrawn], [0, "approve", true]);
  assert.deepEqual((await scratch.json(["findings"])).report.findings, []);
  assert.match((await scratch.nox(["findings", "--all"])).stdout, /withdrawn +high/);
});

Deno.test("a second try that fails, rambles or repeats itself leaves the review as it was", async () => {
  const first = replyWith(claim("stands", CRASHES));
  for (const second of ["exit 1", "echo Sorry.", answering(first)]) {
    using scratch = reviewed(first, second);
    const result = await scratch.review("--fail-on", "high");
    const { status, verdict, findings: [{ proof, withdrawn }] } = result.report;
    assert.deepEqual([result.code, status, verdict, proof.status, withdrawn], [
      4,
      "ok",
      "needs-attention",
      "could-not-run",
      false,
    ]);
    if (second.length < 20) assertWarns(result, /second try .* failed, so its findings stand/);
  }
});

Deno.test("a claim that the machine kept from running is not sent back", async () => {
  const withdrawing = answering({ findings: [{ title: "stands", withdrawn: true }] });
  const causes = [
    ['[checks]\nsetup = "exit 7"', CRASHES],
    ["", { ...SHOWS, command: "node index.js" }],
    ["", { ...SHOWS, command: `node -e 'require("./dist/index.js")'` }],
  ];
  for (const [toml, reproduction] of causes) {
    using scratch = reviewed(replyWith(claim("stands", reproduction)), withdrawing);
    scratch.commit({ "index.js": 'require("left-pad");\n' });
    scratch.configure(toml);
    const { runs: [run], findings: [finding] } = (await scratch.review()).report;
    assert.deepEqual([finding.proof.status, run.second_try], ["could-not-run", null]);
  }
});

Deno.test("a second try counts in the cost", async () => {
  using scratch = new Scratch();
  scratch.branch();
  stubHarness(
    scratch,
    "claude",
    `cat >/dev/null\n${printing(claudeResult(replyWith(claim("wrong", PASSES))))}`,
  );
  const { report } = await scratch.json(["review", "--harness", "claude", "main..feat"]);
  assert.deepEqual([report.cost_usd, report.runs[0].second_try.usage.cost_usd], [0.5, 0.25]);
});
