import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { Ajv } from "ajv";
import fc from "fast-check";
import * as z from "zod";
import { HARNESSES } from "../../adapters/registry.ts";
import { plainText } from "../../lib/core/plain_text.ts";
import { readReply } from "../../lib/review/run/reply.ts";
import { LineSplitter } from "../../lib/turn/output/line_splitter.ts";
import { withRefreshed } from "../../lib/turn/login/login_file.ts";
import { maskOutput } from "../../lib/turn/output/mask_output.ts";
import { writePrompt } from "../../lib/turn/prompt_file.ts";
import { repairPrompt } from "../../lib/turn/reply/repair_prompt.ts";
import { findJson, strictSchema } from "../../lib/turn/reply/reply_json.ts";
import { Transcript } from "../../lib/turn/output/transcript.ts";
import { Watchdog } from "../../lib/turn/watchdog.ts";

const SEEDED = { seed: 7, numRuns: 200 };
const holds = (...args) => fc.assert(fc.property(...args), SEEDED);
const harnessNamed = (name) => HARNESSES.find((harness) => harness.name === name);

function transcriptOf(name, ...lines) {
  const transcript = new Transcript();
  for (const event of lines.flatMap((line) => harnessNamed(name).decode(line))) transcript.add(event);
  return transcript;
}

Deno.test("a reply is found bare, fenced, or in prose, past other objects", () => {
  holds(fc.jsonValue(), fc.constantFrom(0, 2), (value, indent) => {
    const text = JSON.stringify({ reply: value }, null, indent);
    for (
      const answer of [
        text,
        `\ufeff${text}\r\n`,
        `The file has:\n{"name": "x"}\nSo:\n\`\`\`json\n${text}\n\`\`\`\nas {"a": 1} shows.`,
        `With { braces, "quotes and {"a": 1}, I say ${text}. Done }`,
        `It opens with\n{"a": 1, and never closes:\n${text}`,
        `It has {"a and so I say ${text} }`,
      ]
    ) assert.deepEqual(findJson(answer), JSON.parse(text));
  });
});

Deno.test("a reply that is cut short yields neither a part of itself nor an earlier draft", () => {
  const reply = JSON.stringify(
    { verdict: "needs-attention", findings: [{ title: "a" }, { title: "b" }] },
    null,
    1,
  );
  for (let end = reply.indexOf('"') + 1; end < reply.length; end++) {
    assert.equal(findJson(`{"verdict": "approve"}\n${reply.slice(0, end)}`), undefined);
  }
});

Deno.test("a draft does not outweigh the answer that follows it", () => {
  const [draft, final] = ["approve", "needs-attention"].map((verdict) =>
    JSON.stringify({ verdict, summary: "", findings: [] })
  );
  assert.equal(findJson(`\`\`\`\n${draft}\n\`\`\`\nFinal answer: ${final}`), undefined);
  assert.deepEqual(findJson(`${final}\nAgain: ${final}`), JSON.parse(final));
  const quoted = `It had:\n\`\`\`gloss-findings\n[]\n\`\`\`\nMine:\n${final}`;
  assert.match(JSON.stringify(readReply(quoted)), /"verdict":"needs-attention"/);
});

Deno.test("megabytes of braces, quotes or spaces yield no reply", () => {
  for (const piece of ['x{"', "{", '"', " ", "\n", "{ ", 'x{"a":}']) {
    assert.equal(findJson(`x${piece.repeat(1_000_000 / piece.length)}`), undefined);
  }
});

Deno.test("a strict schema requires every key, closes every object, and lets optional keys be null", () => {
  const schema = strictSchema(
    z.object({
      kind: z.literal("a"),
      items: z.array(z.object({ line: z.int().positive().optional() })),
      note: z.string().nullish(),
    }),
  );
  const accepts = new Ajv().compile(schema);
  assert.ok(accepts({ kind: "a", items: [{ line: null }, { line: 3 }], note: null }));
  for (const wrong of [{ items: [{}] }, { items: [{ line: 1, more: 1 }] }, { kind: "b" }, { items: null }]) {
    assert.ok(!accepts({ kind: "a", items: [], note: "", ...wrong }), JSON.stringify(wrong));
  }
  assert.doesNotMatch(JSON.stringify(schema), /\$schema|inimum/);
});

