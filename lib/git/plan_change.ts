import { basename, dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../core/paths.ts";
import { escapeName } from "../core/plain_text.ts";
import { Refusal } from "../core/refusal.ts";
import { unlessMissing } from "../process/files.ts";
import { readUserFile } from "../process/read_user_file.ts";
import type { Change, TargetRequest } from "./change.ts";
import { isCredentialFile } from "./credential_files.ts";
import { MODE, type Store } from "./store.ts";
import { encryptedAmong, readWorkingTree } from "./working_tree.ts";

export const MAX_PLAN_BYTES = 96 * 1024 ** 2;
export const STDIN = "-";

/** Where a plan from elsewhere stands among the code, so that it takes no file's place. */
const GUEST_FOLDER = "nox-plan";

interface Plan {
  label: string;
  /** In the repository, or else its bare name. */
  path: string;
  isGuest: boolean;
  text: string;
}

/** A plan as the change that adds it: to nothing or, with `withCode`, to the working tree. */
export async function planChange(
  store: Store,
  name: string,
  tip: string | null,
  { planText, withCode = false, untracked = true }: TargetRequest,
): Promise<Change> {
  const { root, emptyTree } = store.repository;
  const plan = planText === undefined
    ? await readPlan(root, name)
    : { label: "stdin", path: "plan.md", isGuest: true, text: planText };
  if (!plan.isGuest && (await encryptedAmong(store, tip ?? undefined, [plan.path])).length > 0) {
    throw new Refusal(
      "invalid_config",
      "bad-target",
      `--path ${escapeName(name)} is a file that a git filter encrypts`,
      "To send its text to the reviewer all the same, pipe it to `--path -`.",
    );
  }
  if (plan.text.trim() === "") {
    throw new Refusal(
      "invalid_config",
      "empty-change",
      `--path ${escapeName(name)} is empty`,
      "Write the plan first.",
    );
  }
  const path = withCode && plan.isGuest ? `${GUEST_FOLDER}/${plan.path}` : plan.path;
  const code = withCode
    ? await (await readWorkingTree(store, tip ?? undefined)).snapshot({ untracked })
    : undefined;
  const base = code ? await store.editTree(code.tree, [{ path, after: null }]) : emptyTree;
  const file = { path, before: null, after: { mode: MODE.file, id: await store.writeBlob(plan.text) } };
  return {
    kind: "plan",
    label: plan.label,
    base: { commit: null, tree: base },
    head: { commit: null, tree: await store.editTree(base, [file]) },
    tip,
    commits: [],
    files: [file],
    omitted: code?.omitted.filter((each) => each !== path) ?? [],
    ignored: [],
    warnings: () => Promise.resolve([]),
    withCode,
  };
}

/** A relative name is looked for in the repository first: from the current folder, then from its root. */
async function readPlan(root: string, name: string): Promise<Plan> {
  const refuse = (problem: string, hint: string): never => {
    throw new Refusal("invalid_config", "bad-target", `--path ${escapeName(name)} ${problem}`, hint);
  };
  const real = (path: string): Promise<string | undefined> =>
    unlessMissing(Deno.realPath(path)).catch(() => refuse("cannot be read", "Pipe the plan to `--path -`."));
  const named = [resolve(name), resolve(root, name)] as const;
  const [here, fromRoot] = await Promise.all(named.map(real));
  const file = [here, fromRoot].find((path) => path && isWithin(root, path)) ?? here;
  if (file === undefined) {
    return refuse("does not exist", "Name a text file, or pipe the plan to `--path -`.");
  }
  if (isCredentialFile(file)) refuse("is a credential file", "Name a plan.");

  const isOutside = !isWithin(root, file);
  // Whoever wrote the branch chose where its links lead.
  for (let step = named[0]; isOutside && step !== "/"; step = dirname(step)) {
    const place = join(await real(dirname(step)) ?? "/", basename(step));
    if (isWithin(root, place) && (await Deno.lstat(place)).isSymlink) {
      refuse("follows a link that leads out of the repository", "If you mean that file, name it itself.");
    }
  }
  const label = isOutside ? file : relative(root, file);
  const isGuest = isOutside || label.split("/").includes(".git");
  const text = await readUserFile("--path", file, MAX_PLAN_BYTES);
  return { label, path: isGuest ? basename(file) : label, isGuest, text };
}
