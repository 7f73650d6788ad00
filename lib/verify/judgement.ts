import { oneLine } from "../core/plain_text.ts";

/** One way in which a change can be wrong. */
export interface Rule {
  /** A word that scripts can match. It is part of each finding's id. */
  name: string;
  /** The next step. */
  advice: string;
  /** No waiver lifts it: it says that nothing was checked, or it guards a task's bounds. */
  binding?: true;
  /** A plan's tasks meet it as a matter of course, so only their log has the warning. */
  routine?: true;
}

export interface Complaint {
  level: "fail" | "warn";
  rule: Rule;
  text: string;
  /** What it is about, in terms that outlast moved lines. Its finding's id comes from this. */
  about: readonly string[];
  file?: string;
  line?: number;
  /** In a task's log it reads `rule: terse`. Without this, `text` stands there too. */
  terse?: string;
}

/** Something that a gate saw. A task's rejection keeps only those notes that `explain` it. */
export interface Note {
  level: "note";
  text: string;
  explains?: true;
}

export type Remark = Complaint | Note;

/** What a gate makes of the evidence. */
export interface Judgement {
  /** In the order in which to read them. */
  remarks: Remark[];
  /** Set when the gate established nothing, so that having no complaint is no pass. */
  standing?: "not-applicable" | "not-reached";
  /** What is wrong with the machine, if that kept the gate from judging. */
  fault?: string;
  /** Said too once one of its failures is waived. */
  ifWaived?: Remark;
  /** The end of the output behind a failure. */
  output?: string;
}

type Details = Partial<Pick<Complaint, "about" | "file" | "line" | "terse">>;

export function fail(rule: Rule, text: string, details: Details = {}): Complaint {
  return { level: "fail", rule, text, about: [text], ...details };
}

export function warn(rule: Rule, text: string, details: Details = {}): Complaint {
  return { ...fail(rule, text, details), level: "warn" };
}

/** A failure that reads `rule: detail` wherever it is shown. */
export function tagged(rule: Rule, detail: string, details: Details = {}): Complaint {
  return fail(rule, `${rule.name}: ${detail}`, details);
}

/** A waiver lifts one failure, and cannot vouch for the steps that the failure kept from running. */
export function laterSteps(command: string): Complaint {
  return warn(
    { name: "steps_unrun", advice: "Run the later steps by hand, or mend the waived failure." },
    `\`${
      oneLine(command, 80)
    }\` stops at its first failing step, so any after the waived failure did not run`,
    { about: [command] },
  );
}

export function note(text: string): Note {
  return { level: "note", text };
}

export function notApplicable(...reasons: string[]): Judgement {
  return { standing: "not-applicable", remarks: reasons.map(note) };
}

export function notReached(...reasons: string[]): Judgement {
  return { standing: "not-reached", remarks: reasons.map(note) };
}

/** The worst comes first. */
export const RANK = { fail: 0, warn: 1, note: 2 };
