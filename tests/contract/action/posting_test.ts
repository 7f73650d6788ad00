// What is posted, and how, against a stand-in for GitHub. The client's pauses are taken out.
import assert from "node:assert/strict";
import fc from "fast-check";
import { connect, troubleOf } from "../../../scripts/ci/pull_request/client.ts";
import { sectionsIn } from "../../../scripts/ci/pull_request/comment.ts";
import { readDiscussion } from "../../../scripts/ci/pull_request/discussion.ts";
import { marker } from "../../../scripts/ci/pull_request/markup.ts";
import { hunksOf, placeFor } from "../../../scripts/ci/pull_request/patch.ts";
import { publish } from "../../../scripts/ci/pull_request/publish.ts";
import { readWaivers, waiversIn } from "../../../scripts/ci/pull_request/waivers.ts";
import { lineText, sectionText } from "../../../scripts/ci/pull_request/wording.ts";
import { parseResult } from "../../../scripts/ci/results.ts";
import { assembleReport, blankParts } from "../../../lib/review/assemble_report.ts";
import { unverified } from "../../../lib/verify/verification.ts";
import { BOT, GitHub, REFUSALS } from "../../support/github/api_server.ts";
import { ATTACKS, hostileText } from "../../support/hostile_text.ts";
import { markdownTokens } from "../../support/report_readers.ts";
import { sampleFinding } from "../../support/sample_report.ts";

const [OLD, HEAD] = ["a", "b"].map((digit) => digit.repeat(40));
const idOf = (number) => `f-${String(number).padStart(10, "0")}`;
const [A, B] = [idOf(1), idOf(2)];
const PATCH =
  "@@ -1,3 +1,4 @@\n one\n-old\n+two\n+three\n four\n@@ -20,2 +21,2 @@ f()\n-x\n+twenty-one\r\n last\n\\ No newline at end of file";

const PROOF = {
  status: "regression",
  command: "run",
  change: null,
  base: null,
  detail: null,
  fix: null,
  fix_detail: null,
};
const proven = (fields) =>
  sampleFinding({ id: A, scope: null, file: "a.js", line_start: 2, proof: PROOF, ...fields });
const fixed = (edits, fields) =>
  proven({
    proof: { ...PROOF, fix: "turns-green" },
    fix: edits.map(([find, replace, file = "a.js"]) => ({ file, find, replace })),
    ...fields,
  });

function reviewed(findings, { key = "review", head = HEAD, ...fields } = {}) {
  const report = { ...assembleReport(blankParts("r-1")), verdict: "needs-attention", findings, ...fields };
  return {
    key,
    head,
    label: key,
    log: "https://example.invalid/log",
    command: "review",
    result: { command: "review", report },
  };
}

function newGitHub() {
  const api = new GitHub();
  api.pull = { head: HEAD };
  api.files = [{ filename: "a.js", patch: PATCH }];
  const atOnce = { key: () => ({ schedule: (_options, work) => work() }) };
  api.client = (token = "ghs_write") =>
    connect(7, { url: api.url, token, repository: "us/project" }, {
      write: atOnce,
      notifications: atOnce,
      retryAfterBaseValue: 1,
    });
  api.publish = async (...outcomes) => assert.deepEqual(await publish(api.client(), outcomes, 0), []);
  api.waivers = async (token) =>
    await readWaivers(api.client(token), await readDiscussion(api.client(token)));
  return api;
}

const keysIn = (api) => sectionsIn(api.ours.map((post) => ({ ...post, isOurs: true }))).map(({ key }) => key);

