const KEYWORD = /\b(?:(?:install|setup)_requires|(?:extras|tests)_require|dependency_links)\b/g;
const STRING_OR_COMMENT = /("""|''')[^]*?(?:\1|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|#.*/g;

/** What a `setup.py` or `setup.cfg` says of its dependencies. Undefined where any of its text may bear on them. */
export function setupNeeds(name: string, text: string): string | undefined {
  return name === "setup.cfg" ? inSettings(text) : name === "setup.py" ? inProgram(text) : undefined;
}

function inSettings(text: string): string {
  return text.split(/^(?=\[)/m).flatMap((section) =>
    /^\[(?:options\.extras_require|extras)\]/.test(section)
      ? [section]
      : section.split(/^(?=[^\s#;])/m).filter((option) => /^(?!python)[\w-]*(?:require|depend)/i.test(option))
  ).join(" ").trim().replace(/\s+/g, " ");
}

function inProgram(text: string): string | undefined {
  const code = text.replace(STRING_OR_COMMENT, (found) => " ".repeat(found.length));
  const given = [...code.matchAll(KEYWORD)];
  // Arguments may also come from a dictionary, whose keys are strings.
  if (code.includes("**") || given.length !== (text.match(KEYWORD)?.length ?? 0)) return undefined;
  if (new Set(given.map(([keyword]) => keyword)).size < given.length) return undefined;
  const spans = given.map(({ index }) => [index, argumentEnd(code, index)] as const);
  const rest = spans.reduceRight((left, [start, end]) => left.slice(0, start) + left.slice(end), code);
  const made = new Set(rest.match(/\b\w+(?= *[+|]?=(?!=))|(?<=\b(?:def|as|for) )\w+/g));
  const imported = new Set(rest.match(/\bimport (?:\([^()]*|.*)/g)?.join(" ").match(/\w+/g));
  const usesOthers = spans.some(([start, end]) =>
    code.slice(start, end).match(/\w+/g)?.slice(1).some((word) => made.has(word) || imported.has(word))
  );
  return usesOthers ? undefined : spans.map((span) => text.slice(...span).replace(/\s+/g, "")).join(" ");
}

/** Where the argument that starts here ends, in code with no strings. */
function argumentEnd(code: string, start: number): number {
  let depth = 0;
  for (const { 0: mark, index } of code.slice(start).matchAll(/[()[\]{},]/g)) {
    if (depth === 0 && !"([{".includes(mark)) return start + index;
    if (mark !== ",") depth += "([{".includes(mark) ? 1 : -1;
  }
  return code.length;
}
