// deno-lint-ignore-file no-control-regex
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fc from "fast-check";
import { maskCredentials } from "../../lib/core/credentials.ts";
import { decodeText } from "../../lib/core/decode_text.ts";
import { codeBlock } from "../../lib/core/fence.ts";
import { escapeName, plainJson, plainText } from "../../lib/core/plain_text.ts";
import { parseDiff } from "../../lib/git/diff.ts";
import { decodeRecords, encodeRecords } from "../../lib/git/path_bytes.ts";
import { FORMATS } from "../../lib/report/formats.ts";
import { assembleReport, blankParts } from "../../lib/review/assemble_report.ts";
import { diffFence } from "../../lib/review/prompt/prompt.ts";
import { readReply, reviewReply } from "../../lib/review/run/reply.ts";
import { splitDiff } from "../../lib/review/prompt/split_diff.ts";

const holds = (...args) => fc.assert(fc.property(...args), { seed: 20, numRuns: 300 });

const PIECES = [
  ...[
    "\n",
    "\r",
    "\r\n",
    "\u2028",
    "\u0085",
    "\x1b[2J",
    "\x1b]0;x\x07",
    "\x1b",
    "\x9b",
    "\u200b",
    "\u202e",
    "\0",
    " ",
    "\t",
  ],
  ...[
    "`",
    "```",
    "status: ok",
    "proof: regression",
    "id： f-1",
    "[high/nox] x",
    "::error::x",
    "##[group]",
    "word",
    "é",
  ],
];
const hostile = fc.array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: "binary", maxLength: 3 })), {
  maxLength: 20,
})
  .map((pieces) => pieces.join(""));
const UNSAFE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202e\u2028]/;

Deno.test("plain text, names and JSON hold nothing that a terminal obeys", () => {
  holds(hostile, (text) => {
    for (const safe of [plainText(text), escapeName(text), plainJson(text)]) {
      assert.doesNotMatch(safe, UNSAFE);
    }
    assert.equal(plainText(plainText(text)), plainText(text));
    assert.equal(JSON.parse(plainJson(text)), text);
    assert.ok(!escapeName(text).includes("\n"));
  });
});

Deno.test("the reset that terminfo gives leaves no letters behind", () => {
  assert.equal(plainText("\x1b[31m-old\x1b(B\x1b[m (B)"), "-old (B)");
});

Deno.test("no text closes its own fence", () => {
  holds(hostile, (text) => {
    const lines = codeBlock(text).split("\n");
    assert.ok(!lines.slice(1, -1).join("\n").includes(lines[0]));
    assert.ok(!text.replace(/[\p{Cf}\0]/gu, "").includes(diffFence([{ patch: Buffer.from(text) }])));
  });
});

Deno.test("a key or a login value is masked wherever it stands", () => {
  const key = fc.constantFrom(
    `sk-ant-${"x".repeat(30)}`,
    `AKIA${"A".repeat(16)}`,
    `ghp_${"b".repeat(36)}`,
    "eyJhbGciOi.eyJzdWIiOi.c2ln",
  );
  holds(hostile, key, fc.uuid(), (text, key, login) => {
    const masked = maskCredentials(`${text} ${key} ${text}${login}${text}`, [login]);
    assert.ok(!masked.includes(key) && !masked.includes(login));
  });
});

Deno.test("masking a private key in a diff keeps its lines", () => {
  const diff = "+-----BEGIN PRIVATE KEY-----\n+c2VjcmV0\n+-----END PRIVATE KEY-----\n+next\n";
  assert.equal(maskCredentials(diff), "+[masked]\n+[masked]\n+[masked]\n+next\n");
});

Deno.test("any bytes survive as a git path", () => {
  holds(fc.array(fc.uint8Array({ min: 1, minLength: 1 })), (paths) => {
    const bytes = Buffer.concat(paths.flatMap((path) => [path, Buffer.of(0)]));
    assert.deepEqual(Buffer.from(encodeRecords(decodeRecords(bytes))), bytes);
  });
});

Deno.test("text reads the same however an editor saved it", () => {
  holds(fc.array(fc.string({ unit: "grapheme" })), (lines) => {
    const saved = `\ufeff${["start", ...lines].join("\r\n")}`;
    for (
      const bytes of [
        Buffer.from(saved),
        Buffer.from(saved, "utf16le"),
        Buffer.from(saved, "utf16le").swap16(),
      ]
    ) {
      assert.equal(decodeText(bytes, "it"), ["start", ...lines].join("\n"));
    }
  });
});

