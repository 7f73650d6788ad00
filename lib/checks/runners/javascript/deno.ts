import { junitTests } from "../../reports/junit_tests.ts";
import { lcovIn } from "../../reports/lcov.ts";
import { type Request, required, type Runner } from "../runner.ts";
import { dropping, oneOf, wantedNames, wantedPaths, words } from "../selection.ts";
import { JAVASCRIPT } from "./ecosystem.ts";

const TEST_FILE = /(?:^|[/._])test\.[cm]?[jt]sx?$|(?:^|\/)__tests__\//;
const SECTIONS = /^(?:tasks\.test.*|test|exclude)$/s;

/** The filter sees only a test's own name and not its steps, and ` > ` may be part of that name. */
function narrowed({ only, root }: Request): string {
  if (only === undefined) return "";
  if (only.length === 0) return "exit 0";
  const tops = wantedNames(only)?.flatMap((name) =>
    name.split(" > ").map((_, last, parts) => parts.slice(0, last + 1).join(" > "))
  );
  const byFile = `operands=
  for word; do case $word in --) operands=1 ;; -*) ;; *) operands=1 ;; esac; done
  [ "$operands" ] || set -- "$@" ${words(wantedPaths(only, root))}`;
  return `${only.every(({ file }) => TEST_FILE.test(file)) ? byFile : ""}
  ${tops ? `has --filter "$@" || set -- ${words([`--filter=/${oneOf(tops)}/`])} "$@"` : ""}`;
}

function script(request: Request): string {
  return `
if [ "$1" = test ] && ! has --no-run "$@" && ! has --help "$@"; then
  shift
  ${narrowed(request)}
  begin deno
  ${dropping("--fail-fast | --fail-fast=*")}
  ${request.bail ? 'set -- --fail-fast=1 "$@"' : ""}
  ${request.coverage ? 'has --coverage "$@" || set -- --coverage="$out/coverage" "$@"' : ""}
  own=$(value --junit-path "$@") && then_copy "$own" "$out/junit.xml" "$real" test "$@"
  exec "$real" test --junit-path="$out/junit.xml" "$@"
fi`;
}

export const DENO: Runner = {
  name: "deno",
  ecosystem: JAVASCRIPT,
  detect: (files) => files.has("deno.json") || files.has("deno.jsonc") ? "deno test --allow-all" : undefined,
  sections: { "deno.json": SECTIONS, "deno.jsonc": SECTIONS },
  hooks: (request) => ({ standIns: { deno: script(request) } }),
  tests: async (invocation) => junitTests(await required(invocation, "junit.xml"), invocation.locate),
  coverage: lcovIn("coverage/lcov.info"),
};
