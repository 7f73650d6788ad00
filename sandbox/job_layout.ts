import { dirname, join, relative } from "node:path";
import type { Environment } from "../lib/process/host.ts";
import type { Job, Places } from "../lib/process/sandbox.ts";
import { type Attempt, checkoutMounts } from "./checkout_mounts.ts";
import { HostView, type Secluded } from "./host_view.ts";
import { holds, type Mount } from "./mount.ts";
import { makeFolderIn } from "./mount_points.ts";
import { requireProgram, showBaseInterpreters, showPath, showWithInterpreters } from "./show_programs.ts";
import { toolCaches, TOOLCHAIN_ROOTS } from "./toolchains.ts";
import { inspect, tracePath } from "./trace_path.ts";

const SPARE_HOME = "/run/nox/home";
/** Where a job sees a program that is installed inside the repository, whose own path shows the checkout. */
const INSTALLED = "/run/nox/installed";
const CA_BUNDLES = [
  ...["SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"],
];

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
  const secluded = { home: realHome(userEnv), repository: job.repository, workspace: dirname(job.checkout) };
  const home = homePath(userEnv, job);
  const view = hostView(userEnv, job, secluded);
  const program = placeProgram(job, view, secluded);
  const caches = job.toolchains ? toolCaches(userEnv).filter(({ source }) => !view.isTooWide(source)) : [];
  const mounts: Mount[] = [
    ...view.mounts().filter((mount) => mayMount(mount, job, secluded)),
    ...program.mounts,
    ...caches.map(({ source, isDirectory, inHome }): Mount =>
      isDirectory && attempt.overlays
        ? { kind: "overlay", layers: [source], path: join(home, inHome) }
        : { kind: "read", source, path: join(home, inHome) }
    ),
    ...job.write.map((path): Mount => ({ kind: "write", source: path, path })),
    { kind: "write", source: job.home, path: home },
    ...await checkoutMounts(job, attempt),
  ];
  return { mounts, argv: [program.path, ...job.argv.slice(1)] };
}

function realHome({ HOME }: Environment): string {
  return HOME?.startsWith("/") ? tracePath(HOME)?.real ?? "/" : "/";
}

function hostView(userEnv: Environment, job: Job, secluded: Secluded): HostView {
  const view = new HostView(secluded);
  view.lead(userEnv.HOME ?? "/");
  showPath(view, job);
  showBaseInterpreters(view, job);
  const named = [...TOOLCHAIN_ROOTS.map((name) => userEnv[name]), ...CA_BUNDLES.map((name) => job.env[name])];
  for (const path of named.flatMap((value) => value?.split(":") ?? [])) {
    const real = path.startsWith("/") ? tracePath(path)?.real : undefined;
    // Certificates under /etc are part of the system's files, which may be mounted through links.
    if (real !== undefined && !view.isTooWide(real) && !path.startsWith("/etc/ssl/certs")) view.show(path);
  }
  for (const path of job.read) view.show(path);
  return view;
}

/** A program inside the repository runs as the user has it, so that a change cannot rewrite its own reviewer. */
function placeProgram(job: Job, view: HostView, secluded: Secluded): { path: string; mounts: Mount[] } {
  const { repository, checkout, dependencies, env } = job;
  const found = requireProgram(job);
  if (holds(checkout, found)) return { path: join(repository, relative(checkout, found)), mounts: [] };
  showWithInterpreters(view, found, env.PATH);
  const real = tracePath(found)?.real ?? found;
  const isDependency = dependencies.some((name) => holds(join(repository, name), found));
  if (isDependency || !holds(repository, found)) return { path: found, mounts: [] };
  if (!holds(repository, real)) return { path: real, mounts: [] };

  const own = new HostView(secluded);
  own.showProgram(real, true);
  const moved = (path: string): string => join(INSTALLED, relative(repository, path));
  return { path: moved(real), mounts: own.mounts().map((mount) => ({ ...mount, path: moved(mount.path) })) };
}

/**
 * Nothing of the real repository is mounted. The exception is a repository that holds the home directory: there
 * the user's tool folders are shown where the checkout has nothing of its own.
 */
function mayMount(mount: Mount, { repository, checkout }: Job, { home }: Secluded): boolean {
  if (!holds(repository, mount.path)) return mount.path !== "/";
  if (!holds(repository, home) || mount.path === repository) return false;
  const path = relative(repository, mount.path);
  if (mount.kind !== "read") return mount.kind !== "link";
  if (!inspect(mount.source)?.isDirectory) return false;
  const tracked = inspect(join(checkout, path));
  if (tracked && !(tracked.isDirectory && Deno.readDirSync(join(checkout, path)).next().done)) return false;
  makeFolderIn(checkout, path);
  return true;
}
