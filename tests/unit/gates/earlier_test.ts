import { earlierTests } from "../../../lib/verify/gates/earlier_tests.ts";
import { fail } from "../../../lib/verify/judgement.ts";
import { gateTable } from "../../support/evidence.ts";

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
