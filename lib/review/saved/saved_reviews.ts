import { join } from "node:path";
import * as z from "zod";
import { SEVERITIES } from "../../core/finding.ts";
import { escapeName } from "../../core/plain_text.ts";
import { messageOf, Refusal } from "../../core/refusal.ts";
import { lock, tryLock, unlessMissing, writeAtomically } from "../../process/files.ts";
import { assembleReport, blankParts, whyInconclusive } from "../assemble_report.ts";
import { THRESHOLDS } from "../findings/fail_on.ts";
import type { Report } from "../report.ts";
import { readRecord } from "./read_record.ts";
import { parseStored, reportSchema } from "./report_schema.ts";
import { type Seen, seenSchema, type Sight } from "./seen.ts";

const MAX_REVIEWS = 300;
const MAX_TOTAL_BYTES = 256 * 1024 ** 2;

const savedSchema = z.object({
  version: z.literal(1),
  /** The repository's common git directory. */
  repository: z.string(),
  pid: z.int(),
  format: z.string(),
  fail_on: z.enum(THRESHOLDS).nullable(),
  min_severity: z.enum(SEVERITIES).nullable().default(null),
  /** Set when the report may answer `--cached`. */
  cache_key: z.string().nullable(),
  finished: z.boolean(),
  /** Until the review finishes, this is the report of its being killed, which is right if nothing replaces it. */
  report: reportSchema.extend({ id: z.string() }),
  /** Set when `--since-last` may build on it. */
  seen: seenSchema.nullable().default(null),
});

export type SavedReview = z.output<typeof savedSchema> & { state: "running" | "interrupted" | "finished" };

/** The record of a review in progress. While it is held, other processes see the review as running. */
export interface ReviewRecord extends Disposable {
  finish(report: Report, extras: { diff?: string; cacheKey?: string; sight?: Sight }): Promise<void>;
}

/** The reviews in the user's state directory, of all repositories. */
export class SavedReviews {
  readonly #dir: string;

  constructor(stateDir: string) {
    this.#dir = join(stateDir, "reviews");
  }

  /** Throws unless a review could be saved now. */
  async requireWritable(): Promise<void> {
    const probe = join(this.#dir, `probe-${crypto.randomUUID()}`);
    await writeAtomically(probe, "nox");
    await Deno.remove(probe);
  }

  async begin(
    id: string,
    about: Pick<SavedReview, "repository" | "format" | "fail_on" | "min_severity">,
    target: Report["target"],
  ): Promise<ReviewRecord> {
    using stack = new DisposableStack();
    stack.use(await lock(this.#path(id, "lock")));
    const write = (report: Report, finished: boolean, cache_key: string | null, seen?: Seen): Promise<void> =>
      writeAtomically(
        this.#path(id, "json"),
        JSON.stringify({ version: 1, ...about, pid: Deno.pid, cache_key, finished, report, seen }),
      );
    const detail =
      "the review was interrupted before it finished. Run it again; --detach lets it outlive its caller.";
    await write(
      assembleReport({
        ...blankParts(id),
        target,
        failure: { status: "error", reason: "killed", cause: "interrupted", detail },
      }),
      false,
      null,
    );

    const held = stack.move();
    return {
      finish: async (report, { diff, cacheKey, sight }) => {
        if (diff) await writeAtomically(this.#path(id, "diff"), diff);
        if (report.status !== "ok" || whyInconclusive(report)) await write(report, true, null);
        else {
          const { seen, texts = {} } = sight ?? {};
          if (Object.keys(texts).length > 0) {
            await writeAtomically(this.#path(id, "texts"), JSON.stringify(texts));
          }
          await write(report, true, cacheKey ?? null, seen);
        }
        await this.#prune();
      },
      [Symbol.dispose]: () => held.dispose(),
    };
  }

  async find(id: string): Promise<SavedReview | undefined> {
    if (!/^r-[0-9a-f]+$/.test(id)) return undefined;
    const path = this.#path(id, "json");
    const read = async (): Promise<z.output<typeof savedSchema> | undefined> => {
      try {
        const json = await readRecord(path);
        return json === undefined ? undefined : parseStored(savedSchema, json);
      } catch (error) {
        throw new Refusal(
          "invalid_config",
          "damaged-record",
          `${path} cannot be read: ${messageOf(error)}`,
          "Remove it, or use the nox that wrote it.",
        );
      }
    };
    let saved = await read();
    if (saved && !saved.finished) {
      if (await this.#isRunning(id)) return { ...saved, state: "running" };
      // It may have finished between the read and the look at its lock.
      saved = await read();
    }
    return saved && { ...saved, state: saved.finished ? "finished" : "interrupted" };
  }

  async require(id: string): Promise<SavedReview> {
    const saved = await this.find(id);
    if (saved) return saved;
    throw new Refusal(
      "invalid_config",
      "unknown-id",
      `no saved review has the id ${escapeName(id)}`,
      "`nox reviews list` shows the ids.",
    );
  }

  /** One repository's reviews, newest first, and a line about each file that could not be read. */
  async list(repository: string): Promise<{ reviews: SavedReview[]; warnings: string[] }> {
    const reviews: SavedReview[] = [];
    const warnings: string[] = [];
    for (const id of await this.#ids()) {
      const saved = await this.find(id).catch((error: unknown) => void warnings.push(messageOf(error)));
      if (saved?.repository === repository) reviews.push(saved);
    }
    return {
      reviews: reviews.sort((a, b) => Date.parse(b.report.created_at) - Date.parse(a.report.created_at)),
      warnings,
    };
  }

  diff(id: string): Promise<string | undefined> {
    return readRecord(this.#path(id, "diff"));
  }

  /** The uncommitted files that a review showed. Without them a later review only shows more. */
  texts(id: string): Promise<Sight["texts"]> {
    return readRecord(this.#path(id, "texts"))
      .then((json = "{}") => parseStored(z.record(z.string(), z.string()), json)).catch(() => ({}));
  }

  #path(id: string, extension: "json" | "diff" | "texts" | "lock"): string {
    return join(this.#dir, `${id}.${extension}`);
  }

  async #ids(): Promise<string[]> {
    const entries = await unlessMissing(Array.fromAsync(Deno.readDir(this.#dir))) ?? [];
    return entries.filter(({ name }) => name.endsWith(".json")).map(({ name }) =>
      name.slice(0, -".json".length)
    );
  }

  async #isRunning(id: string): Promise<boolean> {
    using free = await tryLock(this.#path(id, "lock"));
    return free === undefined;
  }

  /** Removes the oldest reviews past either bound, but none that is running. */
  async #prune(): Promise<void> {
    const reviews = await Promise.all((await this.#ids()).map(async (id) => {
      const files = await Promise.all(
        (["json", "diff", "texts"] as const).map((extension) =>
          unlessMissing(Deno.stat(this.#path(id, extension)))
        ),
      );
      return {
        id,
        time: Number(files[0]?.mtime ?? 0),
        size: files.reduce((sum, file) => sum + (file?.size ?? 0), 0),
      };
    }));
    let total = 0;
    for (const [index, { id, size }] of reviews.sort((a, b) => b.time - a.time).entries()) {
      total += size;
      if ((index < MAX_REVIEWS && total <= MAX_TOTAL_BYTES) || await this.#isRunning(id)) continue;
      for (const extension of ["diff", "texts", "lock", "json"] as const) {
        await unlessMissing(Deno.remove(this.#path(id, extension)));
      }
    }
  }
}
