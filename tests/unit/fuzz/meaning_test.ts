// What a parser gives back is what was written, and damage never makes a result better.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fc from "fast-check";
import { parseJacoco } from "../../../lib/checks/reports/jacoco.ts";
import { parseJunit } from "../../../lib/checks/reports/junit.ts";
import { parseLcov } from "../../../lib/checks/reports/lcov.ts";
import { parseTap } from "../../../lib/checks/reports/tap.ts";
import { Unreadable } from "../../../lib/checks/runners/runner.ts";
import { testingPart } from "../../../lib/checks/settings/makefile.ts";
import { matcher, normalGlob } from "../../../lib/core/globs.ts";
import { unquotePath } from "../../../lib/git/unquote_path.ts";
import { parseUnifiedDiff } from "../../../lib/gloss/unified_diff.ts";
import { findJson } from "../../../lib/turn/reply/reply_json.ts";

const holds = (...args) => fc.assert(fc.property(...args), { seed: 16, numRuns: 150 });
const madeOf = (pieces, limits = {}) =>
  fc.array(fc.constantFrom(...pieces), limits).map((all) => all.join(""));

const status = fc.constantFrom("passed", "failed", "skipped");
const name = madeOf([..."a1 #\\-<>&\"'é", "skip", "not ok", "]]>"]).map((text) => `t${text}t`);
const { tests } = fc.letrec((tie) => ({
  tests: fc.array(tie("test"), { maxLength: 4 }),
  test: fc.oneof(
    { maxDepth: 3 },
    fc.record({ name, status }),
    fc.record({ name, inner: tie("tests") }),
  ),
}));
const leaves = (given, suites = []) =>
  given.flatMap(({ name, status, inner }) =>
    inner ? leaves(inner, [...suites, name]) : [[...suites, name, status]]
  );
const failures = (given) => leaves(given).filter((leaf) => leaf.at(-1) === "failed").length;

function asJunit(given, title = "") {
  const escaped = (text) => text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
  const bodies = { passed: "", failed: "<failure><![CDATA[<why>]]></failure>", skipped: "<skipped/>" };
  const items = given.map(({ name, status, inner }) =>
    inner ? asJunit(inner, name) : `<testcase name="${escaped(name)}">${bodies[status]}</testcase>\n`
  );
  const tag = title ? "testsuite" : "testsuites";
  return `<${tag} name="${escaped(title)}" failures="${failures(given)}">\n${items.join("")}</${tag}>\n`;
}

