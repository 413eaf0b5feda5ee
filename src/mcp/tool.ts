import type { ToolAnnotations } from "@modelcontextprotocol/server";
import type * as z from "zod";
import type { Run } from "../app/mcp-run.ts";
import type { ThreadList } from "../app/mcp-threads.ts";
import type { ReviewOptions } from "../app/review-options.ts";
import type { Host } from "../core/host.ts";
import type { Handles } from "./handles.ts";

/** The operator's choices, which no tool call can alter. */
export interface ServerOptions extends ReviewOptions {
  readonly allowWrite?: boolean;
  readonly instance?: string;
  /** Review bots whose threads are listed. */
  readonly bots?: string[];
}

/** What a tool has while it serves one call. */
export interface Call {
  readonly options: ServerOptions;
  /** Ends with the call, and reports progress to its caller. */
  readonly host: Host;
  /** Ends with the server, for work that outlives the call. */
  readonly server: Host;
  /** The client's name for itself. */
  readonly agent: string;
  readonly reviews: Handles<Run>;
  readonly threadLists: Handles<ThreadList>;
  /** Runs a write when the earlier ones have ended, since each reads the forge to see what is left to post. */
  readonly inTurn: <Result>(write: () => Promise<Result>) => Promise<Result>;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly input: Input;
  readonly output: Output;
  annotations(options: ServerOptions): ToolAnnotations;
  /** Loads what it needs with `import()`, which keeps the server's start short. */
  run(input: z.output<Input>, call: Call): Promise<z.input<Output>>;
}

/** Infers `run`'s types from the schemas. */
export function tool<Input extends z.ZodObject, Output extends z.ZodObject>(definition: Tool<Input, Output>): Tool {
  return definition;
}

/** Changes nothing but Plumbline's own log and caches. It may read from a forge. */
export function reads(): ToolAnnotations {
  return { readOnlyHint: true, openWorldHint: true };
}
