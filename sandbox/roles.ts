export const PROXY_ROLE = "__proxy";
export const BRIDGE_ROLE = "__bridge";

const PERMISSIONS = [
  ...["--no-prompt", "--allow-read", "--allow-write", "--allow-env", "--allow-run", "--allow-net"],
  ...["--allow-sys=uid", "--deny-ffi", "--deny-import"],
];
const NO_PROJECT = ["--no-config", "--no-lock", "--no-npm", "--no-remote"];

/** The files that this program runs from: a binary, or Deno with the one-file script or with `main.ts`. */
interface ProgramFiles {
  executable: string;
  entry?: string;
  /** The folder of `main.ts`, when running from source. */
  sources?: string;
}

export function programFiles(): ProgramFiles {
  const executable = Deno.execPath();
  if (Deno.build.standalone) return { executable };
  const entry = decodeURIComponent(new URL(Deno.mainModule).pathname);
  const isBundled = import.meta.url === Deno.mainModule;
  return { executable, entry, sources: isBundled ? undefined : entry.slice(0, entry.lastIndexOf("/")) };
}

/** The argv that starts the orchestrator again. */
export function selfCommand(): string[] {
  const files = programFiles();
  if (files.sources === undefined) return helperCommand(files);
  const project = ["--quiet", "--config", `${files.sources}/deno.json`];
  return [files.executable, "run", ...project, ...PERMISSIONS, `${files.sources}/main.ts`];
}

/** The argv, less the role, of the proxy or the bridge. Neither has a dependency, so neither needs a cache. */
export function helperCommand({ executable, entry, sources }: ProgramFiles): string[] {
  if (entry === undefined) return [executable];
  const language = sources === undefined ? "--ext=js" : "--ext=ts";
  return [executable, "run", "--quiet", ...NO_PROJECT, language, ...PERMISSIONS, entry];
}
