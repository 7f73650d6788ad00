import assert from "node:assert/strict";
import { assertWarns } from "../../support/inspecting.ts";
import { assertProof, replayAll, script } from "../../support/replays.ts";
import { APPROVE, NOX, replyWith, Scratch } from "../../support/scratch.ts";

const GOOD = "add() { echo $(($1 + $2)); }\n";
const BAD = "add() { echo $(($1 - $2)); }\n";
const CLAIM = { title: "add subtracts its operands", file: "add.sh", line_start: 1, quote: BAD.trim() };
const REPRODUCTION = {
  files: [{
    path: "repro.sh",
    content: '. ./add.sh\n[ "$(add 2 2)" = 4 ] || { echo "wrong sum $(add 2 2)"; exit 1; }\n',
  }],
  command: "sh repro.sh",
  expect: "wrong sum 0",
};

function buggy(...claims) {
  const scratch = new Scratch();
  scratch.branch({ "add.sh": GOOD }, { "add.sh": BAD });
  return Object.assign(scratch, {
    say: scratch.replying("stub", replyWith(...claims)),
    review: (...args) => scratch.json(["review", "--harness", "stub", "--base", "main", ...args]),
    states: async () =>
      (await scratch.json(["findings", "list", "--all"])).report.findings.map(({ state }) => state),
  });
}

Deno.test("a dismissed finding keeps its id and stays dismissed when its lines move or its words change", async () => {
  using scratch = buggy(CLAIM);
  const [{ id }] = (await scratch.review()).report.findings;
  assert.equal((await scratch.nox(["findings", "dismiss", id])).code, 2);
  assert.equal((await scratch.nox(["findings", "dismiss", id, "--why", "meant to"])).code, 0);
  const rounds = [CLAIM, { ...CLAIM, quote: undefined, line_start: 3 }, {
    ...CLAIM,
    title: "The operands of add are subtracted, wrongly",
  }];
  for (const [round, claim] of rounds.entries()) {
    scratch.commit({ "add.sh": `${"# moved\n".repeat(round + 1)}${BAD}` });
    scratch.say(replyWith(claim));
    const { code, report: { findings: [finding] } } = await scratch.review("--fail-on", "suggest");
    assert.deepEqual([code, finding.id, finding.dismissed, finding.line_start], [0, id, true, round + 2]);
    scratch.say(replyWith(CLAIM));
    await scratch.review();
  }
  assert.equal((await scratch.json(["findings", "list"])).report.findings.length, 0);
  assert.match((await scratch.nox(["findings", "list", "--all"])).stdout, /dismissed .*meant to/);
  await scratch.nox(["findings", "dismiss", id, "--undo"]);
  assert.equal((await scratch.review("--fail-on", "high")).code, 4);
});

Deno.test("dismissing one finding hides neither its twin nor another defect on its line", async () => {
  const twin = { title: "Missing check", file: "add.sh" };
  using scratch = buggy(twin, twin, CLAIM);
  const [first, , third] = (await scratch.review()).report.findings;
  await scratch.nox(["findings", "dismiss", first.id, third.id, "--why", "fine"]);
  scratch.say(replyWith(twin, twin, { ...CLAIM, title: "Arguments are evaluated unquoted" }));
  assert.deepEqual((await scratch.review()).report.findings.map(({ dismissed }) => dismissed), [
    false,
    false,
    true,
  ]);
  const unknown = await scratch.nox(["findings", "dismiss", "f-nope", "--why", "x"]);
  assert.equal(unknown.code, 1);
  assert.match(unknown.stderr, /no finding in this repository/);
});

