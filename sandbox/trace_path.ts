import { dirname, join } from "node:path";

const MAX_LINKS = 40;

export interface Trace {
  real: string;
  isDirectory: boolean;
  /** The symbolic links passed on the way, in order, each at its own real path. */
  links: { path: string; target: string }[];
}

/** Resolves an absolute path as the kernel would. Undefined unless it ends at a file or folder that bubblewrap can reach. */
export function tracePath(path: string): Trace | undefined {
  const trace: Trace = { real: "/", isDirectory: true, links: [] };
  const rest = path.split("/");
  for (let name = rest.shift(); name !== undefined; name = rest.shift()) {
    if (name === "") continue;
    const next = join(trace.real, name);
    const info = inspect(next);
    if (!info || trace.links.length > MAX_LINKS) return undefined;
    if (info.isSymlink) {
      const target = Deno.readLinkSync(next);
      trace.links.push({ path: next, target });
      trace.real = target.startsWith("/") ? "/" : dirname(next);
      rest.unshift(...target.split("/"));
    } else if (info.isFile || (info.isDirectory && canEnter(info))) {
      Object.assign(trace, { real: next, isDirectory: info.isDirectory });
    } else return undefined;
  }
  return trace;
}

/** `lstat`, or undefined for a path that is missing or closed to this user. */
export function inspect(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch {
    return undefined;
  }
}

/** A folder's entries, or none when it cannot be listed. */
export function entriesOf(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)];
  } catch {
    return [];
  }
}

/** In a user namespace, root has no more right to another user's folder than anybody else. */
function canEnter({ uid, gid, mode }: Deno.FileInfo): boolean {
  return Deno.uid() !== 0 || uid === 0 || ((mode ?? 0) & (gid === 0 ? 0o010 : 0o001)) !== 0;
}
