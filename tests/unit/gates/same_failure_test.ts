import assert from "node:assert/strict";
import { isSameFailure } from "../../../lib/verify/reading/failures.ts";

const testify = (line, actual) =>
  `    a_test.go:${line}: \n\tError Trace:\t/p/a_test.go:${line}\n\tError:      \tNot equal: \n` +
  `\t            \texpected: 42\n\t            \tactual  : ${actual}\n\tTest:       \tTestA\n`;

/** Each writes a failure from the line that it is at, and the wrong value. */
const MESSAGES = {
  "a Rust doctest": (line, value) =>
    `Test executable failed (exit status: 101).\n\nstderr:\n\nthread 'main' panicked at src/lib.rs:${line}:1:\n` +
    `assertion \`left == right\` failed\n  left: ${value}\n right: 42`,
  "a Java object": (line, value) => `expected: <42> but was: <${value}> for demo.Cart@1e802ef${line}`,
  "a long Go example": (_, value) => `got:\na\nb\nc\nd\ne\n${value}\nwant:\na\nb\nc\nd\ne\n42`,
  "testify's second check": (line, value) => testify(line, 1) + testify(line + 1, value),
  "a doctest of Python 3.15": (_, value) =>
    `AssertionError: Failed example:\n    size(21)\nExpected:\n    42\nGot:\n    ${value}`,
  "a doctest of several lines": (line, value) =>
    `00${line}     >>> size(\n00${line + 1}     ...   21)\nExpected:\n    42\nGot:\n    ${value}\n\n` +
    `/p/a.py:${line}: DocTestFailure`,
};

for (const [name, message] of Object.entries(MESSAGES)) {
  Deno.test(`${name} fails in the same way at another line, and not with another value`, () => {
    assert.equal(isSameFailure(message(3, 22), message(7, 22)), true);
    assert.equal(isSameFailure(message(3, 22), message(3, 23)), false);
  });
}
