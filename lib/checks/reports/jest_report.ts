import * as z from "zod";
import { type TestReport, type TestResult, testResult } from "../results.ts";
import { type Invocation, required } from "../runners/runner.ts";
import { parseReport } from "./report_json.ts";

const reportSchema = z.object({
  testResults: z.array(z.object({
    name: z.string(),
    status: z.string(),
    message: z.string().nullish(),
    assertionResults: z.array(z.object({
      ancestorTitles: z.array(z.string()),
      title: z.string(),
      status: z.string(),
      failureMessages: z.array(z.string().nullable()).nullish(),
      invocations: z.number().nullish(),
    })),
  })),
});

/** Reads the `tests.json` of jest, whose format vitest also writes. */
export async function jestReport(invocation: Invocation): Promise<TestReport> {
  const report: TestReport = { tests: [], loadErrors: [] };
  const { testResults } = parseReport(await required(invocation, "tests.json"), reportSchema);
  for (const suite of testResults) {
    const file = invocation.locate(suite.name) ?? suite.name;
    for (const { ancestorTitles, title, status, failureMessages, invocations } of suite.assertionResults) {
      const name = [...ancestorTitles.filter(Boolean), title].join(" > ");
      const outcome = status === "passed" || status === "failed" ? status : "skipped";
      // jest counts the tries, and vitest keeps the failures of the earlier ones.
      const wasRetried = (invocations ?? 1) > 1 || Boolean(failureMessages?.length);
      // vitest reports only the stack that it kept for a time-out.
      const message = failureMessages?.join("\n").replace(
        /^Error: STACK_TRACE_ERROR$/gm,
        "Error: it timed out",
      );
      report.tests.push(testResult(file, name, outcome, message, wasRetried));
    }
    if (suite.status === "failed" && !suite.assertionResults.some(({ status }) => status === "failed")) {
      report.loadErrors.push({ file, message: suite.message ?? "" });
    }
  }
  const isShared = new Set(testResults.map(({ name }) => name)).size < testResults.length;
  return isShared ? { ...report, tests: inSteadyOrder(report.tests) } : report;
}

/** Several projects may run one file, and end in any order. Results of one name are told apart only by their places. */
function inSteadyOrder(tests: readonly TestResult[]): TestResult[] {
  const rank = ({ status }: TestResult): number => ["passed", "failed", "skipped"].indexOf(status);
  return [...Map.groupBy(tests, ({ id }) => id).values()].flatMap((same) =>
    same.sort((a, b) => rank(a) - rank(b))
  );
}
