import { type LoadError, type TestReport, testResult, withStack } from "../results.ts";
import { type Invocation, required } from "../runners/runner.ts";
import { parseJunit } from "./junit.ts";

const FILE = /^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$/;
const RESULT = /^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$/;
const CAUSE = /^(?:error: |(?=\w*Error: ))/;
const UNHANDLED = "# Unhandled error between tests";
const RULE = /^-{20,}$/;

interface Printed {
  /** By a test's id. */
  messages: Map<string, string>;
  loadErrors: LoadError[];
}

/** Older versions print why a test failed and which file did not load, and leave both out of their report. */
export async function bunReport(invocation: Invocation): Promise<TestReport> {
  const { read, passed } = invocation;
  const place = (file: string): string => invocation.locate(file) ?? file;
  const { messages, loadErrors } = printedIn(passed ? "" : await read("printed") ?? "", place);
  // With no test to report, they write none.
  if (loadErrors.length > 0 && await read("junit.xml") === undefined) return { tests: [], loadErrors };
  const tests = parseJunit(await required(invocation, "junit.xml")).flatMap((found) => {
    const [file, name] = [place(found.file), [...found.suites.slice(1), found.name].join(" > ")];
    if (name === "(unhandled error)" && loadErrors.some((error) => error.file === file)) return [];
    const message = messages.get(`${file}::${name}`) || found.message;
    return withStack(testResult(file, name, found.status, message, found.wasRetried), message);
  });
  return { tests, loadErrors };
}

function printedIn(output: string, place: (file: string) => string): Printed {
  const printed: Printed = { messages: new Map(), loadErrors: [] };
  let file = "";
  let lines: string[] = [];
  const take = (): string => {
    const start = lines.findLastIndex((line, at) => CAUSE.test(line) && /^\s*\^$/.test(lines[at - 1] ?? ""));
    const from = start === -1 ? lines.findIndex((line) => CAUSE.test(line)) : start;
    const message = from === -1 ? "" : lines.slice(from).join("\n").replace(CAUSE, "");
    lines = [];
    return message;
  };
  for (const line of output.split("\n")) {
    const [header, [, status, name]] = [FILE.exec(line)?.[1], RESULT.exec(line) ?? []];
    if (header && lines.at(-1) === "") {
      [file, lines] = [place(header), []];
    } else if (status) {
      // The failures are listed once more at the end.
      const [id, message] = [`${file}::${name}`, take()];
      if (status === "fail" && message !== "") printed.messages.set(id, message);
    } else if (RULE.test(line) && lines.includes(UNHANDLED) && lines.at(-1) !== UNHANDLED) {
      printed.loadErrors.push({ file, message: take() });
    } else lines.push(line);
  }
  return printed;
}
