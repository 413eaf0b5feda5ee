import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { mergeMcpConfig } from "../../src/app/mcp-config.ts";
import { listReviews } from "../../src/app/review-log.ts";
import { writeSkill } from "../../src/app/skill.ts";
import { geminiEndpoint, responsesEndpoint } from "../support/agent-endpoints.ts";
import { anthropicEndpoint } from "../support/anthropic-endpoint.ts";
import { answersTo, BASE, connect, HEAD, pathWithPlumbline } from "../support/mcp.ts";
import { outsideProgram } from "../support/outside-program.ts";
import { claim, reviewer } from "../support/replies.ts";
import { repository, scratch } from "../support/repository.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const [CLAUDE, CODEX, GEMINI] = ["claude", "codex", "gemini"].map(outsideProgram);
const PLUGIN_TOOL = "mcp__plugin_plumbline_plumbline__";
const QUIET_CLAUDE = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_AUTOUPDATER: "1",
  DISABLE_TELEMETRY: "1",
};

/** A repository set up for one host as `init` and `skill install` leave it, with a change to review. */
async function project(host) {
  const repo = repository(BASE);
  if (host) {
    await mergeMcpConfig(host, { root: repo.dir });
    await writeSkill(true, {}, repo.host);
  }
  repo.commit({});
  repo.git("branch", "-f", "main");
  // This nearly fills a page. An agent that cut it short would hand its model broken JSON.
  repo.commit({ ...HEAD, "src/long.ts": `export const text = "${"configuration ".repeat(1350)}";\n` });
  const PATH = pathWithPlumbline();
  const run = async (program, args, env = {}) => {
    const running = promisify(execFile)(program, args, {
      cwd: repo.dir,
      env: { ...repo.env, PATH, TMPDIR: repo.env.HOME, ...env },
    });
    running.child.stdin.end();
    return (await running).stdout;
  };
  const configure = (path, text) => {
    mkdirSync(join(repo.env.HOME, path, ".."), { recursive: true });
    writeFileSync(join(repo.env.HOME, path), text);
  };
  return { ...repo, run, configure };
}

/** The server's last result in a request, however the agent has wrapped it. */
function lastResult(value) {
  if (typeof value !== "string")
    return Object.values(value ?? {})
      .map(lastResult)
      .findLast(Boolean);
  const json = /\{\s*"(?:refused|review)":.*\}/s.exec(value)?.[0];
  return json && JSON.parse(json);
}

const inCart = reviewer((prompt) => (prompt.includes("items[items.length]") ? [claim()] : []));

/** A model that knows only what the agent sends it: it starts a review, answers, and says the verdict. */
function reviewing(toolNamed) {
  return ({ body }) => {
    const now = lastResult(body.messages ?? body.input ?? body.contents);
    if (!now) return { ...toolNamed("start_review"), input: {} };
    if (now.state === "done") return { text: `Verdict: ${now.report.verdict}` };
    return { ...toolNamed("answer_questions"), input: { review: now.review, answers: answersTo(now, inCart) } };
  };
}

/** Ends a conversation that has gone astray, which an agent would carry on for ever. */
const bounded = (model) => (request) => (request.step > 4 ? { text: "Lost" } : model(request));

async function expectReviewed(repo, output, endpoint, skill = "plumbline-review") {
  expect(output).toContain("Verdict: needs-changes");
  expect(await listReviews(repo.dir, 5, repo.env)).toMatchObject([
    { status: "complete", violations: 1, suggestions: 1 },
  ]);
  expect(JSON.stringify(endpoint.requests[0].body)).toContain(skill);
}

