// Reviews by a scripted reviewer whose only job is to hand nox something to rerun.
import assert from "node:assert/strict";
import { replyWith } from "./scratch.ts";

/** Reviews main..feat with one finding for each named reproduction. `proofs` has the proof of each by that name. */
export async function replayAll(scratch, reproductions, { args = [], mutations, ...options } = {}) {
  const findings = Object.entries(reproductions).map(([title, reproduction], at) => ({
    title,
    file: `claim-${at}.txt`,
    reproduction: { files: [], expect: "boom", ...reproduction },
  }));
  const name = `claims${crypto.randomUUID().slice(0, 6)}`;
  scratch.replying(name, { ...replyWith(...findings), mutations });
  const result = await scratch.json(["review", "--harness", name, "main..feat", ...args], options);
  assert.equal(result.report.status, "ok", result.report.detail);
  return {
    ...result,
    proofs: Object.fromEntries(result.report.findings.map(({ title, proof }) => [title, proof])),
  };
}

export function assertProof(proof, status, detail) {
  assert.equal(proof?.status, status, JSON.stringify(proof));
  if (detail) assert.match(proof.detail, detail);
}

/** A reproduction that is one file, run by `program`. */
export function script(program, path, content, expect = "boom") {
  return { files: [{ path, content }], command: `${program} ${path}`, expect };
}

export async function mustRun(scratch, argv, options) {
  const { code, stdout, stderr } = await scratch.start(argv, options).done;
  assert.equal(code, 0, `${argv.join(" ")}: ${stdout}${stderr}`);
  return stdout.trim();
}
