import assert from "node:assert/strict";
import { fail } from "../../../lib/verify/judgement.ts";
import { judgeChange } from "../../../lib/verify/engine.ts";
import { coverage } from "../../../lib/verify/gates/coverage.ts";
import { tests } from "../../../lib/verify/gates/tests.ts";
import { evidence, file, rule, run, TEST_FILE, testsOf } from "../../support/evidence.ts";
import { ROOT } from "../../support/scratch.ts";

const red = async (padding = "") => ({
  base: run({ a: "passed" }),
  head: run({ a: `AssertionError: 1 !== 2\n    at a.js:${padding.length}:1` }),
  files: [await file(TEST_FILE, padding + testsOf({ a: "assert.equal(f(), 2)" }))],
});

Deno.test("a complaint is a finding with a place, and an id that outlasts moved lines", async () => {
  const [[first], [moved]] = [rule(tests, await red()).findings, rule(tests, await red("\n\n")).findings];
  assert.deepEqual([first.file, first.line_start, moved.line_start, first.severity], [
    TEST_FILE,
    1,
    3,
    "high",
  ]);
  assert.equal(first.id, moved.id);
  assert.notEqual(
    rule(tests, { ...await red(), head: run({ a: "AssertionError: 3 !== 2" }) }).findings[0].id,
    first.id,
  );
});

Deno.test("a waived finding stays and counts for nothing, unless it says that nothing was checked", async () => {
  const waiving = (given) =>
    rule(tests, given, { waivers: [{ id: rule(tests, given).findings[0].id, by: "config", why: "Meant." }] });
  const waived = waiving(await red());
  assert.deepEqual([waived.gate.status, waived.findings[0].dismissed, waived.findings[0].body], [
    "passed",
    true,
    "Waived in nox.toml: Meant.",
  ]);
  assert.match(waived.gate.reasons[1], /^waived: /);
  const unrun = waiving({ head: run({ a: "skipped" }) });
  assert.deepEqual([unrun.gate.status, unrun.findings[0].dismissed], ["failed", false]);
});

Deno.test("no evidence is gathered for a row that is not reached", async () => {
  const [all, asked] = [evidence(await red()), []];
  const rows = [{ name: "tests", gates: [tests] }, { name: "coverage", gates: [coverage], after: ["tests"] }];
  const get = (kind) => (asked.push(kind), all[kind]);
  const rulings = await judgeChange(get, { rows, raised: [], waivers: [], task: null });
  assert.deepEqual(rulings.map(({ gate }) => gate.status), ["failed", "not-reached"]);
  assert.deepEqual(asked, [...tests.needs]);
});

Deno.test("every gate has a table, and none can run anything", () => {
  const read = (folder) =>
    [...Deno.readDirSync(`${ROOT}/${folder}`)].flatMap(({ name, isDirectory }) =>
      isDirectory ? read(`${folder}/${name}`) : [[name, Deno.readTextFileSync(`${ROOT}/${folder}/${name}`)]]
    );
  const tables = read("tests/unit/gates").map(([, text]) => text).join("");
  for (const [name, text] of [...read("lib/verify/gates"), ...read("lib/verify/reading")]) {
    assert.doesNotMatch(text, /\bPromise<|\basync (?:function|\()|\bDeno\./, name);
    for (const [, gate] of text.matchAll(/export const (\w+) = defineGate/g)) {
      assert.match(tables, new RegExp(`gateTable\\(\\s*"[^"]+",\\s*${gate},`), `${gate} has no table`);
    }
  }
});

Deno.test("a row that fails opens with what was not waived", () => {
  const two = {
    needs: [],
    judge: () => ({ remarks: ["a", "b"].map((text) => fail({ name: "rule" }, text)) }),
  };
  const waivers = [{ id: rule(two, {}).findings[0].id, by: "flag" }];
  assert.deepEqual(rule(two, {}, { waivers }).gate.reasons, ["b", "waived: a"]);
});
