import { detectChecks } from "../../checks/detect_checks.ts";
import { scriptsOf, unfolded } from "../../checks/scripts.ts";
import { TreeFiles } from "../../checks/tree_files.ts";
import { checksIn } from "../../config/load_config.ts";
import { CONFIG_NAME } from "../../config/repository_file.ts";
import { holdsUntrustedCode } from "../../process/sandbox_abilities.ts";
import { allFinished } from "../../core/limiter.ts";
import type { Bench } from "./bench.ts";
import type { Evidence } from "./evidence.ts";

const RUNS_TESTS = /test|spec|\b(?:jest|mocha|ava|tape?|jasmine)\b/;
const CHECKS_TYPES = /\b(?:tsc|tsgo)\b/;
/** What starts programs that its command line does not name. */
const MAY_CHECK_TYPES = /\b(?:(?:ba)?sh|make|just|nx|typecheck)\b|(?:^|[;&|(] ?)\.\/|scripts\//;

export async function gatherCommands({ context, change, terms }: Bench): Promise<Evidence["commands"]> {
  const [base, detected] = await allFinished([
    detectChecks(context, change.base.tree),
    detectChecks(context, change.head.tree),
  ]);
  const isRead = terms.commands === "base" && base.test !== null && holdsUntrustedCode(context.sandbox) &&
    change.files.some(({ path, before }) => path === CONFIG_NAME && before);
  const named = isRead ? await checksIn(context.workspace.store, change.head.tree) : undefined;
  const own = named?.test === undefined
    ? detected
    : { ...detected, test: named.test, setup: named.setup ?? detected.setup };
  // A check that the base lacks cannot be weakened, so the change may supply it.
  const fromBase = { setup: base.setup, lint: base.lint ?? own.lint, test: base.test ?? own.test };
  return { base, own, inForce: terms.commands === "base" ? fromBase : own };
}

export async function gatherChained({ store, change, get }: Bench): Promise<Evidence["chained"]> {
  const { inForce } = await get("commands");
  const files = await TreeFiles.of(store, change.head.tree);
  const [lint = "", test = ""] = await unfolded(files, [inForce.lint ?? "", inForce.test ?? ""]);
  // What comes before the runner has run by the time that a test fails.
  const lastSteps = test.split(";").flatMap((script) => script.split("&&").slice(1).slice(-1));
  return { lint: lint.includes("&&"), test: lastSteps.some((step) => !RUNS_TESTS.test(step)) };
}

export async function gatherIdleTypeCheck({ store, change, get }: Bench): Promise<Evidence["idleTypeCheck"]> {
  if (!change.files.some(({ path }) => /\.[cm]?tsx?$/.test(path))) return null;
  const [{ inForce: { setup, lint, test } }, files] = await allFinished([
    get("commands"),
    TreeFiles.of(store, change.base.tree),
  ]);
  const [run = ""] = await unfolded(files, [[setup, lint, test].join(";")]);
  if (CHECKS_TYPES.test(run) || MAY_CHECK_TYPES.test(run)) return null;
  return scriptsOf(await files.manifest("package.json")).entries()
    .find(([name, script]) => /type|^tsc$|^check$/.test(name) && CHECKS_TYPES.test(script))?.[0] ?? null;
}
