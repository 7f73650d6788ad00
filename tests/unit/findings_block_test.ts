import assert from "node:assert/strict";
import fc from "fast-check";
import { blockItems, reportEnding } from "../../lib/gloss/block_items.ts";
import { readFindingsBlock } from "../../lib/gloss/findings_block.ts";
import { recordText } from "../../lib/gloss/record_text.ts";
import { hostileText } from "../support/hostile_text.ts";
import { sampleFinding } from "../support/sample_report.ts";

const ITEM = { id: "a-1", kind: "defect", severity: "major", basis: "read", title: "Off by one" };
const block = (items, fence = "```") => `${fence}gloss-findings\n${JSON.stringify(items)}\n${fence}\n`;
const problemsOf = (text) => readFindingsBlock(text).problems.join("\n");

Deno.test("the last block counts, with LF or CRLF, and unknown keys are dropped", () => {
  const text = `${block([])}\nOn second thought:\n\n${
    block([{ ...ITEM, extra: 1 }], "````")
  }\n**Verdict: issues.**\n`;
  for (const lineEnd of ["\n", "\r\n"]) {
    assert.deepEqual(readFindingsBlock(text.replaceAll("\n", lineEnd)), { items: [ITEM], verdict: "issues" });
  }
});

Deno.test("a block inside another fence, an indented one and a tilde one are not blocks", () => {
  const quoted = [
    `\`\`\`\`text\n${block([ITEM])}\`\`\`\`\n`,
    `~~~\n${block([ITEM])}~~~\n`,
    `    ${block([])}`,
  ];
  for (const text of [...quoted, block([], "~~~"), "no block"]) {
    assert.equal(readFindingsBlock(text), undefined);
  }
  assert.deepEqual(readFindingsBlock(block([]) + quoted[0]), { items: [] });
});

Deno.test("the verdict is a whole line among the last three", () => {
  const verdictOf = (after) => readFindingsBlock(block([]) + after).verdict;
  assert.equal(verdictOf("VERDICT: CLEAN\n\none\n\ntwo\n"), "clean");
  assert.equal(verdictOf("VERDICT: CLEAN\none\ntwo\nthree\n"), undefined);
  assert.equal(verdictOf("My VERDICT: CLEAN\n"), undefined);
  assert.equal(verdictOf("VERDICT: CLEAN or not\n"), undefined);
});

Deno.test("one bad item refuses the whole block and is named", () => {
  const faults = {
    id: "a b",
    kind: "bug",
    severity: "high",
    basis: undefined,
    title: "  ",
    where: null,
    detail: "x".repeat(501),
  };
  for (const [field, value] of Object.entries(faults)) {
    assert.match(
      problemsOf(block([ITEM, { ...ITEM, id: "b", [field]: value }])),
      RegExp(`^item 2 ${field}: `),
    );
  }
  assert.match(problemsOf(block([ITEM, ITEM])), /"a-1" is used twice/);
  assert.equal(readFindingsBlock(block(Array(50).fill({}))).problems.length, 25);
});

Deno.test("a block that is unclosed, empty, not an array or too large says which", () => {
  assert.match(problemsOf("```gloss-findings\n[]\n"), /never closed/);
  assert.match(problemsOf("```gloss-findings\n\n```"), /is empty/);
  assert.match(problemsOf("```gloss-findings\n[{]\n```"), /not JSON/);
  assert.match(problemsOf(block({})), /not a JSON array/);
  assert.match(problemsOf(block(Array(201).fill(ITEM))), /over 200 items/);
  assert.match(problemsOf(" ".repeat(8 * 1024 ** 2 + 1)), /over 8388608 characters/);
});

Deno.test("an item is verified only when nox saw it, and dismissed findings are left out", () => {
  const proof = (status) => ({ proof: { status } });
  const items = blockItems([
    proof("regression"),
    {},
    proof("not-reproduced"),
    { stage: "adversarial" },
    { stage: "adversarial", ...proof("new-code") },
    { dismissed: true },
  ].map(sampleFinding));
  assert.deepEqual(items.map(({ kind, basis }) => `${kind} ${basis}`), [
    "defect verified",
    "defect read",
    "unproven read",
    "unproven read",
    "defect verified",
  ]);
});

Deno.test("findings that do not fit are counted, and the largest record is within git-gloss's cap", () => {
  const long = '"'.repeat(3000);
  const findings = Array(250).fill(sampleFinding({ title: long, body: long, file: long }));
  const { text, items } = recordText({ text: "`".repeat(300_000), findings, verdict: "issues" });
  assert.ok(text.length <= 256 * 1024, `${text.length} characters`);
  assert.deepEqual(readFindingsBlock(text), { items, verdict: "issues" });
  assert.equal(items.at(-1).title, "51 more findings did not fit in this block");
});

Deno.test("whatever a reviewer wrote, the record ends in a block that reads back", () => {
  const finding = fc.record({ id: hostileText, title: hostileText, body: hostileText, file: hostileText });
  fc.assert(
    fc.property(hostileText, fc.array(finding.map(sampleFinding), { maxLength: 4 }), (said, findings) => {
      const { text, items } = recordText({ text: said, findings, verdict: "issues" });
      assert.equal(items.length, findings.length);
      assert.deepEqual(readFindingsBlock(text), { items, verdict: "issues" });
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("any text is read without throwing, and what is read can be written again", () => {
  fc.assert(
    fc.property(hostileText, hostileText, (before, after) => {
      const reading = readFindingsBlock(`${before}\n${block([ITEM])}${after}`);
      if (reading?.items) {
        assert.deepEqual(readFindingsBlock(reportEnding(reading.items, "clean")).items, reading.items);
      } else if (reading) assert.ok(reading.problems.length > 0);
    }),
    { seed: 2, numRuns: 300 },
  );
});
