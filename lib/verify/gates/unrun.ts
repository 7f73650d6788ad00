// What the test command leaves out can be added, broken or deleted, and no result shows it.
import type { TestRun } from "../../checks/results.ts";
import { escapeName } from "../../core/plain_text.ts";
import { listNames } from "../../core/wording.ts";
import type { TestDefinition } from "../../languages/source.ts";
import { defineGate } from "../gate.ts";
import { notApplicable, note, type Rule, warn } from "../judgement.ts";
import { hasFixedTitle, type Side, type Written } from "../reading/definitions.ts";
import type { EditedFile } from "../reading/edited_file.ts";
import { editedSource } from "../reading/new_code.ts";
import { removedCode, removedSubject } from "../reading/vanished/removed_code.ts";

/** Their runners report a test under the title that its text has. */
const NAMED_AS_WRITTEN = /\.(?:[cm]?[jt]sx?|py|go|rb|rs)$/;
/** Go runs an example only if it states its output. */
const ONLY_COMPILED = /\.go::Example/;
const SAMPLES = /(?:^|\/)_*(?:fixtures?|testdata|examples?)_*\//;

const UNRUN: Rule = {
  name: "tests_not_run",
  advice: "Make the test command run them, or name one that does as `test` under [checks] in nox.toml.",
};
const SHADOWED: Rule = { name: "test_shadowed", advice: "Give each of the two a name of its own." };
const LOST: Rule = { name: "unrun_test_lost", advice: "Check that the test was meant to go." };

/** New tests that gave no result, tests that a namesake hides, and edited projects none of whose tests did. */
export const unrun = defineGate(
  ["suites", "files", "unrunProjects"],
  ({ suites: { head }, files, unrunProjects }) => {
    const fresh = head?.status === "passed" && head.tests ? onlyOn("after", files) : [];
    const silent = fresh.filter(isAbsentFrom(head));
    const [first] = silent;
    const text = `new, and gave no result: ${listNames(silent.map(nameOf), 3)}`;
    const isAll = silent.length === fresh.length;
    const remarks = [
      ...files.flatMap(shadowedIn).map((test) =>
        warn(SHADOWED, `${nameOf(test)} no longer runs, since a later test has its name`, {
          file: test.file.path,
          line: test.definition.start,
        })
      ),
      ...unrunProjects.map((folder) =>
        warn(UNRUN, `the change edits ${escapeName(folder)}/, and none of its tests gave a result`, {
          about: [folder],
        })
      ),
      ...!first
        ? []
        : [isAll ? warn(UNRUN, text, { file: first.file.path, line: first.definition.start }) : note(text)],
    ];
    return remarks.length > 0 ? { remarks } : notApplicable();
  },
);

/** Tests that do not run here may run for others, so losing one beside an edit of the source is worth a word. */
export const unrunLost = defineGate(["suites", "files"], ({ suites: { base }, files }) => {
  if (base?.status !== "passed" || !base.tests || editedSource(files).length === 0) return notApplicable();
  const ran = { ...base, tests: base.tests.filter(({ status }) => status !== "skipped") };
  const removed = removedCode(files);
  const lost = onlyOn("before", files).filter(isAbsentFrom(ran)).filter((test) =>
    !removedSubject(removed, test)
  );
  const [first] = lost;
  if (!first) return notApplicable();
  const text = `gone, and did not run here on the base: ${listNames(lost.map(nameOf), 3)}`;
  return { remarks: [warn(LOST, text, { file: first.file.path })] };
});

/** The tests of one side that the other has neither by title nor by body. */
function onlyOn(side: Side, files: readonly EditedFile[]): Written[] {
  const on = (side: Side): Written[] =>
    files.filter(({ path }) => NAMED_AS_WRITTEN.test(path) && !SAMPLES.test(path)).flatMap((file) => {
      const { tests = [], testRegions = [] } = file[side]?.source ?? {};
      return file.role === "test" || testRegions.length > 0
        ? tests.map((definition) => ({ file, definition }))
        : [];
    });
  const marks = ({ definition: { title, tokens } }: Written): string[] => [title, tokens.join(" ")];
  const other = new Set(on(side === "after" ? "before" : "after").flatMap(marks));
  return on(side).filter((test) =>
    hasFixedTitle(test.definition) && !ONLY_COMPILED.test(nameOf(test)) &&
    !marks(test).some((mark) => other.has(mark))
  );
}

/** In Python and Ruby, a second method of the same name takes the place of the first. */
function shadowedIn(file: EditedFile): Written[] {
  if (file.role !== "test" || !/\.(?:py|rb)$/.test(file.path)) return [];
  const repeatedOn = (side: Side): Map<string, TestDefinition[]> =>
    Map.groupBy(
      file[side]?.source?.tests.filter(({ title }) => /^test\w*$/.test(title)) ?? [],
      ({ suites, title }) => [...suites, title].join(" "),
    );
  const before = repeatedOn("before");
  return [...repeatedOn("after")].flatMap(([name, [definition, ...later]]) =>
    definition && later.length >= Math.max(1, before.get(name)?.length ?? 0) ? { file, definition } : []
  );
}

/** A shared test reports under the file that uses it, so only titles are compared. */
function isAbsentFrom(run: TestRun | null): (test: Written) => boolean {
  const bare = (text: string): string => text.replace(/[^\p{L}\p{N}\n]/gu, "");
  const names = bare(run?.tests?.map(({ name }) => name).join("\n") ?? "");
  return ({ definition }) => !names.includes(bare(definition.title));
}

function nameOf({ file, definition }: Written): string {
  return `${file.path}::${definition.title}`;
}
