import { realpath, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { PlumblineError } from "../../core/error.ts";
import type { Define } from "../program.ts";
import { addReviewFlags, type ReviewFlags, reviewOptionsOf } from "../review-flags.ts";
import { repeated } from "../values.ts";

interface Flags extends ReviewFlags {
  readonly repo?: string;
  readonly allowWrite?: boolean;
  readonly instance?: string;
  readonly bot?: string[];
}

const HELP = `
An agent starts this command, and talks to it on standard input and output. With no model, the agent answers the
review's questions itself. Linters run in run_lint, and with --allow-linters in every review.

Examples:
  claude mcp add plumbline -- plumbline mcp
  plumbline mcp --repo /home/me/shop --allow-write`;

async function folderAt(path: string): Promise<string> {
  if ((await stat(path).catch(() => null))?.isDirectory()) return realpath(path);
  throw new PlumblineError(
    `There is no folder ${path}`,
    "Give --repo the full path of a repository; ~ is not expanded.",
  );
}

export const define: Define = (command, terminal) => {
  command
    .description("Serve reviews to a coding agent, over MCP on stdio")
    .option("--repo <dir>", "the repository to serve (default: the current folder's)")
    .option("--allow-write", "offer the tools that post a review and reply to threads")
    .option("--bot <login>", "also list this review bot's threads (repeatable)", repeated)
    .option("--instance <name>", "keep this set-up's comments and status apart from another's");
  addReviewFlags(command)
    .addHelpText("after", HELP)
    .action(async (flags: Flags) => {
      if (flags.context === "-") {
        throw new PlumblineError("Standard input carries the protocol", "Give --context a file.");
      }
      const host = { ...terminal.host, cwd: await folderAt(resolve(terminal.host.cwd, flags.repo ?? ".")) };
      const options = {
        ...(await reviewOptionsOf(flags, host)),
        allowWrite: flags.allowWrite,
        instance: flags.instance,
        bots: flags.bot,
      };
      const { serveMcp } = await import("../../mcp/server.ts");
      await serveMcp(options, host, { input: process.stdin, output: process.stdout, warn: terminal.warn });
    });
};
