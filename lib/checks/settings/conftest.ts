const TOP_LEVEL = /\n(?=[^\s#)\]}])/;
const DECLARED = /^(?:(?:async )?def|class) (\w+)|^(\w+)(?= *[:=])/m;
/** What pytest itself looks for, and what a fixture does that decides a test's result. */
const STEERING = /\b(?:pytest_\w+ *[(=:]|collect_ignore|autouse|hookimpl|skip|importorskip|xfail|_?exit)/;

/**
 * What a conftest.py holds that steers the run, and what that names. The rest is fixtures and helpers that tests ask
 * for, which are judged as any other file that tests lean on.
 */
export function steeringPartOfConftest(text: string): string {
  const pieces = text.replace(/(?<=^|\s)#.*|\r/g, "").split(TOP_LEVEL).map((piece) => piece.trim());
  // A decorator belongs to what follows it.
  const blocks = pieces.map((piece) => piece + (piece.startsWith("@") ? "\n" : "\0")).join("").split("\0");
  const code = blocks.filter((block) => !/^(?:$|import |from |["'])/.test(block));
  const nameOf = (block: string): string | undefined => {
    const [, routine, variable] = DECLARED.exec(block) ?? [];
    return /^(?:try|else|finally|except)$/.test(variable ?? "") ? undefined : routine ?? variable;
  };
  const steering = new Set(code.filter((block) => STEERING.test(block) || nameOf(block) === undefined));
  const byName = Map.groupBy(code, nameOf);
  for (const block of steering) {
    for (const word of block.match(/\w+/g) ?? []) {
      byName.get(word)?.forEach((named) => steering.add(named));
      byName.delete(word);
    }
  }
  return code.filter((block) => steering.has(block)).join("\n");
}
