import { join } from "node:path";
import { stringify } from "smol-toml";
import * as z from "zod";
import type { Harness, Launch, TurnRequest } from "../lib/turn/harness.ts";
import type { HarnessEvent } from "../lib/turn/output/harness_event.ts";
import { decoder, maybe, option, toolStart } from "./dialect.ts";
import { AUTH_TYPES, geminiKeyUse, geminiSetup, homeOf, keyTypeOf } from "./setups/gemini.ts";

const READ = ["read_file", "list_directory", "glob", "grep_search"];
const EXECUTE = [...READ, "run_shell_command"];

export const gemini: Harness = {
  name: "gemini",
  programs: ["gemini"],
  verifiedAgainst: "0.72.0",
  maxInputBytes: 2_000_000,
  silenceMs: 120_000,
  models: { "fast-balanced": "flash", "deep-reasoning": "pro" },
  tools: { read: READ, execute: EXECUTE, edit: [...EXECUTE, "write_file", "replace"] },
  passthrough: { "--debug": "switch" },
  accepts: ["base_url"],
  ownLimits: { mechanism: "config-deny", write: "harness", network: "harness" },
  login: {
    variables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    command: "gemini",
    file: {
      path: (env) => join(homeOf(env), ".gemini/oauth_creds.json"),
      copy: ".gemini/oauth_creds.json",
      // Google's refresh tokens can be used again, so there is nothing to save back or to race for.
      refreshed: [],
      refreshesAt: () => Infinity,
    },
    outside: geminiKeyUse,
  },
  setup: geminiSetup,
  launch,
  decode: decoder(lineSchema, meaning),
  decodeLog: (line) => {
    const status = /^ {2}status: (\d{3}),?$/.exec(line)?.[1];
    return status === undefined ? undefined : { message: `HTTP ${status}`, status: Number(status) };
  },
  // Gemini would attach any file whose name resembles an @word, and respace the text around every other one.
  quoting: {
    notice:
      "One backslash has been put before every at sign (\\@) in this message. It is not part of the text: " +
      "read past it, and leave it out of whatever you write or quote.\n\n",
    escape: (text) => text.replaceAll("@", "\\@"),
  },
};

function launch(request: TurnRequest): Launch {
  const { home, ownArgs, baseUrl, tools } = request;
  const auth = keyTypeOf(request.env) ?? (request.hasLoginFile ? "oauth-personal" : undefined);
  // Its plan mode approves its own plan and then writes, so only a policy keeps a turn to reading.
  const rule = [
    { toolName: "*", decision: "deny", priority: 900 },
    ...tools.length > 0 ? [{ toolName: tools, decision: "allow", priority: 950 }] : [],
  ];
  const approval = request.access === "read" ? "default" : "yolo";
  const settings = {
    security: { auth: { selectedType: auth } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 3 },
    skills: { enabled: false },
    hooksConfig: { enabled: false },
    advanced: { ignoreLocalEnv: true },
    // At half its window it would summarise the change, with no event. This share of the window is never reached.
    ...request.role === "review" && { model: { compressionThreshold: 100 } },
  };
  return {
    args: [
      ...["--output-format", "stream-json", "--skip-trust"],
      ...ownArgs ?? ["--extensions", "none", "--policy", `${home}/policy.toml`, "--approval-mode", approval],
      ...option("--model", request.model),
      ...option("--resume", request.resume),
      ...request.attachments.flatMap((folder) => ["--include-directories", folder]),
      ...request.passthrough,
    ],
    env: {
      NO_BROWSER: "true",
      ...!ownArgs && { GEMINI_CLI_HOME: home },
      ...baseUrl && { [AUTH_TYPES[auth ?? "gemini-api-key"].url]: baseUrl },
    },
    files: { "policy.toml": stringify({ rule }), ".gemini/settings.json": JSON.stringify(settings) },
    hosts: auth && !baseUrl ? AUTH_TYPES[auth].hosts : [],
  };
}

function lineSchema() {
  const [text, number] = [maybe(z.string()), maybe(z.number())];
  const stats = z.object({
    input_tokens: number,
    output_tokens: number,
    models: z.record(z.string(), z.unknown()),
  });
  return z.discriminatedUnion("type", [
    z.object({ type: z.literal("init"), session_id: text }),
    z.object({ type: z.literal("message"), role: z.literal("assistant"), content: z.string() }),
    z.object({
      type: z.literal("tool_use"),
      tool_id: z.string(),
      tool_name: z.string(),
      parameters: maybe(z.object({ command: text })),
    }),
    z.object({ type: z.literal("tool_result"), tool_id: z.string(), output: text }),
    z.object({ type: z.literal("error"), message: z.string() }),
    z.object({
      type: z.literal("result"),
      status: z.string(),
      error: maybe(z.object({ message: text })),
      stats: maybe(stats),
    }),
  ]);
}

const STOPPED = /^(?:Loop detected|Maximum session turns exceeded)/;

function meaning(line: z.output<ReturnType<typeof lineSchema>>): HarnessEvent[] {
  switch (line.type) {
    case "init":
      return [{ kind: "about", session: line.session_id }];
    case "message":
      return [{ kind: "more", text: line.content }];
    case "tool_use":
      return [toolStart(line.tool_id, line.tool_name, line.parameters?.command)];
    case "tool_result":
      return [{ kind: "tool-end", id: line.tool_id, output: line.output ?? "" }, {
        kind: "answer",
        text: "",
      }];
    case "error":
      // It reports success for a turn that it has stopped.
      return [{ kind: STOPPED.test(line.message) ? "failed" : "retrying", error: { message: line.message } }];
  }
  const { models = {}, ...usage } = line.stats ?? {};
  const model = Object.keys(models).at(-1);
  if (line.status !== "success") {
    return [{ kind: "failed", error: { message: line.error?.message ?? "the model gave no answer" } }];
  }
  // It reports success for a prompt that it found too long to send.
  if (model === undefined) {
    return [{ kind: "failed", error: { message: "it called no model", trouble: "too-long" } }];
  }
  return [{ kind: "about", model }, { kind: "usage", usage }, { kind: "finished" }];
}
