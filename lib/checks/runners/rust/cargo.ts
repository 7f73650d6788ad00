import { lcovIn } from "../../reports/lcov.ts";
import { type TestReport, testResult } from "../../results.ts";
import type { Invocation, Request, Runner } from "../runner.ts";
import { dropping, wantedFiles, wantedNames, words } from "../selection.ts";
import { compileErrors, COVERAGE_HINT, recorded, RUST } from "./ecosystem.ts";

const TARGET_OPTIONS =
  "--lib --bin --bins --test --tests --example --examples --bench --benches --all-targets --doc";

/** The options that build just this file's tests, where its path tells. */
function targetFor(file: string): string[] | undefined {
  const [, flat, folder] = /(?:^|\/)tests\/(?:([^/]+)\.rs|([^/]+)\/main\.rs)$/.exec(file) ?? [];
  if (flat ?? folder) return [`--test=${flat ?? folder}`];
  return /(?:^|\/)src\/lib\.rs$/.test(file) ? ["--lib"] : undefined;
}

/** A filter matches any name that holds it. Documentation tests have no option beside others, and no fixed name. */
function narrowed({ only }: Request): string {
  if (only === undefined) return "";
  if (only.length === 0) return "exit 0";
  const mayBeDoc = only.some(({ file, name }) =>
    name === undefined ? !/(?:^|\/)tests\//.test(file) : /^doc(?: |$)/.test(name)
  );
  if (mayBeDoc) return "";
  const targets = wantedFiles(only).map(targetFor);
  const names = wantedNames(only);
  const byTarget = `chosen=
  for option in ${TARGET_OPTIONS}; do has $option "$@" && chosen=1; done
  [ "$chosen" ] || set -- ${words([...new Set(targets.flatMap((options) => options ?? []))])} "$@"`;
  const byName = `has -- "$@" || set -- "$@" --\n  set -- "$@" ${words(names ?? [])}`;
  return `${targets.every(Boolean) ? byTarget : ""}
  ${names?.every((name) => !name.startsWith("-")) ? byName : ""}`;
}

/** The options that are dropped only change what is printed, and would hide the results. */
function script(request: Request): string {
  return `
toolchain=
case "$1 $2" in +*" test") toolchain=$1 && shift ;; esac
if [ "$1" = test ] && ! has --no-run "$@"; then
  shift
  ${narrowed(request)}
  begin cargo
  ${dropping("-q | --quiet | --nocapture | --no-capture | --format=terse | --no-fail-fast")}
  set -- $toolchain test ${request.bail ? "" : "--no-fail-fast"} "$@"
  ${recorded(request)}
  sed -n 's/^ *Running .* (\\(.*\\))$/\\1/p' "$out/output" | while IFS= read -r binary; do
    printf '%s %s\\n' "\${binary##*/}" "$(head -n 1 "$binary.d")"
  done >"$out/built" 2>/dev/null
  exit $status
fi
[ -z "$toolchain" ] || set -- "$toolchain" "$@"`;
}

const STATUSES = { ok: "passed", FAILED: "failed", ignored: "skipped" } as const;

/** libtest has no stable machine format, so this reads what it prints and checks that against its own counts. */
async function readTests(invocation: Invocation): Promise<TestReport | undefined> {
  const text = await invocation.read("output");
  if (text === undefined) return undefined;
  const built = await invocation.read("built") ?? "";
  const report: TestReport = { tests: [], loadErrors: compileErrors(text, invocation) };
  for (const section of text.split(/^(?= +(?:Running|Doc-tests) )/m)) {
    const announced = [...section.matchAll(/^running (\d+) tests?$/gm)].reduce(
      (sum, [, n]) => sum + Number(n),
      0,
    );
    const lines = resultsIn(section);
    // A harness of the project's own may print results in another way; a binary that crashed has no summary.
    if (lines.length < announced && /^test result: /m.test(section)) return undefined;
    const target = targetOf(section, invocation, built);
    if (lines.length < announced) report.loadErrors.push({ file: target, message: section.slice(-2000) });
    const failures = new Map(
      section.split(/^---- /m).slice(1).map((
        block,
      ) => [block.split(" stdout ----", 1)[0], block.slice(block.indexOf("\n") + 1)]),
    );
    for (const { name, outcome } of lines) {
      // A doctest is named after its line, which moves with every edit above it.
      const [, file = target, item = name] = /^(\S+\.rs) - (.*?) ?\(line \d+\)/.exec(name) ?? [];
      // One that is marked `no_run` is only compiled.
      const isUnrun = outcome === "ok" && name.endsWith(") - compile");
      const status = isUnrun ? "skipped" : STATUSES[outcome as keyof typeof STATUSES];
      const message = failures.get(name)?.split("\nfailures:")[0];
      report.tests.push(testResult(file, item === name ? name : `doc ${item}`.trim(), status, message));
    }
  }
  return report;
}

/** What a test's own child prints can come between its name and its result. */
function resultsIn(section: string): { name: string; outcome: string }[] {
  return section.split(/^(?=test |failures:$)/m).flatMap((entry) => {
    const [, name, rest = ""] = /^test (.+?)(?: - should panic)? \.\.\. ([^]*)/.exec(entry) ?? [];
    const outcome = /^(?:ok|FAILED|ignored)\b|(?:ok|FAILED)(?=\s*$)/.exec(rest)?.[0];
    return name && outcome ? [{ name, outcome }] : [];
  });
}

/** Cargo prints a target's path from its package. The compiler's list of what it read has it from the workspace. */
function targetOf(section: string, { files, locate }: Invocation, built: string): string {
  const [, path = "", binary = ""] = /^ +Running (?:unittests )?(\S+) \(.*\/([^/\s]+)\)/.exec(section) ?? [];
  const read = built.split("\n").find((line) => line.startsWith(`${binary} `)) ?? "";
  const root = /: ((?:\\ |\S)+)/.exec(read)?.[1]?.replaceAll("\\ ", " ");
  return (root && locate(root)) ?? locate(path) ??
    (files.has(path) ? path : `${binary.replace(/-\w+$/, "")}/${path}`);
}

export const CARGO: Runner = {
  name: "cargo",
  ecosystem: RUST,
  detect: (files) => files.has("Cargo.toml") ? "cargo test --workspace" : undefined,
  settings: /(?:^|\/)\.cargo\/config(?:\.toml)?$/,
  sections: {
    "Cargo.toml":
      /^(?:test|(?:lib|bin\.\d+)\.(?:test|doctest|harness)|package\.autotests|profile\.(?:dev|test)\.(?:overflow-checks|debug-assertions))$/,
  },
  hooks: (request) => ({ standIns: { cargo: script(request) } }),
  tests: readTests,
  coverage: lcovIn("lcov.info"),
  coverageHint: COVERAGE_HINT,
};
