import { maskCredentials } from "../core/credentials.ts";
import { messageOf } from "../core/refusal.ts";
import { count } from "../core/wording.ts";
import type { Change } from "../git/change.ts";
import type { Store } from "../git/store.ts";
import type { Context } from "../workspace/context.ts";
import { type Coverage, coverageOf } from "./coverage.ts";
import { describeGloss } from "./describe_gloss.ts";
import { MAX_HUNKS } from "./gloss.ts";
import { currentHunks, type Subject, subjectsOf } from "./subjects.ts";

const MAX_CHARACTERS = 192 * 1024;
const EXCERPT_LINES = 6;

const LEGEND =
  `The author's words are the JSON strings. A hunk is named by its id, its file and its @@ line in that
commit's own diff, and its first changed lines follow. "h3:2-5" is the 2nd to 5th of h3's + and - lines.`;

interface GlossMaterial {
  /** Empty when there are notes and none could be used; the warnings then say why. */
  text: string;
  /** Whether every gloss of the change is in it. */
  isWhole: boolean;
  warnings: string[];
}

/** What a reviewer is told of one subject, with excerpts and without. */
interface Account {
  subject: Subject;
  full: string;
  brief: string;
  /** Whether a gloss is in it. */
  usable: boolean;
  warnings: string[];
}

/** The change's glosses laid over its hunks, for the stages that may see them. Undefined when it has none. */
export async function glossMaterial(context: Context, change: Change): Promise<GlossMaterial | undefined> {
  const { store } = context.workspace;
  const subjects = await subjectsOf(store, change);
  const glossed = subjects.filter(({ gloss, problem }) => gloss ?? problem).length;
  if (glossed === 0) return undefined;
  const accounts: Account[] = [];
  for (const subject of subjects) accounts.push(await accountOf(store, change, subject));

  const form = accounts.reduce((size, { full }) => size + full.length, 0) <= MAX_CHARACTERS
    ? "full"
    : "brief";
  const warnings = accounts.flatMap((account) => account.warnings);
  let room = MAX_CHARACTERS;
  const shown = accounts.filter((account) => {
    const fits = account[form].length <= room;
    if (fits) room -= account[form].length;
    else if (account.usable) warnings.push(`the gloss of ${account.subject.name} was too long to be checked`);
    return fits;
  });
  const used = shown.filter(({ usable }) => usable).length;
  if (used === 0) return { text: "", isWhole: false, warnings };
  const left = accounts.length - shown.length;
  const sections = [
    LEGEND,
    ...shown.map((account) => account[form]),
    ...(left > 0 ? [`${count(left, "commit")} did not fit here.`] : []),
  ];
  return { text: maskCredentials(sections.join("\n\n")), isWhole: used === glossed, warnings };
}

async function accountOf(store: Store, change: Change, subject: Subject): Promise<Account> {
  const { name, title, gloss, problem } = subject;
  const heading = `== ${name}${title && `: ${JSON.stringify(title)}`}`;
  const without = (why: string, warnings: string[]): Account => {
    const text = `${heading}\n${why}`;
    return { subject, full: text, brief: text, usable: false, warnings };
  };
  const unusable = (why: string): Account =>
    without("It has no gloss that can be used.", [`the gloss of ${name} was not checked: ${why}`]);
  if (problem !== undefined) return unusable(`it ${problem}`);
  if (gloss === undefined) return without("It has no gloss.", []);

  const hunks = await currentHunks(store, change, subject).catch(messageOf);
  if (typeof hunks === "string") return unusable(hunks);
  if (hunks.length > MAX_HUNKS) return unusable(`its diff has over ${MAX_HUNKS} hunks`);
  if (subject.isLeftover && !gloss.hunks.some((old) => hunks.some(({ hash }) => hash === old.hash))) {
    return unusable("it describes other edits, made on top of another commit");
  }
  const coverage = coverageOf(gloss, hunks);
  const stale = staleness(coverage.drift);
  const notes = [
    ...(stale ? [`The gloss is stale: ${stale}.`] : []),
    ...(gloss.carried_from ? ["The gloss was written for an earlier version of this commit."] : []),
  ];
  const describe = (excerpt: number): string =>
    [heading, ...notes, ...describeGloss(gloss.annotation, coverage, excerpt)].join("\n");
  const warnings = stale ? [`the gloss of ${name} is stale: ${stale}`] : [];
  return { subject, full: describe(EXCERPT_LINES), brief: describe(0), usable: true, warnings };
}

function staleness({ changed, gone, added }: Coverage["drift"]): string {
  return Object.entries({ changed, gone, new: added }).filter(([, amount]) => amount > 0)
    .map(([what, amount]) => `${count(amount, "hunk")} ${what}`).join(", ");
}
