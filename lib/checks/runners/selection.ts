import { posix } from "node:path";
import { shellQuote } from "../../core/wording.ts";
import type { WantedTest } from "../results.ts";

/** Words for a shell line, each of which stays one word of data. */
export function words(list: readonly string[]): string {
  return list.map(shellQuote).join(" ");
}

/** Shell that takes the arguments which match a `case` pattern out of `"$@"`. */
export function dropping(pattern: string): string {
  return `for word; do shift; case $word in ${pattern}) ;; *) set -- "$@" "$word" ;; esac; done`;
}

/** As `dropping`, for an option that a count may follow as a word of its own. */
export function droppingWithCount(pattern: string): string {
  return `dropped=; for word; do shift; case $word in
    ${pattern}) dropped=1; continue ;;
    [0-9] | [0-9][0-9] | true) [ "$dropped" ] || set -- "$@" "$word" ;;
    *) set -- "$@" "$word" ;;
  esac; dropped=; done`;
}

export function wantedFiles(only: readonly WantedTest[]): string[] {
  return [...new Set(only.map(({ file }) => file))];
}

/** Absolute, so that none reads as an option and the runner may start in any folder. */
export function wantedPaths(only: readonly WantedTest[], root: string): string[] {
  return wantedFiles(only).map((file) => posix.join(root, file));
}

/** Undefined unless tests are wanted, and each by name: a runner's filter of names applies to all of its files. */
export function wantedNames(only: readonly WantedTest[] | undefined): string[] | undefined {
  const names = only?.flatMap(({ name }) => name ?? []) ?? [];
  return names.length > 0 && names.length === only?.length ? [...new Set(names)] : undefined;
}

/** Matches just this text in the regular expressions of JavaScript, Go, Rust and CMake. */
export function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Matches just these texts. */
export function oneOf(texts: readonly string[]): string {
  return `^(${[...new Set(texts)].map(literal).join("|")})$`;
}
