// Examples in documentation that a runner executes: Python's `>>>` and the code blocks of Rust's doc comments.

/** `example`: a line that is run, or that it must print. `prose`: the rest of the documentation. */
export type DocRole = "example" | "prose" | undefined;

const QUOTES = /"""|'''/g;
const DOC_COMMENT = /^\s*\/\/[/!]/;
export const EXAMPLE_IMPORT = /^\s*(?:>>> (?:from|import) [\w., *]+|\/\/[/!](?: (?:# )?use [^;]+;)?)\s*$/;

/** What each line of a file is, where it is documentation. The line of a docstring's quotes is. */
export function docRoles(path: string, lines: readonly string[]): DocRole[] {
  let [isOpen, isExample] = [false, false];
  if (path.endsWith(".rs")) {
    return lines.map((line) => {
      if (!DOC_COMMENT.test(line)) return void (isOpen = false);
      const isFence = line.includes("```");
      isOpen = isOpen !== isFence;
      return isOpen || isFence ? "example" : "prose";
    });
  }
  return lines.map((line) => {
    const wasOpen = isOpen;
    isOpen = wasOpen !== opensOrCloses([line]);
    if (!path.endsWith(".py") || (!wasOpen && !/^\s*r?(?:"""|''')/.test(line))) {
      return void (isExample = false);
    }
    isExample = /^\s*>>>/.test(line) || (isExample && line.replace(QUOTES, "").trim() !== "");
    return isExample ? "example" : "prose";
  });
}

export function opensOrCloses(lines: readonly string[]): boolean {
  return (lines.join("").match(QUOTES)?.length ?? 0) % 2 === 1;
}
