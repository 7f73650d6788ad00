import { resolve } from "node:path";
import { stateDirectory } from "../config/directories.ts";
import { type Layer, loadConfig, mergeLayers, withoutUntrustedChecks } from "../config/load_config.ts";
import type { Config } from "../config/schema.ts";
import { settingName } from "../config/settings.ts";
import { escapeName, oneLine } from "../core/plain_text.ts";
import { failureOf } from "../core/refusal.ts";
import { VERSION } from "../core/version.ts";
import { enclosingRoot, gitVersion, openRepository, userGit } from "../git/repository.ts";
import type { Sandbox } from "../process/sandbox.ts";
import { holdsUntrustedCode } from "../process/sandbox_abilities.ts";
import type { Diagnosis, Examined, Outlook } from "../report/doctor.ts";
import { SavedReviews } from "../review/saved/saved_reviews.ts";
import { chooseCrew, introduce } from "../tasks/crew.ts";
import { diagnoseLoop } from "../tasks/diagnose_loop.ts";
import { strayHarnessWarnings } from "../turn/agent.ts";
import { type HarnessStatus, harnessStatuses } from "../turn/harness_status.ts";
import type { Surroundings } from "../turn/setup/honour_setup.ts";
import type { Context } from "../workspace/context.ts";
import { openWorkspace } from "../workspace/workspace.ts";
import type { App } from "./app.ts";
import {
  type ChecksState,
  checksState,
  probedSandbox,
  proofsOutlook,
  reviewOutlook,
  verifyOutlook,
} from "./readiness.ts";

/** Goes on past every fault, since the user has come here because something is wrong. */
export async function diagnose(app: App, repositoryWasNamed: boolean): Promise<Diagnosis> {
  const { host } = app;
  const checks: Examined[] = [];
  const note = (name: string, status: Examined["status"]) => (error: unknown): undefined => {
    checks.push({ name, status, detail: failureOf(error).detail });
  };

  const git = await Promise.try(() => gitVersion(userGit(host, "/"))).catch(note("git", "failed"));
  if (git) checks.push({ name: "git", status: "ok", detail: git });
  const repository = git === undefined ? undefined : await openRepository(host, app.repoPath()).catch(
    // One that git refuses, as it does another user's in a container, is not the same as none.
    note("repository", repositoryWasNamed || enclosingRoot(resolve(app.repoPath())) ? "failed" : "warning"),
  );
  if (repository) checks.push({ name: "repository", status: "ok", detail: escapeName(repository.root) });
  await using workspace = repository &&
    await openWorkspace(host, repository).catch(note("workspace", "failed"));

  const files = await loadConfig(host.env, workspace?.store).catch(note("configuration", "failed")) ??
    { layers: [], warnings: [] };
  const { mode } = mergeLayers(host.env, files.layers).sandbox;
  const sandbox = await probedSandbox(app, mode);
  const { layers, warnings } = holdsUntrustedCode(sandbox) ? files : withoutUntrustedChecks(files);
  const config = mergeLayers(host.env, layers);
  const around = { host, config, sandbox, repository };
  const context = workspace &&
    { ...around, workspace, repository: workspace.store.repository, waivers: [], warnings };
  const [harnesses, state] = await Promise.all([
    harnessStatuses(around, app.harnesses),
    context && checksState(context, layers),
  ]);
  checks.push(sandboxCheck(sandbox, config));
  const fatal = checks.find(({ status }) => status === "failed");
  await Promise.try(() => new SavedReviews(stateDirectory(host.env, repository?.root)).requireWritable())
    .catch((error: unknown) => {
      const detail = `no review or finding can be saved (${failureOf(error).detail}). ` +
        "Point XDG_STATE_HOME at a writable folder.";
      checks.push({ name: "state", status: "warning", detail });
    });
  checks.push(...chosenHarnessChecks(config, harnesses), ...context ? await loopChecks(app, context) : []);

  const outlook = fatal ? blockedBy(fatal) : await outlookOf(around, harnesses, state);
  const healthy = checks.every(({ status }) => status !== "failed") &&
    (outlook.verify.works !== "no" || outlook.review.works !== "no");
  return {
    version: 1,
    nox: VERSION,
    healthy,
    outlook,
    checks,
    harnesses,
    config: settingsIn(layers),
    warnings: [...warnings, ...strayHarnessWarnings(config, app.harnesses)],
  };
}

