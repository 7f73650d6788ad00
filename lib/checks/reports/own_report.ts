import * as z from "zod";
import { escapeName } from "../../core/plain_text.ts";
import { cleanMessage, type TestReport, testResult, withStack } from "../results.ts";
import { type Invocation, required } from "../runners/runner.ts";
import { parseReport } from "./report_json.ts";

const reportSchema = z.object({
  tests: z.array(z.object({
    file: z.string(),
    name: z.string(),
    status: z.enum(["passed", "failed", "skipped"]),
    message: z.string().default(""),
    stack: z.string().default(""),
    rows: z.array(z.tuple([z.string(), z.string()])).optional(),
    flaky: z.boolean().default(false),
  })),
  loadErrors: z.array(z.object({ file: z.string(), message: z.string() })).default([]),
  /** Modules that came from an installed copy of the project, by their paths within it. */
  installed: z.array(z.string()).default([]),
});

/** Reads the `tests.json` that a hook of nox's writes from inside a runner, once the runner has finished. */
export async function ownReport(invocation: Invocation): Promise<TestReport> {
  const { tests, loadErrors, installed } = parseReport(
    await required(invocation, "tests.json"),
    reportSchema,
  );
  const place = (file: string): string => invocation.locate(file) ?? file;
  const stale = installed.flatMap((path) => invocation.files.endingWith(path))[0];
  return {
    environment: stale &&
      `the tests imported an installed copy of ${
          escapeName(stale)
        } and not the checkout's; reinstall the project ` +
        "as editable, or put its folder on PYTHONPATH in `test` under [checks] in nox.toml",
    tests: tests.map(({ file, name, status, message, stack, rows, flaky }) => ({
      ...withStack(testResult(place(file), name, status, message, flaky), stack),
      ...rows &&
        { rows: rows.map(([label, said]) => ({ label: cleanMessage(label), message: cleanMessage(said) })) },
    })),
    loadErrors: loadErrors.map(({ file, message }) => ({ file: place(file), message })),
  };
}

export async function ownReportIfBegun(invocation: Invocation): Promise<TestReport | undefined> {
  return invocation.hasBegun ? await ownReport(invocation) : undefined;
}
