import { RECIPES } from "../../app/ci-recipes.ts";
import { type InitOptions, initialise } from "../../app/init.ts";
import type { Define } from "../program.ts";
import { oneOf } from "../values.ts";

const HELP = `
Examples:
  plumbline init
  plumbline init --ci --source https://git.example.com/tools/plumbline#COMMIT
  plumbline init --ci git-hook`;

export const define: Define = (command, terminal) => {
  command
    .description("Write a starter rules file, and set up CI or a coding agent; nothing is overwritten")
    .option("--ci [where]", `${RECIPES.join(", ")} (default: the remote's forge)`, oneOf(RECIPES))
    .option("--source <url#ref>", "with --ci: the copy of Plumbline's repository that CI builds")
    .option("--model <model>", "with --ci: the model to name in the file")
    .addHelpText("after", HELP)
    .action(async (flags: InitOptions) => {
      const { files, nextSteps } = await initialise(flags, terminal.host);
      for (const { path, created, addition } of files) {
        terminal.print(
          created ? `Wrote ${path}\n` : `Kept ${path}${addition ? `. Add this to it:\n\n${addition}` : ""}\n`,
        );
      }
      terminal.print(`\n${nextSteps.join("\n")}\n`);
    });
};
