import { lstat, mkdir, readFile, realpath, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { pathBelow } from "../adapters/git/paths.ts";
import { messageOf, PlumblineError } from "../core/error.ts";

export const AGENT_HOSTS = ["claude-code", "claude-desktop", "codex", "gemini", "cursor"] as const;
export type AgentHost = (typeof AGENT_HOSTS)[number];

export interface McpSetup {
  /** The repository's root. */
  readonly root: string;
  readonly allowWrite?: boolean;
  /** The full command that runs Plumbline, such as Node and its script. Claude Desktop does not have the shell's PATH. */
  readonly launcher?: readonly [string, ...string[]];
  /** As `process.platform` gives it. */
  readonly platform?: string;
}

export interface McpConfig {
  readonly title: string;
  /** From the repository's root if `inProject`, and otherwise as the user would look for it. */
  readonly path: string;
  readonly inProject: boolean;
  /** The whole file, where it has nothing else. */
  readonly text: string;
}

export type Merged =
  /** `kept`: the file names a `plumbline` server already. */
  | { readonly outcome: "created" | "added" | "kept" }
  /** Nothing was written: show the user the text to add. */
  | { readonly outcome: "manual"; readonly reason: string };

const HOSTS: Readonly<Record<AgentHost, { readonly title: string; readonly path: string | null }>> = {
  "claude-code": { title: "Claude Code", path: ".mcp.json" },
  "claude-desktop": { title: "Claude Desktop", path: null },
  codex: { title: "Codex", path: ".codex/config.toml" },
  gemini: { title: "Gemini CLI", path: ".gemini/settings.json" },
  cursor: { title: "Cursor", path: ".cursor/mcp.json" },
};

const DESKTOP_PATHS: Readonly<Record<string, string>> = {
  darwin: "~/Library/Application Support/Claude/claude_desktop_config.json",
  win32: "%APPDATA%\\Claude\\claude_desktop_config.json",
};

/** Codex gives a server only the variables that are listed. */
const FORGE_VARIABLES = ["GITHUB_TOKEN", "GITHUB_API_URL", "GITLAB_TOKEN", "GITLAB_URL", "GITEA_TOKEN", "GITEA_URL"];

/** A project's file is shared by the team, so only Claude Desktop's holds paths of this machine. */
function serverFor(host: AgentHost, { root, allowWrite, launcher }: McpSetup): { command: string; args: string[] } {
  const [command, ...first] = (host === "claude-desktop" && launcher) || ["plumbline"];
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor fills this in.
  const repo = host === "claude-desktop" ? root : host === "cursor" ? "${workspaceFolder}" : null;
  return {
    command,
    args: [...first, "mcp", ...(repo ? ["--repo", repo] : []), ...(allowWrite ? ["--allow-write"] : [])],
  };
}

export function mcpConfig(host: AgentHost, setup: McpSetup): McpConfig {
  const { title, path } = HOSTS[host];
  const plumbline = serverFor(host, setup);
  const toml = Object.entries({ ...plumbline, env_vars: FORGE_VARIABLES }).map(
    ([key, value]) => `${key} = ${JSON.stringify(value).replaceAll('","', '", "')}\n`,
  );
  return {
    title,
    path: path ?? DESKTOP_PATHS[setup.platform ?? ""] ?? "~/.config/Claude/claude_desktop_config.json",
    inProject: path !== null,
    text:
      host === "codex"
        ? `[mcp_servers.plumbline]\n${toml.join("")}`
        : `${JSON.stringify({ mcpServers: { plumbline } }, null, 2)}\n`,
  };
}

/** The new text, or why there is none. */
type Merge = string | Merged;

function intoJson(text: string, server: object): Merge {
  let settings: Record<string, unknown> & { mcpServers?: Record<string, unknown> };
  try {
    settings = JSON.parse(text);
    z.object({ mcpServers: z.record(z.string(), z.unknown()).optional() }).parse(settings);
  } catch {
    return { outcome: "manual", reason: "It has comments, or is not a JSON object with an mcpServers object." };
  }
  if (settings.mcpServers?.plumbline !== undefined) return { outcome: "kept" };
  const merged = { ...settings, mcpServers: { ...settings.mcpServers, plumbline: server } };
  return `${JSON.stringify(merged, null, /^[ \t]+/m.exec(text)?.[0] ?? 2)}\n`;
}

function intoToml(text: string, table: string): Merge {
  if (/^[ \t]*\[[ \t]*["']?mcp_servers["']?[ \t]*\.[ \t]*["']?plumbline["']?[ \t]*[.\]]/m.test(text))
    return { outcome: "kept" };
  // A table cannot be added to one that is written inline, or whose key is taken in another form.
  if (/^[ \t]*["']?(mcp_servers|plumbline)["']?[ \t]*[.=]/m.test(text)) {
    return { outcome: "manual", reason: "It writes its servers as inline tables or dotted keys." };
  }
  return `${text.trimEnd()}\n\n${table}`;
}

async function mergeInto(file: string, host: AgentHost, setup: McpSetup): Promise<Merged> {
  const { text: fresh } = mcpConfig(host, setup);
  await mkdir(dirname(file), { recursive: true });
  const found = await lstat(file).catch(() => null);
  if ((found && !found.isFile()) || pathBelow(await realpath(setup.root), await realpath(dirname(file))) === null) {
    return { outcome: "manual", reason: "It is a link, or lies behind one that leaves the repository." };
  }
  const old = found ? new TextDecoder().decode(await readFile(file)) : "";
  const plain = old.replaceAll("\r\n", "\n");
  const merge = (): Merge => (host === "codex" ? intoToml(plain, fresh) : intoJson(plain, serverFor(host, setup)));
  const merged = plain.trim() === "" ? fresh : merge();
  if (typeof merged !== "string") return merged;
  await writeFile(file, old === plain ? merged : merged.replaceAll("\n", "\r\n"));
  return { outcome: found ? "added" : "created" };
}

/** Adds the server to a project's configuration for one host. Whatever the file says already stays. */
export async function mergeMcpConfig(host: AgentHost, setup: McpSetup): Promise<Merged> {
  const { path, inProject } = mcpConfig(host, setup);
  if (!inProject) return { outcome: "manual", reason: "It is a file of the user's, outside the repository." };
  return mergeInto(join(setup.root, path), host, setup).catch((error: unknown) => {
    throw new PlumblineError(`Cannot update ${path}: ${messageOf(error)}`, "Add the server to it by hand.");
  });
}