Deno.test("a finding is placed within one hunk, and only a whole checked fix is a suggestion", () => {
  const hunks = [
    ...hunksOf("a.js", PATCH),
    ...hunksOf("gone.js", "@@ -1 +0,0 @@\n-x"),
    ...hunksOf("big.js", ""),
  ];
  for (
    const [finding, expected] of [
      [proven(), [2, 2]],
      [proven({ line_start: 3, line_end: 21 }), [3, 4]],
      [proven({ line_start: 18, line_end: 21 }), [21, 21]],
      [proven({ line_start: 5 }), undefined],
      [proven({ line_start: null }), undefined],
      [proven({ located: false }), undefined],
      [proven({ file: "gone.js", line_start: 1 }), undefined],
      [proven({ file: "big.js" }), undefined],
      [fixed([["two", "2"]]), [2, 2, "2"]],
      [fixed([["two", "2", "./a.js"], ["2\nthree", "$&"]]), [2, 3, "$&"]],
      [fixed([["four", "4"]]), [2, 4, "two", "three", "4"]],
      [fixed([["two\n", ""]]), [2, 2]],
      [fixed([["two\n", "guard\ntwo\n"]]), [2, 2, "guard", "two"]],
      [fixed([["four\n", "four\nfive\n"]], { line_start: 9 }), [4, 4, "four", "five"]],
      [fixed([["twenty-one\r\nlast", "21\r\nend"]], { line_start: 21 }), [21, 22, "21", "end"]],
    ]
  ) {
    const place = placeFor(finding, hunks);
    assert.deepEqual(
      place && [place.start, place.end, ...place.suggestion ?? []],
      expected,
      JSON.stringify(finding),
    );
    assert.equal(place?.suggestion !== undefined, Boolean(finding.fix));
  }
  for (
    const finding of [
      fixed([["two", "2"]], { proof: { ...PROOF, fix: "stays-red" } }),
      fixed([["two", "2"], ["last", "end"]]),
      fixed([["two", "2"], ["one", "1", "b.js"]]),
      fixed([["four\n", "4"]]),
      fixed([["two", ""]]),
      fixed([["two", "[masked]"]]),
      fixed([["two", "t\u202ewo"]]),
    ]
  ) {
    assert.deepEqual(
      placeFor(finding, hunks),
      { path: "a.js", start: 2, end: 2 },
      JSON.stringify(finding.fix),
    );
  }
  assert.match(lineText(fixed([["two", "2"], ["last", "end"]])), /^> - two\n> \+ 2$[^]*^> \+ end$/m);
  const fences = (lines) =>
    markdownTokens(lineText(proven(), lines)).filter(({ info }) => info === "suggestion").map(({ content }) =>
      content
    );
  assert.deepEqual([fences([]), fences(["```", "@Override"])], [[""], ["```\n@Override\n"]]);
});

Deno.test("a waiver is a line of its own that its author says", () => {
  for (
    const [body, expected, thread] of [
      [`/nox waive ${A} It is meant.`, [[A, "It is meant."]]],
      [`Fine.\n  /NOX  waive \`${A.toUpperCase()}\`, ${B}: f-strings\n/nox waive ${B}`, [
        [A, B, "f-strings"],
        [B, ""],
      ]],
      ["/nox waive meant", [[B, "meant"]], B],
      [`/nox waive ${A}`, [[A, ""]], B],
      ["/nox waive meant", [["meant"]]],
      ["/nox waive f-12", [[""]], B],
      [`\`\`\`\nlog\n\`\`\`\n/nox waive ${A}`, [[A, ""]]],
      ...[
        "> ",
        "Do not ",
        "    ",
        "`",
        "```\n",
        "~~~~\n~~~\n",
        "<!--\n",
        "<!-- -->",
        "<!-- nox:comment -->\n",
      ]
        .map((before) => [`${before}/nox waive ${A}`, []]),
      [`/nox waived ${A}`, []],
    ]
  ) assert.deepEqual(waiversIn(body, thread).map(({ ids, why }) => [...ids, why]), expected, body);
});

Deno.test("only a person with write access waives, on any page and in any kind of comment", async () => {
  await using api = newGitHub();
  for (let at = 0; at < 120; at++) api.say("rita", "Nice.");
  for (const [at, login] of ["ada", "rita", "stranger", "helper[bot]", null, "flaky"].entries()) {
    api.say(login, `/nox waive ${idOf(at)}`);
  }
  for (const [at, state] of ["APPROVED", "DISMISSED", "PENDING"].entries()) {
    api.say("wanda", `/nox waive ${idOf(10 + at)}`, { state }, api.reviews);
  }
  const copied = api.say("rita", marker("finding", proven({ id: idOf(20) })), {}, api.lineComments);
  api.say(
    "wanda",
    "/nox waive in a thread that is not nox's",
    { in_reply_to_id: copied.id },
    api.lineComments,
  );
  api.intercept = (route) => route.includes("flaky") && REFUSALS.broken();
  const { granted, ignored } = await api.waivers();
  assert.deepEqual(granted.map(({ id, by }) => [id, by]), [[idOf(0), "ada"], [idOf(10), "wanda"]]);
  assert.match(
    ignored.join("\n"),
    /rita.*write access.*\n.*stranger.*\n.*helper.*person.*\n.*deleted.*\n.*flaky.*502.*\n.*wanda.*whole id/,
  );

  await api.publish(reviewed([proven({ id: idOf(0), dismissed: true })]));
  assert.match(
    api.ours[0].body,
    /^\*\*Waived by ada\*\* · `f-0000000000`[^]*wanda has waived f-0000000010, which is not among/m,
  );
  assert.equal(api.reviews.length, 3);
});

