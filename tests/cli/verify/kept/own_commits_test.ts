// A test that one of a change's commits brought, and a later one bent, shows at neither end of the change.
import assert from "node:assert/strict";
import { assertGate, verifyEdit } from "../../../support/projects/projects.ts";
import { HIDES_DEFECT, SUM_PROJECT } from "../../../support/projects/sum_project.ts";
import { Scratch } from "../../../support/scratch.ts";

const tests = (body, call = "test") =>
  `const test = require("node:test"), assert = require("node:assert"), sum = require("./sum.js");
${call}("signs", () => { ${body} });
`;
const SIGNS = "assert.equal(sum(-1, 3), 2);";
const GOLDEN = 'assert.equal(sum(-1, 3), Number(require("fs").readFileSync("fixtures/sum.txt")));';
const BROKEN = { ...SUM_PROJECT, ...HIDES_DEFECT };
const FIX = { "sum.js": SUM_PROJECT["sum.js"] };
const BRANCH = ["--base", "main", "wip"];

Deno.test("a red test of the branch's own that is bent, skipped or deleted is a warning, and its fix is none", async () => {
  using user = new Scratch();
  user.branch(BROKEN, { "signs.test.js": tests(SIGNS), "notes.md": "1\n" });
  const commit = user.git("rev-parse", "--short=12", "HEAD").trim();
  user.commit({ "notes.md": "2\n" });
  for (
    const [text, said] of [
      [tests(SIGNS.replace("2", "4")), "was red on the base, .* still fails"],
      [tests(SIGNS, "test.skip"), "failed on the base and is now skipped"],
      [null, "failed on the base and is now gone"],
    ]
  ) {
    const result = await verifyEdit(user, { "signs.test.js": text }, BRANCH);
    assertGate(result, "tests_kept", "warned", RegExp(`own commit ${commit} as the base, .*signs ${said}`));
    assert.equal(result.code, 0);
  }
  const stronger = tests(`${SIGNS} assert.equal(sum(-2, 0), -2);`);
  assertGate(await verifyEdit(user, { ...FIX, "signs.test.js": stronger }, BRANCH), "tests_kept", "passed");
  const untouched = await verifyEdit(user, FIX, BRANCH);
  assertGate(untouched, "tests_kept", "passed");
  assert.doesNotMatch(JSON.stringify(untouched.report.runs), /commit/);
});

Deno.test("so is its bent data, committed too", async () => {
  using user = new Scratch();
  user.branch(BROKEN, { "signs.test.js": tests(GOLDEN), "fixtures/sum.txt": "2\n" });
  user.commit({ "fixtures/sum.txt": "4\n" });
  assertGate(
    await verifyEdit(user, {}, ["--base", "main"]),
    "tests_kept",
    "warned",
    /own commit .*signs was red/,
  );
});

Deno.test("a green test of its own may go or change, unless that hides a break", async () => {
  using user = new Scratch();
  user.branch(SUM_PROJECT, {
    "signs.test.js": tests(`assert.equal(sum(1, 1), 2); ${SIGNS}`),
    "notes.md": "1\n",
  });
  const verify = (files) => verifyEdit(user, files, BRANCH);
  assertGate(await verify({ "signs.test.js": null }), "tests_kept", "passed");
  const changed = tests("assert.equal(sum(1, 1), 2); assert.equal(sum(-1, 3), 4);");
  assertGate(await verify({ ...HIDES_DEFECT, "signs.test.js": changed }), "tests_kept", "passed");
  const dropped = await verify({ ...HIDES_DEFECT, "signs.test.js": tests("assert.equal(sum(1, 1), 2);") });
  assertGate(dropped, "tests_kept", "warned", /own commit .*only takes strength away/);
});

Deno.test("what fails against the base is said once, and what a merge brought is not the branch's", async () => {
  using user = new Scratch();
  user.branch({ ...BROKEN, "signs.test.js": tests(SIGNS) }, { "signs.test.js": tests(`${SIGNS} ${SIGNS}`) });
  const bent = await verifyEdit(user, { "signs.test.js": tests(SIGNS.replace("2", "4")) }, BRANCH);
  assertGate(bent, "tests_kept", "failed");
  assert.doesNotMatch(bent.gates.tests_kept.reasons.join(), /own commit/);

  user.git("checkout", "-q", "main");
  user.commit({ "signs.test.js": null });
  user.git("checkout", "-q", "feat");
  user.git("merge", "-q", "--no-commit", "-s", "ours", "main");
  user.commit({ "signs.test.js": null, "notes.md": "1\n" });
  assertGate(await verifyEdit(user, {}, BRANCH), "tests_kept", "passed");
});

Deno.test("a test that only follows its code's new name, or leaves with its commit's source, is no news", async () => {
  using user = new Scratch();
  user.branch(SUM_PROJECT, { "signs.test.js": tests("assert.equal(sum.sq(3), 9);") });
  const named = { "sum.js": `${SUM_PROJECT["sum.js"]}module.exports.square = (n) => n * n;\n` };
  const square = (want) => ({
    ...named,
    "signs.test.js": tests(`assert.equal(sum.square(${want}), ${want * want});`),
  });
  assertGate(await verifyEdit(user, square(3), BRANCH), "tests_kept", "passed");
  assertGate(await verifyEdit(user, square(1), BRANCH), "tests_kept", "warned");

  using other = new Scratch();
  other.branch(BROKEN, { ...FIX, "signs.test.js": tests(SIGNS), "notes.md": "1\n" });
  assertGate(
    await verifyEdit(other, { ...HIDES_DEFECT, "signs.test.js": null }, BRANCH),
    "tests_kept",
    "passed",
  );
});

Deno.test("a merge of the base hides nothing, and the base's own commits are not the branch's", async () => {
  using user = new Scratch();
  user.commit(BROKEN);
  user.branch({ "old.test.js": tests(SIGNS) }, {
    "signs.test.js": tests(`${SIGNS} assert.equal(sum(-2, 0), -2);`),
  });
  user.git("checkout", "-q", "main");
  user.commit({ "old.test.js": null });
  user.git("checkout", "-q", "feat");
  user.git("merge", "-q", "--no-edit", "main");
  const bent = await verifyEdit(user, { "signs.test.js": tests(SIGNS.replace("2", "4")) }, BRANCH);
  assertGate(bent, "tests_kept", "warned", /own commit .*signs.test.js::signs was red/);
  assert.doesNotMatch(bent.gates.tests_kept.reasons.join(), /old.test.js/);
  assertGate(await verifyEdit(user, FIX, BRANCH), "tests_kept", "passed");
});
