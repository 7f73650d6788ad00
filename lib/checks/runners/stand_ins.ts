import { join } from "node:path";
import { shellQuote } from "../../core/wording.ts";
import type { Seen } from "../project.ts";
import type { TestOptions } from "../results.ts";
import type { TreeFiles } from "../tree_files.ts";
import { WITHOUT_LINTERS } from "./javascript/linters.ts";
import { THROUGH_YARN } from "./javascript/yarn.ts";
import { runnersFor } from "./registry.ts";
import type { Hooks } from "./runner.ts";

export const REPORTS = "nox-reports";
const HOOKS = "nox-hooks";

/**
 * - `begin NAME` sets `$out` to a new report folder. It also takes the stand-ins off PATH, so a runner that a test
 *   itself starts is left alone and is not counted.
 * - `has OPTION ARGS` says whether an option is among some arguments, and `value OPTION ARGS` prints its value.
 * - `has_operand ARGS` says whether one of them is neither an option nor, it may be, an option's value.
 * - `record FILE COMMAND` copies a command's output to a file and keeps its exit code.
 * - `then_copy FROM TO COMMAND` runs a command that writes its report where the project said, and exits.
 *
 * A version manager's shim may look for the system's program on PATH, and so come back here in the same process.
 */
const STAND_IN = `#!/bin/sh
hooks=\${0%/*} program=\${0##*/}
case $NOX_SHIM in "$$ $program "*) past=\${NOX_SHIM#* * } ;; *) past=$hooks ;; esac
real=$(PATH=\${PATH##*"$past":} command -v "$program") || { echo "sh: $program: not found" >&2; exit 127; }
case $real in */shims/*) export NOX_SHIM="$$ $program \${real%/*}" ;; esac
[ "$NOX_REPORTS" ] || exec "$real" "$@"
if [ "$NOX_GO_ON" ] && [ "$NOX_GO_ON" != "$PPID" ]; then NOX_GO_ON=$$ "$0" "$@"; exit 0; fi
begin() {
  n=1
  until out=$NOX_REPORTS/\${1%:*}.$n && mkdir "$out" 2>/dev/null; do
    [ $((n += 1)) -le 10000 ] || exit 1
  done
  pwd -P >"$out/cwd"
  case $PATH in *"$hooks":*) PATH=\${PATH%%"$hooks":*}\${PATH#*"$hooks":} ;; esac
  unset NOX_REPORTS
}
has() {
  option=$1
  shift
  for given; do case $given in "$option" | "$option"=*) return 0 ;; esac; done
  return 1
}
value() {
  option=$1 before= found=
  shift
  for given; do
    case $given in "$option"=*) found=\${given#*=} ;; esac
    [ "$before" = "$option" ] && found=$given
    before=$given
  done
  [ "$found" ] && printf %s "$found"
}
has_operand() {
  before=
  for given; do
    case $given in -*) ;; *) case $before in -*=* | [!-]* | "") return 0 ;; esac ;; esac
    before=$given
  done
  return 1
}
record() {
  copy=$1
  shift
  { "$@" 2>&1; echo $? >"$out/status"; } | tee "$copy"
  return "$(cat "$out/status")"
}
then_copy() {
  from=$1 to=$2
  shift 2
  "$@"
  status=$?
  [ -f "$from" ] && cp -- "$from" "$to"
  exit $status
}`;

/**
 * Writes the runners' hooks into a command's home, and returns the shell that turns them on. A hook that runs
 * inside its runner reads `request.json`.
 */
export async function installStandIns(
  { home, homeInside, checkoutInside: root }: Seen,
  files: TreeFiles,
  command: string,
  { coverage = false, measured, bail = false, goOn, only, testsAlone = only !== undefined }: TestOptions,
): Promise<string> {
  const hooks = await Promise.all(
    runnersFor(files, command).map(({ hooks, ecosystem }) =>
      hooks({
        coverage,
        bail,
        testsAlone,
        files,
        root,
        measured: measured?.filter((path) => ecosystem.files.test(path)),
        only: only?.filter(({ file }) => ecosystem.files.test(file)),
      })
    ),
  );
  if (hooks.some(({ standIns }) => standIns?.node)) hooks.unshift(THROUGH_YARN);
  const standIns = standInsOf(testsAlone ? [WITHOUT_LINTERS, ...hooks] : hooks);
  const support = Object.assign(
    {
      "request.json": JSON.stringify({
        root,
        coverage,
        bail,
        only: only ?? null,
        measured: measured ?? null,
      }),
    },
    ...hooks.map(({ support }) => support),
  );
  await Deno.mkdir(join(home, REPORTS));
  await Deno.mkdir(join(home, HOOKS));
  await Promise.all(
    [...standIns, ...Object.entries<string>(support)].map(([name, text]) =>
      Deno.writeTextFile(join(home, HOOKS, name), text, { mode: 0o755 })
    ),
  );
  return [
    `export NOX_HOOKS=${shellQuote(join(homeInside, HOOKS))}`,
    `export NOX_REPORTS=${shellQuote(join(homeInside, REPORTS))}`,
    'export NOX_JUNIT="$NOX_REPORTS/junit.xml" NOX_LCOV="$NOX_REPORTS/lcov.info"',
    // A script that asks whether a program is installed must get the true answer.
    `absent=; for name in ${[...standIns.keys()].join(" ")}; do`,
    '  command -v "$name" >/dev/null || absent="$absent $name"',
    'done; [ -z "$absent" ] || (cd "$NOX_HOOKS" && rm $absent)',
    'export PATH="$NOX_HOOKS:$PATH"',
    ...goOn ? ["export NOX_GO_ON=yes"] : [],
    ...new Set(hooks.flatMap(({ ahead }) => ahead ?? [])),
  ].join("\n");
}

function standInsOf(hooks: readonly Hooks[]): Map<string, string> {
  const parts = hooks.flatMap(({ standIns }) => Object.entries(standIns ?? {}));
  return new Map(
    [...Map.groupBy(parts, ([program]) => program)].map(([program, own]) => [
      program,
      [STAND_IN, ...new Set(own.map(([, script]) => script)), 'exec "$real" "$@"\n'].join("\n"),
    ]),
  );
}