function asTap(given, margin = "") {
  const points = given.map(({ name, status, inner }, at) => {
    const title = name.replace(/[\\#]/g, "\\$&");
    const isOk = inner ? failures(inner) === 0 : status !== "failed";
    const subtest = inner ? `${margin}# Subtest: ${title}\n${asTap(inner, `${margin}    `)}` : "";
    const yaml = isOk
      ? ""
      : ["---", "said: |", "  ok 9", "..."].map((line) => `${margin}  ${line}\n`).join("");
    const directive = status === "skipped" ? " # SKIP" : " # time=1ms";
    return `${subtest}${margin}${isOk ? "ok" : "not ok"} ${at + 1} - ${title}${directive}\n${yaml}`;
  });
  return `${points.join("")}${margin}1..${given.length}\n`;
}

/** As after a kill, a full disk, a lost block or two writers at once. */
const damage = fc.tuple(fc.constantFrom("cut", "zeroed", "dropped", "doubled"), fc.nat(), fc.nat());
function damaged(text, [kind, a, b]) {
  const [at, lines] = [a % text.length, text.split(/(?<=\n)/)];
  const line = b % lines.length;
  if (kind === "cut") return text.slice(0, at);
  if (kind === "zeroed") return text.slice(0, at).padEnd(text.length, "\0");
  return lines.toSpliced(line, 1, ...kind === "doubled" ? [lines[line], lines[line]] : []).join("");
}

function unlessRefused(read) {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

Deno.test("nested suites come back from JUnit and from TAP with their names and outcomes", () => {
  holds(tests, (given) => {
    const cases = parseJunit(asJunit(given));
    assert.deepEqual(cases.map(({ suites, name, status }) => [...suites, name, status]), leaves(given));
    assert.deepEqual(leaves(parseTap(asTap(given))), leaves(given));
  });
});

Deno.test("a damaged report of a run that failed is refused, or still shows a failure", () => {
  holds(tests.filter((given) => failures(given) > 0), damage, (given, harm) => {
    const cases = unlessRefused(() => parseJunit(damaged(asJunit(given), harm)));
    assert.ok(cases?.some(({ status }) => status === "failed") ?? true);
    const points = unlessRefused(() => parseTap(damaged(asTap(given), harm)));
    assert.ok(points?.some(({ status }) => status === "failed") ?? true);
  });
});

Deno.test("a damaged coverage report is refused, or gives no line as run that was not", () => {
  const files = fc.array(fc.array(fc.nat(2), { maxLength: 5 }), { minLength: 1, maxLength: 4 });
  holds(files, damage, (given, harm) => {
    const each = (file, line) => given.map((hits, at) => file(at, hits.map(line).join(""))).join("");
    const lcov = each(
      (at, lines) => `SF:${at}\n${lines}end_of_record\n`,
      (hits, at) => `DA:${at + 1},${hits}\n`,
    );
    const jacoco = `<report name="r">\n${
      each(
        (at, lines) => `<sourcefile name="${at}">\n${lines}</sourcefile>\n`,
        (hits, at) => `<line nr="${at + 1}" mi="1" ci="${hits}"/>\n`,
      )
    }</report>\n`;
    const truth = new Map(
      given.map((hits, at) => [`${at}`, new Map(hits.map((n, line) => [line + 1, n > 0]))]),
    );
    for (const [text, parse] of [[lcov, (text) => parseLcov(text, String)], [jacoco, parseJacoco]]) {
      assert.deepEqual(parse(text), truth);
      for (const [file, lines] of unlessRefused(() => parse(damaged(text, harm))) ?? []) {
        for (const [line, ran] of lines) assert.equal(ran, truth.get(file)?.get(line));
      }
    }
  });
});

Deno.test("a glob matches what the regular expression that it stands for does", () => {
  const meanings = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  const glob = madeOf(["a", "😀", "/", "*", "**", "**/", "?"], { maxLength: 5 });
  holds(glob, fc.array(madeOf(["a", "b", "😀", "/"], { maxLength: 5 }), { minLength: 10 }), (glob, paths) => {
    const source = normalGlob(glob).replace(/\*\*\/|\*\*|[*?]/g, (wildcard) => meanings[wildcard]);
    const pattern = new RegExp(`^${source}$`, "su");
    assert.deepEqual(paths.filter(matcher([glob])), paths.filter((path) => pattern.test(path)));
  });
});

Deno.test("a path in git's C quotes comes back, alone and from the header of a diff", () => {
  const quoted = (path) =>
    `"${[...Buffer.from(path)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("")}"`;
  const lines = fc.array(
    madeOf(["diff --git a/x b/x", "@@ -1 +1 @@", "rename to y", "\r", " "]).map((text) => `+${text}`),
  );
  holds(fc.string({ unit: "binary" }), lines, (path, added) => {
    assert.equal(unquotePath(quoted(path)), path);
    const diff = `diff --git ${quoted(`a/${path}`)} ${quoted(`b/${path}`)}\n@@ -0,0 +1 @@\n${
      added.join("\n")
    }\n`;
    assert.deepEqual(
      parseUnifiedDiff(diff).map(({ path, hunks }) => [path, hunks.map(({ lines }) => lines)]),
      [
        [path, [added]],
      ],
    );
  });
});

Deno.test("a reply comes back from any prose around it, and no part of one that is cut does", () => {
  const prose = madeOf(["Look: ", "{", "}", "\n", "```", "`a`", "'"]);
  const texts = madeOf(['{"verdict":"approve"}', "\n", "\\", "{", "}", "```", '"']);
  holds(prose, texts, fc.nat(), (said, body, cut) => {
    const json = JSON.stringify({ verdict: "approve", findings: [{ body, fix: [{ body }] }, { body }] });
    assert.deepEqual(findJson(`${said}.\n${json}\n${said}`), JSON.parse(json));
    assert.equal(findJson(`${said}.\n${json.slice(0, cut % json.length)}`), undefined);
  });
});

Deno.test("no chore, comment or version around a Makefile's test rule hides an edit of its recipe", () => {
  const filler = madeOf([
    "clean:\n\trm a\n",
    "# note\n",
    "VERSION = 1.0\n",
    ".PHONY: test clean\n",
    "\n",
    "all: a\n",
  ]);
  const recipe = madeOf(["a", "true", " || b", "\n\tc"], { minLength: 1 });
  holds(filler, filler, recipe, recipe, (before, after, one, other) => {
    const part = (text) => testingPart(`${before}test:\n\t${text}\n${after}`, "make test");
    assert.equal(part(one) === part(other), one === other);
  });
});
