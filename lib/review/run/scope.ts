/** Each captures the name that a line declares: by a keyword, as a value, or as a method. */
const DECLARATIONS = [
  /\b(?:def|function\*?|fn|fun|func(?: \([^)]*\))?|sub|class|struct|interface)\s+([\w$]+)/,
  /([\w$]+)\s*[=:]\s*(?:async\s+)?(?:function\b|lambda\b|(?:\([^)]*\)|[\w$]+)[^=]{0,80}=>)/,
  /^[\w\s<>[\],*&:]*?\b(?!(?:if|for|while|switch|catch|with|match|return)\b)([\w$]+)\s*\([^()]*\)[^(){;]*\{/,
];

/** The type that a Go method or a Rust `impl` block is of. */
const OWNER = /^func \(\w* ?\*?(\w+)|^\s*impl\b(?:<[^>]*>)? (?:.* for )?(\w+)/;

/** The names of the classes and functions around a line, as in `Cart.add`, going by indentation. It tells like defects in a file apart. */
export function scopeAt(lines: readonly string[], number: number): string | null {
  const names: string[] = [];
  let depth = Infinity;
  for (let at = number - 1; at >= 0 && depth > 0; at--) {
    const line = lines[at]?.slice(0, 300) ?? "";
    const indent = line.search(/[^\s]/);
    if (indent === -1 || indent >= depth || /^\s*(?:[)#*{]|\/[/*])/.test(line)) continue;
    depth = indent;
    const name = DECLARATIONS.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
    const [, receiver, implemented] = OWNER.exec(line) ?? [];
    names.unshift(...[receiver, implemented ?? name].filter((each) => each !== undefined));
  }
  return names.join(".") || null;
}
