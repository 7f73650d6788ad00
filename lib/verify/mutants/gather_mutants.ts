import type { TestRun } from "../../checks/results.ts";
import { allFinished, limiter } from "../../core/limiter.ts";
import { isManifest } from "../../languages/manifests.ts";
import type { Style } from "../../languages/mutants.ts";
import { languageOf } from "../../languages/paths.ts";
import type { Bench } from "../evidence/bench.ts";
import type { Evidence, MutantResult } from "../evidence/evidence.ts";
import { wanting } from "../evidence/mixed_trees.ts";
import { bitesIn } from "../reading/new_tests/bites.ts";
import { isCmakeList } from "../reading/build_scripts.ts";
import { type EditedFile, editsTests, isWithinSpans } from "../reading/edited_file.ts";
import { hasFinished } from "../reading/failures.ts";
import {
  coveredLines,
  editedSource,
  followsRename,
  namedByTests,
  namesOnBase,
  reachedFrom,
} from "../reading/new_code.ts";
import { definitionsOf, removedCode } from "../reading/vanished/removed_code.ts";
import { testsInTurn } from "./likely_tests.ts";
import { interleaved, type Mutant, mutantsIn } from "./mutant.ts";
import { failAlone, tryMutant } from "./try_mutant.ts";

const MAX_PROBES = 3;

/** One mutant for each changed line that ran, side by side, for as long as the terms allow. */
export async function gatherMutants(bench: Bench): Promise<Evidence["mutants"]> {
  const { terms: { mutateSeconds }, trials } = bench;
  if (mutateSeconds === null) return null;
  const mutants = await mutantsOfChange(bench, "subtle");
  const end = performance.now() + 1000 * mutateSeconds;
  const inTurn = limiter(trials.width);
  const tried = await allFinished(mutants.map((mutant) =>
    inTurn(async () => {
      if (performance.now() >= end) return [];
      return [await tryMutant(bench, mutant, await testsInTurn(bench, mutant.version, mutant.line))];
    })
  ));
  const results = tried.flat().sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  return { results, untried: mutants.length - results.length };
}

/** Shows the change's own tests a few mutants, until they catch one. */
export async function gatherProbes(bench: Bench): Promise<MutantResult[] | null> {
  const { get } = bench;
  const [reversal, files, { head, base }] = await allFinished([get("reversal"), get("files"), get("suites")]);
  if (!hasFinished(reversal)) return null;
  const { biting, needsNewCode } = bitesIn(reversal, files, base);
  if (biting.length > 0 || !needsNewCode) return null;
  const reported = new Set(head?.tests?.map(({ file }) => file));
  const own = files.filter(editsTests).map(({ path }) => path).filter((path) => reported.has(path));
  const survivors: Mutant[] = [];
  const results: MutantResult[] = [];
  for (const mutant of spread(ofNewCodeFirst(await mutantsOfChange(bench, "blunt"), files), MAX_PROBES)) {
    // A catch will need that run, so it goes beside the first mutant.
    const [result] = await allFinished([
      tryMutant(bench, mutant, [wanting(own)]),
      failAlone(bench, wanting(own)),
    ]);
    if (result.outcome === "caught") return [result];
    if (result.outcome === "survived") survivors.push(mutant);
    else results.push(result);
  }
  // An edited line of old code may be the business of old tests.
  const sets = own.length === reported.size ? [wanting(own)] : [undefined];
  for (const mutant of survivors) {
    const result = await tryMutant(bench, mutant, sets);
    if (result.outcome === "survived") return [result];
    results.push(result);
  }
  return results;
}

/** Those in new functions that the change's tests name, if there are any. Old code that is tidied beside them has old tests. */
function ofNewCodeFirst(mutants: Mutant[], files: readonly EditedFile[]): Mutant[] {
  const old = namesOnBase(files);
  const fresh = editedSource(files).flatMap(({ after }) => definitionsOf(after)).filter(({ name }) =>
    !old.has(name)
  );
  const reached = reachedFrom(namedByTests(files), fresh);
  const inNewCode = mutants.filter(({ version, line }) =>
    isWithinSpans(line, definitionsOf(version).filter((each) => reached.has(each)))
  );
  return inNewCode.length > 0 ? inNewCode : mutants;
}

async function mutantsOfChange({ get }: Bench, style: Style): Promise<Mutant[]> {
  const [files, { head }] = await allFinished([get("files"), get("suites")]);
  const removed = removedCode(files);
  const lists: Mutant[][] = [];
  for (
    const file of editedSource(files).filter((file) => !isManifest(file.path) && !isCmakeList(file))
  ) {
    // A probe may yet be caught in a process that went unmeasured.
    if (style === "subtle" && wasNeverLoaded(file.path, head)) continue;
    const isRespelled = followsRename(file, removed);
    const lines = coveredLines(file, head?.coverage ?? null).filter((line) =>
      style === "subtle" || !isRespelled(line)
    );
    lists.push(await mutantsIn(file, lines, style));
  }
  return interleaved(lists);
}

function wasNeverLoaded(path: string, run: TestRun | null): boolean {
  if (!run?.coverage || run.coverage.has(path)) return false;
  const language = languageOf(path);
  const measured = [...run.coverage.keys(), ...run.tests?.map(({ file }) => file) ?? []];
  return language !== undefined && measured.some((other) => languageOf(other) === language);
}

/** A few from all over the list, the last first: a function's last line most often gives its result. */
export function spread<T>(items: readonly T[], most: number): T[] {
  const step = Math.max(1, Math.floor(items.length / most));
  return items.toReversed().filter((_, at) => at % step === 0).slice(0, most);
}
