import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENT_HOSTS, mcpConfig, mergeMcpConfig } from "../../src/app/mcp-config.ts";
import { repository, scratch } from "../support/repository.ts";

async function merged(host, path, text) {
  const { dir: root } = repository({ [path]: text });
  const { outcome } = await mergeMcpConfig(host, { root });
  return { outcome, text: readFileSync(join(root, path), "utf8") };
}

test("each project file is made once, and holds no path of this machine", async () => {
  const root = scratch();
  for (const host of AGENT_HOSTS.filter((each) => each !== "claude-desktop")) {
    const { path, text } = mcpConfig(host, { root, launcher: ["/opt/node"] });
    expect(await mergeMcpConfig(host, { root })).toEqual({ outcome: "created" });
    expect(await mergeMcpConfig(host, { root, allowWrite: true })).toEqual({ outcome: "kept" });
    expect(readFileSync(join(root, path), "utf8")).toBe(text);
    expect(text).not.toContain(root);
  }
});

test("Claude Desktop is told the repository and the full command, and its file is never written", async () => {
  const setup = {
    root: scratch(),
    launcher: ["/opt/node", "/opt/cli.js"] as const,
    platform: "darwin",
    allowWrite: true,
  };
  const { path, text } = mcpConfig("claude-desktop", setup);
  expect(path).toContain("Application Support");
  expect(JSON.parse(text).mcpServers.plumbline).toEqual({
    command: "/opt/node",
    args: ["/opt/cli.js", "mcp", "--repo", setup.root, "--allow-write"],
  });
  expect((await mergeMcpConfig("claude-desktop", setup)).outcome).toBe("manual");
});

test("a JSON file keeps its settings, indentation and line ends", async () => {
  const own = { theme: "dark", mcpServers: { other: { command: "other" } } };
  const saved = `\uFEFF${JSON.stringify(own, null, "\t").replaceAll("\n", "\r\n")}`;
  const { outcome, text } = await merged("gemini", ".gemini/settings.json", saved);
  expect(outcome).toBe("added");
  expect(JSON.parse(text)).toEqual({
    ...own,
    mcpServers: { ...own.mcpServers, plumbline: { command: "plumbline", args: ["mcp"] } },
  });
  expect(text).toMatch(/^{\r\n\t"theme"/);
});

test("a TOML file is only added to", async () => {
  const own = '# Ours\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "other"\n';
  const { text } = await merged("codex", ".codex/config.toml", own);
  expect(text).toBe(`${own}\n${mcpConfig("codex", { root: "" }).text}`);
});

test.each([
  ["cursor", ".cursor/mcp.json", '{ // mine\n "mcpServers": {} }', "manual"],
  ["claude-code", ".mcp.json", '{"mcpServers": []}', "manual"],
  ["claude-code", ".mcp.json", '{"mcpServers": {"plumbline": {"command": "mine"}}}', "kept"],
  ["codex", ".codex/config.toml", 'mcp_servers = { other = { command = "x" } }\n', "manual"],
  ["codex", ".codex/config.toml", '[mcp_servers."plumbline"]\ncommand = "mine"\n', "kept"],
])("%s's %s is left as it is: %s", async (host, path, text, outcome) => {
  expect(await merged(host, path, text)).toEqual({ outcome, text });
});

test("nothing is written through a link that leaves the repository", async () => {
  const [root, outside] = [scratch(), scratch()];
  symlinkSync(outside, join(root, ".cursor"));
  symlinkSync(join(outside, "file"), join(root, ".mcp.json"));
  for (const host of ["cursor", "claude-code"] as const)
    expect((await mergeMcpConfig(host, { root })).outcome).toBe("manual");
  expect(readdirSync(outside)).toEqual([]);
});
