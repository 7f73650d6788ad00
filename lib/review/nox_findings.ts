import type { Finding, MutationResult, Severity } from "../core/finding.ts";
import { escapeName, oneLine } from "../core/plain_text.ts";
import { count, listNames } from "../core/wording.ts";
import type { FileChange } from "../git/store.ts";
import { canRunCode, hazardOf } from "../workspace/neutralized.ts";
import { findingId } from "./finding_identity.ts";
import type { Subject } from "./subject.ts";

const MAX_NAMED = 50;

/** nox's own account of what reviewers were not shown, so that a partial review never reads as a clean one. */
export function completenessFindings(
  { change, neutralizedEdits, quoted, filteredEdits }: Subject,
): Finding[] {
  if (change.kind === "plan") return [];
  const about = (
    severity: Severity,
    files: readonly FileChange[],
    what: string,
    body: string,
    next: string,
  ): Finding[] => {
    if (files.length === 0) return [];
    const paths = files.map(({ path }) => path);
    // The id covers the content, so dismissing one edit to a hook does not dismiss the next.
    return [noxFinding(files.map(({ path, after }) => `${path}:${after?.id}`), {
      severity,
      title: oneLine(`${what}: ${listNames(paths, 3)}`, 300),
      body: `${body} ${listNames(paths, MAX_NAMED)}`,
      recommendation: next,
    })];
  };
  const agentEdits = (severity: Severity, files: FileChange[], what: string): Finding[] => {
    const allQuoted = files.every(({ path }) => quoted.includes(path));
    const quotable = !allQuoted && files.some(({ path }) => hazardOf(path) !== "credential");
    return about(
      severity,
      files,
      what,
      allQuoted
        ? "Kept out of the checkout, with the edits quoted as data:"
        : "Reviewers did not see these edits:",
      quotable
        ? "Read them yourself, or pass --show-agent-files to quote them as data."
        : "Read them yourself.",
    );
  };
  const unseen = (paths: readonly string[]): FileChange[] =>
    paths.map((path) => ({ path, before: null, after: null }));

  return [
    ...agentEdits(
      "high",
      neutralizedEdits.filter(({ path }) => canRunCode(path)),
      "The change edits withheld files that can run code",
    ),
    ...agentEdits(
      "warn",
      neutralizedEdits.filter(({ path }) => !canRunCode(path)),
      "The change edits withheld files",
    ),
    ...about(
      "high",
      filteredEdits,
      "The change edits links or submodules",
      "Reviewers did not see where these now point:",
      "Check their targets yourself.",
    ),
    ...about(
      "high",
      unseen(change.omitted),
      "Untracked files were not reviewed",
      "Omitted from the working tree:",
      "If they are no part of the change, add them to .gitignore.",
    ),
    ...about(
      "suggest",
      unseen(change.omitted.length > 0 ? [] : change.ignored),
      "Ignored files were not reviewed",
      "git ignores these, so they are no part of the change:",
      "If the change relies on one, track it.",
    ),
  ];
}

export function splitFinding(reviewer: string, stage: string, parts: number): Finding {
  return noxFinding([], {
    severity: "suggest",
    title: `The ${stage} review by ${reviewer} was split into ${count(parts, "part")}`,
    body:
      "The diff is larger than that harness takes at once. Every changed line was in one part, but no run " +
      "saw all of them together, so a defect that spans parts is easier to miss.",
    recommendation: "Review smaller changes where you can.",
  });
}

export function stayedGreenFinding(
  { test, command, file, find, replace }: MutationResult,
  stage: string,
): Finding {
  return noxFinding([file, find, replace, command], {
    severity: "warn",
    kind: "defect",
    stage,
    title: oneLine(`A test stayed green when ${escapeName(file)} was mutated: ${test || command}`, 300),
    body:
      `nox replaced ${JSON.stringify(oneLine(find, 300))} with ${JSON.stringify(oneLine(replace, 300))}, ` +
      `and ${JSON.stringify(oneLine(command, 300))} still passed. The reviewer chose the edit.`,
    file,
    quote: oneLine(find.trim().split("\n")[0] ?? "") || null,
    recommendation: "If the edit changes behaviour, add an assertion that it breaks.",
  });
}

function noxFinding(
  identity: readonly string[],
  fields: Pick<Finding, "severity" | "title" | "body"> & Partial<Finding>,
): Finding {
  return {
    id: findingId(["nox", fields.title, ...identity]),
    origin: "nox",
    stage: null,
    reviewers: [],
    kind: "missing-risk",
    confidence: "high",
    file: null,
    line_start: null,
    line_end: null,
    located: false,
    quote: null,
    recommendation: null,
    reproduction: null,
    proof: null,
    dismissed: false,
    ...fields,
  };
}