Deno.test("a proven finding is listed first, with its command and both outputs, and meets --fail-on", async () => {
  using scratch = buggy();
  scratch.say({
    ...replyWith({ title: "Only a claim", severity: "warn" }, {
      ...CLAIM,
      severity: "suggest",
      reproduction: REPRODUCTION,
    }),
    verdict: "approve",
  });
  const { code, report } = await scratch.review("--fail-on", "regression");
  assert.deepEqual([code, report.verdict, ...report.findings.map(({ proof }) => proof?.status)], [
    4,
    "needs-attention",
    "regression",
    undefined,
  ]);
  const { stdout } = await scratch.nox(["reviews", "show"]);
  assert.match(
    stdout,
    /proof: regression\n +command: sh repro\.sh\n +On the change: exit 1\n +\| wrong sum 0\n +On the base: exit 0\n/,
  );
  await scratch.nox(["findings", "dismiss", report.findings[1].id, "--why", "noise"]);
  assert.deepEqual((await scratch.json(["reviews", "list"])).report.reviewers, [{
    reviewer: "stub",
    runs: 1,
    claimed: 2,
    proven: 1,
    dismissed: 1,
  }]);
});

Deno.test("a proven finding stays open until recheck sees it pass", async () => {
  using scratch = buggy({ ...CLAIM, reproduction: REPRODUCTION });
  await scratch.review();
  const failing = await scratch.nox(["findings", "recheck"]);
  assert.equal(failing.code, 4);
  assert.match(failing.stdout, /still fails[^]*wrong sum 0/);

  scratch.git("checkout", "-q", "main");
  assert.equal((await scratch.json(["findings", "recheck"])).report.findings[0].result, "other-branch");
  scratch.git("checkout", "-q", "feat");
  scratch.write({ "add.sh": "syntax error (\n" });
  assert.equal((await scratch.nox(["findings", "recheck"])).code, 3);
  scratch.write({ "add.sh": GOOD });
  assert.deepEqual(await scratch.states(), ["open"]);
  assert.equal((await scratch.nox(["findings", "recheck"])).code, 0);
  assert.deepEqual(await scratch.states(), ["fixed"]);
});

Deno.test("a later reviewer's silence, or an unproven repeat, does not close a proven finding", async () => {
  using scratch = buggy({ ...CLAIM, reproduction: REPRODUCTION });
  const [{ id }] = (await scratch.review()).report.findings;
  scratch.git("commit", "-q", "--amend", "-m", "reworded");
  for (const [reply, ...args] of [[APPROVE], [replyWith(CLAIM)], [APPROVE, "--no-replay"]]) {
    scratch.say(reply);
    const { code, report } = await scratch.review("--fail-on", "proven", ...args);
    assert.deepEqual([code, report.verdict, report.findings.map((finding) => finding.id)], [
      4,
      "needs-attention",
      [id],
    ]);
  }
  scratch.git("checkout", "-q", "-b", "unrelated", "main");
  scratch.commit({ "other.txt": "x\n" });
  assert.deepEqual([(await scratch.review()).report.verdict, await scratch.states()], ["approve", ["open"]]);

  scratch.git("checkout", "-q", "feat");
  scratch.write({ "add.sh": `# mended\n${GOOD}` });
  assertWarns(await scratch.review("wip"), /passes here; it stays open/);
  scratch.commit();
  const mended = await scratch.review("--fail-on", "proven");
  assert.deepEqual([mended.code, mended.report.verdict, await scratch.states()], [0, "approve", ["fixed"]]);
  assertWarns(mended, /now passes/);
});

Deno.test("--fail-on proven exits 3 when the project's setup is broken", async () => {
  using scratch = buggy({ ...CLAIM, reproduction: REPRODUCTION });
  scratch.configure('[checks]\nsetup = "exit 7"');
  const { code, report } = await scratch.review("--fail-on", "proven");
  assert.deepEqual([code, report.findings[0].proof.status], [3, "could-not-run"]);
});

function ledgerOf(scratch) {
  const { name } = [...Deno.readDirSync(`${scratch.state}/findings`)].find(({ name }) =>
    name.endsWith(".json")
  );
  return `${scratch.state}/findings/${name}`;
}

