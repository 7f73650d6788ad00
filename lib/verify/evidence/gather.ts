import { dependencyEdits, keepsSetupNeeds } from "../../checks/dependency_files.ts";
import { isInstalled, replacedPackages } from "../../checks/installed/is_installed.ts";
import { settingsEdits } from "../../checks/settings/runner_settings.ts";
import { allFinished } from "../../core/limiter.ts";
import { openProver } from "../../replay/prover.ts";
import { gatherMutants, gatherProbes } from "../mutants/gather_mutants.ts";
import type { Bench, Gathered, Setting } from "./bench.ts";
import { gatherChained, gatherCommands, gatherIdleTypeCheck } from "./commands.ts";
import { gatherComparison, gatherTestFiles, gatherUnrunProjects } from "./comparison.ts";
import type { Evidence, EvidenceKind } from "./evidence.ts";
import { gatherFiles } from "./files.ts";
import { gatherHollowTests } from "./hollow_tests.ts";
import { gatherHiddenErrors, gatherLint } from "./lint.ts";
import { gatherOldForm } from "./old_form.ts";
import { gatherRepeated } from "./vanished/repeated.ts";
import { gatherReversal, gatherWholeReversal } from "./reversal.ts";
import { gatherLeanedOn } from "./roles/doubtful.ts";
import { gatherShortcuts } from "./shortcuts.ts";
import { gatherOwnRun, gatherSuites } from "./suites/suites.ts";
import { gatherTakenBack } from "./vanished/taken_back.ts";
import { gatherTripped } from "./tripped.ts";

export type Gatherers = {
  [Kind in EvidenceKind]: (bench: Bench) => Evidence[Kind] | Promise<Evidence[Kind]>;
};

const GATHERERS: Gatherers = {
  work: ({ change }) => ({ files: change.files, withheld: [], leaks: [], problems: [] }),
  commands: gatherCommands,
  chained: gatherChained,
  idleTypeCheck: gatherIdleTypeCheck,
  settings: async ({ store, change, get }) => {
    const { base, inForce } = await get("commands");
    const checks = { ...inForce, lint: base.lint ?? inForce.lint, test: base.test ?? inForce.test };
    return await settingsEdits(store, change.files, checks, change.base.tree);
  },
  dependencies: ({ store, change }) => dependencyEdits(store, change.files),
  installed: async ({ context, store, change, get }) => {
    const edited = new Set(await get("dependencies"));
    const installed: string[] = [];
    for (const file of change.files.filter(({ path }) => edited.has(path))) {
      if (await keepsSetupNeeds(store, file) || await isInstalled(context, file)) installed.push(file.path);
    }
    return installed;
  },
  replaced: async ({ context, change, terms, get }) => {
    const [edited, { base }] = await allFinished([get("dependencies"), get("suites")]);
    // A task's red tests are red by design.
    if (base?.status !== "failed" || terms.task) return [];
    const files = change.files.filter(({ path }) => edited.includes(path));
    return [...new Set((await Array.fromAsync(files, (file) => replacedPackages(context, file))).flat())];
  },
  lint: gatherLint,
  hiddenErrors: gatherHiddenErrors,
  suites: gatherSuites,
  files: gatherFiles,
  testFiles: gatherTestFiles,
  comparison: gatherComparison,
  takenBack: gatherTakenBack,
  repeated: gatherRepeated,
  unrunProjects: gatherUnrunProjects,
  oldForm: gatherOldForm,
  leanedOn: gatherLeanedOn,
  ownRun: gatherOwnRun,
  tripped: gatherTripped,
  reversal: gatherReversal,
  wholeReversal: gatherWholeReversal,
  probes: gatherProbes,
  mutants: gatherMutants,
  hollowTests: gatherHollowTests,
  shortcuts: gatherShortcuts,
  replay: ({ context, change, terms: { task } }) =>
    task?.reproduction ? openProver(context, change).replay(task.reproduction) : null,
  // Its gatherer judges with these, so `verifyChange` hands it in.
  earlier: () => [],
  review: () => null,
};

/** The evidence about one change. `own` are gatherers for what only the caller can know. */
export function evidenceOn(
  setting: Setting,
  own: Partial<Gatherers> = {},
): Gathered {
  const gatherers: Gatherers = { ...GATHERERS, ...own };
  const known = new Map<EvidenceKind, Promise<unknown>>();
  const get: Gathered = <Kind extends EvidenceKind>(kind: Kind) => {
    if (!known.has(kind)) known.set(kind, Promise.try(gatherers[kind], bench));
    return known.get(kind) as Promise<Evidence[Kind]>;
  };
  const bench: Bench = { ...setting, store: setting.context.workspace.store, get };
  return get;
}
