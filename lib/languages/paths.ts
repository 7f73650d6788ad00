import { posix } from "node:path";
import { languageFor } from "./registry.ts";

const TEST_FOLDER =
  /(?:^|\/)(?:tests?|e2e|testdata|test[-_]?(?:data|utils?|helpers?|fixtures|support)|(?:unit|integration)[-_]?tests?|fixtures?|__(?:tests?|snapshots|mocks|fixtures)__|src\/(?:testFixtures|androidTest))\//i;
/** It holds tests in some projects, and specifications in others. */
const SPEC_FOLDER = /(?:^|\/)specs?\//i;
/** It holds what tests lean on in some projects, and source in others. */
const SUPPORT_FOLDER = /(?:^|\/)_?(?:testing|testkit|mocks?|fakes?|stubs?|factories)\//i;
const JVM_SOURCE = /^(.*\/|)src\/main\/(?:java|kotlin|scala|groovy)\//;
const RECORDED_OUTPUT = /\.(?:snap|golden|ambr)$|\.approved\.\w+$/;
const EXPECTED_OUTPUT =
  /(?:^|\/)(?:goldens?|expected|snapshots)\/|(?:^|[/._-])(?:expected|golden)(?:[._-][^/]*)?$|\.(?:cases|fixtures?|vectors)\.\w+$/i;
/** For languages that have no grammar here. */
const TEST_NAME =
  /(?:^|\/)(?:tests?\.[^/]+|test[-_][^/]+|[^/]+[._-](?:tests?|spec)\.[^/]+|[^/]+(?:Tests?|Spec)\.(?:kt|cs|php|scala|swift|groovy)|[^/]+\.bats)$/;
/** Names that nobody gives to source. */
const SURE_TEST_NAME = /\.\w[\w-]*\.|util|helper|setup|conftest|_test\.go$/i;
/** A CI workflow or a list of requirements is often named after the tests. */
const SETTINGS = /\.(?:ya?ml|txt|in|toml|json|ini|cfg|xml|env)$/;
const PROSE = /\.(?:md|mdx|markdown|rst|adoc|asciidoc)$/i;
const NOTICE =
  /^(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTORS|CONTRIBUTING|CHANGELOG|CHANGES|HISTORY|NEWS)(?:[-_][\w-]+)?(?:\.txt)?$/i;
const ILLUSTRATION = /(?:^|\/)(?:docs?|documentation)\/.*\.(?:txt|png|jpe?g|gif|svg|webp|pdf)$/i;
const AUTOMATION =
  /^\.(?:git(?:hub|lab|ignore|attributes)|circleci|travis|editorconfig|pre-commit|readthedocs)/;
const EXAMPLE =
  /^(?!(?:.*\/)?src\/(?:main|test)\/)(?:.*\/)?(?:_?examples?|bench|benches|benchmarks?)\/|(?:^|[._])bench(?:marks?)?\.\w+$/;

/** The family of a file's language, if it has a grammar: TypeScript is "javascript", and C++ is "c". */
export function languageOf(path: string): string | undefined {
  return languageFor(path)?.name;
}

/** Whether a path is, by the conventions of its language, a test or something only tests use. */
export function isTestPath(path: string): boolean {
  const module = JVM_SOURCE.exec(path)?.[1];
  // The folders below are packages, which may have any name.
  if (module !== undefined) return TEST_FOLDER.test(module);
  if (TEST_FOLDER.test(path) || RECORDED_OUTPUT.test(path)) return true;
  if (EXPECTED_OUTPUT.test(path) && !languageFor(path)) return true;
  if (isDocument(path)) return false;
  if (SPEC_FOLDER.test(path)) return true;
  return languageFor(path)?.testPath.test(path) ?? (TEST_NAME.test(path) && !SETTINGS.test(path));
}

/** Whether only its own name makes a file a test, and source may well have that name, as `run_tests.py`. */
export function mayBeMisnamed(path: string): boolean {
  const { dir, base, ext } = posix.parse(path);
  return isTestPath(path) && !isTestPath(posix.join(dir, `a${ext}`)) && !SURE_TEST_NAME.test(base);
}

export function isInSupportFolder(path: string): boolean {
  return SUPPORT_FOLDER.test(path);
}

/** Written for people. One that is also a test path is data of a test. */
export function isDocument(path: string): boolean {
  return PROSE.test(path) || NOTICE.test(posix.basename(path)) || ILLUSTRATION.test(path);
}

/** Whether a runner could measure its lines: it is no test, document or list of settings. */
export function mayBeCode(path: string): boolean {
  return posix.extname(path) !== "" && !isTestPath(path) && !isDocument(path) && !SETTINGS.test(path);
}

/** What runs around a project, and that no test is expected to notice. */
export function isAutomation(path: string): boolean {
  return AUTOMATION.test(path);
}

/** A benchmark or an example, which tests are not expected to run. */
export function isExample(path: string): boolean {
  return EXAMPLE.test(path);
}