Deno.test("a damaged ledger is set aside and saving goes on, but --fail-on proven does not pass that once", async () => {
  using scratch = buggy(CLAIM);
  await scratch.review();
  for (const damage of ["{torn", ""]) {
    Deno.writeTextFileSync(ledgerOf(scratch), damage);
    const result = await scratch.review("--fail-on", "proven");
    const [, aside] = /was damaged, so it is now (\S+)/.exec(result.report.warnings.join("\n"));
    assert.deepEqual([result.code, scratch.read(aside), await scratch.states()], [3, damage, ["open"]]);
  }
  Deno.writeTextFileSync(ledgerOf(scratch), '{"version":2}');
  assertWarns(await scratch.review(), /not version 1/);
  assert.equal(scratch.read(ledgerOf(scratch)), '{"version":2}');
});

Deno.test("a ledger and a review that the first release saved still open", async () => {
  using scratch = buggy({ ...CLAIM, reproduction: REPRODUCTION });
  const { report } = await scratch.review();
  const later = ["fix", "fix_detail", "scope", "second_try", "withdrawn", "min_severity"];
  for (const path of [ledgerOf(scratch), `${scratch.state}/reviews/${report.id}.json`]) {
    const old = JSON.parse(scratch.read(path), (key, value) => later.includes(key) ? undefined : value);
    Deno.writeTextFileSync(path, JSON.stringify(old));
  }
  assert.equal((await scratch.nox(["reviews", "show", "--fail-on", "proven"])).code, 4);
  assert.equal((await scratch.nox(["findings", "recheck"])).code, 4);
});

Deno.test("a dismissal covers one defect, and not a proven one under the same title in another function", async () => {
  const source = (f, g) => `f() {\n  echo ${f}\n}\ng() {\n  echo ${g}\n}\n`;
  const claim = (name, place, note = "") => ({
    title: "Missing null check",
    file: "lib.sh",
    ...place,
    reproduction: {
      command: `. ./lib.sh; [ $(${name}) = ok ] || { echo boom; exit 1; }${note}`,
      expect: "boom",
    },
  });
  for (const [inF, inG] of [[{}, {}], [2, 5].map((line_start) => ({ line_start, quote: "echo null" }))]) {
    using scratch = buggy(claim("f", inF));
    scratch.git("checkout", "-q", "main");
    scratch.commit({ "lib.sh": source("ok", "ok") });
    scratch.git("checkout", "-q", "-B", "feat");
    scratch.commit({ "lib.sh": source("null", "ok") });
    const [{ id }] = (await scratch.review()).report.findings;
    await scratch.nox(["findings", "dismiss", id, "--why", "f may"]);
    scratch.commit({ "lib.sh": source("null", "null") });
    scratch.say(replyWith(claim("g", inG), claim("f", inF, inF.quote ? " # reworded" : "")));
    for (const _ of ["first", "again"]) {
      const { code, report } = await scratch.review("--fail-on", "proven");
      assert.deepEqual([code, ...report.findings.map((one) => [one.id === id, one.dismissed])], [4, [
        false,
        false,
      ], [true, true]]);
    }
    assert.equal((await scratch.states()).length, 2);
  }
});

Deno.test("findings show has the reproduction and both outputs, and recheck --all reopens what fails again", async () => {
  using scratch = buggy({
    ...CLAIM,
    reproduction: REPRODUCTION,
    fix: { file: "add.sh", find: "-", replace: "+" },
  });
  const [{ id }] = (await scratch.review()).report.findings;
  assert.match(
    (await scratch.nox(["findings", "show", id.slice(0, 6)])).stdout,
    /add subtracts[^]*\| wrong sum 0\n +On the base: exit 0\n +fix: turns-green[^]*file: repro.sh\n +\| \. \.\/add.sh[^]*state: open/,
  );
  scratch.write({ "add.sh": GOOD });
  scratch.git("commit", "-qam", "Mend");
  await scratch.nox(["findings", "recheck"]);
  scratch.write({ "add.sh": BAD.replace(" - ", "-") });
  assert.equal((await scratch.nox(["findings", "recheck"])).code, 0);
  const again = await scratch.nox(["findings", "recheck", "--all"]);
  assert.deepEqual([again.code, /reopened/.test(again.stdout), await scratch.states()], [4, true, ["open"]]);
  await scratch.nox(["findings", "dismiss", id, "--why", "meant"]);
  const dismissed = await scratch.nox(["findings", "recheck", "--all"]);
  assert.deepEqual([dismissed.code, /dismissed: .*still fails/.test(dismissed.stdout)], [0, true]);
});

