import { posix } from "node:path";
import * as z from "zod";
import { isTestPath } from "../../../languages/paths.ts";
import { MAX_MANIFEST_BYTES, parseManifest } from "../../sections.ts";
import type { TreeFiles } from "../../tree_files.ts";

const MAX_SETTINGS = 200;
const SETTINGS = /(?:^|\/)(?:package\.json|(?:jest|vitest|vite)\.[\w.-]+|\.mocharc[\w.]*|bunfig\.toml)$/;
const LIST = /\b(?:setupFiles(?:AfterEnv)?|snapshotSerializers)["']?\s*:\s*(?:\[[^\]]*|["'][^"']*["'])/g;
const MOCHA_LIST = /\b(?:require|file)["']?\s*:\s*(?:\[[^\]]*|["'][^"']*["'])/g;
const QUOTED = /(?<=["'](?:<rootDir>\/)?)(?:\.\.?\/)*\w[\w./-]*(?=["'])/g;
const TEST_SCRIPT = /"test[\w:-]*"\s*:\s*"(?:[^"\\]|\\.)*/g;
const PRELOAD = /(?<=\s(?:-r|--require|--import|--file|--preload)[ =])[\w./-]+/g;
const BUNFIG = z.object({ test: z.object({ preload: z.union([z.string(), z.array(z.string())]) }) });
/** What is preloaded may also be the product, such as a loader. */
const FOR_TESTS = /setup|test|mock|helper|bootstrap/i;

/** Tells the files that any package's test settings or test script load ahead of the tests. */
export async function setupFilesOf(files: TreeFiles): Promise<(path: string) => boolean> {
  const paths = files.paths.filter((path) => SETTINGS.test(path) && !isTestPath(path))
    .sort((a, b) => a.length - b.length).slice(0, MAX_SETTINGS);
  const loaded = new Set(
    [...await files.texts(paths, MAX_MANIFEST_BYTES)].flatMap(([path, text]) => {
      const listed = (list: RegExp): string[] =>
        text.match(list)?.flatMap((each) => each.replace(/^[^:]+/, "").match(QUOTED) ?? []) ?? [];
      const preloaded = path.includes(".mocharc")
        ? listed(MOCHA_LIST)
        : text.match(TEST_SCRIPT)?.flatMap((script) => script.match(PRELOAD) ?? []) ?? [];
      const isForTests = (named: string): boolean =>
        FOR_TESTS.test(named) &&
        !(path.endsWith("package.json") && text.replace(TEST_SCRIPT, "").includes(posix.normalize(named)));
      return [
        ...path.endsWith("bunfig.toml") ? preloadedByBun(text) : listed(LIST),
        ...preloaded.filter(isForTests),
      ].map((named) => withoutExtension(posix.join(posix.dirname(path), named)));
    }),
  );
  return (path) => loaded.has(withoutExtension(path));
}

function preloadedByBun(text: string): string[] {
  return [
    BUNFIG.safeParse(parseManifest("bunfig.toml", new TextEncoder().encode(text))).data?.test.preload ?? [],
  ].flat();
}

function withoutExtension(path: string): string {
  return path.replace(/\.[cm]?[jt]sx?$/, "");
}
