// Reviewers that report what they were given, for tests of what reaches a reviewer.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";

/** Configures a harness that approves, with the output of `shell` as its summary. The prompt is on its stdin. */
export function inspecting(scratch, name, shell, toml = "") {
  const reply =
    `printf '{"verdict":"approve","findings":[],"summary":"x%s"}' "$( (${shell}\n) 2>&1 | base64 -w0)"`;
  return scratch.harness(name, reply, toml);
}

export function seenBy(run) {
  assert.equal(run.status, "ok", run.detail);
  return Buffer.from(run.summary.slice(1), "base64").toString("utf8");
}

/** Reviews with a new inspecting harness. `seen` is its output, and `all` has that of every run. */
export async function inspect(scratch, shell, args = [], options = {}) {
  const name = `probe${crypto.randomUUID().slice(0, 6)}`;
  inspecting(scratch, name, shell);
  const result = await scratch.json(["review", "--harness", name, ...args], options);
  assert.equal(result.report.status, "ok", result.report.detail);
  const all = result.report.runs.map(seenBy);
  return { ...result, all, seen: all[0] };
}

/** Asserts that a review was refused for this reason, with a detail that matches. */
export function assertRefused({ code, report }, reason, detail) {
  assert.deepEqual(
    [code, report.status, report.reason, report.verdict],
    [1, "error", reason, null],
    report.detail,
  );
  assert.match(report.detail, detail);
}

export function assertWarns({ report }, pattern) {
  assert.match(report.warnings.join("\n"), pattern);
}