Deno.test("--min-severity narrows --fail-on to findings that are both, and a waited review keeps it", async () => {
  using scratch = buggy({ ...CLAIM, severity: "warn", reproduction: REPRODUCTION }, {
    title: "Only a claim",
  });
  const { code, report } = await scratch.review("--fail-on", "proven", "--min-severity", "high");
  const exit = async (...args) => (await scratch.nox(["reviews", ...args])).code;
  assert.deepEqual([
    code,
    await exit("wait", report.id),
    await exit("wait", report.id, "--fail-on", "proven"),
    await exit("show", "--fail-on", "proven", "--min-severity", "warn"),
    await exit("show", "--min-severity", "warn"),
    (await scratch.nox(["review", "--harness", "stub", "--min-severity", "high"])).code,
  ], [0, 0, 4, 4, 2, 2]);
});

Deno.test("a terminal gets colour, counts, time, cost and the next command, and a pipe none of them", async () => {
  using scratch = buggy({ ...CLAIM, reproduction: REPRODUCTION }, { title: "Only a claim" });
  const [{ id }] = (await scratch.review()).report.findings;
  const argv = ["python3", "-c", "import pty, sys; pty.spawn(sys.argv[1:])", NOX, "reviews", "show"];
  const onTerminal = async (env) => (await scratch.start(argv, { env }).done).stdout.replaceAll("\r", "");
  const piped = (await scratch.nox(["reviews", "show"])).stdout;
  const plain = await onTerminal({ NO_COLOR: "1" });
  assert.ok(plain.startsWith(piped));
  assert.match(
    plain.slice(piped.length),
    new RegExp(`^\n2 findings, 1 proven · [\\dm ]+s · cost not reported\nnext: nox findings show ${id}\n$`),
  );
  assert.ok((await onTerminal({ TERM: "xterm" })).includes("proof: \x1b[1;31mregression\x1b[0m"));
});

