import { type Command, Option } from "commander";
import { AGENTS, FIX_DEFAULTS, type FixerOptions } from "../app/fix-options.ts";
import { count, duration, oneOf, repeated } from "./values.ts";

export interface FixFlags
  extends Omit<FixerOptions, "agentTimeoutMs" | "checkTimeoutMs" | "waitCiMs" | "checks" | "bots"> {
  readonly agentTimeout?: number;
  readonly checkTimeout?: number;
  readonly check?: readonly string[];
  readonly bot?: readonly string[];
}

/** The flags of every command that can fix. */
export function addFixFlags(command: Command): Command {
  const { rounds, parallel, agentTimeoutMs, checkTimeoutMs } = FIX_DEFAULTS;
  return command
    .optionsGroup("Fixer:")
    .option("--agent <name>", `${AGENTS.join(", ")} (default: model, if one is named)`, oneOf(AGENTS))
    .addOption(
      new Option(
        "--agent-command <command>",
        "any command: it gets the prompt on stdin, in a copy of the files",
      ).conflicts("agent"),
    )
    .option("--agent-model <name>", "the model that claude-code, codex or gemini uses")
    .option("--agent-env <name>", "pass a variable that holds a key to --agent-command (repeatable)", repeated)
    .option("--agent-sandbox <command>", "the sandbox of --agent-command, if not that of --sandbox")
    .option("--agent-timeout <time>", `limit for one run of an agent (default: ${agentTimeoutMs / 60_000}m)`, duration)
    .option("--rounds <n>", `most rounds of fixing (default: ${rounds})`, count)
    .option("--parallel <n>", `fixers at a time, on independent files (default: ${parallel})`, count)
    .option("--bot <login>", "also handle this bot's threads (repeatable)", repeated)
    .optionsGroup("Checks:")
    .option("--check <command>", "run this in place of the repository's checks (repeatable)", repeated)
    .option("--check-timeout <time>", `limit for one check (default: ${checkTimeoutMs / 60_000}m)`, duration)
    .option("--install <command>", "fetches dependencies for the checks (default: found from lock files)")
    .option("--no-install", "fetch no dependencies")
    .option("--allow-unchecked", "push a fix even if no check passes on it")
    .optionsGroup("Options:");
}

export function fixOptionsOf(flags: FixFlags): FixerOptions {
  const { agent, agentCommand, agentModel, agentEnv, agentSandbox, agentTimeout } = flags;
  const { rounds, parallel, bot, check, checkTimeout, install, allowUnchecked } = flags;
  const fixer = { agent, agentCommand, agentModel, agentEnv, agentSandbox, agentTimeoutMs: agentTimeout };
  const checks = { checks: check, checkTimeoutMs: checkTimeout, install, allowUnchecked };
  return { ...fixer, ...checks, rounds, parallel, bots: bot };
}
