import { type Finding, findingId } from "../core/finding.ts";
import { escapeName, oneLine } from "../core/plain_text.ts";
import { waivedWords, type Waiver } from "../core/waiver.ts";
import { type Complaint, type Judgement, RANK, type Remark } from "./judgement.ts";
import type { Policy } from "./policy.ts";

const MAX_LISTED = 20;
const MAX_REASON = 500;
/** For one row. Past this a report is no longer read, and the row's status says enough. */
const MAX_FINDINGS = 200;

/** `not-applicable`: there was nothing for the gate to judge. `not-reached`: something before it stopped it. */
export type GateStatus = "passed" | "warned" | "failed" | "not-applicable" | "not-reached";

/** One row of a report. Field names are those of the JSON report and of the task log. */
export interface GateResult<Name extends string = string> {
  name: Name;
  status: GateStatus;
  /** One line of plain text each. A gate that passed says what it saw. */
  reasons: string[];
  /** The end of the output behind a failure. */
  output?: string;
}

export interface Ruling<Name extends string = string> {
  gate: GateResult<Name>;
  findings: Finding[];
  /** The warnings that a person should read, although they stopped nothing. */
  cautions?: string[];
  /** What is wrong with the machine, if that kept the row from being judged. */
  fault?: string;
}

type Weighed = Remark & { finding?: Finding };

export function unreachedRow<Name extends string>(name: Name): Ruling<Name> {
  return { gate: { name, status: "not-reached", reasons: [] }, findings: [] };
}

/** Joins the judgements of one row, with the policy's raised rules and waivers applied. */
export function settle<Name extends string>(
  name: Name,
  judgements: readonly Judgement[],
  policy: Pick<Policy, "raised" | "waivers" | "task">,
): Ruling<Name> {
  const faulted = judgements.find(({ fault }) => fault !== undefined);
  // A gate with nothing to judge speaks only if the others are as idle.
  const busy = judgements.filter(({ standing }) => standing === undefined);
  const heard = faulted ? [faulted] : busy.length > 0 ? busy : judgements;
  const rankOf = ({ remarks }: Judgement): number =>
    remarks.reduce((worst, { level }) => Math.min(worst, RANK[level]), RANK.note);
  // The first reason stands beside the row's status, so the gate with the worst to say speaks first.
  const remarks = heard.toSorted((a, b) => rankOf(a) - rankOf(b)).flatMap(({ remarks, ifWaived }) => {
    const weighed = remarks.map((remark) => weigh(name, remark, policy));
    const isWaived = weighed.some(({ finding }) => finding?.dismissed && finding.severity === "high");
    return ifWaived && isWaived ? [weigh(name, ifWaived, policy), ...weighed] : weighed;
  });
  const findings = remarks.flatMap(({ finding }) => finding ?? []);
  const output = heard.find((judgement) => judgement.output)?.output;
  // A task's log has no word for "could not run": there the gate fails, and the fault ends the attempts.
  if (faulted && !policy.task) {
    const reasons = listed(["it could not run here", ...remarks.map(({ text }) => text)]);
    return {
      gate: { name, status: "not-reached", reasons, ...output && { output } },
      findings: [],
      fault: faulted.fault,
    };
  }

  const has = (level: Remark["level"]): boolean => remarks.some((remark) => remark.level === level);
  const status = has("fail") ? "failed" : has("warn") ? "warned" : heard[0]?.standing ?? "passed";
  // What fails the row comes ahead of what is waived or only warned of.
  const isMild = ({ level, finding }: Weighed): number =>
    Number(status === "failed" && (level === "warn" || finding?.dismissed === true));
  const reasons = listed(
    policy.task && status === "failed"
      ? rejection(remarks)
      : remarks.toSorted((a, b) => isMild(a) - isMild(b)).map(({ text }) => text),
  );
  return {
    gate: { name, status, reasons, ...output && status === "failed" && { output } },
    findings: [...new Map(findings.map((finding) => [finding.id, finding])).values()].slice(0, MAX_FINDINGS),
    cautions: remarks.flatMap((remark) => remark.level === "warn" && !remark.rule.routine ? remark.text : []),
    ...faulted && { fault: faulted.fault },
  };
}

function weigh(
  row: string,
  remark: Remark,
  { raised, waivers }: Pick<Policy, "raised" | "waivers">,
): Weighed {
  if (remark.level === "note") return remark;
  const complaint: Complaint = raised === "all" || raised.includes(remark.rule)
    ? { ...remark, level: "fail" }
    : remark;
  const id = findingId(["gate", remark.rule.name, ...remark.about]);
  const waiver = remark.rule.binding ? undefined : waivers.find((each) => each.id === id);
  const finding = findingOf(id, row, complaint, waiver);
  return waiver ? { level: "note", text: `waived: ${remark.text}`, finding } : { ...complaint, finding };
}

function findingOf(id: string, row: string, complaint: Complaint, waiver: Waiver | undefined): Finding {
  const { level, rule, text, file, line = null } = complaint;
  return {
    id,
    origin: "nox",
    stage: row,
    reviewers: [],
    severity: level === "fail" ? "high" : "warn",
    kind: "defect",
    confidence: "high",
    title: oneLine(text, MAX_REASON),
    body: waiver ? oneLine(waivedWords(waiver)) : "",
    file: file === undefined ? null : escapeName(file),
    line_start: line,
    line_end: line,
    located: file !== undefined,
    scope: null,
    quote: null,
    recommendation: rule.advice,
    reproduction: null,
    fix: null,
    proof: null,
    second_try: null,
    withdrawn: false,
    dismissed: waiver !== undefined,
    ...rule.binding && { binding: true },
  };
}

/** What an agent is told of a failed attempt: each reason starts with a word that scripts can match. */
function rejection(remarks: readonly Remark[]): string[] {
  return remarks.flatMap((remark) => {
    if (remark.level === "note") return remark.explains ? [remark.text] : [];
    if (remark.level === "warn") return [];
    return [remark.terse === undefined ? remark.text : `${remark.rule.name}: ${remark.terse}`];
  });
}

/** One reason for each of the first items, and a count of the rest. */
function listed(all: readonly string[]): string[] {
  const reasons = [...new Set(all)];
  const rest = reasons.length - MAX_LISTED;
  return [...reasons.slice(0, MAX_LISTED), ...rest > 0 ? [`and ${rest} more`] : []]
    .map((reason) => oneLine(reason, MAX_REASON));
}
