import type { Fixer } from "../../core/fixer.ts";
import { withScratch } from "../scratch.ts";
import { type AgentOptions, noLogin, timeUp } from "./agent.ts";
import { runClaudeCode } from "./claude-code-cli.ts";

const EDITING = ["--tools", "Read,Edit,Write,Glob,Grep", "--permission-mode", "acceptEdits", "--max-turns", "60"];

export function claudeCodeFixer(options: AgentOptions): Fixer {
  const args = [...EDITING, ...(options.model ? [`--model=${options.model}`] : [])];
  return {
    name: "claude-code",
    browses: true,
    run: ({ dir, prompt }) =>
      withScratch(options.env, async (scratch) => {
        const settings = { TMPDIR: scratch, CLAUDE_CODE_MAX_RETRIES: "2" };
        const { failure, status, text } = await runClaudeCode(args, { ...options, cwd: dir, input: prompt, settings });
        if (failure === "no-login" || status === 401) {
          throw noLogin("Claude Code", "Log in with `claude`, or set CLAUDE_CODE_OAUTH_TOKEN or ANTHROPIC_API_KEY.");
        }
        return failure === "timeout" ? timeUp("claude", options) : { ok: failure === null, message: text };
      }),
  };
}
