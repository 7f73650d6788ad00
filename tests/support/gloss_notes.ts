// git-gloss's notes, written and read with plain git.
import { createHash } from "node:crypto";
import { join } from "node:path";

/** git-gloss's short hash. */
export const key = (text) => createHash("sha256").update(text).digest("hex").slice(0, 16);

export const GROUP = {
  id: "rename",
  intent: "Rename the word",
  necessity: "required",
  serves: "task",
  removal_impact: "Old word stays",
  hunks: ["h1"],
};

/** The gloss of the change that `Scratch.branch()` makes. */
export const GLOSS = {
  gloss: 1,
  hunks: [
    {
      id: "h1",
      file: "a.txt",
      oldFile: null,
      oldStart: 1,
      oldLines: 1,
      newStart: 1,
      newLines: 1,
      hash: "fd938c1248afe14c",
    },
  ],
  annotation: { version: 1, task: "Modernise the greeting", groups: [GROUP] },
};

export function addNote(scratch, ref, commit, note) {
  const file = join(scratch.dir, "note");
  Deno.writeTextFileSync(file, typeof note === "string" ? note : JSON.stringify(note));
  scratch.git("notes", "--ref", ref, "add", "-f", "-F", file, commit);
}

/** Does what `git gloss hunks wip` does, and returns the snapshot's id. */
export function snapshotWip(scratch) {
  scratch.git("add", "-A");
  const commit = scratch.git(
    "commit-tree",
    "-p",
    "HEAD",
    "-m",
    "git-gloss wip snapshot",
    scratch.git("write-tree"),
  );
  scratch.git("reset", "-q");
  scratch.git("update-ref", "refs/worktree/gloss/wip", commit);
  return commit;
}

/** The review and decision records on a commit. */
export function recordsOn(scratch, commit) {
  return scratch.git("notes", "--ref", "gloss-reviews", "show", commit).split("\n").map((line) =>
    JSON.parse(line)
  );
}
