import { join, relative } from "node:path";
import { holds } from "../../lib/core/paths.ts";
import type { Environment } from "../../lib/process/host.ts";
import type { Job, Places } from "../../lib/process/sandbox.ts";
import { cargoSources } from "../policy/cargo_sources.ts";
import { type Attempt, checkoutMounts } from "./checkout_mounts.ts";
import type { HostView } from "../policy/host_view.ts";
import type { Mount } from "../policy/mount.ts";
import { makeFolderIn } from "../mount_points.ts";
import { placeProgram } from "./place_program.ts";
import { hostView, realHome } from "../policy/job_view.ts";
import { standIns } from "../policy/stand_ins.ts";
import { toolCaches } from "../policy/toolchains.ts";
import { entriesOf, inspect } from "../trace_path.ts";

const SPARE_HOME = "/run/nox/home";

/** The job's home takes the place of the user's, so that toolchains resolve, unless the checkout is there. */
export function homePath(userEnv: Environment, { repository }: Places): string {
  const home = realHome(userEnv);
  return home === "/" || holds(repository, home) ? SPARE_HOME : home;
}

/** What a job sees beyond the system's own files, and its argv there. */
export async function jobLayout(
  userEnv: Environment,
  job: Job,
  attempt: Attempt,
): Promise<{ mounts: Mount[]; argv: string[] }> {
  const home = homePath(userEnv, job);
  const view = hostView(userEnv, job);
  const program = placeProgram(job, view);
  const mounts: Mount[] = [
    ...job.toolchains ? standIns(attempt.scratch) : [],
    ...outsideRepository(view.mounts(), job, view.secluded.home).map((mount) =>
      writable(mount, job, attempt)
    ),
    ...program.mounts,
    ...job.toolchains ? await cacheMounts(userEnv, view, home, attempt) : [],
    { kind: "write", source: job.home, path: home },
    ...await checkoutMounts(job, attempt),
  ];
  return { mounts, argv: program.argv };
}

/** Tests may write to a folder of the project that `sandbox.read` lists, and what they write is thrown away. */
function writable(mount: Mount, { repository, read, writes }: Job, { overlays }: Attempt): Mount {
  const isListed = holds(repository, mount.path) && read.includes(mount.path);
  return mount.kind === "read" && isListed && overlays && (writes === "keep" || writes === "discard")
    ? { kind: "overlay", layers: [mount.source], path: mount.path }
    : mount;
}

async function cacheMounts(
  userEnv: Environment,
  view: HostView,
  home: string,
  attempt: Attempt,
): Promise<Mount[]> {
  const caches = toolCaches(userEnv, attempt.overlays).filter(({ source }) => !view.isTooWide(source))
    .map(({ source, isDirectory, inHome }): Mount =>
      isDirectory && attempt.overlays
        ? { kind: "overlay", layers: [source], path: join(home, inHome) }
        : { kind: "read", source, path: join(home, inHome) }
    );
  const sources = await cargoSources(userEnv);
  if (sources === undefined) return caches;
  const source = join(attempt.scratch, "cargo.toml");
  await Deno.writeTextFile(source, sources);
  return [...caches, { kind: "read", source, path: join(home, ".cargo/config.toml") }];
}

/**
 * Nothing of the real repository is mounted, but for folders that the checkout lacks and that are listed in
 * `sandbox.read`, or are the user's tools in a repository that holds the home directory.
 */
function outsideRepository(mounts: Mount[], { repository, checkout, read }: Job, home: string): Mount[] {
  const added = mounts.filter((mount) => {
    if (mount.kind !== "read" || !holds(repository, mount.path) || !inspect(mount.source)?.isDirectory) {
      return false;
    }
    if (!holds(repository, home) && !read.includes(mount.path)) return false;
    const point = relative(repository, mount.path);
    return makeFolderIn(checkout, point) && entriesOf(join(checkout, point)).length === 0;
  });
  return mounts.filter(({ path }) =>
    !holds(repository, path) || added.some((folder) => holds(folder.path, path))
  );
}