describe.skipIf(!CLAUDE)("Claude Code", () => {
  test("finishes a review from the project's configuration, and sees the skill", async () => {
    const repo = await project("claude-code");
    const endpoint = await anthropicEndpoint(bounded(reviewing((name) => ({ tool: `mcp__plumbline__${name}` }))));
    const args = ["-p", "Review this change", "--allowedTools", "mcp__plumbline"];
    await expectReviewed(repo, await repo.run(CLAUDE, args, { ...endpoint.env, ...QUIET_CLAUDE }), endpoint);
  });

  test("validates the plugin, installs it from the marketplace, loads all its parts and reviews with it", async () => {
    const repo = await project(null);
    const plugin = (...args) => repo.run(CLAUDE, ["plugin", ...args], QUIET_CLAUDE);
    for (const folder of [ROOT, join(ROOT, "plugin")])
      expect(await plugin("validate", "--strict", folder)).toMatch(/passed/);
    await plugin("marketplace", "add", ROOT);
    await plugin("install", "plumbline@plumbline");

    const endpoint = await anthropicEndpoint(bounded(reviewing((name) => ({ tool: PLUGIN_TOOL + name }))));
    const args = [
      "-p",
      "/plumbline:review",
      "--output-format",
      "stream-json",
      "--verbose",
      "--allowedTools",
      `${PLUGIN_TOOL}*`,
    ];
    const output = await repo.run(CLAUDE, args, { ...endpoint.env, ...QUIET_CLAUDE, PLUMBLINE_MCP_ALLOW_WRITE: "1" });
    await expectReviewed(repo, output, endpoint, "Use the plumbline:plumbline-review skill");

    const loaded = output
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .find(({ subtype }) => subtype === "init");
    const own = (names) => names.filter((name) => name.startsWith("plumbline:")).sort();
    expect(own(loaded.agents)).toEqual(["plumbline:fixer", "plumbline:responder", "plumbline:thread-reader"]);
    expect(own(loaded.slash_commands)).toEqual(["plumbline:plumbline-review", "plumbline:reply", "plumbline:review"]);
    expect(loaded.tools).toContain(`${PLUGIN_TOOL}reply_to_thread`);
  });
});

describe.skipIf(!CODEX)("Codex", () => {
  test("finishes a review from the project's configuration with no approval, and sees the skill", async () => {
    const repo = await project("codex");
    const endpoint = await responsesEndpoint(bounded(reviewing((tool) => ({ tool, namespace: "mcp__plumbline" }))));
    repo.configure(
      ".codex/config.toml",
      `model = "scripted"
model_provider = "scripted"
approval_policy = "never"
web_search = "disabled"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { apps = false, plugins = false }
model_providers.scripted = { name = "scripted", base_url = "${endpoint.url}/v1", env_key = "OPENAI_API_KEY", wire_api = "responses" }
projects."${repo.dir}".trust_level = "trusted"
`,
    );
    const output = await repo.run(CODEX, ["exec", "--ephemeral", "Review this change"], {
      OPENAI_API_KEY: endpoint.key,
    });
    await expectReviewed(repo, output, endpoint);
  });
});

describe.skipIf(!GEMINI)("Gemini CLI", () => {
  test("finishes a review from the project's configuration, and sees the skill", async () => {
    const repo = await project("gemini");
    const endpoint = await geminiEndpoint(bounded(reviewing((name) => ({ tool: `mcp_plumbline_${name}` }))));
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    };
    repo.configure(".gemini/settings.json", JSON.stringify(settings));
    const allowed = "mcp_plumbline_start_review,mcp_plumbline_answer_questions";
    const args = ["-m", "gemini-2.5-pro", "--allowed-tools", allowed, "-p", "Review this change"];
    const output = await repo.run(GEMINI, args, { ...endpoint.env, GEMINI_CLI_TRUST_WORKSPACE: "true" });
    await expectReviewed(repo, output, endpoint);
  });
});

describe("the plugin's files", () => {
  const read = (path) => readFileSync(join(ROOT, "plugin", path), "utf8");

  test("subagents have no shell, only the responder posts, and every tool that they name exists", async () => {
    const served = (await connect(repository(), ["--allow-write"])).tools.map(({ name }) => PLUGIN_TOOL + name);
    for (const file of readdirSync(join(ROOT, "plugin/agents"))) {
      const tools = /^tools: (.*)$/m.exec(read(`agents/${file}`))[1].split(", ");
      expect([...served, "Read", "Edit", "Write", "Glob", "Grep"]).toEqual(expect.arrayContaining(tools));
      expect(tools.some((name) => /reply_to_thread|post_review/.test(name))).toBe(file === "responder.md");
    }
    expect(JSON.parse(read(".claude-plugin/plugin.json")).version).toBe(manifest.version);
  });

  test("the launcher says so when Plumbline is not installed", async () => {
    const launched = promisify(execFile)("/bin/sh", [join(ROOT, "plugin/scripts/serve.sh")], {
      env: { PATH: scratch() },
    });
    await expect(launched).rejects.toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/not on PATH/) });
  });
});