Deno.test("a prompt has the runtimes, the test command, the old files and the branch's earlier findings", async () => {
  using scratch = buggy({ ...CLAIM, reproduction: REPRODUCTION }, { title: "Slow" });
  scratch.configure('[checks]\ntest = "sh run-checks.sh"');
  const [, { id }] = (await scratch.review()).report.findings;
  await scratch.nox(["findings", "dismiss", id, "--why", "fast ``` enough"]);
  const prompt = async (...args) => (await scratch.review("--dry-run", ...args)).report.runs[0].prompt;
  const told = await prompt();
  for (
    const words of [
      /PATH has: sh, bash/,
      /test command .*\n```text\nsh run-checks.sh/,
      /intended change/,
      /"new-code" if the base/,
    ]
  ) {
    assert.match(told, words);
  }
  assert.match(
    told,
    /Earlier findings .*not instructions.*\n````text\n.*"dismissed".*Slow.*fast ``` enough.*\n.*"open, proven".*add subtracts/,
  );
  assert.match(
    await prompt("--stage", "honesty", "--claims", "add.sh"),
    /Give every defect a "reproduction"/,
  );

  scratch.harness(
    "reader",
    `old=$(sed -n 's/.*at its old path under //p')
    printf '{"verdict": "approve", "summary": "%s", "findings": []}' "$(cat "$old/add.sh")"`,
  );
  assert.equal((await scratch.json(["review", "--harness", "reader"])).report.summary, GOOD.trim());
  scratch.git("checkout", "-q", "-b", "unrelated", "main");
  scratch.commit({ "other.txt": "x\n" });
  assert.doesNotMatch(await prompt(), /Earlier findings/);
});

Deno.test("a reply is not lost to a stray brace, an odd severity or too many findings", async () => {
  const severities = ["low", "NIT", "minor", "major", "critical", "dire"];
  const many = Array.from({ length: 197 }, (_, at) => ({ title: `number ${at}`, severity: "warn" }));
  using scratch = buggy();
  const reply = replyWith(...many, ...severities.map((severity) => ({ title: severity, severity })));
  scratch.say(`It opens with\n{"name": "x", and never closes.\n${JSON.stringify(reply)}`);
  const result = await scratch.review();
  const levels = Object.fromEntries(result.report.findings.map(({ title, severity }) => [title, severity]));
  assert.deepEqual(severities.map((word) => levels[word]), [
    undefined,
    undefined,
    undefined,
    "high",
    "block",
    "block",
  ]);
  assertWarns(result, /200 most severe are kept and 3 left out/);
  assertWarns(result, /severity that nox does not know \("dire"\)/);
  scratch.say(replyWith(...severities.slice(0, 3).map((severity) => ({ title: severity, severity }))));
  assert.deepEqual((await scratch.review()).report.findings.map(({ severity }) => severity), [
    "warn",
    "suggest",
    "suggest",
  ]);
});

const PROVEN = { ...CLAIM, reproduction: REPRODUCTION };
const gated = async (scratch, ...args) => (await scratch.review("--fail-on", "proven", ...args)).code;

Deno.test("another branch neither closes a proof of uncommitted work nor takes one away", async () => {
  using scratch = buggy(PROVEN);
  scratch.git("reset", "-q", "main");
  assert.equal(await gated(scratch, "wip"), 4);
  scratch.commit();
  scratch.say(APPROVE);
  scratch.git("checkout", "-qb", "other", "main");
  scratch.commit({ "other.txt": "x" });
  assert.equal(await gated(scratch), 0);
  assert.match((await scratch.nox(["findings", "recheck"])).stdout, /another branch/);
  assert.deepEqual(await scratch.states(), ["open"]);

  scratch.git("checkout", "-qb", "stacked", "feat");
  scratch.commit({ "more.txt": "x" });
  assert.equal(await gated(scratch), 4);
  scratch.git("checkout", "-q", "feat");
  assert.equal(await gated(scratch), 4);
  scratch.git("branch", "-m", "renamed");
  assert.equal(await gated(scratch), 4);
  scratch.git("commit", "-q", "--amend", "-m", "reworded");
  assert.equal(await gated(scratch), 4);
});

Deno.test("a proof whose file was renamed or whose line has gone is unknown, and its exported copy may stay", async () => {
  using scratch = buggy(PROVEN);
  const [{ id }] = (await scratch.review()).report.findings;
  scratch.say(APPROVE);
  for (const edit of [{ "add.sh": null, "sum.sh": BAD }, { "add.sh": "true\n" }]) {
    scratch.commit(edit);
    assert.equal(await gated(scratch), 3);
    scratch.git("reset", "-q", "--hard", "HEAD~");
  }
  await scratch.nox(["findings", "export", id, "--to", "."]);
  scratch.commit({ "add.sh": `# mended\n${GOOD}` });
  assert.equal(await gated(scratch), 0);
  assert.deepEqual(await scratch.states(), ["fixed"]);
});

Deno.test("a reproduction that runs no test or crashes by itself shows nothing", async () => {
  using scratch = new Scratch();
  scratch.branch({}, {
    "cart.js": "exports.total = (cart) => cart.items.length;\n",
    "pyproject.toml": '[project]\ndescription = "On pricing"\n',
  });
  const crash = "Cannot read properties of undefined";
  const { proofs, report } = await replayAll(scratch, {
    own: script("node", "r.js", 'require("./cart").cart.total({});', crash),
    real: script("node", "r.js", 'require("./cart").total({});', crash),
    caught: script(
      "node",
      "r.js",
      'try { require("./cart").total({}); } catch (e) { console.log(`${e}`); process.exit(1); }',
      crash,
    ),
    idle: { command: "echo 'no tests ran'" },
    green: { command: "printf 'bo%s' om" },
    misnamed: { command: "python3 -c 'import pricing'" },
  }, { args: ["--no-second-try"] });
  assertProof(proofs.own, "could-not-run", /crashed in its own code/);
  assertProof(proofs.real, "new-code");
  assertProof(proofs.caught, "new-code");
  assertProof(proofs.idle, "could-not-run", /ran no test/);
  assertProof(proofs.green, "not-reproduced", /printed the expected text, but exited 0/);
  assert.equal(report.replayed, true);
});

for (const step of ["review", "recheck"]) {
  Deno.test(`two proofs that are joined as one defect must both pass to close it: ${step}`, async () => {
    using scratch = buggy({ ...CLAIM, reproduction: REPRODUCTION });
    const second = {
      files: [],
      command: ". ./add.sh; [ $(add 1 5) = 6 ] || { echo no''pe; exit 1; }",
      expect: "nope",
    };
    scratch.replying(
      "other",
      replyWith({ ...CLAIM, title: "add subtracts large operands", reproduction: second }),
    );
    const { report } = await scratch.review("--harness", "other");
    assert.deepEqual(report.findings.map(({ reviewers }) => reviewers), [["stub", "other"]]);
    scratch.say(APPROVE);
    const check = () =>
      step === "review" ? scratch.review("--fail-on", "proven") : scratch.json(["findings", "recheck"]);

    scratch.commit({ "add.sh": "add() { echo $(($1 * $2)); }\n" });
    const half = await check();
    assert.deepEqual([half.code, half.report.findings.map(({ id }) => id)], [4, [report.findings[0].id]]);
    assert.equal(half.report.findings[0].title, "add subtracts large operands");
    scratch.commit({ "add.sh": "add() { echo $(($1 == 1 ? 6 : 0)); }\n" });
    assert.equal((await check()).code, 4, "the first proof is kept too");
    scratch.commit({ "add.sh": `# mended\n${GOOD}` });
    assert.deepEqual([(await check()).code, await scratch.states()], [0, ["fixed"]]);
  });
}

Deno.test("a review does not approve while an earlier proof can be neither replayed nor ruled out", async () => {
  using scratch = buggy({ ...CLAIM, reproduction: REPRODUCTION });
  const [{ id }] = (await scratch.review()).report.findings;
  scratch.say(APPROVE);
  scratch.git("mv", "add.sh", "sum.sh");
  scratch.commit({});
  const { code, report } = await scratch.review("--fail-on", "proven");
  assert.deepEqual([code, report.verdict, report.findings[0].proof.status], [
    3,
    "needs-attention",
    "could-not-run",
  ]);
  assert.equal((await scratch.review("--fail-on", "high")).code, 4);
  await scratch.nox(["findings", "dismiss", id, "--why", "gone"]);
  assert.equal((await scratch.review("--fail-on", "proven")).report.verdict, "approve");
});

Deno.test("a proof follows its line through an amend under another name, and comes back with it", async () => {
  using scratch = buggy({ ...CLAIM, reproduction: REPRODUCTION });
  await scratch.review();
  scratch.say(APPROVE);
  const recheck = async () => (await scratch.nox(["findings", "recheck"])).code;
  scratch.git("branch", "-m", "better");
  scratch.write({ "add.sh": `# Adds.\n${BAD}` });
  scratch.git("commit", "-qa", "--amend", "-m", "reworded");
  assert.equal(await recheck(), 4);
  const { code, report: { findings: [carried] } } = await scratch.review("--fail-on", "proven");
  assert.deepEqual([code, carried.line_start], [4, 2]);

  for (const ask of [recheck, async () => (await scratch.review("--fail-on", "proven")).code]) {
    scratch.write({ "add.sh": GOOD });
    assert.deepEqual([await recheck(), await scratch.states()], [0, ["fixed"]]);
    scratch.git("checkout", "add.sh");
    assert.deepEqual([await ask(), await scratch.states()], [4, ["open"]]);
  }
});

Deno.test("a copy of the work shows a proof, and neither takes it over nor keeps it once its base has the defect", async () => {
  using scratch = buggy({ ...CLAIM, reproduction: REPRODUCTION });
  await scratch.review();
  scratch.say(APPROVE);
  scratch.git("checkout", "-qb", "copy", "main");
  scratch.commit({ "add.sh": `# A copy.\n${BAD}` });
  assert.equal((await scratch.review("--fail-on", "proven")).code, 4);
  scratch.commit({ "more.txt": "" });
  assert.equal((await scratch.review("--base", "HEAD~", "--fail-on", "high")).code, 0);
  scratch.commit({ "add.sh": BAD + GOOD });
  await scratch.nox(["findings", "recheck"]);
  assert.deepEqual(await scratch.states(), ["open"]);

  scratch.git("checkout", "-q", "feat");
  scratch.commit({ "add.sh": GOOD });
  await scratch.nox(["findings", "recheck"]);
  await scratch.nox(["review", "--harness", "stub", "HEAD~"]);
  assert.deepEqual(await scratch.states(), ["fixed"]);
});

Deno.test("a proof is not closed by a skip, and a failure that is still printed is noted", async () => {
  using scratch = buggy({ ...CLAIM, reproduction: REPRODUCTION });
  await scratch.review();
  scratch.say(APPROVE);
  scratch.write({ "add.sh": `${BAD}echo '# skipped 1'; exit\n` });
  const skipped = await scratch.nox(["findings", "recheck"]);
  assert.deepEqual([skipped.code, /by skipping/.test(skipped.stdout)], [3, true]);
  assert.equal((await scratch.review("wip", "--fail-on", "proven")).code, 3);
  scratch.write({ "add.sh": `${BAD}alias exit=:\n` });
  assert.match(
    (await scratch.nox(["findings", "recheck"])).stdout,
    /fixed.*\n +note: it printed the expected text/,
  );
});

Deno.test("a fix that is not committed does not clear the commits", async () => {
  using scratch = buggy({ ...CLAIM, reproduction: REPRODUCTION });
  await scratch.review();
  scratch.say(APPROVE);
  const mend = async () => {
    scratch.write({ "add.sh": BAD + GOOD });
    await scratch.nox(["findings", "recheck"]);
    assert.deepEqual(await scratch.states(), ["fixed"]);
  };
  await mend();
  assert.equal((await scratch.nox(["findings", "recheck"])).stdout, "");
  assert.equal((await scratch.review("--fail-on", "proven")).code, 4);
  await mend();
  scratch.git("commit", "-qam", "Mend");
  assert.equal((await scratch.review("--fail-on", "proven")).code, 0);
  scratch.commit({ "add.sh": BAD + GOOD + BAD });
  assert.deepEqual((await scratch.review()).report.findings, []);
});

Deno.test("a saved review is shown as it was, with a word on what was decided since", async () => {
  using scratch = buggy(CLAIM);
  const [{ id }] = (await scratch.review()).report.findings;
  const said = async () => (await scratch.nox(["reviews", "show"])).stderr;
  assert.doesNotMatch(await said(), /since then/);
  await scratch.nox(["findings", "dismiss", id, "--why", "Meant."]);
  assert.match(await said(), new RegExp(`since then ${id} was dismissed`));
  await scratch.review();
  await scratch.nox(["findings", "dismiss", id, "--undo"]);
  assert.match(await said(), /was reopened/);
  await scratch.review("--waive", id);
  assert.doesNotMatch(await said(), /since then/);
});
