// A proof holds on to its defect through the everyday rewriting of branches and files.
import assert from "node:assert/strict";
import { assertWarns } from "../../support/inspecting.ts";
import { APPROVE, replyWith, Scratch } from "../../support/scratch.ts";

const LINE = "  echo $(($1 - $2))";
const add = (line = LINE, guard = "") => `add() {\n${guard}${line}\n}\n`;
const GOOD = add("  echo $(($1 + $2))");
const GUARDED = add(LINE, '  set -- "$1" $((0 - $2))\n');

function claimOn(file, command = "sh repro.sh") {
  const content = `. ./${file}\n[ "$(add 2 2)" = 4 ] || { echo "wrong sum"; exit 1; }\n`;
  const reproduction = { files: [{ path: "repro.sh", content }], command, expect: "wrong sum" };
  return { title: "add subtracts", file, line_start: 2, quote: LINE.trim(), reproduction };
}

/** `review` reports the claim the first time, and nothing later. */
function reviewed(user, claim = claimOn("add.sh")) {
  const say = user.replying("stub", replyWith(claim));
  return async (...args) => {
    const flags = ["--harness", "stub", "--fail-on", "proven", "--no-second-try"];
    const result = await user.json(["review", ...flags, ...args.length > 0 ? args : ["--base", "main"]]);
    say(APPROVE);
    return result;
  };
}

Deno.test("a fix that only adds a line closes a proof only where that line is", async () => {
  using user = new Scratch();
  user.branch({ "add.sh": GOOD }, { "add.sh": add() });
  const review = reviewed(user);
  assert.equal((await review()).code, 4);
  user.git("checkout", "-q", "-b", "child");
  user.commit({ "add.sh": GUARDED });
  assert.equal((await review()).code, 0);
  user.git("checkout", "-q", "feat");
  assert.equal((await review()).code, 4, "the branch beneath lacks the fix");

  user.commit({ "add.sh": GUARDED });
  assert.equal((await review()).code, 0);
  user.commit({ "notes.txt": "1\n" });
  assert.doesNotMatch((await review()).report.warnings.join(), /proven in review/);
  user.commit({ "add.sh": add(LINE, "  : it subtracts on purpose now\n") });
  assert.equal((await review()).code, 0, "the fix gave way to other code");
  user.commit({ "add.sh": add() });
  assert.equal((await user.nox(["findings", "recheck"])).code, 4, "the fix was taken back");
});

for (
  const [what, before, after] of [
    ["a branch that was renamed", [], ["branch", "-m", "other"]],
    ["a detached HEAD", ["checkout", "-q", "--detach"], []],
  ]
) {
  Deno.test(`a half fix that is amended into ${what} still fails`, async () => {
    using user = new Scratch();
    user.branch({ "add.sh": GOOD }, { "add.sh": add() });
    if (before.length > 0) user.git(...before);
    const review = reviewed(user);
    await review();
    if (after.length > 0) user.git(...after);
    user.write({ "add.sh": add("  echo $(($1))") });
    user.git("commit", "-qa", "--amend", "--no-edit");
    assert.equal((await review()).code, 4);
    user.git("checkout", "-q", "--detach", "main");
    user.commit({ "add.sh": add("  echo $(($2))") });
    assert.equal((await review()).code, 0, "other work");
  });
}

Deno.test("a file that is renamed before it was committed does not shed its proof", async () => {
  using user = new Scratch();
  user.commit({ "a.txt": "1\n" });
  user.write({ "add.sh": add() });
  const review = reviewed(user);
  assert.equal((await review("wip")).code, 4);
  user.write({ "add.sh": null, "sum.sh": add() });
  const result = await review("wip");
  assert.equal(result.code, 3);
  assertWarns(result, /its line is now in sum.sh/);
});

Deno.test("a defect in a moved file is compared with the file as it was", async () => {
  const padded = (text) => text + "# The same on both sides.\n".repeat(9);
  for (
    const [old, path, status] of [[add(), "sum.sh", "also-on-base"], [add(), "lib/sum.sh", "new-code"], [
      GOOD,
      "lib/sum.sh",
      "regression",
    ], ["", "sum.sh", "new-code"]]
  ) {
    using user = new Scratch();
    user.branch({ "add.sh": padded(old) }, { "add.sh": null, [path]: padded(add()) });
    const claim = claimOn(path);
    claim.reproduction.files[0].content = claim.reproduction.files[0].content.replace(
      "\n",
      "\ntype add || exit 2\n",
    );
    assert.equal((await reviewed(user, claim)()).report.findings[0].proof.status, status);
  }
});

Deno.test("a base on which no test ran has not passed", async () => {
  using user = new Scratch();
  const test = (name, body) => `require("node:test")("${name}", () => { ${body} });\n`;
  const old = test("old", "");
  user.branch({ "a.test.js": old }, { "a.test.js": old + test("sums", 'throw new Error("wrong " + "sum")') });
  const claim = claimOn("a.test.js", "node --test --test-name-pattern=sums a.test.js");
  claim.reproduction.files = [];
  const { proof } = (await reviewed(user, claim)()).report.findings[0];
  assert.deepEqual([proof.status, proof.detail], ["new-code", "on the base it ran no test"]);
});

Deno.test("a proof that one review found on its base too is not called unsettled", async () => {
  using user = new Scratch();
  user.branch({ "add.sh": GOOD }, { "add.sh": add() });
  const review = reviewed(user);
  await review();
  user.write({ "notes.txt": "1\n" });
  await review("wip");
  user.commit();
  user.commit({ "add.sh": `${GOOD}# Mended.\n` });
  assert.doesNotMatch(
    (await review("--base", "main", "--since-last")).report.warnings.join(),
    /no proof to replay/,
  );
});

Deno.test("a branch that once had the name of another does not close its proof", async () => {
  using user = new Scratch();
  user.branch({ "add.sh": GOOD }, { "notes.txt": "1\n" });
  user.git("branch", "-m", "docs");
  user.git("checkout", "-q", "-b", "feat", "main");
  user.commit({ "add.sh": add() });
  const review = reviewed(user);
  await review();
  user.git("checkout", "-q", "docs");
  assert.doesNotMatch((await review()).report.warnings.join(), /now passes/);
});

Deno.test("a deleted file has not moved into one that had such a line all along", async () => {
  using user = new Scratch();
  user.branch({ "a.txt": "1\n" }, { "add.sh": add(), "sub.sh": `sub() {\n${LINE}\n}\n` });
  const review = reviewed(user);
  await review();
  user.commit({ "add.sh": null });
  assert.equal((await review()).code, 0);
});