const content = fc.constantFrom(
  "x",
  "",
  "@@ -1 +1 @@",
  "diff --git a/x b/x",
  "Binary files a and b differ",
  "y".repeat(60),
);
const hunkLines = fc.array(fc.tuple(fc.constantFrom("+", "-", " "), content).map((line) => line.join("")), {
  minLength: 1,
  maxLength: 40,
  size: "max",
});
const diffFiles = fc.array(fc.array(hunkLines, { minLength: 1, maxLength: 4 }), { maxLength: 5 }).map((
  files,
) =>
  files.map((hunks, index) => {
    const body = hunks.map((lines, at) =>
      `@@ -${at * 100 + 1},9 +${at * 100 + 7},9 @@\n${lines.join("\n")}\n`
    ).join("");
    return { path: `f${index}`, patch: Buffer.from(`diff --git a/f${index} b/f${index}\n${body}`) };
  })
);

/** Every line of a diff with its file and the numbers that its hunk's header gives it. */
function numberedLines(diff) {
  let [file, before, after] = ["", 0, 0];
  return diff.split("\n").slice(0, -1).flatMap((line) => {
    if (line.startsWith("diff")) file = line;
    else if (line.startsWith("@@")) {
      [before, after] = line.match(/[-+]\d+/g).map((number) => Math.abs(number));
    } else return [`${file} ${line[0] === "+" ? "" : before++} ${line[0] === "-" ? "" : after++} ${line}`];
    return [];
  });
}

Deno.test("a diff is divided into its files whatever their lines hold", () => {
  holds(diffFiles, (files) => {
    const raw = files.map(({ path }) => `:100644 100644 1 2 M\0${path}\0`).join("");
    const parsed = parseDiff(Buffer.concat([Buffer.from(`${raw}\0`), ...files.map(({ patch }) => patch)]));
    assert.deepEqual(parsed, files.map((file) => ({ ...file, status: "modified", binary: false })));
  });
});

Deno.test("the parts of a split diff fit, and hold every line once under its own number", () => {
  holds(diffFiles, fc.integer({ min: 160, max: 3000 }), (files, budget) => {
    const parts = splitDiff(files, budget).map((part) => Buffer.concat(part));
    assert.ok(parts.every(({ length }) => length <= budget));
    assert.deepEqual(
      parts.flatMap((part) => numberedLines(String(part))),
      numberedLines(files.map(({ patch }) => patch).join("")),
    );
  });
});

Deno.test("any answer is read or gets a list of problems, and only a verdict makes it a reply", () => {
  holds(fc.oneof(hostile, fc.json()), (answer) => assert.ok(readReply(answer).problems.length > 0));
  const tooMany = {
    verdict: "approve",
    summary: "",
    findings: Array(201).fill({ severity: "warn", title: "x" }),
  };
  assert.match(readReply(JSON.stringify(tooMany)).value.warnings[0], /findings.*200/);
});

Deno.test("an approval does not silently take the place of findings, or of a verdict in other words", () => {
  const reply = (findings) => JSON.stringify({ verdict: "approve", summary: "", findings });
  const { read } = reviewReply();
  const { value } = read(`${reply([{ severity: "block", title: "x" }])}\n${reply([])}`);
  assert.match(value.warnings[0], /findings before its last answer/);
  assert.equal(read("```gloss-findings\n[]\n```\nVERDICT: ISSUES FOUND").value.verdict, "needs-attention");
});

Deno.test("no reviewer text can forge a line of the report", () => {
  const labels = (text) => {
    const claim = {
      severity: "warn",
      title: `t${text}`,
      body: text,
      recommendation: `r${text}`,
      file: `f${text}`,
    };
    const { value } = readReply(
      JSON.stringify({ verdict: "approve", summary: `s${text}`, findings: [claim] }),
    );
    const side = { exit_code: 1, output: text };
    const proof = { status: "flaky", command: text, detail: `d${text}`, change: side, base: side };
    const finding = {
      ...value.findings[0],
      id: "f-0",
      origin: "harness",
      stage: "bugs",
      reviewers: ["x"],
      proof,
    };
    const report = {
      ...assembleReport({ ...blankParts("r-0"), otherFindings: [finding] }),
      summary: value.summary,
    };
    const rendered = FORMATS.text(report);
    assert.doesNotMatch(rendered, UNSAFE);
    assert.doesNotMatch(rendered, /##\[|^\s*::/m);
    return rendered.normalize("NFKC").match(/^ *(\w+:|\[\w+\/\w+\])/gm);
  };
  const honest = labels("");
  holds(hostile, (text) => assert.deepEqual(labels(text), honest));
});
