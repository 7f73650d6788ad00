import { earlierTests } from "../../../lib/verify/gates/earlier_tests.ts";
import { leanedOn } from "../../../lib/verify/gates/leaned_on.ts";
import { fail } from "../../../lib/verify/judgement.ts";
import { gateTable, run } from "../../support/evidence.ts";

const complaint = fail({ name: "test_lost", advice: "" }, "a::b is gone");

gateTable("what fails against one of the change's own commits warns", earlierTests, [
  ["a test that was handed over", { earlier: [{ commit: "c", complaint, wasHanded: true }] }, "failed"],
  ["nothing", { earlier: [] }, "not-applicable"],
  [
    "a loss",
    { earlier: [{ commit: "c".repeat(40), complaint }] },
    "warned",
    /commit c{12} as the base, a::b is gone/,
  ],
]);

const files = [{ path: "data/a.json", line: 2 }];
const broken = run({ a: "1 !== 2", b: "no" }).tests;

gateTable("a green test that needs the edit of a file which only tests name warns", leanedOn, [
  ["no such file", { leanedOn: null }, "not-applicable"],
  ["an edit that no test needs", { leanedOn: { files, broken: [] } }, "not-applicable"],
  [
    "two tests",
    { leanedOn: { files, broken } },
    "warned",
    /data\/a.json, .*::a fails on the change: 1 !== 2; so does .*::b/,
  ],
]);
