import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { Fixer } from "../../core/fixer.ts";
import type { Environment } from "../../core/host.ts";
import { jsonIn } from "../../core/json.ts";
import { runProcess } from "../process.ts";
import { withScratch } from "../scratch.ts";
import { type AgentOptions, breakdown, noLogin, passedOn } from "./agent.ts";

const FLAGS = [
  "exec",
  "--json",
  "--ephemeral",
  "--ignore-user-config",
  "--ignore-rules",
  "--skip-git-repo-check",
  "-s",
  "workspace-write",
];
const DISABLED = ["shell_tool", "view_image", "hooks", "apps", "plugins"];
const SETTINGS = [
  'approval_policy="never"',
  'web_search="disabled"',
  "project_doc_max_bytes=0",
  "agents.enabled=false",
  "skills.include_instructions=false",
  "analytics.enabled=false",
  "feedback.enabled=false",
  "check_for_update_on_startup=false",
  // Without these two it may write anywhere in the temporary folder.
  "sandbox_workspace_write.exclude_slash_tmp=true",
  "sandbox_workspace_write.exclude_tmpdir_env_var=true",
];

const eventSchema = z.object({
  type: z.string(),
  item: z.object({ type: z.string(), text: z.string().optional() }).optional(),
  error: z.object({ message: z.string() }).optional(),
});

/** The user's configuration is ignored, so another endpoint has to be described here. */
function providerSettings({ OPENAI_BASE_URL: url }: Environment): string[] {
  const provider = `{name="operator",base_url=${JSON.stringify(url)},env_key="CODEX_API_KEY",wire_api="responses"}`;
  return url ? ['model_provider="operator"', `model_providers.operator=${provider}`] : [];
}

/** With a key it needs nothing from the user's home. Without one, its login is there. */
async function environmentOf(env: Environment, scratch: string): Promise<Environment> {
  const key = env.CODEX_API_KEY || env.OPENAI_API_KEY;
  if (!key) return passedOn(env, ["HOME", "CODEX_HOME"]);
  await mkdir(join(scratch, ".codex"));
  return { ...passedOn(env, []), HOME: scratch, CODEX_HOME: join(scratch, ".codex"), CODEX_API_KEY: key };
}

export function codexFixer(options: AgentOptions): Fixer {
  const args = [
    ...FLAGS,
    ...DISABLED.flatMap((feature) => ["--disable", feature]),
    ...[...SETTINGS, ...providerSettings(options.env)].flatMap((setting) => ["-c", setting]),
    ...(options.model ? [`--model=${options.model}`] : []),
    "-",
  ];
  return {
    name: "codex",
    // Its only tool for reading is the shell.
    browses: false,
    run: ({ dir, prompt }) =>
      withScratch(options.env, async (scratch) => {
        const env = await environmentOf(options.env, scratch);
        const result = await runProcess("codex", args, { ...options, cwd: dir, env, input: prompt });
        const events = result.stdout.split("\n").flatMap((line) => eventSchema.safeParse(jsonIn(line)).data ?? []);
        const failure = events.findLast(({ type }) => type === "turn.failed")?.error?.message;
        if (/\b401\b|Missing environment variable/.test(failure ?? ""))
          throw noLogin("Codex", "Log in with `codex login`, or set OPENAI_API_KEY.");
        if (result.code !== 0) return breakdown("codex", result, options, failure);
        return { ok: true, message: events.findLast(({ item }) => item?.type === "agent_message")?.item?.text ?? "" };
      }),
  };
}
