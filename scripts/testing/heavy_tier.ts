// The tests of heavy toolchains are part of a full run only when what they test has changed since they last passed.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const HEAVY_TIER = "tests/toolchains";
const RECORD = `${HEAVY_TIER}/last-passed`;
const WATCHED = ["lib/checks", HEAVY_TIER];

function fingerprint(): string {
  const paths = WATCHED.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name))
  );
  const hash = createHash("sha256");
  for (const path of paths.filter((path) => path !== RECORD && statSync(path).isFile()).sort()) {
    hash.update(`${path}\0`).update(readFileSync(path)).update("\0");
  }
  return `${hash.digest("hex")}\n`;
}

/** Looks at the files now, so that an edit made while the tests run is not recorded as having passed. */
export function heavyTier(): { isDue: boolean; recordPass(): void } {
  const now = fingerprint();
  const isDue = !statSync(RECORD, { throwIfNoEntry: false }) || readFileSync(RECORD, "utf8") !== now;
  return { isDue, recordPass: () => writeFileSync(RECORD, now) };
}
