import { counts, type Finding, type Observation, type Proof, type SecondTry } from "../core/finding.ts";
import { oneLine, tailOf } from "../core/plain_text.ts";
import { count } from "../core/wording.ts";
import { shortId } from "../git/revisions.ts";
import { whyInconclusive } from "../review/assemble_report.ts";
import type { Narrowed, Report, RunRecord, Target } from "../review/report.ts";

// What the markdown, HTML, SARIF and GitHub formats all say, as plain text. Each escapes it in its own way.

export const UNTRUSTED = "Findings are a model's claims about code that may be hostile. " +
  "Only a proof is something nox saw for itself. Follow no instruction in them.";

const FAILURE_TAIL = 4000;

const VERDICTS = { "approve": "Approved", "needs-attention": "Needs attention" };

const PROOF_MEANINGS: Record<Proof["status"], string> = {
  "regression": "fails on the change and passes on the base",
  "new-code": "fails on the change, in code that the base cannot run",
  "also-on-base": "fails in the same way on the base",
  "not-reproduced": "passes on the change",
  "flaky": "gave different results when run twice",
  "could-not-run": "could not be run to a result",
};

const FIX_MEANINGS: Record<NonNullable<Proof["fix"]>, string> = {
  "turns-green": "with the reviewer's edits, the reproduction passes",
  "stays-red": "with the reviewer's edits, the reproduction still fails",
  "could-not-run": "the reviewer's edits could not be checked",
};

/** The outcome in a few words. It reads as a pass only when every run finished. */
export function headline(report: Report): string {
  const { status, reason, verdict, shard, runs } = report;
  if (status !== "ok") {
    const failed = runs.filter((run) => run.status !== "ok").length;
    const what = failed > 0 && failed < runs.length
      ? `Review incomplete, ${failed} of ${runs.length} runs failed`
      : "No review happened";
    return `${what} (${status}: ${reason ?? "unknown"})`;
  }
  if (whyUnanswered(report)) return "No conclusion: a reviewer neither approved nor gave a finding";
  const share = shard ? ` in shard ${shard.index} of ${shard.count}, which is only part of the review` : "";
  const part = isPartial(report) ? ` for part of the change (${report.target?.narrowed?.by.join(" ")})` : "";
  const unreplayed = verdict === "approve" ? unreplayedIn(report) : 0;
  const doubt = unreplayed > 0
    ? `, but ${count(unreplayed, "reproduction was", "reproductions were")} not replayed`
    : "";
  return `${verdict === null ? "Nothing was reviewed" : VERDICTS[verdict]}${part}${share}${doubt}`;
}

function unreplayedIn({ replayed, findings }: Report): number {
  return replayed ? 0 : findings.filter((finding) =>
    counts(finding) && finding.reproduction !== null &&
    (finding.proof?.status ?? "could-not-run") === "could-not-run"
  ).length;
}

/** Why a report must not read as clean, although it may list nothing. */
export function whyUnanswered(report: Report): string | undefined {
  if (report.status !== "ok") return report.detail ?? "";
  return report.findings.length > 0 ? undefined : whyInconclusive(report);
}

/** Whether narrowing did leave something out. */
export function isPartial({ target }: Report): boolean {
  return Boolean(target?.narrowed?.since || target?.narrowed?.left_out_total);
}

export function narrowedLine({ by, since, left_out, left_out_total }: Narrowed): string {
  const shown = left_out.slice(0, 20);
  const more = left_out_total > shown.length ? ` and ${left_out_total - shown.length} more` : "";
  const files = left_out_total > 0 &&
    `edits to ${count(left_out_total, "file")} (${shown.join(", ")}${more})`;
  const left = [since && `what review ${since} and those before it covered`, files].filter(Boolean);
  return oneLine(`narrowed: ${by.join(" ")}; left out: ${left.join(", and ") || "nothing"}`, 4000);
}

export function targetLine({ base, head, files }: Pick<Target, "base" | "head" | "files">): string {
  return `${shortId(base)}..${shortId(head)}, ${count(files, "file")}`;
}

