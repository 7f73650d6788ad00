import { join, posix } from "node:path";
import type { FileChange } from "../../git/store.ts";
import type { Context } from "../../workspace/context.ts";
import { pythonEnvironment } from "../../workspace/python_environment.ts";
import { holdsNodePackages, replacedNodePackages } from "./node_packages.ts";
import { holdsPythonPackages, replacedPythonPackages } from "./python_packages.ts";

/** Whether the packages that the checks run with are known to be those that an edited dependency file asks for. */
export async function isInstalled(context: Context, file: FileChange): Promise<boolean> {
  const { repository: { root }, workspace: { store } } = context;
  if (await holdsNodePackages(root, store, file)) return true;
  const python = await environmentFor(context, file);
  return python !== undefined && await holdsPythonPackages(python, store, file);
}

/** The packages that even the base runs with in a version that only the change asks for. */
export async function replacedPackages(context: Context, file: FileChange): Promise<string[]> {
  const { repository: { root }, workspace: { store } } = context;
  const python = await environmentFor(context, file);
  return [
    ...await replacedNodePackages(root, store, file),
    ...python === undefined ? [] : await replacedPythonPackages(python, store, file),
  ];
}

async function environmentFor(
  { host: { env }, repository: { root } }: Context,
  { path }: FileChange,
): Promise<string | undefined> {
  return await pythonEnvironment(env, join(root, posix.dirname(path))) ?? await pythonEnvironment(env, root);
}
