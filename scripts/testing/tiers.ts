// Slow tests of a narrow subject are part of a full run only when that subject has changed since they last passed.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const HEAVY_TIER = "tests/toolchains";

export interface Tier {
  /** Its tests, as files or folders. */
  paths: string[];
  /** What they test. */
  watched: string[];
  /** The file that holds the fingerprint of both, as they last passed. */
  record: string;
}

export const HEAVY: Tier = {
  paths: [HEAVY_TIER],
  watched: ["lib/checks"],
  record: `${HEAVY_TIER}/last-passed`,
};

export const TIERS: readonly Tier[] = [HEAVY, {
  // Each of the five agent CLIs still runs in other tests of every full run.
  paths: ["gemini", "opencode", "copilot", "default_hosts", "own_settings", "compaction"].map((name) =>
    `tests/contract/${name}_test.ts`
  ),
  watched: [
    ...["adapters", "sandbox", "lib/turn", "lib/process", "lib/config", "lib/workspace"],
    ...["tests/contract/harness_contract.ts", "tests/support/harnesses", "tests/tools/package-lock.json"],
  ],
  record: "tests/contract/last-passed",
}, {
  paths: ["tests/cli/release_test.ts"],
  watched: [
    "scripts/build",
    "scripts/release",
    "scripts/install.sh",
    "scripts/support",
    "main.ts",
    "deno.json",
    "deno.lock",
  ],
  record: "tests/cli/last-passed",
}];

/** The files that these paths name or hold. */
export function filesIn(paths: readonly string[]): string[] {
  const below = (path: string): string[] =>
    statSync(path).isDirectory()
      ? readdirSync(path, { recursive: true, encoding: "utf8" }).map((name) => join(path, name))
      : [path];
  return [...new Set(paths.flatMap(below))].filter((path) => statSync(path).isFile()).sort();
}

/** Looks at the files now, so that an edit made while the tests run is not recorded as having passed. */
export function standingOf({ paths, watched, record }: Tier): { isDue: boolean; recordPass(): void } {
  const hash = createHash("sha256");
  for (const path of filesIn([...paths, ...watched]).filter((path) => path !== record)) {
    hash.update(`${path}\0`).update(readFileSync(path)).update("\0");
  }
  const now = `${hash.digest("hex")}\n`;
  return {
    isDue: !existsSync(record) || readFileSync(record, "utf8") !== now,
    recordPass: () => writeFileSync(record, now),
  };
}
