import type { Command } from "commander";
import type { SkillOptions } from "../../app/skill.ts";
import { printable } from "../../report/terminal.ts";
import type { Define } from "../program.ts";
import { addTargetFlags, type TargetFlags, targetOf } from "../target-flags.ts";
import type { Terminal } from "../terminal.ts";

const RULES_FLAG = ["--rules <file>", "use this rules file in place of the repository's"] as const;

const HELP = `
Examples:
  plumbline skill install          Write the skill for Claude Code, Codex, Gemini CLI and Cursor
  plumbline skill build --check    In CI: exit 1 if the committed skill is behind the rules`;

const examples = (...lines: string[]): string =>
  ["\nExamples:", ...lines.map((line) => `  plumbline skill ${line}`)].join("\n");

function addWriting(command: Command, everyAgent: boolean, terminal: Terminal): Command {
  return command
    .option(...RULES_FLAG)
    .option("--check", "write nothing, and exit 1 if the skill is missing or stale")
    .action(async (flags: SkillOptions) => {
      const { writeSkill } = await import("../../app/skill.ts");
      const { version, notices, folders } = await writeSkill(everyAgent, flags, terminal.host);
      for (const notice of notices) terminal.warn(`notice: ${printable(notice)}`);
      for (const { path, stale } of folders) {
        const changed = flags.check ? `${path} is stale: ${stale.join(", ")}` : `Wrote ${path} (version ${version})`;
        terminal.print(`${printable(stale.length > 0 ? changed : `${path} is up to date (version ${version})`)}\n`);
      }
      if (!flags.check || folders.every(({ stale }) => stale.length === 0)) return;
      terminal.warn(" help: Run the command without --check, and commit the result.");
      terminal.exit(1);
    });
}

export const define: Define = (command, terminal) => {
  command.description("Package the team's rules as an Agent Skill").addHelpText("after", HELP);
  addWriting(command.command("build"), false, terminal)
    .description("Write the skill to .agents/skills, and refresh an installed copy")
    .option("--output <dir>", "write it in this folder of skills instead")
    .addHelpText("after", examples("build", "build --check"));
  addWriting(command.command("install"), true, terminal)
    .description("Write the skill where Claude Code, Codex, Gemini CLI and Cursor look")
    .option("--user", "write it under your home folder, for every repository")
    .addHelpText("after", examples("install", "install --user"));

  command
    .command("validate")
    .description("Check a skill against the Agent Skills specification")
    .argument("[folder]", "any skill's folder (default: the built one)")
    .addHelpText("after", examples("validate", "validate .claude/skills/deploy"))
    .action(async (folder: string | undefined) => {
      const { path, faults } = await (await import("../../app/skill.ts")).validateSkill(folder, terminal.host);
      const lines = faults.length > 0 ? faults.map((fault) => `${path}: ${fault}`) : [`${path} is a valid skill.`];
      terminal.print(lines.map((line) => `${printable(line)}\n`).join(""));
      terminal.exit(faults.length > 0 ? 1 : 0);
    });

  addTargetFlags(command.command("scan"))
    .description("Print the skill's mechanical checks as JSON; its script runs this")
    .option(...RULES_FLAG)
    .addHelpText("after", examples("scan --staged", "scan --base main"))
    .action(async (paths: string[], flags: TargetFlags & { readonly rules?: string }) => {
      const { host } = terminal;
      const { scanChange } = await import("../../app/skill-scan.ts");
      const scan = await scanChange(await targetOf(paths, flags, host), flags, host);
      terminal.print(`${JSON.stringify(scan, null, 1)}\n`);
      terminal.exit(scan.findings.some(({ blocks }) => blocks) ? 1 : scan.status === "partial" ? 3 : 0);
    });
};
