import assert from "node:assert/strict";
import { join } from "node:path";
import { findProgram } from "../../lib/process/find_program.ts";
import { NOX, Scratch } from "../../tests/support/scratch.ts";
import { type Benchmark, median } from "./benchmark.ts";

const MIB = 1024 ** 2;
const FILE_MIB = 3;
const COUNTING_REVIEWER = `printf '{"verdict":"approve","summary":"read %s bytes","findings":[]}' "$(wc -c)"`;

export const largeDiff: Benchmark = {
  name: "large-diff",
  about: "peak memory for reviewing a diff of 90 MiB, against its size",
  rounds: 3,
  async measure({ rounds }) {
    const { bytes, seconds, report } = await reviewDiff(90, rounds);
    assert.ok(
      Number(/read (\d+) bytes/.exec(report.summary)?.[1]) >= 90 * MIB,
      report.detail ?? report.summary,
    );
    const detail = `peak ${(bytes / MIB).toFixed(0)} MiB, in ${seconds.toFixed(1)} s`;
    return { value: bytes / (90 * MIB), unit: "x", limit: 3, detail };
  },
};

export const hugeDiff: Benchmark = {
  name: "huge-diff",
  about: "peak memory for refusing a diff of 900 MiB",
  rounds: 3,
  async measure({ rounds }) {
    const { bytes, seconds, report } = await reviewDiff(900, rounds);
    assert.match(report.detail ?? "", /max_prompt_bytes/);
    return { value: bytes / 1e6, unit: "MB", limit: 300, detail: `refused in ${seconds.toFixed(1)} s` };
  },
};

interface Measured {
  /** The largest resident set of nox or of any process that it waited for, git included. */
  bytes: number;
  seconds: number;
  report: { summary: string; detail: string | null };
}

async function reviewDiff(mebibytes: number, rounds: number): Promise<Measured> {
  const time = findProgram("time", Deno.env.get("PATH"));
  assert.ok(time, "Measuring memory needs GNU time: sudo apt install time");
  using scratch = new Scratch();
  scratch.harness("counting", COUNTING_REVIEWER);
  scratch.commit({ "README": "base\n" });
  const text = Array.from({ length: FILE_MIB * MIB / 128 }, (_, row) => `${row}`.padEnd(127, " data") + "\n")
    .join("");
  for (let file = 0; file < mebibytes / FILE_MIB; file++) {
    scratch.write({ [`data/${file}.txt`]: `${file}\n${text}` });
  }
  scratch.commit();

  const usage = join(scratch.dir, "usage");
  const argv = [
    time,
    "-q",
    "-o",
    usage,
    "-f",
    "%M %e",
    NOX,
    "review",
    "HEAD",
    "--sandbox",
    "--json",
    "--harness",
    "counting",
  ];
  const results: Measured[] = [];
  while (results.length < rounds) {
    const { stdout } = await scratch.start(argv).done;
    const [kibibytes = NaN, seconds = NaN] = Deno.readTextFileSync(usage).split(" ").map(Number);
    results.push({ bytes: kibibytes * 1024, seconds, report: JSON.parse(stdout) });
  }
  const [bytes, seconds] = [
    median(results.map(({ bytes }) => bytes)),
    median(results.map(({ seconds }) => seconds)),
  ];
  return { ...results[0]!, bytes, seconds };
}
