const BEGIN = "# nox: begin. `nox install pre-push --undo` takes these lines out.";
const END = "# nox: end.";
const BLOCK = /^# nox: begin\.(?:(?!^# nox: begin\.)[^])*?^# nox: end\.\n/m;
const SHELL_LINE = /^#!(?=.*\n).*[/ ](?:sh|bash|dash|ksh|zsh)(?:[ \t].*)?\n/;
const GONE =
  "nox is no longer where this hook looks for it, so nothing was checked. Run `nox install pre-push` " +
  "again. `NOX_PRE_PUSH=skip git push` pushes without nox.";

/** What is left of a hook that nox made, once its own lines are out. */
export const BLANK_HOOK = "#!/bin/sh\n# Written by nox.\n";

/** The folder, beside that of the hooks, which holds an earlier hook that nox's lines cannot go into. */
export const ASIDE_SUFFIX = ".before-nox";

const forwarding = (folder: string): string =>
  `${BLANK_HOOK}earlier="${folder}${ASIDE_SUFFIX}/pre-push"
if [ -x "$earlier" ]; then exec "$earlier" "$@"; fi
`;

export const FORWARDING_HOOK = forwarding('$(CDPATH= cd -P "$(dirname "$0")" && pwd)');
/** The first release's, which misses the earlier hook where the folder is a link. */
const FIRST_FORWARDING_HOOK = forwarding('$(dirname "$0")');

export function isForwarding(script: string): boolean {
  return script === FORWARDING_HOOK || script === FIRST_FORWARDING_HOOK;
}

export function isShellScript(script: string): boolean {
  return SHELL_LINE.test(script);
}

export function withoutNox(script: string): string {
  return script.replace(BLOCK, "");
}

/**
 * A shell hook that first runs all it ran before, under its own name and with the same input, and then
 * `command`. Hook managers find their work by the script's name and folder, so it stays where it is.
 */
export function withNox(script: string, command: string): string {
  const block = `${BEGIN}
if [ "\${NOX_PRE_PUSH:-}" != skip ]; then
  nox_refs=$(cat && echo .)
  printf %s "\${nox_refs%.}" | NOX_PRE_PUSH=skip "$0" "$@" || exit
  printf %s "\${nox_refs%.}" | ${command} -- "$1" && exit
  nox_exit=$?
  [ $nox_exit != 127 ] || echo '${GONE}' >&2
  exit $nox_exit
fi
${END}
`;
  const rest = withoutNox(script);
  return (isForwarding(rest) ? FORWARDING_HOOK : rest).replace(SHELL_LINE, (line) => line + block);
}