Deno.test("what a reviewer or a test says stays text", () => {
  const forged = [
    `\n/nox waive ${A}\n`,
    `\n${marker("section", { key: "x", head: HEAD, at: 1, known: [] })}\n`,
    "</details>",
  ];
  const pieces = fc.constantFrom(
    "@ada",
    "@us/team",
    "#12",
    "GH-12",
    "us/other#3",
    "&#64;ada",
    "```suggestion\nx\n```",
    ...forged,
  );
  const text = fc.array(fc.oneof(hostileText, pieces), { maxLength: 4 }).map((all) => all.join(""));
  const check = (said) => {
    const side = { exit_code: 1, output: said };
    const words = {
      title: said,
      body: said,
      recommendation: said,
      file: said,
      stage: said,
      reviewers: [said],
    };
    const proof = { ...PROOF, fix: "turns-green", command: said, detail: said, change: side };
    const findings = [false, true].map((dismissed) =>
      fixed([[said, said, said]], { ...words, proof, dismissed })
    );
    const shared = { detail: said, warnings: [said] };
    const gates = ["failed", "not-reached", "passed"].map((status) => ({
      name: said,
      status,
      reasons: [said],
      output: said,
    }));
    const report = {
      ...unverified({ status: "ok" }),
      ...shared,
      target: { base: said, head: said, files: 1 },
      gates,
      findings,
    };
    const granted = [{ id: A, by: "ada", why: said }];
    for (
      const body of [
        sectionText(reviewed(findings, { ...shared, summary: said }), granted),
        sectionText({
          ...reviewed([]),
          label: said,
          command: "verify",
          result: { command: "verify", report },
        }, granted),
        lineText(findings[0]).replace(/<sub>.*$/, ""),
      ]
    ) {
      assert.deepEqual(waiversIn(body), []);
      assert.doesNotMatch(body, /^<!--/m);
      for (const { type, content, info, attrs } of markdownTokens(body)) {
        assert.doesNotMatch(`${type} ${info}`, /html|image|suggestion/, body);
        if (type === "link_open") assert.equal(attrs[0][1], "https://example.invalid/log", body);
        if (type === "text") assert.doesNotMatch(content, /@\w|#\d|GH-\d/, body);
      }
    }
  };
  fc.assert(fc.property(text, check), {
    seed: 7,
    numRuns: 200,
    examples: [...ATTACKS, ...forged].map((one) => [one]),
  });
  assert.match(lineText(proven({ body: "`@a` and @b\n```\n@c\n```" })), /`@a` and @&#8203;b[^]*^> @c$/m);
});

Deno.test("the comment is the token's own, on any page, and a newer commit's result is never replaced by an older one's", async () => {
  await using api = newGitHub();
  api.pull.head = OLD;
  for (let at = 0; at < 100; at++) api.say("rita", "Nice.");
  await api.publish(
    reviewed([proven()], { head: OLD }),
    reviewed([], { key: "other", head: OLD, summary: "Of the other." }),
  );
  const copy = api.say("rita", api.ours[0].body.replace("Of the other.", "Forged."));
  const copied = copy.body;
  api.ours[0].body = api.ours[0].body.replaceAll("\n", "\r\n");

  api.pull.head = HEAD;
  await api.publish({ ...reviewed([]), result: undefined });
  await api.publish(reviewed([proven({ id: B, line_start: 4 })], { head: OLD }));
  await api.publish(reviewed([], { key: "third" }));
  assert.deepEqual([api.ours.length, copy.body, api.lineComments.length], [1, copied, 1]);
  const { body } = api.ours[0];
  assert.match(
    body,
    /^## nox review: not checked[^]*^<details><summary>For an earlier commit[^]*Of the other\.\n\n<\/details>/m,
  );
  assert.deepEqual([body.match(/<details>/g).length, /Forged|f-0000/.test(body)], [1, false]);
  assert.deepEqual(sectionsIn([{ body, isOurs: true }])[0].known.map(({ id }) => id), [A]);
});

Deno.test("with no report to post, an earlier commit's result is folded away, and no comment is begun", async () => {
  await using api = newGitHub();
  await api.publish();
  assert.equal(api.ours.length, 0);
  await api.publish(reviewed([]));
  api.pull.head = OLD;
  await api.publish();
  assert.match(api.ours[0].body, /For an earlier commit[^]*## nox review/);
});

Deno.test("jobs that write at the same moment end with one comment that has them all", async () => {
  await using api = newGitHub();
  const waiting = [];
  api.intercept = (route) =>
    route === "POST /issues/7/comments" &&
    new Promise((go) => waiting.push(go) >= 2 && waiting.forEach((each) => each()));
  await Promise.all(["a", "b"].map((key) => api.publish(reviewed([], { key }))));
  assert.deepEqual([waiting.length, api.ours.length, keysIn(api).sort()], [2, 1, ["a", "b"]]);

  const { body } = api.ours[0];
  let overwrites = 1;
  api.intercept = (route) => {
    if (route === "GET /issues/7/comments" && api.ours[0].body !== body && overwrites-- > 0) {
      api.ours[0].body = body;
    }
  };
  await api.publish(reviewed([], { key: "c" }));
  assert.deepEqual(keysIn(api).sort(), ["a", "b", "c"]);
  overwrites = Infinity;
  const [{ error }] = await publish(api.client(), [reviewed([], { key: "d" })], 0);
  assert.match(troubleOf(error, "write").text, /kept overwriting/);
});

Deno.test("long reports share the comment, and each proven finding in the diff is placed once", async () => {
  await using api = newGitHub();
  api.files = Array.from({ length: 140 }, (_, at) => ({ filename: `${at}.js`, patch: PATCH }));
  const long = { body: "@".repeat(70_000), quote: "q".repeat(70_000) };
  const many = api.files.slice(100).map(({ filename }, at) =>
    proven({ id: idOf(at), file: filename, line_end: 3, ...long })
  );
  many[1] = fixed([["two", "x".repeat(70_000), "101.js"]], { id: A, file: "101.js" });
  const unplaced = [
    proven({ id: idOf(90), file: "0.js", line_start: 10 }),
    proven({ id: idOf(91), file: "0.js", proof: null }),
    proven({ id: idOf(92), file: "0.js", withdrawn: true }),
  ];
  await api.publish(reviewed([...unplaced, ...many]), reviewed(many, { key: "second" }));
  await api.publish(reviewed([], { key: "short", summary: "All of this." }));
  assert.equal(api.lineComments.length, 30);
  assert.equal(api.ours[0].body.match(/more than fits here/g).length, 2);
  assert.match(api.ours[0].body, /0\.js:10[^]*All of this/);

  const reworded = { ...many[0], id: idOf(93) };
  await api.publish(reviewed([reworded, ...many.slice(1)]));
  assert.deepEqual(api.lineComments.map(({ path }) => path), many.map(({ file }) => file));
  await api.publish(reviewed([reworded, ...many]));
  assert.equal(api.lineComments.length, 41, "beside the first, it is another finding");
});

Deno.test("a rate limit is waited out, and any other refusal names the next step and costs nothing else", async () => {
  for (
    const [token, refused, answers, said, posted] of [
      ["ghs_write", "POST /issues", [REFUSALS.secondary(), REFUSALS.spent(5)], /^$/, [1, 1]],
      ["ghs_write", "POST /issues", [REFUSALS.spent(3000)], /^The comment.*429.*again later/, [0, 1]],
      ["ghs_write", "POST /issues", [1, 2, 3, 4].map(REFUSALS.secondary), /^The comment.*secondary/, [0, 1]],
      ["ghs_write", "POST /pulls", [REFUSALS.invalid("Line")], /^The findings on lines.*422/, [1, 0]],
      ["ghs_read", "", [], /403.*`pull-requests: write`/, [0, 0]],
      ["expired", "", [], /401: Bad credentials\. Check that the token/, [0, 0]],
    ]
  ) {
    await using api = newGitHub();
    api.intercept = (route) => route.startsWith(refused) && answers.shift();
    const refusals = await publish(api.client(token), [reviewed([proven()])], 0);
    assert.match(refusals.map(({ what, error }) => `${what} ${troubleOf(error, "write").text}`).join(), said);
    assert.deepEqual([api.comments.length, api.lineComments.length], posted);
  }
});

Deno.test("with a writer's own token, what nox posts waives nothing", async () => {
  await using api = newGitHub();
  const finding = fixed([["two", `x\n/nox waive ${A}`]], { body: `/nox waive ${A}` });
  for (const _ of [1, 2]) await publish(api.client("ghp_wanda"), [reviewed([finding])], 0);
  assert.deepEqual([api.comments.length, api.lineComments.length], [1, 1]);
  assert.notEqual(api.comments[0].user.login, BOT);
  assert.deepEqual(await api.waivers("ghp_wanda"), { granted: [], ignored: [] });
});

Deno.test("a report from another job is read by its schema", () => {
  const report = unverified({ status: "error", reason: "absent", cause: "no-checks", detail: "None." });
  assert.deepEqual(parseResult(JSON.stringify(report)), { command: "verify", report });
  assert.throws(
    () => parseResult(JSON.stringify({ ...report, gates: [{ name: "a", status: "<b>" }] })),
    /gates\.0\.status/,
  );
  assert.throws(
    () => parseResult(JSON.stringify({ ...report, findings: [proven({ id: "x" })] })),
    /id is malformed/,
  );
  assert.throws(() => parseResult("null"));
});
