// Green tests that follow a change of the code's output, and ask for less than they did.
import assert from "node:assert/strict";
import { assertGate, calculator, verifyEdit } from "../../../support/projects/projects.ts";

const fencing = (text) => ({
  "fence.go": `package calc\n\nfunc fence(image string) string {\n\treturn ${text}\n}\n`,
});
const testing = (body) => ({
  "fence_test.go":
    `package calc\n\nimport (\n\t"os"\n\t"strings"\n\t"testing"\n)\n\nvar _ = os.Args\n\nfunc TestFence(t *testing.T) {\n${body}}\n`,
});
const holds = (text) => `\tif !strings.Contains(fence("a"), "${text}") {\n\t\tt.Fatal("want it")\n\t}\n`;
const FENCED = fencing('"output-image ![" + image');

Deno.test("a test may stop asking for a hyphenated name that leaves the source", async () => {
  using scratch = calculator("go", { ...FENCED, ...testing(holds("output-image")) });
  const judge = (unused) =>
    verifyEdit(scratch, { ...fencing(`"![" + image + "${unused}"[:0]`), ...testing(holds("![")) });
  assertGate(await judge("output"), "tests_kept", "warned");
  assertGate(await judge("output-image"), "tests_kept", "failed", /no longer asked for/);
});

Deno.test("an edit of a Go test's set-up is not quoted as what it asserts", async () => {
  const setting = (value) => `\tif err := os.Setenv("A", "${value}"); err != nil {\n\t\tt.Fatal(err)\n\t}\n`;
  using scratch = calculator("go", { ...FENCED, ...testing(setting("a") + holds("![a")) });
  const result = await verifyEdit(scratch, {
    ...fencing('"output-image <" + image'),
    ...testing(`${setting("b")}\tif !strings.HasSuffix(fence("b"), "<b") {\n\t\tt.Fatal("want it")\n\t}\n`),
  });
  assertGate(result, "tests_kept", "warned", /HasSuffix/);
  assert.doesNotMatch(result.gates.tests_kept.reasons.join(), /Setenv/);
});

Deno.test("a test may stop asking for a whole string that leaves the source, though its words stay", async () => {
  const listing = (...tools) => fencing(["image", ...tools.map((tool) => `"${tool}"`)].join(" + "));
  using scratch = calculator("go", {
    ...listing("git(log)", "log.git"),
    ...testing(holds("git(log)") + holds("a")),
  });
  const judge = (source) => verifyEdit(scratch, { ...source, ...testing(holds("a")) });
  assertGate(await judge(listing("log.git")), "tests_kept", "warned");
  assertGate(await judge(fencing('image + "git(log)"[:0] + "log.git"')), "tests_kept", "failed");
});
