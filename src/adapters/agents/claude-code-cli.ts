import * as z from "zod";
import type { Environment } from "../../core/host.ts";
import { jsonIn } from "../../core/json.ts";
import { type ProcessOptions, runProcess } from "../process.ts";
import { passedOn } from "./agent.ts";

/** These keep out the hooks, MCP servers, skills and CLAUDE.md of both the repository and the user. */
const COMMON_FLAGS = [
  "-p",
  "--output-format",
  "json",
  "--no-session-persistence",
  "--restricted",
  "--safe-mode",
  "--strict-mcp-config",
];

/** Besides the basics, all that it is given of the operator's environment: enough to log in. */
const PASSED = [
  "HOME",
  "TMPDIR",
  "USERPROFILE",
  "APPDATA",
  "XDG_CONFIG_HOME",
  "CLAUDE_CONFIG_DIR",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "ANTHROPIC_BASE_URL",
];

const SETTINGS = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_AUTOUPDATER: "1",
  DISABLE_TELEMETRY: "1",
  // Otherwise `@path` in a prompt attaches that file.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
};

const count = z.number().catch(0);
const outputSchema = z.object({
  is_error: z.boolean(),
  subtype: z.string(),
  result: z.string().catch(""),
  structured_output: z.unknown().optional(),
  api_error_status: z.number().nullable().catch(null),
  usage: z
    .object({
      input_tokens: count,
      cache_creation_input_tokens: count,
      cache_read_input_tokens: count,
      output_tokens: count,
    })
    .optional(),
});

export interface ClaudeCodeResult {
  readonly failure: "no-login" | "turn-limit" | "timeout" | "error" | null;
  /** Its last message, or what went wrong. May quote a key. */
  readonly text: string;
  /** The answer to `--json-schema`. Undefined if the model answered in text. */
  readonly structured?: unknown;
  /** The HTTP status of an API error. */
  readonly status: number | null;
  readonly promptTokens: number;
  readonly replyTokens: number;
}

interface ClaudeCodeOptions extends ProcessOptions {
  readonly input: string;
  /** Variables to set besides the usual ones. */
  readonly settings?: Environment;
}

/** Runs `claude` once, with the prompt as `input`. `env` is the operator's: only what is listed above is passed on. */
export async function runClaudeCode(args: readonly string[], options: ClaudeCodeOptions): Promise<ClaudeCodeResult> {
  const env = { ...passedOn(options.env, PASSED), ...SETTINGS, ...options.settings };
  // A prompt that starts with a slash would be run as one of its commands.
  const input = options.input.replace(/^\s*\//, "Request:\n$&");
  const { code, timedOut, stdout, stderr } = await runProcess("claude", [...COMMON_FLAGS, ...args], {
    ...options,
    env,
    input,
  });
  const output = outputSchema.safeParse(jsonIn(stdout)).data;
  if (!output) {
    const text = `claude ${timedOut ? "ran out of time" : `exited with ${code ?? "a signal"}`}: ${stderr || stdout}`;
    return { failure: timedOut ? "timeout" : "error", text, status: null, promptTokens: 0, replyTokens: 0 };
  }
  const { usage, subtype } = output;
  // An API error has the subtype "success", so no one field tells.
  const failed = code !== 0 || output.is_error || subtype !== "success";
  const cause =
    subtype === "error_max_turns" ? "turn-limit" : /^Not logged in/.test(output.result) ? "no-login" : "error";
  return {
    failure: failed ? cause : null,
    text: output.result || (failed ? subtype : ""),
    structured: output.structured_output ?? undefined,
    status: output.api_error_status,
    promptTokens: usage ? usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens : 0,
    replyTokens: usage?.output_tokens ?? 0,
  };
}
