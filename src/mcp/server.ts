import type { Readable, Writable } from "node:stream";
import { type CallToolResult, CLIENT_INFO_META_KEY, McpServer, type ServerContext } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import pLimit from "p-limit";
import * as z from "zod";
import manifest from "../../package.json" with { type: "json" };
import type { Run } from "../app/mcp-run.ts";
import { messageOf, PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import { listThreads, WRITING_TOOLS } from "./forge-tools.ts";
import { createHandles } from "./handles.ts";
import { shortened } from "./pages.ts";
import { addressPrompt, INSTRUCTIONS, reviewPrompt } from "./prompts.ts";
import { READING_TOOLS } from "./reading-tools.ts";
import { REVIEW_TOOLS } from "./review-tools.ts";
import type { Call, ServerOptions, Tool } from "./tool.ts";

/** Well above the longest diff that a call may carry, so that too long a diff is refused and the connection lives. */
const LARGEST_MESSAGE = 32 * 2 ** 20;
const LONGEST_NAME = 60;

type Shared = Omit<Call, "host" | "agent">;

function hostFor({ mcpReq }: ServerContext, server: Host): Host {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  return {
    ...server,
    signal: AbortSignal.any([server.signal, mcpReq.signal]),
    progress(message: string): void {
      if (progressToken === undefined) return;
      const params = { progressToken, progress: ++progress, message };
      // A client that has gone needs no progress.
      mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
    },
  };
}

/** A client of the 2025 protocols names itself once, and a later one with each request. */
function agentName({ server }: McpServer, { mcpReq }: ServerContext): string {
  const client = z
    .object({ name: z.string() })
    .safeParse(server.getClientVersion() ?? Object(mcpReq.envelope)[CLIENT_INFO_META_KEY]).data;
  return client ? `agent (${client.name.slice(0, LONGEST_NAME)})` : "agent";
}

async function serveCall(tool: Tool, input: Record<string, unknown>, call: Call): Promise<CallToolResult> {
  try {
    const result = await tool.run(input, call);
    return { content: [{ type: "text", text: JSON.stringify(result) }], structuredContent: result };
  } catch (error) {
    const advice = error instanceof PlumblineError ? error.advice : "This is a fault in Plumbline. Please report it.";
    const { createMasker } = await import("../checks/secrets/masker.ts");
    const text = await createMasker(null, call.host.env).text(`${messageOf(error)}\n${advice}`);
    return { isError: true, content: [{ type: "text", text: shortened(text) }] };
  }
}

function addPrompts(server: McpServer): void {
  const said = (text: string): { messages: { role: "user"; content: { type: "text"; text: string } }[] } => ({
    messages: [{ role: "user", content: { type: "text", text } }],
  });
  server.registerPrompt(
    "review",
    {
      title: "Review a change",
      description: "Review the current work, or what is named, by the team's rules",
      argsSchema: z.object({ target: z.string().optional().describe("A pull request, commit, base or path") }),
    },
    ({ target }) => said(reviewPrompt(target || "the current work")),
  );
  server.registerPrompt(
    "address-review-comments",
    {
      title: "Address review comments",
      description: "Fix or answer a pull request's unresolved threads",
      argsSchema: z.object({ pull_request: z.string().describe("Its number or URL") }),
    },
    ({ pull_request }) => said(addressPrompt(`pull request ${pull_request}`)),
  );
}

function createServer(shared: Shared): McpServer {
  const { options } = shared;
  const server = new McpServer({ name: "plumbline", version: manifest.version }, { instructions: INSTRUCTIONS });
  for (const tool of [...REVIEW_TOOLS, ...READING_TOOLS, listThreads, ...(options.allowWrite ? WRITING_TOOLS : [])]) {
    const { title, description, input: inputSchema, output: outputSchema } = tool;
    const annotations = tool.annotations(options);
    server.registerTool(tool.name, { title, description, inputSchema, outputSchema, annotations }, (input, context) => {
      const agent = agentName(server, context);
      return serveCall(tool, input, { ...shared, agent, host: hostFor(context, shared.server) });
    });
  }
  addPrompts(server);
  return server;
}

interface Streams {
  readonly input: Readable;
  readonly output: Writable;
  /** For faults in the protocol, which have no call to be the result of. */
  readonly warn: (line: string) => void;
}

/** Serves until the input ends or the host's signal aborts, and then stops the reviews that are under way. */
export async function serveMcp(options: ServerOptions, host: Host, { input, output, warn }: Streams): Promise<void> {
  const closing = new AbortController();
  const server = { ...host, signal: AbortSignal.any([host.signal, closing.signal]), progress: (): void => {} };
  const shared: Shared = {
    options,
    server,
    reviews: createHandles<Run>({ prefix: "review", from: "start_review", release: (run) => run.cancel() }),
    threadLists: createHandles({ prefix: "threads", from: "list_threads" }),
    inTurn: pLimit(1),
  };
  const transport = new StdioServerTransport(input, output, { maxBufferSize: LARGEST_MESSAGE });
  const connection = serveStdio(() => createServer(shared), { transport, onerror: (error) => warn(error.message) });
  await new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = (): void => {
      onclose?.();
      resolve();
    };
    host.signal.addEventListener("abort", () => resolve(), { once: true });
  });
  closing.abort(new Error("The server has stopped"));
  await connection.close();
}
