/** nox's own records never make a tree dirty. */
export function isNoxRecord(path: string): boolean {
  return path.startsWith(".nox/");
}

/** The records of what agents were asked, said and tried, rejected edits included. The spec is not among them. */
export function isWorkRecord(path: string): boolean {
  return /^\.nox\/(?:events\.jsonl|task_graph\.json|runs\/.*\/(?:prompt\.txt|verdict\.json|\w+\.patch))$/
    .test(path);
}
