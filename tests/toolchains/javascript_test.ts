import { assertGate, calculator, manifest, verifyEdit } from "../support/projects/projects.ts";
import { MORE } from "../support/projects/more_runners.ts";
import { runnerContract } from "../support/projects/runner_contract.ts";

const scripted = (script) => ({ "package.json": manifest(script, { type: "module" }) });

runnerContract("tap", { picks: false });
runnerContract("mocha", { label: "mocha under c8", files: scripted("c8 --check-coverage --lines=30 mocha") });
runnerContract("mocha", {
  label: "mocha in parallel",
  files: scripted("mocha --parallel --jobs=2"),
  picks: false,
});

Deno.test("a mocha whose tests have no titlePath, as before version 4, is read test by test", async () => {
  using scratch = calculator(MORE.mocha, {
    ...scripted("mocha --reporter dot --require ./old.cjs"),
    "old.cjs":
      'Object.assign(require("mocha").Runnable.prototype, { titlePath: undefined, fullTitle: () => "" });\n',
  });
  assertGate(
    await verifyEdit(scratch, { "README.md": "A calculator.\n" }),
    "tests",
    "passed",
    /2 passed with mocha/,
  );
});
