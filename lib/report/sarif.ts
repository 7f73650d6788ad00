import { counts, type Finding, KINDS, placeOf } from "../core/finding.ts";
import { escapeName, oneLine, plainJson } from "../core/plain_text.ts";
import { VERSION } from "../core/version.ts";
import { encodePath } from "../git/path_bytes.ts";
import { runLabel } from "../review/assemble_report.ts";
import type { Report } from "../review/report.ts";
import { findingText } from "./finding_text.ts";
import { headline, marksOf, whyUnanswered } from "./review_wording.ts";

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const LEVELS = { block: "error", high: "error", warn: "warning", suggest: "note" } as const;

const NO_REVIEW = "no-review";
const RULES: Record<Finding["kind"] | typeof NO_REVIEW, string> = {
  "defect": "The change does something wrong",
  "mismatch": "The change differs from what its author says of it",
  "missing-risk": "The change carries a risk that nobody listed or checked",
  "simplification": "The change could be simpler",
  [NO_REVIEW]: "The review did not happen, or did not finish",
};

/** What a review or a verification puts into a log. */
export interface SarifParts {
  rules: readonly (readonly [id: string, description: string])[];
  /** Set when nothing was established. It is also a result, because many viewers show nothing else. */
  failure: { ruleId: string; text: string } | undefined;
  errors: readonly string[];
  warnings: readonly string[];
  results: readonly object[];
  properties: object;
}

export function renderSarif(report: Report): string {
  const { id, status, verdict, reason, target, containment, shard, mutations } = report;
  const detail = whyUnanswered(report);
  return sarifLog({
    rules: ([...KINDS, NO_REVIEW] as const).map((rule) => [rule, RULES[rule]]),
    failure: detail === undefined
      ? undefined
      : { ruleId: NO_REVIEW, text: oneLine(`${headline(report)}. ${detail}`) },
    errors: report.runs.filter((run) => run.status !== "ok").map((run) =>
      `${runLabel(run)} failed (${run.reason}): ${run.detail}`
    ),
    warnings: report.warnings,
    results: report.findings.map(resultOf),
    properties: {
      outcome: headline(report),
      id,
      status,
      verdict,
      reason,
      target,
      shard,
      containment,
      mutations,
    },
  });
}

/** A SARIF 2.1.0 log. */
export function sarifLog({ rules, failure, errors, warnings, results, properties }: SarifParts): string {
  const notify = (level: string) => (text: string): object => ({ level, message: message(oneLine(text)) });
  const driver = {
    name: "nox",
    version: VERSION,
    semanticVersion: VERSION,
    rules: rules.map(([id, text]) => ({ id, shortDescription: { text } })),
  };
  const run = {
    tool: { driver },
    invocations: [{
      executionSuccessful: failure === undefined,
      toolExecutionNotifications: [
        ...(failure ? [failure.text, ...errors] : []).map(notify("error")),
        ...warnings.map(notify("warning")),
      ],
    }],
    results: [
      ...failure
        ? [{
          ruleId: failure.ruleId,
          level: "error",
          message: message(failure.text),
          locations: [location(".")],
        }]
        : [],
      ...results,
    ],
    properties,
  };
  return plainJson({ $schema: SCHEMA, version: "2.1.0", runs: [run] });
}

export function resultOf(finding: Finding): object {
  const { id, kind, severity, title, file, line_start, line_end, located, dismissed } = finding;
  const { origin, stage, reviewers, confidence, proof, withdrawn } = finding;
  const cited = located ? null : placeOf(finding);
  const marks = marksOf(finding).map((mark) => `(${mark}) `).join("");
  const heading = `${marks}${oneLine(title)}${cited ? ` (cites ${escapeName(cited)})` : ""}`;
  const region = line_start && { startLine: line_start, endLine: Math.max(line_start, line_end ?? 0) };
  return {
    ruleId: kind,
    level: LEVELS[severity],
    message: message(`${heading}\n${findingText(finding)}`),
    // GitHub rejects a whole log over one result with no location, so the repository's root stands in.
    locations: [location(file ?? ".", located && file !== null && region || undefined)],
    partialFingerprints: { "noxFindingId/v1": id },
    suppressions: counts(finding) ? [] : [{ kind: "external", status: "accepted" }],
    properties: { id, severity, confidence, origin, stage, reviewers, located, dismissed, withdrawn, proof },
  };
}

function location(path: string, region?: object): object {
  const uri = Array.from(encodePath(path), (byte) => {
    const character = String.fromCharCode(byte);
    return /[\w./~-]/.test(character) ? character : `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  }).join("");
  return { physicalLocation: { artifactLocation: { uri, uriBaseId: "%SRCROOT%" }, region } };
}

/** Even in a plain message, SARIF reads `[text](target)` as a link and `{0}` as a placeholder. */
function message(text: string): { text: string } {
  return { text: text.replaceAll("](", "] (").replace(/[{}]/g, "$&$&") };
}
