import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { Fixer } from "../../core/fixer.ts";
import { jsonIn } from "../../core/json.ts";
import { runProcess } from "../process.ts";
import { withScratch } from "../scratch.ts";
import { type AgentOptions, breakdown, noLogin, passedOn } from "./agent.ts";

const FLAGS = [
  "-o",
  "json",
  "--skip-trust",
  "-e",
  "none",
  "--allowed-mcp-server-names",
  "none",
  "--approval-mode",
  "auto_edit",
];
const SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  advanced: { ignoreLocalEnv: true },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  experimental: { enableAgents: false },
};
const TOOLS = ["read_file", "list_directory", "glob", "grep_search", "replace", "write_file"];
const rule = (tool: string, decision: string, priority: number): string =>
  `[[rule]]\ntoolName = "${tool}"\ndecision = "${decision}"\npriority = ${priority}\n`;
/** Without it, the web is on offer too. */
const POLICY = [rule("*", "deny", 900), ...TOOLS.map((tool) => rule(tool, "allow", 950))].join("\n");
const ADVICE = "Set GEMINI_API_KEY. A Google login cannot be used, because the fixer gets no home folder.";

const outputSchema = z.object({ response: z.string() });

export function geminiFixer(options: AgentOptions): Fixer {
  if (!options.env.GEMINI_API_KEY) throw noLogin("Gemini CLI", ADVICE);
  return {
    name: "gemini",
    browses: true,
    run: ({ dir, prompt }) =>
      withScratch(options.env, async (home) => {
        // Started inside the checkout, it would load that folder's .env files.
        const [cwd, policy] = [join(home, "empty"), join(home, "policy.toml")];
        await Promise.all([mkdir(cwd), mkdir(join(home, ".gemini")), writeFile(policy, POLICY)]);
        await writeFile(join(home, ".gemini", "settings.json"), JSON.stringify(SETTINGS));
        const args = [
          ...FLAGS,
          "--policy",
          policy,
          "--include-directories",
          dir,
          ...(options.model ? [`--model=${options.model}`] : []),
        ];
        const env = {
          ...passedOn(options.env, ["GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"]),
          HOME: home,
          TMPDIR: home,
        };
        const input = `The project folder is ${dir}. Give tools full paths.\n\n${prompt}`;
        const result = await runProcess("gemini", args, { ...options, cwd, env, input });
        const { data } = outputSchema.safeParse(jsonIn(result.stdout));
        if (result.code === 0 && data) return { ok: true, message: data.response };
        if (/API_KEY_INVALID|API key not valid|UNAUTHENTICATED/.test(result.stderr))
          throw noLogin("Gemini CLI", ADVICE);
        return breakdown("gemini", result, options);
      }),
  };
}
