import assert from "node:assert/strict";
import { join } from "node:path";
import { calculator } from "../../support/projects/projects.ts";
import { shellProject } from "../../support/projects/task_project.ts";
import { annotations, validSarif } from "../../support/report_readers.ts";
import { replyWith, Scratch } from "../../support/scratch.ts";

/** A branch that deletes a test, whose finding is `id`. `base` is added to main first. */
async function withLostTest(files = {}) {
  const project = shellProject({ files: { "test/<b>.sh": "true\n", ...files } });
  project.git("checkout", "-qb", "feat");
  project.commit({ "test/<b>.sh": null });
  const { code, report } = await project.json(["verify", "--base", "main"]);
  assert.equal(code, 4);
  return Object.assign(project, { id: report.findings[0].id, first: report });
}

const entry = (id, why = 'why = "It is obsolete."') => `[[waive]]\nid = "${id}"\n${why}\n`;

Deno.test("--waive lifts one finding of verify, which stays in the report", async () => {
  using project = await withLostTest();
  const { code, report } = await project.json([
    "verify",
    "--waive",
    project.id.toUpperCase(),
    "--waive",
    "f-0123456789",
  ]);
  assert.deepEqual([code, report.findings.map(({ id, dismissed }) => [id, dismissed])], [0, [[
    project.id,
    true,
  ]]]);
  assert.deepEqual(report.warnings, [
    "--waive f-0123456789 names no finding of this change, so it waived nothing",
  ]);
  assert.match((await project.expect(2, ["verify", "--waive", "tests_kept"])).stderr, /whole id/);
  assert.doesNotMatch((await project.expect(4, ["verify"])).text, /waive|dismiss/);
});

Deno.test("a gate's finding is listed and can be dismissed, until a verify no longer has it", async () => {
  using project = await withLostTest();
  const listed = async () => (await project.json(["findings", "list"])).report.findings.map(({ id }) => id);
  assert.deepEqual(await listed(), [project.id]);
  await project.expect(0, ["findings", "dismiss", project.id, "--why", "Obsolete."]);
  assert.match((await project.expect(0, ["verify"])).stdout, /Waived by a dismissal: Obsolete\./);
  await project.expect(0, ["findings", "dismiss", project.id, "--undo"]);
  await project.expect(4, ["verify"]);
  project.commit({ "test/<b>.sh": "true\n" });
  await project.expect(0, ["verify"]);
  assert.deepEqual(await listed(), []);
});

Deno.test("[[waive]] counts from the base and never from the change, and a malformed entry is reported", async () => {
  using project = await withLostTest();
  const toml = project.read("nox.toml");
  const waiving = {
    "nox.toml": toml + entry("nonsense") + entry("f-0123456789", "") + entry("f-aaaaaaaaaa") +
      entry(project.id),
  };
  project.commit(waiving);
  await project.expect(0, ["trust"]);
  await project.expect(4, ["verify", "--base", "main"]);

  project.git("checkout", "-q", "main");
  project.commit(waiving);
  project.write({ "test/<b>.sh": null });
  const { code, report } = await project.json(["verify"]);
  assert.deepEqual([code, report.findings[0].body], [0, "Waived in nox.toml: It is obsolete."]);
  assert.match(
    report.warnings.join("\n"),
    /number 1 was ignored: id must be.*\n.*number 2 was ignored: why is missing\n.*waives f-aaaaaaaaaa, which/,
  );

  project.git("checkout", "-q", ".");
  project.commit({ "nox.toml": null, ".gitignore": "nox.toml\n" });
  project.write({ ...waiving, "test/<b>.sh": null });
  assert.match((await project.expect(4, ["verify"])).stdout, /waivers count only once they are in the base/);
});

Deno.test("--waive lifts one finding of a review, for that review alone", async () => {
  using project = await withLostTest();
  project.replying("critic", replyWith({ title: "Wrong" }));
  const review = (...args) =>
    project.json(["review", "--harness", "critic", "--fail-on", "high", "--cached", ...args]);
  const { report: { findings: [{ id }] } } = await review("--no-record");
  const waived = await review("--waive", id);
  assert.deepEqual([waived.code, waived.report.findings[0].dismissed], [0, true]);
  const again = await review("--waive", project.id);
  assert.deepEqual([again.code, again.report.cached], [4, true]);
  assert.match(again.report.warnings.join("\n"), /names no finding/);
});

Deno.test("verify has every format that review has, with the finding in each and its text kept as text", async () => {
  using project = await withLostTest();
  const summary = join(project.dir, "summary.md");
  const as = async (format, target = "HEAD", code = 4) =>
    (await project.expect(code, ["verify", target, "--format", format], {
      env: { GITHUB_STEP_SUMMARY: summary },
    })).stdout;
  const [sarif, github, markdown, html] = [
    await as("sarif"),
    await as("github"),
    await as("markdown"),
    await as("html"),
  ];
  validSarif(sarif);
  const [result] = JSON.parse(sarif).runs[0].results;
  assert.deepEqual([result.ruleId, result.level, result.properties.id], ["tests_kept", "error", project.id]);
  assert.equal(annotations(github).length, 2);
  assert.equal(project.read(summary), markdown);
  for (const text of [github, markdown, html]) {
    assert.match(text, new RegExp(`fail \\\\?\\(tests\\\\?_kept[^]*${project.id}`));
  }
  assert.doesNotMatch(html, /<b>/);
  const refused = JSON.parse(await as("sarif", "main..main", 1)).runs[0];
  assert.deepEqual([refused.invocations[0].executionSuccessful, refused.results[0].ruleId], [
    false,
    "not-checked",
  ]);
});

/** The findings that are left of a change to `files`, once its first is waived. */
async function besideWaived(checks, files) {
  using scratch = new Scratch();
  const toml = Object.entries(checks).map(([key, command]) => `${key} = ${JSON.stringify(command)}\n`);
  scratch.branch({ "nox.toml": `[checks]\n${toml.join("")}`, "a.test.js": passing("true") }, files);
  const { report: { findings: [{ id }] } } = await scratch.json(["verify"]);
  const { report } = await scratch.json(["verify", "--waive", id]);
  return report.findings.filter(({ dismissed }) => !dismissed).map(({ title }) => title).join("\n");
}

const passing = (value) =>
  `require("node:test")("a", () => require("node:assert").ok(${value} && !require("fs").existsSync("bad")));\n`;

Deno.test("a waived failure does not vouch for the steps after it, nor hide another step's error", async () => {
  const unrun = /any after the waived failure did not run/;
  assert.match(await besideWaived({ test: "node --test && ./types" }, { bad: "" }), unrun);
  assert.doesNotMatch(await besideWaived({ test: "true && node --test" }, { bad: "" }), unrun);
  assert.match(await besideWaived({ test: "node --test", lint: "! ls old && true" }, { old: "" }), unrun);
  const typed = "node --test; if [ -e bad ]; then echo 'a.ts(1,1): error TS2322: no'; exit 2; fi";
  assert.match(await besideWaived({ test: typed }, { bad: "" }), /another step of the command fails/);
});

Deno.test("a finding that no waiver lifts is not dismissed either", async () => {
  using project = calculator("node:test");
  project.write({ "src/calc.js": "export (\n" });
  const { report: { findings } } = await project.json(["verify"]);
  const { id } = findings.find(({ binding }) => binding);
  assert.match((await project.nox(["findings", "dismiss", id, "--why", "Fine."])).stderr, /cannot be waived/);
  assert.match((await project.nox(["findings", "list"])).stdout, new RegExp(`${id} +open`));
});
