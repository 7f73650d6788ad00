import { join, relative } from "node:path";
import { escapeName } from "../lib/core/plain_text.ts";
import { Refusal } from "../lib/core/refusal.ts";
import { holds, type Mount } from "./mount.ts";
import { inspect } from "./trace_path.ts";

/** Makes the folder `path` inside a checkout. Refuses to pass a link, which could lead anywhere on the host. */
export function makeFolderIn(checkout: string, path: string): void {
  let folder = checkout;
  for (const name of path.split("/")) {
    folder = join(folder, name);
    const info = inspect(folder);
    if (!info) Deno.mkdirSync(folder, { recursive: true });
    else if (!info.isDirectory) {
      throw new Refusal(
        "isolation_failed",
        `${escapeName(relative(checkout, folder))} is a link or a file in the checkout, where a folder of ` +
          "installed dependencies belongs",
        "Remove it from the change.",
      );
    }
  }
}

/**
 * Readies a job's home, seen at `seenAt`, for the mounts inside it. An earlier job may have left links where
 * their mount points go, and bubblewrap before 0.12 would follow those on the host.
 */
export function clearMountPoints(home: string, seenAt: string, mounts: readonly Mount[]): void {
  for (const { kind, path } of mounts) {
    if (path === seenAt || !holds(seenAt, path)) continue;
    let point = home;
    for (const name of relative(seenAt, path).split("/")) {
      point = join(point, name);
      const info = inspect(point);
      const isLast = point === join(home, relative(seenAt, path));
      const isInTheWay = isLast ? info?.isSymlink || (info && kind === "link") : info && !info.isDirectory;
      if (isInTheWay) Deno.removeSync(point, { recursive: true });
      if (isInTheWay || !info) break;
    }
  }
}
