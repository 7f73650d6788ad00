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
