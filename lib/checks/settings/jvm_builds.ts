const TEST_PLUGIN = /<artifactId>maven-(?:surefire|failsafe)-plugin<\/artifactId>(?:(?!<\/?plugin>)[^])*/g;
const TEST_PROPERTY =
  /<(?:skip(?:Tests|ITs)|argLine|test|groups|excludedGroups|maven\.test\.[\w.]+|(?:surefire|failsafe)\.(?!.*version)[\w.]+)>[^<]*/g;
/** In `.mvn/maven.config`, where a property without a value is true. */
const IGNORING_OPTION =
  /^[^#\n]*(?:-D ?maven\.test\.failure\.ignore(?:=true)?|(?<!\S)(?:-fn|--fail-never))(?!\S)/m;
const IGNORING = /(?:testFailureIgnore|maven\.test\.failure\.ignore|gnoreFailures)\W{1,5}true/i;

/** A comment; a string; a line's end; an operator, with the line's end that it carries over; anything else. */
const GRADLE_TOKEN =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|("""|''')[^]*?(?:\1|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|\n\s*|[(\[,=+]\s*|->|\w+|[^]/g;
/** These four are matched against a statement without its spaces. */
const TEST_TASK =
  /^(?:project(?:\([^)]*\))?\.)?(?:tasks\.?)?(?:test(?=$|\.)|\[["']test["']\]|(?:withType|named|getByName|register|create|task\w+)(?:<Test>(?:\([^)]*\)?)?|\((?=["']test["']|[^)]*\bTest\b)[^)]*\)?))(?:\.(?:configureEach|configure|all|get\(\)))?\.?/;
const LINTER =
  /^(?:tasks\.)?(?:(?:withType|named|configure)[(<]["']?)?(?:checkstyle|pmd|spotbugs|codenarc|detekt|ktlint)/i;
const HARMLESS =
  /^(?:it\.)?(?:testLogging|logg(?:er|ing)\.|println|reports|finalizedBy[\w.("']*Report\W*$|m(?:in|ax)HeapSize|maxParallelForks|jvmArgs(?:[+=(\[,]|listOf)*(?:["']-X(?:m[sx]|X:MaxMetaspaceSize=)\w+["'][,)\]]*)+$|systemPropert(?:y\(?|ies\[)["']junit\.jupiter\.execution\.parallel\.|dependencies$|[\w,]*->$|\W*$)/;
/** These count anywhere, since a test task can have any name. */
const TEST_SETTING = /[iI]gnoreFailures|onlyIf|(?:in|ex)clude(?:Tags|TestsMatching)/;

export const JVM_BUILD = /(?:^|\/)(?:pom\.xml|build\.gradle(?:\.kts)?)$/;

/** An open pair of braces in a Gradle build, with the settings found in it so far. */
interface Block {
  head: string;
  scope: "build" | "tests" | "harmless" | "linter";
  settings: string;
}

/** What a Maven or Gradle build says of which tests run and whether they count. A plugin's version is no part of it. */
export function testingPartOfBuild(text: string): string {
  if (!isPom(text)) return testingPartOfGradle(text);
  const plain = withoutComments(text);
  const plugins = (plain.match(TEST_PLUGIN) ?? [])
    .map((plugin) => plugin.replace(/<(artifactId|groupId|version)>[^<]*<\/\1>/g, ""));
  return [...plugins, ...plain.match(TEST_PROPERTY) ?? []].join("").replace(/\s+/g, "");
}

/** Whether a build succeeds over failed tests. Its exit code cannot show that, as nox has every module run anyway. */
export function ignoresFailures(text: string): boolean {
  if (/^\s*[-#]/.test(text)) return IGNORING_OPTION.test(text);
  return IGNORING.test(isPom(text) ? withoutComments(text).replace(/\s+/g, "") : testingPartOfGradle(text));
}

function isPom(text: string): boolean {
  return /^\s*</.test(text);
}

function withoutComments(pom: string): string {
  return pom.replace(/<!--(?:(?!<!--)[^])*?-->/g, "");
}

function testingPartOfGradle(text: string): string {
  const outer: Block[] = [];
  let block: Block = { head: "", scope: "build", settings: "" };
  const close = (): void => {
    const { head, settings } = block;
    block = outer.pop() ?? block;
    if (settings !== "") block.settings += `${head}{${settings}}`;
  };
  for (const [statement, end] of statementsOf(text)) {
    const scope = scopeOf(statement, block.scope);
    if (end === "{") {
      outer.push(block);
      block = { head: statement, scope, settings: "" };
    } else if (scope === "tests") block.settings += `${statement};`;
    if (end === "}" && outer.length > 0) close();
  }
  while (outer.length > 0) close();
  return block.settings;
}

function scopeOf(statement: string, around: Block["scope"]): Block["scope"] {
  const task = TEST_TASK.exec(statement)?.[0];
  if (task === statement) return "tests";
  if (around === "linter" || LINTER.test(statement)) return "linter";
  if (TEST_SETTING.test(statement)) return "tests";
  if (task === undefined && around !== "tests") return around;
  return HARMLESS.test(statement.slice(task?.length)) ? "harmless" : "tests";
}

/** Each statement without its spaces and comments, and the token that ends it. */
function* statementsOf(text: string): Iterable<[string, string]> {
  let statement = "";
  for (const { 0: token, index } of `${text}\n`.matchAll(GRADLE_TOKEN)) {
    const endsLine = token.startsWith("\n") && !/[.{)\]]/.test(text[index + token.length] ?? "");
    if (!/^(?:\/[/*]|[{};])/.test(token)) statement += token.replace(/\s+/g, "");
    if (!endsLine && !/^(?:[{};]|->)$/.test(token)) continue;
    yield [statement, token];
    statement = "";
  }
}
