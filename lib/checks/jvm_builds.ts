const TEST_PLUGIN = /<artifactId>maven-(?:surefire|failsafe)-plugin<\/artifactId>(?:(?!<\/?plugin>)[^])*/g;
const TEST_PROPERTY =
  /<(?:skip(?:Tests|ITs)|argLine|test|groups|excludedGroups|maven\.test\.[\w.]+|(?:surefire|failsafe)\.(?!.*version)[\w.]+)>[^<]*/g;
const TEST_SETTING =
  /^.*\b(?:ignoreFailures|isIgnoreFailures|onlyIf|(?:in|ex)clude(?:Tags|TestsMatching))\b.*$/gm;
const IGNORING = /(?:testFailureIgnore|maven\.test\.failure\.ignore|gnoreFailures)\W{1,5}true/i;

export const JVM_BUILD = /(?:^|\/)(?:pom\.xml|build\.gradle(?:\.kts)?)$/;

/** What a Maven or Gradle build says of which tests run and whether they count. A plugin's version is no part of it. */
export function testingPartOfBuild(text: string): string {
  const plain = withoutComments(text);
  const plugins = (plain.match(TEST_PLUGIN) ?? [])
    .map((plugin) => plugin.replace(/<(artifactId|groupId|version)>[^<]*<\/\1>/g, ""));
  return [...plugins, ...plain.match(TEST_PROPERTY) ?? [], ...plain.match(TEST_SETTING) ?? []].join("")
    .replace(/\s+/g, "");
}

/** Whether a build succeeds over failed tests. Its exit code cannot show that, as nox has every module run anyway. */
export function ignoresFailures(text: string): boolean {
  return IGNORING.test(withoutComments(text).replace(/\s+/g, ""));
}

function withoutComments(text: string): string {
  return text.replace(/<!--(?:(?!<!--)[^])*?-->|^[ \t]*\/\/.*/gm, "");
}
