import { existsSync, realpathSync } from "node:fs";
import { relative, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname ?? ".", "../..");

const QUICK = [
  "tests/unit",
  "tests/cli/review/review_test.ts",
  "tests/cli/verify/verify_test.ts",
];

export interface Options {
  build: boolean;
  strict: boolean;
  /** A full run leaves no tier out. */
  all: boolean;
  /** Files and folders, from the root. None means a full run. */
  paths: string[];
  /** For `deno test`. */
  flags: string[];
}

export function die(message: string): never {
  console.error(message);
  Deno.exit(1);
}

export function parseOptions(args: readonly string[]): Options {
  const options: Options = { build: true, strict: false, all: false, paths: [], flags: [] };
  const words = args.values();
  for (const word of words) {
    if (word === "--quick") options.paths.push(...QUICK);
    else if (word === "--no-build") options.build = false;
    else if (word === "--strict") options.strict = true;
    else if (word === "--all") options.all = true;
    else if (word === "--filter") {
      options.flags.push(word, words.next().value || die("--filter needs a pattern"));
    } else if (word.startsWith("-")) options.flags.push(word);
    else if (existsSync(word)) options.paths.push(relative(ROOT, realpathSync(word)) || ".");
    else die(`There is no test file or folder ${word}.`);
  }
  return options;
}
