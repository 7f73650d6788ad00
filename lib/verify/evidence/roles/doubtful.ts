// Data and helpers that only tests name, and that may yet be the product.
import { isManifest } from "../../../languages/manifests.ts";
import { isInSupportFolder, languageOf } from "../../../languages/paths.ts";
import { type EditedFile, isWithinSpans } from "../../reading/edited_file.ts";
import { failuresOf, gist, hasFinished } from "../../reading/failures.ts";
import { editedSource } from "../../reading/new_code.ts";
import { removedCode } from "../../reading/vanished/removed_code.ts";
import { wordsIn } from "../../reading/words.ts";
import type { Bench } from "../bench.ts";
import type { Evidence } from "../evidence.ts";
import { restoring } from "../mixed_trees.ts";
import { commandsOf } from "../suites/suites.ts";
import { checkersIn, importsTestLibrary } from "./support.ts";
import { isForTestsAlone } from "./users.ts";

/** Each takes a search of the tree. */
const MAX_FILES = 20;
/** Formats that hold cases or recorded output, as opposed to templates, scripts or a version. */
const DATA = /\.(?:jsonl?|ya?ml|csv|tsv|txt|xml|golden|expected|snap|out)$/;

/** The green and unedited tests that fail on the change's code, once such files are as the base has them. */
export async function gatherLeanedOn(bench: Bench): Promise<Evidence["leanedOn"]> {
  const { store, change, trials, get } = bench;
  const [{ head, base, fault }, files] = [await get("suites"), await get("files")];
  const source = editedSource(files).filter(({ path }) => !isManifest(path));
  if (!hasFinished(head) || !head.tests || !base?.tests || fault || source.length < 2) return null;
  const candidates = source.filter((file) =>
    file.after?.path === file.before?.path &&
    (DATA.test(file.path) || isInSupportFolder(file.path) || losesAssertion(file)) &&
    supportEdit(file) !== undefined
  );
  const doubtful: EditedFile[] = [];
  for (const file of candidates.slice(0, MAX_FILES)) {
    if (await isForTestsAlone(bench, file.path)) doubtful.push(file);
  }
  if (doubtful.length === 0 || !source.some((file) => !doubtful.includes(file) && languageOf(file.path))) {
    return null;
  }

  const tree = await store.editTree(change.head.tree, doubtful.flatMap(restoring));
  const run = await trials.tests("the change with the base's data", tree, await commandsOf(bench));
  const edited = new Set(files.filter(({ role }) => role === "test").map(({ path }) => path));
  const wasGreen = new Set(base.tests.filter(({ status }) => status === "passed").map(({ id }) => id));
  const isRed = failuresOf(head);
  const { names, renamed } = removedCode(files);
  const followsCode = (message: string): boolean =>
    wordsIn([gist(message)]).some((word) => names.has(word) || renamed.has(word));
  const broken = (run.tests ?? []).filter(({ id, file, status, message }) =>
    status === "failed" && wasGreen.has(id) && !isRed.has(id) &&
    !edited.has(file) && !followsCode(message)
  );
  return { files: doubtful.map((file) => ({ path: file.path, line: supportEdit(file) })), broken };
}

function losesAssertion({ before, after }: EditedFile): boolean {
  const kept = new Set(after?.source?.assertions.map(({ text }) => text));
  return before?.source?.assertions.some(({ text }) => !kept.has(text)) ?? false;
}

/** Where an old file's data, one of its functions that assert, or any part of what looks like a helper was edited. */
export function supportEdit({ path, before, after, hunks }: EditedFile): number | undefined {
  if (before === null) return undefined;
  const checkers = checkersIn(before.source);
  const isWhole = !languageOf(path) || isInSupportFolder(path) || importsTestLibrary(before.source);
  const hunk = hunks.find(({ old }) => isWhole || isWithinSpans(old.start, checkers));
  return hunk && Math.max(1, Math.min(hunk.new.start, after?.lines.length ?? 1));
}