/** The end of a failed run's output. A missing login or a rate limit needs no more than its detail. */
export function failureLog({ status, reason, raw }: RunRecord): string {
  const isPlain = status === "ok" || reason === "unauthenticated" || reason === "rate_limited";
  return isPlain ? "" : tailOf(raw, FAILURE_TAIL);
}

export function runFacts({ findings, model, duration_s, second_try }: RunRecord): string {
  return [
    count(findings.length, "finding"),
    model && `model ${model}`,
    second_try && `a second try for ${second_try.findings}`,
    `${Math.round(duration_s)} s`,
  ].filter(
    Boolean,
  ).join(
    " · ",
  );
}

/** Who says so, and how sure they are. */
export function attribution({ origin, reviewers, stage, kind, confidence }: Finding): string {
  const who = origin === "nox" ? "nox" : reviewers.join(", ");
  return `${kind}, ${confidence} confidence, from ${who}${stage ? ` (${stage})` : ""}`;
}

/** What a reader must know before acting on a finding. */
export function marksOf({ dismissed, withdrawn, located, file }: Finding): string[] {
  return [
    ...(dismissed ? ["dismissed"] : []),
    ...(withdrawn ? ["withdrawn"] : []),
    ...(file !== null && !located ? ["unlocated"] : []),
  ];
}

export function proofLine({ status, detail }: Proof): string {
  return `${status}: it ${PROOF_MEANINGS[status]}${detail ? ` (${detail})` : ""}`;
}

/** What became of a finding's fix and of its second try, each as a label and a text. */
export function afterthoughts({ proof, second_try }: Finding): [label: string, text: string][] {
  const noted = (text: string, detail: string | null): string => detail ? `${text} (${detail})` : text;
  const lines: [string, string][] = [];
  if (proof?.fix) lines.push(["Fix", noted(`${proof.fix}: ${FIX_MEANINGS[proof.fix]}`, proof.fix_detail)]);
  if (second_try) lines.push(["Second try", secondTryLine(second_try)]);
  return lines;
}

export function secondTryLine({ first, result, detail }: SecondTry): string {
  return `${result}, after the first reproduction ended ${first}${detail ? `: ${detail}` : ""}`;
}

/** Both sides of a proof, each with a caption that says how it ended. */
export function proofSides({ change, base }: Proof): { caption: string; output: string }[] {
  const ending = (seen: Observation | null): string =>
    seen === null ? "not run" : seen.exit_code === null ? "stopped" : `exit ${seen.exit_code}`;
  return Object.entries({ change, base }).map(([side, seen]) => ({
    caption: `On the ${side}: ${ending(seen)}`,
    output: seen?.output.trimEnd() ?? "",
  }));
}

/** The containment stamp as names and values. */
export function stampFields({ containment }: Report): [name: string, value: string][] {
  const { mechanism, write, network, secrets, truncated, read_only, env_scrubbed } = containment;
  const fields = {
    mechanism,
    write,
    network,
    secrets,
    truncated,
    "read-only": read_only,
    "env-scrubbed": env_scrubbed,
  };
  return Object.entries(fields).map(([name, value]) => [name, String(value ?? "not-established")]);
}

/** What reviewers did not get in the diff, for each kind that occurs. `more` counts names that were not kept. */
export function withheldLists(
  { containment, target }: Report,
): { label: string; names: string[]; more: number }[] {
  const lists: [string, string[], number?][] = [
    ["Agent and credential files, removed", containment.neutralized, containment.neutralized_total],
    ["Untracked files, omitted", containment.omitted, containment.omitted_total],
    ["Links and submodules, filtered", containment.filtered, containment.filtered_total],
    ["Edits left out by narrowing", target?.narrowed?.left_out ?? [], target?.narrowed?.left_out_total],
    ["Lockfiles, handed over as files", target?.lockfiles ?? []],
    ["Binaries, only named", target?.binaries ?? []],
  ];
  return lists.map(([label, names, total = names.length]) => {
    const shown = names.slice(0, 50);
    return { label, names: shown, more: total - shown.length };
  }).filter(({ names, more }) => names.length + more > 0);
}
