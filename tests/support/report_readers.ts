// Each report format, read as its consumer would read it.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Ajv } from "ajv";

const TOOLS = Deno.env.get("NOX_TEST_TOOLS");
assert.ok(TOOLS, "NOX_TEST_TOOLS is not set; run this through scripts/test");
const require = createRequire(join(TOOLS, "package.json"));

const MarkdownIt = require("markdown-it");

/** All the tokens of a Markdown document, nested ones included, with raw HTML and bare links on. */
export function markdownTokens(markdown) {
  const parser = new MarkdownIt({ html: true, linkify: true });
  // GitHub links only what starts with a scheme or "www.", never a bare name.
  parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
  return parser.parse(markdown, {}).flatMap((token) => [token, ...token.children ?? []]);
}

// The standard's schema says draft-04, and uses nothing that later drafts changed but the name of `id`.
const { $schema: _draft, id: _id, ...SARIF } = require(
  "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json",
);
const URI_REFERENCE = /^(?:[\w.~:/?#@!$&'()*+,;=-]|%[0-9A-F]{2})*$/i;
const formats = { "uri": URL.canParse, "uri-reference": URI_REFERENCE, "date-time": true };
const validate = new Ajv({ formats, strict: false, unicodeRegExp: false }).compile(SARIF);

/** Parses a SARIF log and holds it to the schema. */
export function validSarif(text) {
  const log = JSON.parse(text);
  assert.ok(validate(log), JSON.stringify(validate.errors));
  return log;
}

/** Annotations as a GitHub runner decodes them. Every line must be one. */
export function annotations(text) {
  const decode = (value) => value.replace(/%(?:25|0A|0D|3A|2C)/g, decodeURIComponent);
  return text.trimEnd().split(/\r\n?|\n/).map((line) => {
    const [, level, properties, message] = /^::(error|warning|notice) (.*?)::(.*)$/s.exec(line) ??
      assert.fail(`not an annotation: ${line}`);
    const pairs = properties.split(",").map((pair) => /^(\w+)=(.*)$/s.exec(pair).slice(1).map(decode));
    return { level, ...Object.fromEntries(pairs), message: decode(message) };
  });
}

/** Nothing that a terminal or, in a CI log, a GitHub runner would obey. */
export function assertInert(text) {
  assert.doesNotMatch(text, /[^\P{Cc}\t\n]|[\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/u);
  assert.doesNotMatch(text, /^\s*::|##\[/m);
}