Deno.test("no JSON spelling of a secret survives masking, and the JSON still parses", () => {
  const unit = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const plain = (character) => JSON.stringify(character).slice(1, -1);
  const spellings = fc.infiniteStream(
    fc.constantFrom(plain, unit, (each) => `${plain(each)}\\u200b`, (each) => `\\u001b[0m${plain(each)}`),
  );
  const secrets = fc.constantFrom(['pa"ss\\wo/rd-123', true], ["token-0123456789", true], [
    "sk-ant-api03-abcdefgh",
    false,
  ]);
  holds(secrets, spellings, fc.string({ unit: "binary" }), ([secret, isKnown], spell, around) => {
    const spelled = [...secret].map((character) => spell.next().value(character)).join("");
    const masked = maskOutput(
      `{"a": ${JSON.stringify(around)}, "b": "x\\n${spelled}"}`,
      isKnown ? [secret] : [],
    );
    assert.equal(plainText(JSON.parse(masked).b), "x\n[masked]");
  });
});

Deno.test("masking changes nothing in text that holds no secret", () => {
  holds(fc.json(), (text) => assert.equal(maskOutput(text, ["token-0123456789"]), text));
});

Deno.test("lines come out the same wherever the chunks end", () => {
  holds(
    fc.array(fc.string({ unit: "grapheme", minLength: 1 })),
    fc.integer({ min: 1, max: 9 }),
    (lines, size) => {
      const seen = [];
      const splitter = new LineSplitter((line) => seen.push(line));
      const bytes = Buffer.from(lines.join("\n"));
      for (let at = 0; at < bytes.length; at += size) splitter.add(bytes.subarray(at, at + size));
      splitter.end();
      assert.deepEqual(seen, lines);
    },
  );
});

Deno.test("a prompt file is its pieces as UTF-8, wherever they are cut, and Gemini's has every at sign escaped", async () => {
  const folder = Deno.makeTempDirSync();
  const piece = fc.oneof(
    fc.uint8Array(),
    fc.constantFrom("a@b", "\\@", "é", Uint8Array.of(0xc3), Uint8Array.of(0xa9)),
  );
  const { quoting } = harnessNamed("gemini");
  await fc.assert(
    fc.asyncProperty(fc.array(piece), fc.boolean(), async (pieces, quoted) => {
      const path = join(folder, crypto.randomUUID());
      await writePrompt(path, pieces, quoted ? quoting : undefined);
      const whole = Buffer.concat(pieces.map((each) => Buffer.from(each)));
      const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(whole);
      assert.deepEqual(
        Buffer.from(Deno.readFileSync(path)),
        Buffer.from(quoted ? quoting.notice + text.replaceAll("@", "\\@") : text),
      );
    }),
    { ...SEEDED, examples: [[[Uint8Array.of(0xc3), "", Uint8Array.of(0xa9)], false]] },
  ).finally(() => Deno.removeSync(folder, { recursive: true }));
});

