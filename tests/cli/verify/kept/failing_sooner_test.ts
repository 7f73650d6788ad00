// A red test that fails in the same words as on the base, at another of its assertions.
import { MORE } from "../../../support/projects/more_runners.ts";
import { assertGate, calculator, PROJECTS, verifyEdit } from "../../../support/projects/projects.ts";

for (const runner of ["node:test", "jest", "unittest", "rspec", "minitest", "test-unit"]) {
  Deno.test(`${runner}: a red test is worse if an assertion that held now fails, and not if it gets further`, async () => {
    const kind = PROJECTS[runner] ?? MORE[runner];
    const once = kind.tests({ name: "add", example: [1, 2, 3] }, "sub")[kind.testPath];
    const twice = once.replace(/.*add\(1, 2\).*\n/, (line) => line + line.replace("1, 2", "2, 1"));
    const [failsLate, failsEarly] = ["a", "b"].map((name) => kind.source(`add: 2 * ${name} + 1`, "sub"));
    using scratch = calculator(kind, { ...failsLate, [kind.testPath]: twice });
    assertGate(
      await verifyEdit(scratch, failsEarly),
      "tests",
      "failed",
      /add failed, and not as on the base/,
    );
    scratch.commit(failsEarly);
    assertGate(await verifyEdit(scratch, failsLate), "tests", "warned", /add failed/);
  });
}

Deno.test("an old failure stays old where its test follows a rename, and says why it counts where it is edited", async () => {
  const { source, tests, testPath } = PROJECTS.pytest;
  const red = (name) => tests({ name, title: "add", example: [2, 3, 5] }, "sub");
  const edited = { [testPath]: red("add")[testPath].replace("== 5", "== 5\n    print()") };
  const raising = (name) => source(`${name}: int("x")`, "sub");
  using scratch = calculator("pytest", { ...raising("add"), ...red("add") });
  const renamed = await verifyEdit(scratch, { ...raising("plus"), ...red("plus") });
  assertGate(renamed, "tests", "warned", /as on the base/);
  assertGate(
    await verifyEdit(scratch, edited),
    "tests",
    "failed",
    /counts where the change edits its test/,
  );
});
