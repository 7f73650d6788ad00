const COMMAND = /^[ \t]*(\w+)[ \t]*\(([^()]*)\)/gm;
/** What turns a test's result around, excuses it, or compiles its assertions away. */
const VERDICT =
  /\b(?:WILL_FAIL|(?:PASS|FAIL|SKIP)_REGULAR_EXPRESSION|SKIP_RETURN_CODE|DISABLED|D?NDEBUG)\b|^CMAKE_BUILD_TYPE /;

/** Whether an edit of a CMakeLists.txt changes what the old tests run, or how their results are taken. */
export function steersTests(before: string, after: string): boolean {
  const [old, now] = [commandsOf(before), commandsOf(after)];
  const [oldTests, newTests] = [testsIn(old), testsIn(now)];
  const isOfNewTest = (words: string): boolean => {
    const [name = ""] = words.split(" ");
    return newTests.has(name) && !oldTests.has(name);
  };
  const verdicts = (commands: Command[]): string =>
    commands.map(({ words }) => words).filter((words) => VERDICT.test(words) && !isOfNewTest(words)).sort()
      .join("\n");
  const discoveries = (commands: Command[]): number =>
    commands.filter(({ name }) => /_discover_tests$|^gtest_add_tests$/.test(name)).length;
  const isSplit = oldTests.keys().some((name) => !newTests.has(name)) &&
    (newTests.size > oldTests.size || discoveries(now) > discoveries(old));
  return isSplit || verdicts(old) !== verdicts(now) ||
    [...oldTests].some(([name, words]) => (newTests.get(name) ?? words) !== words);
}

/** Whether one of the tests runs a script of this name. */
export function runsScript(lists: string, name: string): boolean {
  return testsIn(commandsOf(lists)).values().some((words) => words.split(/[\s/"]/).includes(name));
}

interface Command {
  name: string;
  words: string;
}

function commandsOf(text: string): Command[] {
  return [...text.replace(/#.*/g, "").matchAll(COMMAND)].map(([, name = "", words = ""]) => ({
    name: name.toLowerCase(),
    words: words.trim().split(/\s+/).join(" "),
  }));
}

function testsIn(commands: readonly Command[]): Map<string, string> {
  return new Map(
    commands.filter(({ name }) => name === "add_test").map(({ words }) => {
      const bare = words.replace(/^NAME | COMMAND\b/g, "");
      return [bare.split(" ")[0] ?? "", bare];
    }),
  );
}
