import * as z from "zod";
import { shellQuote } from "../../../core/wording.ts";
import type { TreeFiles } from "../../tree_files.ts";
import type { BuildCache, Ecosystem, Request } from "../runner.ts";
import { literal, wantedNames, wantedPaths, words } from "../selection.ts";

export const JEST_CACHE: BuildCache = { in: "home", path: ".cache/jest", mark: "nox", isMinor: true };

export const JAVASCRIPT: Ecosystem = {
  files: /\.(?:[cm]?[jt]sx?|coffee|vue|svelte)$/,
  manifests: /^(?:package\.json|deno\.jsonc?)$/,
  // A script of package.json always stands for its JavaScript.
  testedBy: () => true,
  output: /(?:^|\/)(?:coverage\/|deno\.lock$)/,
  buildCache: JEST_CACHE,
};

const names = z.record(z.string(), z.unknown()).optional();
const manifestSchema = z.object({ dependencies: names, devDependencies: names });

/** Whether the project depends on a runner, or has its `NAME.config.*`. */
export async function uses(files: TreeFiles, runner: string): Promise<boolean> {
  const { data } = manifestSchema.safeParse(await files.manifest("package.json"));
  return runner in { ...data?.dependencies, ...data?.devDependencies } ||
    files.topPaths.some((path) => path.startsWith(`${runner}.config.`));
}

/**
 * The stand-in for `node` that runs `script` when node starts a file which matches a `case` pattern. Runners are
 * known in this way because npm puts node_modules/.bin first on PATH.
 */
export function onStartOf(pattern: string, script: string): Record<"node", string> {
  return {
    node: `
for started; do
  case $started in ${pattern}) ;; -*) continue ;; *) break ;; esac
  for option in --version --help -h --listTests --showConfig --clearCache; do has $option "$@" && break 2; done
${script}
  break
done`,
  };
}

/**
 * Shell for a c8 or nyc around the runner. Its coverage serves where the runner has none. A few tests never meet
 * its threshold, and that must not end the command.
 */
export function coverageWrapper({ only, coverage }: Request): string {
  const report = `measured=$NOX_REPORTS/wrapped && rm -rf "$measured"
  set -- "$1" "$NOX_REPORTS"/*/lcov.info
  case $1 in *c8 | *c8.js) raw=--temp-directory=coverage/tmp ;; *) raw= ;; esac
  [ -f "$2" ] || "$real" "$1" report $raw --reporter=lcovonly --report-dir="$measured" >/dev/null 2>&1
  [ -s "$measured/lcov.info" ] && cat "$measured/lcov.info" >>"$NOX_LCOV"`;
  return `case $1 in */c8 | */c8.js | */nyc | */nyc.js)
  "$real" "$@"
  status=$?
  ${coverage ? report : ""}
  exit ${only ? "0" : "$status"} ;;
esac`;
}

/** Shell that names the wanted files. They would add to those that the command names, so then they are not given. */
export function onlyFiles({ only, root }: Request, verbs = '""'): string {
  if (only === undefined) return "";
  if (only.length === 0) return "exit 0";
  return `names_files() { shift; case $1 in ${verbs}) [ $# = 0 ] || shift ;; esac; has_operand "$@"; }
  names_files "$@" || set -- "$@" ${words(wantedPaths(only, root))}`;
}

/** Shell that adds jest's, vitest's or Bun's filter of names. They join suites with a space, or with ` > `. */
export function namePattern({ only }: Request, flag = "--testNamePattern"): string {
  const patterns = wantedNames(only)?.map((name) => literal(name).replaceAll(" > ", " (> )?"));
  if (patterns === undefined) return "";
  const option = shellQuote(`${flag}=(${patterns.join("|")})\\s*$`);
  return `has -t "$@" || has ${flag} "$@" || set -- "$@" ${option}`;
}
