import type { Store } from "../git/store.ts";
import type { Journal } from "./journal.ts";
import { editedPlan } from "./plan_on_disk.ts";
import { interference, type UserTree } from "./user_tree.ts";

/** What a person has done to the plan or the repository since it was clean at `then`; undefined if nothing. */
export async function disturbance(
  store: Store,
  journal: Journal,
  then: UserTree,
  now: UserTree,
): Promise<string | undefined> {
  if (await editedPlan(journal.root, journal.state)) return "the plan was edited during the run";
  return await interference(store, { ...then, snapshot: then.head }, now);
}
