const TEST_FOLDER =
  /(?:^|\/)(?:tests?|specs?|e2e|testdata|test[-_](?:data|utils|helpers)|fixtures?|__(?:tests?|snapshots|mocks|fixtures)__)\//i;
const TEST_NAME =
  /(?:^|\/)(?:tests?\.[^/]+|test[-_][^/]+|conftest\.py|[^/]+[._-](?:tests?|spec|test-d|tst)\.[^/]+|[^/]+Tests?\.(?:java|kt|cs|php))$/;
/** A CI workflow or a list of requirements is often named after the tests. */
const NOT_CODE = /\.(?:ya?ml|txt|in|toml|json|md|rst)$/;

/** Whether a path is, by the conventions of the common runners, a test or something only tests use. */
export function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || (TEST_NAME.test(path) && !NOT_CODE.test(path));
}
