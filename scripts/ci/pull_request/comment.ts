// The one comment. Every use of the action has a section in it, and jobs may write at the same moment.
import * as z from "zod";
import { pause } from "../../../lib/process/host.ts";
import { distinct, knownSchema } from "../known_findings.ts";
import { currentEnds, type PullRequest, statusOf } from "./client.ts";
import { type Post, readComments } from "./discussion.ts";
import { fitted, marker, MARKER_START, MAX_BODY, readMarker } from "./markup.ts";

const START = `${MARKER_START}comment -->`;
const FOOTER = `${MARKER_START}footer -->`;
const OUTDATED = ["<details><summary>For an earlier commit</summary>\n\n", "\n\n</details>"] as const;

/** What the footer and the markers around it may take. */
const RESERVED = 5000;
const MAX_OUTDATED = 5;
const MAX_WRITES = 5;
/** Longer than another job takes between its reading and its writing. */
const SETTLE_MS = 2500;

const aboutSchema = z.object({
  key: z.string(),
  /** The commit that it is about, and when it was made. */
  head: z.string(),
  at: z.number(),
  known: z.array(knownSchema),
});

export type Section = z.output<typeof aboutSchema> & { text: string };

export function sectionsIn(comments: readonly Post[]): Section[] {
  return comments.filter(isTheComment).flatMap(({ body }) =>
    body.split(`\n${MARKER_START}`).flatMap((piece) => {
      const about = readMarker("section", aboutSchema, `${MARKER_START}${piece}`);
      const text = piece.replace(/^.*/, "").trim();
      const [open, close] = OUTDATED;
      return about
        ? [{ ...about, text: text.startsWith(open) ? text.slice(open.length, -close.length) : text }]
        : [];
    })
  );
}

function isTheComment({ isOurs, body }: Post): boolean {
  return isOurs && body.startsWith(START);
}

/**
 * Puts `ours` in the comment. GitHub has no way to edit only what is unchanged since it was read, so this looks
 * again after each write, puts back what another job overwrote, and folds a second comment into the first.
 * With nothing to put there, it still folds away what is about an earlier commit.
 */
export async function keepComment(
  pull: PullRequest,
  self: string,
  ours: readonly Section[],
  footer: (shown: string) => string,
  settleMs = SETTLE_MS,
): Promise<void> {
  const { github, repository, number } = pull;
  for (let writes = 0;; writes++) {
    const { head } = await currentEnds(pull);
    const [first, ...copies] = (await readComments(pull, self)).filter(isTheComment);
    const there = sectionsIn(first ? [first, ...copies] : []);
    const sections = latest([...there, ...ours], head);
    const isDue = ours.length === 0
      ? first !== undefined && writes === 0
      : !first || copies.length > 0 || sections.some((section) => isNew(section, there));
    if (!isDue) return;
    if (writes === MAX_WRITES) throw new Error("other jobs kept overwriting the comment");

    const body = compose(sections, head, footer);
    const route = "/repos/{owner}/{repo}/issues/comments/{comment_id}";
    if (first === undefined) {
      await github.request("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", {
        ...repository,
        issue_number: number,
        body,
      });
    } else {await github.request(`PATCH ${route}`, { ...repository, comment_id: first.id, body }).catch(
        unlessGone,
      );}
    for (const { id } of copies) {
      await github.request(`DELETE ${route}`, { ...repository, comment_id: id }).catch(unlessGone);
    }
    await pause(settleMs * (1 + writes * Math.random()));
  }
}

function isNew({ key, at }: Section, there: readonly Section[]): boolean {
  return !there.some((other) => other.key === key && other.at === at);
}

function unlessGone(error: unknown): void {
  if (statusOf(error) !== 404) throw error;
}

/** One section for each key, those about the head first. A slow run for an old commit never replaces a new one's. */
function latest(sections: readonly Section[], head: string): Section[] {
  const isOutdated = (section: Section): number => Number(section.head !== head);
  const chosen = [...Map.groupBy(sections, ({ key }) => key).values()].flatMap((versions) => {
    versions.sort((a, b) => isOutdated(a) - isOutdated(b) || b.at - a.at);
    const known = distinct(versions.flatMap((version) => version.known));
    return versions.slice(0, 1).map((version) => ({ ...version, known }));
  });
  const outdated = chosen.filter(isOutdated).sort((a, b) => b.at - a.at).slice(0, MAX_OUTDATED);
  return [...chosen.filter((section) => !isOutdated(section)), ...outdated];
}

function compose(sections: readonly Section[], head: string, footer: (shown: string) => string): string {
  const written = new Map<Section, string>();
  let room = MAX_BODY - RESERVED;
  // The shortest first, so that the others share what it leaves.
  for (const section of sections.toSorted((a, b) => a.text.length - b.text.length)) {
    const text = write(section, head, Math.floor(room / (sections.length - written.size)));
    written.set(section, text);
    room -= text.length + 2;
  }
  const shown = sections.map((section) => written.get(section)).join("\n\n");
  return [START, shown, FOOTER, footer(shown)].join("\n\n").trimEnd();
}

function write({ text, known, ...about }: Section, head: string, room: number): string {
  const kept = known.slice(0, 100);
  const hidden = (): string => marker("section", { ...about, known: kept });
  while (kept.length > 0 && hidden().length > room / 3) kept.pop();
  const [open, close] = about.head === head ? ["", ""] : OUTDATED;
  const start = `${hidden()}\n\n${open}`;
  return `${start}${fitted(text, room - start.length - close.length)}${close}`;
}
