const VERSION =
  /^(?=\w*(?:VERSION|MAJOR|MINOR|PATCH|RELEASE))(\w+)\s*(?::{1,2}|\?)?=\s*v?\d+(?:\.\d+)*(?:[-+.~][\w.]+)?\s*(?:#.*)?$/i;
const CHORE =
  /^((?:dist)?clean|(?:un)?install|dist|release|publish|deploy|docs?|help|fmt|format|tags)\s*:(?!=)/;

/**
 * A Makefile without what cannot change how `command` tests: comments, the number in a version that no condition
 * reads, and the rules for chores that nothing else names.
 */
export function testingPart(text: string, command: string): string {
  const lines = text.replace(/\\\r?\n/g, " ").split(/\r?\n/).filter((line) => !/^ *(?:#|$)/.test(line));
  const blocks = lines.join("\n").split(/\n(?!\t)/);
  const wordsOf = (texts: readonly string[]): Set<string> => new Set(texts.join(" ").split(/[^\w-]+/));
  const conditions = wordsOf(
    lines.filter((line) => /^\s*(?:else )?ifn?(?:eq|def)\b|\$\((?:if|filter)|^\t.*(?:\bif|\[) /.test(line)),
  );
  const work = blocks.filter((block) => !block.startsWith(".PHONY"));
  // The first rule is what a bare `make` does.
  const first = work.find((block) => /^[^\n=:.]+:(?!=)/.test(block));
  const namedIn = new Map<string, Set<string>>();
  for (const block of work) {
    for (const word of wordsOf([block])) namedIn.set(word, (namedIn.get(word) ?? new Set()).add(block));
  }
  const asked = wordsOf([command]);
  const isIdle = (block: string): boolean => {
    const chore = CHORE.exec(block)?.[1];
    return chore !== undefined && block !== first && !asked.has(chore) && namedIn.get(chore)?.size === 1;
  };
  const phony = [...wordsOf(blocks.filter((block) => block.startsWith(".PHONY")))].filter((name) =>
    !CHORE.test(`${name}:`)
  );
  const kept = work.filter((block) => !isIdle(block)).map((block) => {
    const version = VERSION.exec(block)?.[1];
    return version === undefined || conditions.has(version) ? block : `${version} = a version`;
  });
  return [...kept, ...phony.filter((name) => name !== "" && name !== "PHONY").sort()].join("\n");
}
