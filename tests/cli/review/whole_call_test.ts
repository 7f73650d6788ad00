import assert from "node:assert/strict";
import { assertRefused } from "../../support/inspecting.ts";
import { APPROVE, fingerprint, NOX, replyWith, Scratch } from "../../support/scratch.ts";

Deno.test("--deadline stops reviewers, replays and checks, and keeps what was found", async () => {
  using scratch = new Scratch();
  scratch.branch({ "a.txt": "old\n", "nox.toml": '[checks]\ntest = "sleep 600"\n' });
  const reproduction = { files: [], command: "echo bo''om; sleep 600", expect: "boom" };
  scratch.replying("quick", replyWith({ reproduction }));
  scratch.harness("slow", "sleep 600");
  const [review, verified, early] = await Promise.all([
    scratch.json(["review", "--harness", "quick", "--harness", "slow", "--deadline", "6s"]),
    scratch.json(["verify", "--deadline", "6s"]),
    scratch.json(["review", "--harness", "quick", "--deadline", "0.001s"]),
  ]);
  for (const result of [review, early]) assertRefused(result, "timed_out", /past its --deadline/);
  assert.deepEqual(review.report.runs.map(({ cause }) => cause), [null, "timed-out"]);
  assert.deepEqual(review.report.findings.map(({ proof }) => proof.status), ["could-not-run"]);
  assert.deepEqual((await scratch.json(["reviews", "show", review.report.id])).report, review.report);
  assert.deepEqual([verified.code, verified.report.reason], [1, "timed_out"]);
  assert.equal(early.report.id, null);
  const stalled = 'exec "$0" review --harness quick --path - --deadline 1s --json < <(sleep 20 2>&-)';
  const { stdout } = await scratch.start(["bash", "-c", stalled, NOX]).done;
  assert.equal(JSON.parse(stdout).reason, "timed_out");
  assert.deepEqual(scratch.workspaces(), []);
});

Deno.test("--no-record leaves only the call log, and no format prints an id", async () => {
  using scratch = new Scratch();
  scratch.branch();
  scratch.write({ "a.txt": "newer\n" });
  scratch.replying("stub", replyWith({ file: "a.txt" }));
  scratch.replying("garbled", "no JSON here");
  const review = async (format, ...args) =>
    (await scratch.nox(["review", "--harness", "stub", "--format", format, ...args])).stdout;
  assert.match(
    await review("text", "--no-record", "--harness", "garbled"),
    /^review: not saved$[^]*does not validate/m,
  );
  for (const format of ["json", "markdown", "html", "sarif"]) {
    assert.doesNotMatch(await review(format, "--no-record"), /\br-[0-9a-f]{10}|id null/, format);
  }
  assert.deepEqual(Object.keys(fingerprint(scratch.state)), ["calls.jsonl"]);
});

Deno.test("merged shards are saved under the id that is printed", async () => {
  using scratch = new Scratch();
  scratch.branch();
  scratch.replying("stub", APPROVE);
  const { stdout } = await scratch.json(["review", "--harness", "stub", "--shard", "1/1", "--no-record"]);
  scratch.write({ "../shard.json": stdout });
  const { report } = await scratch.json(["reviews", "merge", "../shard.json", "--waive", "f-0123456789"]);
  assert.deepEqual((await scratch.json(["reviews", "show", report.id])).report, report);
});
