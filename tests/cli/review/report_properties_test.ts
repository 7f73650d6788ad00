import assert from "node:assert/strict";
import fc from "fast-check";
import { oneLine } from "../../../lib/core/plain_text.ts";
import { readFindingsBlock } from "../../../lib/gloss/findings_block.ts";
import { renderGithub } from "../../../lib/report/github.ts";
import { renderHtml } from "../../../lib/report/html/html.ts";
import { renderMarkdown } from "../../../lib/report/markdown.ts";
import { inline, quote } from "../../../lib/report/markdown_text.ts";
import { renderSarif } from "../../../lib/report/sarif.ts";
import { hostileText } from "../../support/hostile_text.ts";
import { annotations, assertInert, markdownTokens, validSarif } from "../../support/report_readers.ts";
import { sampleFinding, sampleReport, sampleRun } from "../../support/sample_report.ts";

/** A report with outside text in every place that can hold some. */
function reportOf(one, two) {
  const seen = { exit_code: 1, output: one };
  const finding = sampleFinding({
    title: one,
    body: two,
    file: two,
    line_start: 1,
    reviewers: [one],
    recommendation: one,
    reproduction: { files: [{ path: one, content: two }], command: two, expect: one },
    proof: { status: "regression", command: two, change: seen, base: seen, detail: two },
  });
  const failure = { status: "error", reason: "killed", verdict: null, detail: one };
  return sampleReport({
    ...failure,
    target: { label: one, base: "a", head: "b", files: 1, lockfiles: [one], binaries: [two] },
    findings: [finding],
    runs: [
      sampleRun({ reviewer: one, model: two, summary: two, findings: [finding] }),
      sampleRun({ ...failure, stage: "improve", reviewer: two, raw: two }),
    ],
    mutations: [{ result: "red", test: one, command: two, file: one, find: two, replace: one, detail: two }],
    warnings: [one, two],
    withheld: { omitted: [one, two] },
  });
}

const HARMLESS = reportOf("one", "two");
const text = hostileText.filter((value) => oneLine(value) !== "");
const forHostileReports = (check) =>
  fc.assert(fc.property(text, text, (one, two) => check(reportOf(one, two))), { seed: 3, numRuns: 300 });

Deno.test("outside text adds no element, label or verdict to markdown", () => {
  const PROSE = /^(?:text|text_special|inline|code_inline|hardbreak|paragraph_\w+)$/;
  const outline = (markdown) =>
    markdownTokens(markdown).filter(({ type, level }) =>
      !PROSE.test(type) && !(type === "fence" && level > 0)
    ).map(({ type }) => type);
  const expected = outline(renderMarkdown(HARMLESS));
  forHostileReports((report) => {
    const markdown = renderMarkdown(report);
    assertInert(markdown);
    assert.deepEqual(outline(markdown), expected);
    assert.deepEqual(markdown.match(/^VERDICT.*/gm), ["VERDICT: ISSUES"]);
    assert.equal(readFindingsBlock(markdown).items.length, 2);
  });
});

Deno.test("escaping for markdown loses no character but the backticks of a code span", () => {
  const shown = (markdown) =>
    markdownTokens(markdown).filter(({ type }) => /^text|^code_inline/.test(type)).map(({ content }) =>
      content
    ).join("");
  const letters = (value) => value.replace(/[\s`]/g, "");
  fc.assert(
    fc.property(text, (value) => {
      if (!value.includes("```")) assert.equal(letters(shown(quote(value))), letters(oneLine(value)));
      assert.equal(letters(shown(`# A ${inline(value)}`)), letters(`A${oneLine(value)}`));
    }),
    { seed: 4, numRuns: 500 },
  );
  assert.equal(inline("call `a<b>_c_` on snake_case"), "call `a<b>_c_` on snake_case");
  assert.equal(quote("Try:\n```js\n  a<b\n```\nDone"), "> Try:\n>\n> ```text\n>   a<b\n> ```\n>\n> Done");
});

Deno.test("outside text adds no annotation and no property to one", () => {
  const outline = (report) => annotations(renderGithub(report)).map(({ level }) => level);
  forHostileReports((report) => {
    assert.deepEqual(outline(report), outline(HARMLESS));
    assertInert(renderGithub(report).replace(/^::/gm, ""));
    for (const { level: _, title, message, file, line, ...others } of annotations(renderGithub(report))) {
      assert.deepEqual(others, {});
      assert.ok(title && message);
      if (file !== undefined) assert.deepEqual([file, line], [report.findings[0].file, "1"]);
    }
  });
});

Deno.test("outside text keeps the SARIF valid and makes no link or placeholder", () => {
  forHostileReports((report) => {
    const sarif = renderSarif(report);
    assertInert(sarif);
    const [{ results, invocations }] = validSarif(sarif).runs;
    for (const { message } of [...results, ...invocations[0].toolExecutionNotifications]) {
      assert.doesNotMatch(message.text.replace(/\{\{|\}\}/g, ""), /\]\(|[{}]/);
    }
  });
});

Deno.test("the schema check refuses a log that is not SARIF", () => {
  assert.throws(
    () => validSarif(renderSarif(HARMLESS).replace('"level": "error"', '"level": "fatal"')),
    /enum/,
  );
});

Deno.test("outside text adds no tag or attribute to the page", () => {
  const tags = (report) => {
    const line = report.findings[0].body.replaceAll("\n", " ");
    const page = renderHtml(report, `diff --git a/x b/x\n@@ -0,0 +1 @@ ${line}\n+${line}\n`);
    assertInert(page);
    return page.match(/<[^>]*>?/g).filter((tag) => !/^<\/?code(?: class="block")?>$/.test(tag));
  };
  const expected = tags(HARMLESS);
  forHostileReports((report) => assert.deepEqual(tags(report), expected));
});

Deno.test("a shard's approval says that it is only part of the review", () => {
  const report = sampleReport({ shard: { index: 1, count: 3, key: "k" } });
  for (const render of [renderMarkdown, renderGithub, renderHtml, renderSarif]) {
    assert.match(render(report), /Approved in shard 1 of 3(?:,|%2C) which is only part of the review/);
    assert.match(render({ ...report, runs: [], verdict: null }), /Nothing was reviewed in shard 1/);
  }
  assert.match(renderMarkdown(report), /VERDICT: ISSUES/);
});

Deno.test("a finding is on the page exactly once, whatever becomes of its file's diff", () => {
  const file = (name, rows) => `diff --git a/${name} b/${name}\n@@ -0,0 +1,99999 @@\n${"+x\n".repeat(rows)}`;
  const places = [["a", 1], ["a", 90], ["a", null], ["huge", 1], ["untouched", 1], [null, null]];
  const findings = places.map(([file, line_start]) => sampleFinding({ file, line_start }));
  for (
    const diff of [file("a", 2) + file("a", 2) + file("huge", 50_001), "x".repeat(9 * 1024 ** 2), undefined]
  ) {
    const page = renderHtml(sampleReport({ findings }), diff);
    assert.deepEqual(page.match(/(?<=id="finding-)\d/g).sort(), [..."123456"]);
    assert.match(page, /50001 lines, too many to show|The diff is too large/);
    assert.ok(page.length < 50_000);
  }
});
