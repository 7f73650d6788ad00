import { posix } from "node:path";
import * as z from "zod";
import { addLine } from "../reports/lcov.ts";
import type { Ecosystem, Invocation, Request, Runner } from "./runner.ts";
import { dropping, oneOf, wantedFiles, words } from "./selection.ts";
import {
  type Coverage,
  type TestReport,
  type TestResult,
  testResult,
  type TestRun,
  type WantedTest,
} from "../results.ts";
import { startsProgram } from "../scripts.ts";
import type { TreeFiles } from "../tree_files.ts";

const ECOSYSTEM: Ecosystem = {
  resolves: /(?:^|\/)go\.(?:mod|sum)$/,
  files: /\.go$/,
  manifests: /^go\.mod$/,
  testedBy: (script) => startsProgram(script, "go", "test"),
  buildCache: { in: "home", path: ".cache/go-build", mark: "README" },
};

/** Subtests run with their parent. `./...` becomes the wanted packages, so that no other is linked. */
async function narrowed({ only, files, root }: Request): Promise<string> {
  if (only === undefined) return "";
  if (only.length === 0) return 'has -coverprofile "$@" || exit 0';
  const declared = [...await declarations(files)];
  const names = only.flatMap(({ file, name }) =>
    name?.split("/")[0] ??
      declared.filter(([, path]) => path === file).map(([key]) => key.replace(/.* /s, ""))
  );
  const byModule = Map.groupBy(wantedFiles(only), (file) => moduleOf(file, files));
  const cases = [...byModule].map(([module, own]) => {
    const packages = new Set(own.map((file) => `./${posix.relative(module, posix.dirname(file))}`));
    return `${words([`${posix.join(root, module)} ./...`])}) set -- "$@" ${words([...packages])} ;;`;
  });
  return `for word; do shift; case "$PWD $word" in ${cases.join(" ")} *) set -- "$@" "$word" ;; esac; done
  set -- ${words([`-run=${oneOf(names)}`])} "$@"`;
}

function moduleOf(file: string, files: TreeFiles): string {
  const folder = posix.dirname(file);
  return folder === "." || files.has(`${folder}/go.mod`) ? folder : moduleOf(folder, files);
}

/** Every measured package is compiled anew, with all that imports it. A pattern may match none, and a name may not. */
function measuredPackages({ measured = [], files, root }: Request): string {
  const packages = new Set(measured.map((file) => `./${posix.join(posix.dirname(file), "...")}`));
  const isPlain = measured.every((file) => moduleOf(file, files) === "." && /^[\w./-]+$/.test(file));
  return packages.size > 0 && isPlain
    ? `[ "$PWD" != ${words([root])} ] || packages=${[...packages].join(",")}`
    : "";
}

async function script(request: Request): Promise<string> {
  const measured = `packages=./...
  ${measuredPackages(request)}
  has -coverprofile "$@" || set -- -coverpkg="$packages" -coverprofile="$out/profile" "$@"`;
  return `
if [ "$1" = test ] && ! has -c "$@"; then
  shift
  ${await narrowed(request)}
  begin go
  ${request.testsAlone ? 'set -- -vet=off "$@"' : ""}
  ${request.bail ? 'set -- -failfast "$@"' : dropping("-failfast | --failfast | -failfast=*")}
  ${request.coverage ? measured : ""}
  own=$(value -coverprofile "$@") && trap '[ -f "$own" ] && cp -- "$own" "$out/profile" 2>/dev/null' EXIT
  if has -json "$@"; then record "$out/events" "$real" test "$@"; exit; fi
  "$real" test -json "$@" >"$out/events" 2>"$out/errors"
  status=$?
  sed -n '/"Output":" *\\(=== \\|--- PASS\\)/d; s/\\\\t/  /g; s/.*"Output":"\\(.*\\)\\\\n".*/\\1/p; /^[^{]/p' "$out/events" | uniq
  cat "$out/errors" >&2
  exit $status
fi`;
}

const eventSchema = z.object({
  Action: z.string(),
  Package: z.string().default(""),
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().default(""),
});

const STATUSES = new Map([["pass", "passed"], ["fail", "failed"], ["skip", "skipped"]] as const);
const ENDED = "the process ended during it";
const MAX_KEPT_OUTPUT = 8000;
const MAX_BLOCK_LINES = 10_000;

