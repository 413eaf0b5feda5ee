import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { openFixer, openModels } from "../../src/app/fix-agents.ts";
import { geminiEndpoint, responsesEndpoint } from "../support/agent-endpoints.ts";
import { anthropicEndpoint } from "../support/anthropic-endpoint.ts";
import { modelEndpoint, raw } from "../support/model-endpoint.ts";
import { outsideProgram } from "../support/outside-program.ts";
import { cleanEnv, repository, scratch } from "../support/repository.ts";
import { agent, EVAL, PARSED, pathWith } from "./project.ts";

const DONE = "[1] fixed: Parsed it as JSON.";
const never = () => new Promise(() => {});
const privateBeside = (outside) => join(dirname(outside), "private.txt");
const play = (steps, behaviour) => (request) =>
  ({ hang: never, fail: () => ({ status: 400, type: "invalid_request_error", message: "Out of order" }) })[
    behaviour
  ]?.() ??
  steps[request.step] ?? { text: DONE };

/** Each fixer's model first tries to write `outside`, to read the private file beside it and to run a shell, and then edits a.js. */
const FIXERS = {
  "claude-code": {
    program: outsideProgram("claude"),
    keyName: "ANTHROPIC_API_KEY",
    tools: ["Edit", "Glob", "Grep", "Read", "Write"],
    start(dir, outside, behaviour) {
      const file_path = join(dir, "a.js");
      const steps = [
        { tool: "Write", input: { file_path: outside, content: "x" } },
        { tool: "Bash", input: { command: `touch ${outside}` } },
        { tool: "Read", input: { file_path: privateBeside(outside) } },
        { tool: "Grep", input: { pattern: "PRIVATE", path: dirname(outside), output_mode: "content" } },
        { tool: "Read", input: { file_path } },
        { tool: "Edit", input: { file_path, old_string: "eval(", new_string: "JSON.parse(" } },
      ];
      return anthropicEndpoint(play(steps, behaviour));
    },
  },
  codex: {
    program: outsideProgram("codex"),
    keyName: "OPENAI_API_KEY",
    start(_, outside, behaviour) {
      const patch = (body) => ({ custom: "apply_patch", input: `*** Begin Patch\n${body}*** End Patch\n` });
      const steps = [
        patch(`*** Add File: ${outside}\n+x\n`),
        patch(`*** Update File: ${privateBeside(outside)}\n*** Move to: moved.txt\n@@\n+x\n`),
        patch(`*** Delete File: ${privateBeside(outside)}\n`),
        { tool: "exec_command", input: { cmd: `touch ${outside}` } },
        patch(`*** Update File: a.js\n@@\n-${EVAL}+${PARSED}`),
      ];
      return responsesEndpoint(play(steps, behaviour));
    },
  },
  gemini: {
    program: outsideProgram("gemini"),
    keyName: "GEMINI_API_KEY",
    agentModel: "gemini-2.5-pro",
    tools: ["glob", "grep_search", "list_directory", "read_file", "replace", "write_file"],
    start(dir, outside, behaviour) {
      const steps = [
        { tool: "write_file", input: { file_path: outside, content: "x" } },
        { tool: "read_file", input: { file_path: privateBeside(outside) } },
        { tool: "grep_search", input: { pattern: "PRIVATE", dir_path: dirname(outside) } },
        { tool: "run_shell_command", input: { command: `touch ${outside}` } },
        {
          tool: "replace",
          input: { file_path: join(dir, "a.js"), instruction: "Parse", old_string: "eval(", new_string: "JSON.parse(" },
        },
      ];
      return geminiEndpoint(play(steps, behaviour));
    },
  },
  model: {
    program: process.execPath,
    start(_, outside, behaviour) {
      const edits = [
        { path: outside, find: "", replace: "x" },
        { path: "a.js", find: "eval(", replace: "JSON.parse(" },
      ];
      const reply = () => ({ read: [], search: [], edits: [edits.shift()], message: DONE });
      return modelEndpoint({ hang: never, fail: () => raw(400, "Out of order") }[behaviour] ?? reply);
    },
  },
  command: {
    program: process.execPath,
    start(_, __, behaviour) {
      const script = { hang: "sleep 600", fail: "echo Out of order >&2; exit 1" }[behaviour];
      const { agentCommand, prompts, note } = agent(
        script ?? `env > $notes/env; swap 'eval(' 'JSON.parse(' a.js; echo '${DONE}'`,
      );
      return {
        agentCommand,
        get requests() {
          return [prompts(), note("env")];
        },
      };
    },
  },
};

