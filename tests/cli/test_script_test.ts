// scripts/test is what says that everything else passed, so it must not say so lightly.
import assert from "node:assert/strict";
import { join } from "node:path";
import { readTimes, recordTimes, slowestFirst } from "../../scripts/testing/schedule.ts";
import { standingOf } from "../../scripts/testing/tiers.ts";
import { ROOT, Scratch, start } from "../support/scratch.ts";

async function outcomeOf(files, flags = ["--strict"], NOX_BIN = "nox") {
  using scratch = new Scratch();
  scratch.write(files);
  const { code, stdout } = await start([join(ROOT, "scripts/test"), ...flags, scratch.repo], {
    env: { ...Deno.env.toObject(), NOX_BIN },
  }).done;
  return [code, stdout.trimEnd().split("\n").at(-1)];
}

Deno.test("scripts/test adds up the files, and counts a skip, a crash and an early exit as failures", async () => {
  const passing = { "a_test.ts": 'Deno.test("one", () => {}); Deno.test("two", () => {});' };
  assert.deepEqual(await outcomeOf(passing), [0, "2 passed, 0 failed"]);
  assert.deepEqual(
    await outcomeOf({
      ...passing,
      "fails_test.ts": 'Deno.test("x", () => { throw new Error("no"); });',
      "skips_test.ts": 'Deno.test.ignore("x", () => {});',
      "skips_a_step_test.ts": 'Deno.test("x", (t) => t.step({ name: "y", ignore: true, fn() {} }));',
      "crashes_test.ts": "this is not TypeScript",
      "exits_test.ts": 'Deno.exit(0); Deno.test("x", () => {});',
    }),
    [1, "3 passed, 5 failed"],
  );
});

Deno.test("scripts/test fails when no test ran", async () => {
  assert.equal((await outcomeOf({ "empty_test.ts": "" }))[0], 1);
  assert.equal((await outcomeOf({ "notes.txt": "" }))[0], 1);
});

Deno.test("scripts/test lets a test be skipped only against the script, and never with --strict", async () => {
  const files = { "a_test.ts": 'Deno.test("one", () => {}); Deno.test.ignore("two", () => {});' };
  assert.deepEqual(await outcomeOf(files, [], "nox.js"), [0, "1 passed, 0 failed, 1 skipped"]);
  assert.deepEqual(await outcomeOf(files, [], "nox"), [1, "1 passed, 1 failed"]);
  assert.deepEqual(await outcomeOf(files, ["--strict"], "nox.js"), [1, "1 passed, 1 failed"]);
});

Deno.test("scripts/test starts the slowest files first, by their last times or else by a guess", async () => {
  using scratch = new Scratch();
  const test = 'Deno.test("x", () => {});';
  scratch.write({ "a_test.ts": test, "b_test.ts": test.repeat(3), "c_test.ts": test.repeat(2) });
  const { stdout } = await start([join(ROOT, "scripts/test"), scratch.repo], {
    env: { ...Deno.env.toObject(), NOX_BIN: "nox", NOX_TEST_JOBS: "1" },
  }).done;
  assert.deepEqual(stdout.match(/\w(?=_test\.ts$)/gm), ["b", "c", "a"]);

  const jobs = ["tests/unit/new", "tests/cli/fast", "tests/contract/new", "tests/unit/slow"]
    .map((file) => ({ name: file, file }));
  const record = join(scratch.dir, "dist/times.json");
  recordTimes(record, [{ name: "tests/unit/slow", seconds: 500 }, { name: "tests/cli/fast", seconds: 900 }]);
  recordTimes(record, [{ name: "tests/cli/fast", seconds: 5 }]);
  assert.deepEqual(slowestFirst(jobs, readTimes(record)), jobs.toReversed());
});

Deno.test("a tier is due until it has passed, and again once its tests or their subject change", () => {
  using user = new Scratch();
  user.write({ "tests/a_test.ts": "1", "lib/a.ts": "1", "other.ts": "1" });
  const tier = {
    paths: [`${user.repo}/tests`],
    watched: [`${user.repo}/lib`],
    record: `${user.repo}/tests/last-passed`,
  };
  assert.ok(standingOf(tier).isDue);
  for (const [path, isDue] of [["other.ts", false], ["lib/a.ts", true], ["tests/b_test.ts", true]]) {
    standingOf(tier).recordPass();
    user.write({ [path]: "2" });
    assert.equal(standingOf(tier).isDue, isDue, path);
  }
});
