// The part of a CI system's settings that decides whether nox can stop a change.

export const CI_FILE =
  /^\.(?:github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml$|^(?:\.gitlab-ci|\.circleci\/config|azure-pipelines|bitbucket-pipelines|\.woodpecker)\.ya?ml$|^Jenkinsfile$/;

/** Python's task runner of the same name has an action too. */
const STARTS_NOX =
  /^(?![ -]*(?:displayN|n)ame:).*(?:uses: *["']?(?!wntrblm\/)[\w.-]+\/nox@|\bnox (?:verify|review)\b)/m;
const SOFTENS = /\b(?:fail-on:|continue-on-error: *true|allow_failure: *true|if: *false)/;

/** Whether a file that ran nox now runs it otherwise, or lets more failures pass. A new version or a further job is neither. */
export function editsNoxJob(before: string, after: string): boolean {
  const [was = [], is = []] = [before, after].map((text) =>
    jobsIn(text).filter((job) => STARTS_NOX.test(job)).flatMap((job) => job.split("\n")).map((line) =>
      line.replace(/(?:^|\s)#.*|(?<=\/nox@)\S+/g, "").replace(/^[\s-]+/, "").trimEnd()
    )
  );
  const only = (pattern: RegExp, lines: string[], others: readonly string[]): boolean =>
    Map.groupBy(lines.filter((line) => pattern.test(line)), (line) => line).entries()
      .some(([line, { length }]) => length > others.filter((other) => other === line).length);
  return was.some((line) => STARTS_NOX.test(line)) && (only(STARTS_NOX, was, is) || only(SOFTENS, is, was));
}

/** They are the keys under `jobs:` or, as in GitLab, the top-level ones. */
function jobsIn(text: string): string[] {
  const indent = /^jobs:.*\r?\n(?:[ \t]*(?:#.*)?\r?\n)*( +)/m.exec(text)?.[1] ?? "";
  return text.split(new RegExp(`^(?=${indent}[\\w.-]+:)`, "m"));
}
