import { diagnose } from "../../app/doctor.ts";
import { printableText } from "../../report/terminal.ts";
import type { Define } from "../program.ts";
import { addModelFlags, type ModelFlags, modelOptionsOf } from "../review-flags.ts";

const HELP = `
Exits 2 if a check fails. A named model is sent one tiny request, which holds no code.

Examples:
  plumbline doctor
  plumbline doctor --model ollama/qwen3:8b`;

export const define: Define = (command, terminal) => {
  addModelFlags(command)
    .description("Check git, the rules, the model and access to the forge")
    .option("--rules <file>", "check this rules file in place of the repository's")
    .addHelpText("after", HELP)
    .action(async (flags: ModelFlags & { readonly rules?: string }) => {
      const options = { ...modelOptionsOf(flags), rules: flags.rules };
      for await (const { topic, state, detail, advice } of diagnose(options, terminal.host)) {
        const lines = [`${state.padEnd(7)}${topic.padEnd(8)}${detail}`, ...(advice ? [" ".repeat(15) + advice] : [])];
        terminal.print(`${printableText(lines.join("\n"))}\n`);
        if (state === "failed") terminal.exit(2);
      }
    });
};