function blockedBy({ name }: Examined): Diagnosis["outlook"] {
  const blocked = { works: "no", detail: `mend what the row "${name}" below names` } as const;
  return { verify: blocked, review: blocked, proofs: blocked };
}

async function outlookOf(
  around: Surroundings,
  all: HarnessStatus[],
  state: ChecksState | undefined,
): Promise<Diagnosis["outlook"]> {
  const { harness, stages = [] } = around.config.review;
  const chosen = harness.map((spec) => statusNamed(spec, all));
  const review: Outlook = chosen.every((status) => status !== undefined)
    ? await reviewOutlook(around, { chosen, all, stages })
    : {
      works: "no",
      detail: "[review] harness names a harness that does not exist; the table below lists them",
    };
  return { verify: verifyOutlook(around, state), review, proofs: proofsOutlook(around, state, review) };
}

function statusNamed(spec: string, statuses: readonly HarnessStatus[]): HarnessStatus | undefined {
  return statuses.find(({ name }) => name.toLowerCase() === spec.split(":")[0]?.toLowerCase());
}

function sandboxCheck({ name: backEnd, problem, unverified }: Sandbox, config: Config): Examined {
  const name = "sandbox";
  if (backEnd && unverified) {
    const detail =
      `${backEnd} passed its probe, and is otherwise unverified: nox's tests have never run it on macOS`;
    return { name, status: "warning", detail };
  }
  if (backEnd) return { name, status: "ok", detail: `${backEnd} passed its probe` };
  if (problem === undefined) return { name, status: "warning", detail: 'turned off by sandbox.mode = "off"' };
  return {
    name,
    status: config.sandbox.mode === "required" ? "failed" : "warning",
    detail: oneLine(problem),
  };
}

async function loopChecks({ host, harnesses }: App, context: Context): Promise<Examined[]> {
  const rows = await diagnoseLoop(host, context.repository);
  if (context.config.run.executable !== undefined) {
    const found = await Promise.try(() => introduce(context, chooseCrew(context, harnesses, {}).agent)).then(
      (detail) => ({ ok: true, detail }),
      (error) => ({ ok: false, detail: failureOf(error).detail }),
    );
    rows.push({ name: "run.executable", ...found });
  }
  return rows.map(({ name, ok, detail }) => ({
    name,
    status: ok ? "ok" : "failed",
    detail: oneLine(detail),
  }));
}

/** A harness that is missing is a fault only where the configuration counts on it. */
function chosenHarnessChecks({ review, run }: Config, statuses: readonly HarnessStatus[]): Examined[] {
  const chosen = {
    "review.harness": review.harness,
    "run.harness": run.harness,
    "run.reviewer": run.reviewer,
  };
  return Object.entries(chosen).flatMap(([key, specs]) =>
    [specs ?? []].flat().map((spec): Examined => {
      const name = escapeName(spec.split(":")[0] ?? "");
      const state = statusNamed(spec, statuses)?.state;
      const status = state === "ready" ? "ok" : state === "no-login" ? "warning" : "failed";
      return { name: key, status, detail: `${name}: ${state ?? "no harness has that name"}` };
    })
  );
}

/** A later layer's key replaces an earlier one's. The password in a URL is left out. */
function settingsIn(layers: readonly Layer[]): Diagnosis["config"] {
  const shown = (value: unknown): unknown =>
    typeof value === "string" ? value.replace(/(?<=:\/\/)[^/\s]*@/, "") : value;
  const all = layers.flatMap(({ source, settings }) =>
    settings.map((setting) => ({ key: settingName(setting), value: shown(setting.value), source }))
  );
  return [...new Map(all.map((setting) => [setting.key, setting])).values()];
}