async function readTests({ read, files }: Invocation): Promise<TestReport | undefined> {
  const text = await read("events");
  if (text === undefined) return undefined;
  const [inTree, declared] = await Promise.all([importPaths(files), declarations(files)]);
  const report: TestReport = { tests: [], loadErrors: [] };
  const printed = new Map<string, string>();
  const failing = new Set<string>();
  const broken = new Map<string, string>();
  const running = new Map<string, { Package: string; Test: string }>();
  const add = (name: string, test: string, status: TestResult["status"], message = ""): void => {
    const folder = inTree(name);
    report.tests.push(
      testResult(declared.get(`${folder} ${test.split("/")[0]}`) ?? folder, test, status, message),
    );
    if (status === "failed") failing.add(name);
  };
  for (const line of text.split("\n")) {
    // Before Go 1.24 a package that does not build is reported outside the JSON.
    const unbuilt = /^FAIL\s+(\S+) \[(?:build|setup) failed\]/.exec(line)?.[1];
    if (unbuilt) broken.set(unbuilt, unbuilt);
    const event = parseEvent(line);
    if (event === undefined) continue;
    const key = `${event.ImportPath?.split(" ")[0] ?? event.Package} ${event.Test ?? ""}`;
    const before = printed.get(key) ?? "";
    if (!/^\s*(?:===|---) /.test(event.Output) && before.length < MAX_KEPT_OUTPUT) {
      printed.set(key, before + event.Output);
    }
    const status = STATUSES.get(event.Action as "pass");
    if (event.Test && /^(?:run|cont)$/.test(event.Action)) running.set(key, { ...event, Test: event.Test });
    else if (status || event.Action === "pause") running.delete(key);
    if (status && event.Test) add(event.Package, event.Test, status, printed.get(key));
    if (status !== "failed" || event.Test) continue;
    for (const [key, { Package, Test }] of running) {
      if (Package === event.Package) add(Package, Test, "failed", `${ENDED}\n${printed.get(key) ?? ""}`);
    }
    if (!failing.has(event.Package)) {
      // What did not compile may be a dependency, or the package of its external tests.
      broken.set(event.Package, event.FailedBuild?.split(" ")[0] ?? event.Package);
    }
  }
  // The warning is about nox's own `-coverpkg`.
  const errors = (await read("errors") ?? "").replace(
    /^warning: no packages being tested depend on .*\n/gm,
    "",
  );
  for (const [name, cause] of broken) {
    const testFiles = new Set([...declared.values()].filter((path) => posix.dirname(path) === inTree(name)));
    const message = `${errors}${printed.get(`${cause} `) ?? printed.get(`${name} `) ?? ""}`;
    for (const file of testFiles.size > 0 ? testFiles : [inTree(name)]) {
      report.loadErrors.push({ file, message });
    }
  }
  return report;
}

function parseEvent(line: string): z.output<typeof eventSchema> | undefined {
  try {
    return eventSchema.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}

/** Turns an import path into a path in the tree, through the tree's `go.mod` files. */
async function importPaths(files: TreeFiles): Promise<(name: string) => string> {
  const modules = (await files.grep('^module +"?[^ "[:cntrl:]]+', "*go.mod"))
    .map(({ path, match }) => ({ folder: posix.dirname(path), name: match.replace(/^module +"?/, "") }))
    .sort((a, b) => b.name.length - a.name.length);
  if (modules.length === 0) modules.push({ folder: ".", name: await assumedModule(files) });
  return (name) => {
    const module = modules.find((module) => `${name}/`.startsWith(`${module.name}/`));
    return module ? posix.join(module.folder, name.slice(module.name.length)) : name;
  };
}

/** A project from before modules is named by how its own files import its root package. */
async function assumedModule(files: TreeFiles): Promise<string> {
  const clauses = (await files.grep("^package [[:alnum:]_]+", "*.go")).filter(({ path }) =>
    !path.includes("/")
  );
  const own = clauses[0]?.match.replace(/^package |_test$/g, "");
  const imported = own &&
    await files.grep(`"[a-z0-9-]+\\.[a-z.]+/([[:alnum:]_.-]+/)*${own}(\\.v[0-9]+)?"`, "*.go");
  return (imported && imported[0]?.match.slice(1, -1)) || "project";
}

/** Go runs nothing outside a module, so such a project is made one while its tests run. */
async function detect(files: TreeFiles): Promise<string | undefined> {
  if (files.has("go.mod")) return "go test ./...";
  const isOld = files.topPaths.some((path) => /._test\.go$/.test(path)) &&
    files.endingWith("go.mod").length === 0;
  return isOld
    ? `([ -f go.mod ] || { trap 'rm go.mod' EXIT; echo 'module ${await assumedModule(
      files,
    )}' >go.mod; }; go test ./...)`
    : undefined;
}

/** Go reports a test's package and not its file. */
async function declarations(files: TreeFiles): Promise<Map<string, string>> {
  const found = await files.grep("^func (Test|Example|Fuzz)[^ (]*", "*_test.go");
  return new Map(
    found.map(({ path, match }) => [`${posix.dirname(path)} ${match.slice("func ".length)}`, path]),
  );
}

/** A panic or an exit ends its package's tests, and loses their coverage. */
async function endedEarly({ tests }: TestRun, files: TreeFiles): Promise<WantedTest[] | undefined> {
  const panicked = tests?.filter(({ message }) => /^panic: /m.test(message) || message.startsWith(ENDED)) ??
    [];
  if (panicked.length === 0) return undefined;
  const packages = new Set(panicked.map(({ file }) => posix.dirname(file)));
  return [...await declarations(files)].map(([key, file]) => ({ file, name: key.replace(/.* /s, "") }))
    .filter(({ file, name }) => packages.has(posix.dirname(file)) && name !== "TestMain");
}

async function readCoverage({ read, files }: Invocation): Promise<Coverage | undefined> {
  const profile = await read("profile");
  if (profile === undefined) return undefined;
  const inTree = await importPaths(files);
  const coverage: Coverage = new Map();
  for (
    const [, name = "", first, last, hits] of profile.matchAll(/^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$/gm)
  ) {
    const length = Math.min(Number(last) - Number(first), MAX_BLOCK_LINES);
    for (let at = 0; at <= length; at++) addLine(coverage, inTree(name), Number(first) + at, hits !== "0");
  }
  return coverage;
}

export const GO: Runner = {
  name: "go",
  ecosystem: ECOSYSTEM,
  detect,
  settings: /(?:^|\/)go\.work$/,
  hooks: async (request) => ({ standIns: { go: await script(request) } }),
  tests: readTests,
  coverage: readCoverage,
  endedEarly,
};
