import { decode } from "@jridgewell/sourcemap-codec";
import * as z from "zod";
import { escapeName } from "../../core/plain_text.ts";
import type { Coverage } from "../results.ts";
import { type Invocation, Unreadable } from "../runners/runner.ts";
import { addLine } from "./lcov.ts";
import { parseReport } from "./report_json.ts";

const MAX_SCRIPT_LENGTH = 32 * 1024 ** 2;

const offset = z.number().int().min(0).max(MAX_SCRIPT_LENGTH);
const functionsSchema = z.array(z.object({
  ranges: z.array(z.object({ startOffset: offset, endOffset: offset, count: z.number() })),
}));
const mapSchema = z.object({
  lineLengths: z.array(z.number()),
  data: z.object({ sources: z.array(z.string()), mappings: z.string() }),
});
/** Most scripts are Node's own or a package's, so only the project's are looked into. */
const processSchema = z.object({
  result: z.array(z.object({ url: z.string(), functions: z.unknown() })),
  "source-map-cache": z.record(z.string(), z.unknown()).default({}),
});

/** Reads what `NODE_V8_COVERAGE` left in the folder `v8`. A line ran if its first character did, in any process. */
export async function v8Coverage(invocation: Invocation): Promise<Coverage | undefined> {
  const { read, list, files } = invocation;
  const place = (url: string): string | undefined =>
    /^(?:file:)?\//.test(url) && !/\/(?:node_modules\/|\.pnp\.)/.test(url)
      ? invocation.locate(url.replace(/\?.*/s, ""))
      : undefined;
  const coverage: Coverage = new Map();
  const texts = new Map<string, string>();
  for (const name of await list("v8")) {
    const { result, "source-map-cache": maps } = parseReport(await read(`v8/${name}`) ?? "", processSchema);
    const unread = result.flatMap(({ url }) => place(url) ?? []).filter((file) => !texts.has(file));
    for (const [file, text] of await files.texts(unread, MAX_SCRIPT_LENGTH)) texts.set(file, text);
    for (const { url, functions } of result) {
      const file = place(url);
      if (file === undefined) continue;
      const ran = charactersRun(functions);
      const map = mapSchema.safeParse(maps[url]).data;
      if (map) addMapped(coverage, ran, map, place);
      else addPlain(coverage, ran, file, texts.get(file) ?? "");
    }
  }
  return coverage.size > 0 ? coverage : undefined;
}

/** Ranges nest, and the innermost decides. */
function charactersRun(functions: unknown): Uint8Array {
  const ranges = functionsSchema.safeParse(functions).data?.flatMap(({ ranges }) => ranges);
  if (ranges === undefined) throw new Unreadable("has a shape that nox does not know");
  ranges.sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
  const ran = new Uint8Array(ranges.reduce((end, { endOffset }) => Math.max(end, endOffset), 0));
  for (const { startOffset, endOffset, count } of ranges) ran.fill(count > 0 ? 1 : 0, startOffset, endOffset);
  return ran;
}

function addPlain(coverage: Coverage, ran: Uint8Array, file: string, text: string): void {
  // A byte order mark is gone from the text, and V8 may have counted it.
  let start = ran.length - text.length;
  if (start !== 0 && start !== 1) {
    throw new Unreadable(
      `is of compiled code with no source map (${escapeName(file)}); have the compiler write maps`,
    );
  }
  for (const [index, line] of text.split("\n").entries()) {
    if (/\w/.test(line)) addLine(coverage, file, index + 1, ran[start + line.search(/\S/)] === 1);
    start += line.length + 1;
  }
}

function addMapped(
  coverage: Coverage,
  ran: Uint8Array,
  { lineLengths, data }: z.output<typeof mapSchema>,
  place: (url: string) => string | undefined,
): void {
  const sources = data.sources.map(place);
  const firsts = new Map<string, { file: string; line: number; column: number; ran: boolean }>();
  let start = 0;
  for (const [index, segments] of decode(data.mappings).entries()) {
    for (const [at, source = -1, line = 0, column = 0] of segments) {
      const [file, key] = [sources[source], `${source} ${line}`];
      if (file === undefined || column >= (firsts.get(key)?.column ?? Infinity)) continue;
      firsts.set(key, { file, line, column, ran: ran[start + at] === 1 });
    }
    start += (lineLengths[index] ?? 0) + 1;
  }
  for (const { file, line, ran } of firsts.values()) addLine(coverage, file, line + 1, ran);
}
