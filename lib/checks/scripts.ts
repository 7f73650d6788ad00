import * as z from "zod";

const table = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({ scripts: table, tasks: table }).catch({ scripts: {}, tasks: {} });
const taskSchema = z.object({ command: z.string() });

/** The scripts of a `package.json`, or the tasks of a `deno.json`, that are not blank. */
export function scriptsOf(manifest: unknown): Map<string, string> {
  const { scripts, tasks } = manifestSchema.parse(manifest);
  const commands = Object.entries({ ...tasks, ...scripts })
    .map(([name, value]) =>
      [name, typeof value === "string" ? value : taskSchema.safeParse(value).data?.command ?? ""] as const
    );
  return new Map(commands.filter(([, command]) => command.trim() !== ""));
}
