import type { Finding } from "../core/finding.ts";

/** What one step of a hook found. Only `pass` is one. `nothing-to-run` is for a project with no checks, and for a change of which reviewers may see nothing. */
export interface Answer {
  step: "verify" | "review";
  result: "pass" | "no" | "unchecked" | "nothing-to-run";
  /** One line, such as "not reviewed: rate limited". */
  headline: string;
  /** The step's own report. */
  text: string;
  /** The ids of the findings that made a review say no. */
  findings: string[];
  /** Warnings of verify that a person should hear, although it passed. */
  cautions?: Finding[];
}