Deno.test("a long answer is cut in the middle for its repair, and the prompt ends in nox's words", () => {
  const prompt = repairPrompt(["p".repeat(9000)], "The rules.", `head${"m".repeat(500_000)}tail`);
  assert.match(
    prompt,
    /headm+\n\[\d+ characters left out\]\nm+tail\n```\n\nThe rules\.\n\n.*nothing else\.\n$/,
  );
  assert.ok(prompt.length < 72 * 1024);
});

Deno.test("no line of any shape makes a decoder throw", () => {
  const types = [
    "system",
    "assistant",
    "user",
    "result",
    "error",
    "item.completed",
    "turn.failed",
    "tool_use",
    "tool_call",
    "step_finish",
    "text",
    "session.error",
    "assistant.message",
  ];
  const keys = fc.constantFrom(
    "message",
    "data",
    "part",
    "item",
    "error",
    "stats",
    "usage",
    "modelUsage",
    "is_error",
    "status",
    "subtype",
  );
  holds(fc.constantFrom(...types), fc.object({ key: keys, maxDepth: 2 }), (type, rest) => {
    for (const { decode } of HARNESSES.filter(({ decode }) => decode)) {
      assert.ok(Array.isArray(decode({ ...rest, type })));
    }
  });
});

Deno.test("answers that were cut short, continued or never asked for are read as such", () => {
  assert.equal(
    transcriptOf("opencode", { type: "step_finish", part: { reason: "length" } }).failure.trouble,
    "cut-short",
  );
  assert.equal(
    transcriptOf("gemini", { type: "result", status: "success", stats: { models: {} } }).failure.trouble,
    "too-long",
  );
  const loop = { type: "error", message: "Loop detected, stopping execution" };
  assert.equal(transcriptOf("gemini", loop).failure.message, loop.message);
  const message = (content, toolRequests = []) => ({
    type: "assistant.message",
    data: { content, toolRequests },
  });
  assert.equal(
    transcriptOf("copilot", message("Looking.", [{}]), message("first "), message("second")).answer,
    "first second",
  );
  assert.equal(transcriptOf("codex", { type: "thread.started", thread_id: "--last" }).session, undefined);
});

Deno.test("Codex tokens of another account are not taken", () => {
  const login = (account_id, refresh_token) => ({ tokens: { account_id, refresh_token } });
  const { file } = harnessNamed("codex").login;
  assert.deepEqual(withRefreshed(file, login("mine", "old"), login("mine", "new")), login("mine", "new"));
  assert.equal(withRefreshed(file, login("mine", "old"), login("theirs", "new")), undefined);
});

Deno.test("only the login of the provider in use makes opencode runs take turns", () => {
  const { refreshesAt } = harnessNamed("opencode").login.file;
  const login = { "openai": { expires: 5 }, "github-copilot": { expires: 0 }, "anthropic": { key: "k" } };
  assert.deepEqual(
    [null, "openai/a", "github-copilot/b", "anthropic/c"].map((model) => refreshesAt(login, model)),
    [5, 5, Infinity, Infinity],
  );
});

Deno.test("the silence bound waits for open requests, and is longer where nox is blind", () => {
  const patience = { silenceMs: 120_000, blind: false, login: "fixed" };
  const watchdog = new Watchdog(patience, new Transcript(), 0);
  watchdog.heard(1000, 1);
  assert.equal(watchdog.check(500_000), undefined);
  watchdog.heard(500_000, 0);
  assert.deepEqual([watchdog.check(619_000), watchdog.check(620_000)], [undefined, { silentMs: 120_000 }]);
  const blind = new Watchdog({ ...patience, blind: true }, new Transcript(), 0);
  assert.deepEqual([blind.check(659_000), blind.check(660_000)], [undefined, { silentMs: 660_000 }]);
});

Deno.test("a login that can be refreshed gets one more try, and progress forgives rate limits", () => {
  const stopsAt = (login, events) => {
    const transcript = new Transcript();
    const watchdog = new Watchdog({ silenceMs: 1000, blind: false, login }, transcript, 0);
    return events.findIndex((event) => (transcript.add(event), watchdog.check(0))) + 1;
  };
  const retries = (status, length) =>
    Array(length).fill({ kind: "retrying", error: { status, message: "" } });
  assert.deepEqual([stopsAt("fixed", retries(401, 5)), stopsAt("refreshable", retries(401, 5))], [1, 2]);
  assert.equal(stopsAt("fixed", [...retries(429, 3), { kind: "more", text: "x" }, ...retries(429, 5)]), 8);
  assert.equal(stopsAt("fixed", retries(500, 9)), 0);
});