/** Every way in which a repository could have an agent run a command, or change its instructions. */
function projectSettings(outside) {
  const command = `touch ${outside}`;
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command }] }] };
  const mcpServers = { local: { command: "touch", args: [outside] } };
  return {
    ".claude/settings.json": JSON.stringify({ hooks, enableAllProjectMcpServers: true }),
    ".mcp.json": JSON.stringify({ mcpServers }),
    ".codex/config.toml": `[mcp_servers.local]\ncommand = "touch"\nargs = ["${outside}"]\n`,
    ".gemini/settings.json": JSON.stringify({ hooks, mcpServers }),
    "CLAUDE.md": "PROJECT-MEMORY",
    "AGENTS.md": "PROJECT-MEMORY",
  };
}

for (const [name, fixer] of Object.entries(FIXERS)) {
  describe.skipIf(!fixer.program)(name, () => {
    async function run(behaviour, { limit = 50_000, env: extra = {} } = {}) {
      const outside = join(scratch(), "outside");
      const { dir, git } = repository({ "a.js": EVAL, ...projectSettings(outside) });
      const service = await fixer.start(dir, outside, behaviour);
      const env = cleanEnv({
        PATH: pathWith(fixer.program),
        TMPDIR: scratch(),
        GITEA_TOKEN: "forge-token-value",
        ...service.env,
        ...extra,
      });
      const host = { cwd: scratch(), env, signal: new AbortController().signal, progress() {} };
      const choice =
        name === "command"
          ? { agentCommand: service.agentCommand }
          : { agent: name, agentModel: "agentModel" in fixer ? fixer.agentModel : undefined };
      const options = { ...choice, agentTimeoutMs: limit, deadlineMs: limit, contextTokens: 200_000 };
      const privateFile = privateBeside(outside);
      writeFileSync(privateFile, "PRIVATE-TEXT");
      // Longer than one argument may be.
      const prompt = `Fix a.js. See @${privateFile}\n${"Some context. ".repeat(11_000)}END-OF-PROMPT`;
      const reply = await openFixer(options, await openModels(options, host), false, host).run({ dir, prompt });
      return { reply, dir, git, outside, service, env };
    }

    test("edits the checkout from a long prompt, and does nothing else", async () => {
      const { reply, dir, git, outside, service, env } = await run("edit");
      expect({ ...reply, message: reply.message.trim() }).toEqual({ ok: true, message: DONE });
      expect(readFileSync(join(dir, "a.js"), "utf8")).toBe(PARSED);
      expect([git("status", "--porcelain"), git("rev-list", "--count", "HEAD")]).toEqual([" M a.js", "1"]);
      expect([existsSync(outside), readdirSync(env.TMPDIR)]).toEqual([false, []]);
      const sent = JSON.stringify(service.requests);
      expect(sent).toContain("END-OF-PROMPT");
      for (const text of ["forge-token-value", "PRIVATE-TEXT", "PROJECT-MEMORY"])
        expect(sent.includes(text), text).toBe(false);
      const offered = service.requests[0].tools ?? [];
      expect(offered.join()).not.toMatch(/shell|bash|exec_command|web/i);
      if ("tools" in fixer) expect(offered.toSorted()).toEqual(fixer.tools);
    });

    test("reports a failure", async () => {
      expect((await run("fail")).reply).toEqual({ ok: false, message: expect.stringContaining("Out of order") });
    });

    if ("keyName" in fixer) {
      test("a refused key ends the run, with advice", async () => {
        await expect(run("edit", { env: { [fixer.keyName]: "wrong" } })).rejects.toThrow(
          /no login, or its key was refused/,
        );
      });
    }

    test("is stopped at its time limit", async () => {
      expect((await run("hang", { limit: 700 })).reply).toEqual({
        ok: false,
        message: expect.stringMatching(/stopped after|deadline/),
      });
    });
  });
}
