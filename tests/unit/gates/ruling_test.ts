import assert from "node:assert/strict";
import { fail, note, warn } from "../../../lib/verify/judgement.ts";
import { settle } from "../../../lib/verify/ruling.ts";

const RULE = { name: "rule", advice: "Mend it." };
const POLICY = { raised: [], waivers: [], task: null };

Deno.test("a failed row leads with what fails it, and no number of warnings crowds that out", () => {
  const warnings = Array.from({ length: 30 }, (_, at) => warn(RULE, `warning ${at}`));
  const { gate } = settle("row", [
    { remarks: [warnings[0], note("a note")] },
    { remarks: [fail(RULE, "first"), ...warnings] },
    { remarks: [fail(RULE, "second")] },
  ], POLICY);
  assert.deepEqual(gate.reasons.slice(0, 4), ["first", "second", "a note", "warning 0"]);
});
