import type { Change } from "../../git/change.ts";
import type { Store } from "../../git/store.ts";
import type { Context } from "../../workspace/context.ts";
import type { Terms } from "../terms.ts";
import type { Evidence, EvidenceKind } from "./evidence.ts";
import type { Trials } from "./trials.ts";

/** A piece of evidence, gathered the first time that it is asked for. */
export type Gathered = <Kind extends EvidenceKind>(kind: Kind) => Promise<Evidence[Kind]>;

/** What a gatherer works with. */
export interface Bench {
  context: Context;
  store: Store;
  change: Change;
  terms: Terms;
  trials: Trials;
  get: Gathered;
}

export type Setting = Pick<Bench, "context" | "change" | "terms" | "trials">;
