/** Who holds a limit: the probed operating system, the harness's own flags, or only somebody's word. */
export type Stamp = "os" | "harness" | "attested";

/** What nox established about how a run was confined. Null means "not established". */
export interface Containment {
  mechanism: "os-sandbox" | "tool-removal" | "config-deny" | null;
  write: Stamp | null;
  network: Stamp | null;
  /** A credential shape or a login value was seen in the raw output. */
  secrets: boolean;
  truncated: boolean;
  read_only: boolean;
  env_scrubbed: boolean;
}

/** The stamp of a run that never started. */
export const NOT_ESTABLISHED: Containment = {
  mechanism: null,
  write: null,
  network: null,
  secrets: false,
  truncated: false,
  read_only: false,
  env_scrubbed: false,
};

const RISING: readonly (Stamp | null)[] = [null, "attested", "harness", "os"];

/** The stamp that holds for all of several runs: the weakest of each field. */
export function weakest(stamps: readonly Containment[]): Containment {
  if (stamps.length === 0) return NOT_ESTABLISHED;
  const lower = (a: Stamp | null, b: Stamp | null): Stamp | null =>
    RISING.indexOf(a) <= RISING.indexOf(b) ? a : b;
  return stamps.reduce((a, b) => ({
    mechanism: lower(a.write, b.write) === a.write ? a.mechanism : b.mechanism,
    write: lower(a.write, b.write),
    network: lower(a.network, b.network),
    secrets: a.secrets || b.secrets,
    truncated: a.truncated || b.truncated,
    read_only: a.read_only && b.read_only,
    env_scrubbed: a.env_scrubbed && b.env_scrubbed,
  }));
}
