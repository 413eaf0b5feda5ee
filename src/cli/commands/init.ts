import { realpathSync } from "node:fs";
import { RECIPES } from "../../app/ci-recipes.ts";
import { type InitOptions, initialise } from "../../app/init.ts";
import { AGENT_HOSTS } from "../../app/mcp-config.ts";
import type { Define } from "../program.ts";
import { oneOf, repeated } from "../values.ts";

const VERBS = { created: "Wrote", added: "Added to", kept: "Kept" };

const HELP = `
Examples:
  plumbline init
  plumbline init --ci --source https://git.example.com/tools/plumbline#COMMIT
  plumbline init --ci git-hook
  plumbline init --mcp claude-code --mcp cursor`;

export const define: Define = (command, terminal) => {
  command
    .description("Write a starter rules file, and set up CI or a coding agent; nothing is overwritten")
    .option("--ci [where]", `${RECIPES.join(", ")} (default: the remote's forge)`, oneOf(RECIPES))
    .option("--source <url#ref>", "with --ci: the copy of Plumbline's repository that CI builds")
    .option("--model <model>", "with --ci: the model to name in the file")
    .option(
      "--mcp <agent>",
      `add the MCP server to ${AGENT_HOSTS.join(", ")} (repeatable)`,
      (text, earlier?: string[]) => repeated(oneOf(AGENT_HOSTS)(text), earlier),
    )
    .addHelpText("after", HELP)
    .action(async (flags: InitOptions) => {
      const launcher = [process.execPath, realpathSync(process.argv[1] ?? "")] as const;
      const { files, nextSteps } = await initialise({ ...flags, launcher, platform: process.platform }, terminal.host);
      for (const { path, outcome, addition } of files) {
        terminal.print(`${VERBS[outcome]} ${path}${addition ? `. Add this to it:\n\n${addition}` : ""}\n`);
      }
      terminal.print(`\n${nextSteps.join("\n")}\n`);
    });
};
