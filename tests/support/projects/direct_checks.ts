// Calls runChecks in this process, with the real sandbox, since no command line says which tests to run.
import { detectChecks } from "../../../lib/checks/detect_checks.ts";
import { runChecks } from "../../../lib/checks/run_checks.ts";
import { openContext } from "../../../lib/app/open_context.ts";
import { openSandbox } from "../../../sandbox/open_sandbox.ts";
import { NOX } from "../scratch.ts";

/** `run(options, command)` runs the tests of HEAD. Its result also has the ids that `ran`, and the number of `starts`. */
export async function directChecks(scratch, flags = {}) {
  const host = { env: scratch.env, signal: new AbortController().signal, self: [NOX], progress() {} };
  const context = await openContext(
    { harnesses: [], host, openSandbox, repoPath: () => scratch.repo },
    flags,
  );
  let starts = 0;
  const sandbox = { ...context.sandbox, run: (...job) => (starts++, context.sandbox.run(...job)) };
  return {
    async run(options = {}, command = undefined) {
      starts = 0;
      const tree = scratch.git("rev-parse", "HEAD^{tree}");
      const test = command ?? (await detectChecks(context, tree)).test;
      const { tests } = await runChecks(
        { ...context, sandbox },
        tree,
        { setup: null, lint: null, test },
        options,
      );
      const ran = tests.tests?.filter(({ status }) => status !== "skipped").map(({ id }) => id).sort();
      return { ...tests, ran, starts, toString: () => JSON.stringify(tests, null, 1) };
    },
    [Symbol.asyncDispose]: context[Symbol.asyncDispose],
  };
}
