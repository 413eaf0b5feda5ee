import { PlumblineError } from "../../core/error.ts";
import type { Fixer } from "../../core/fixer.ts";
import { runProcess } from "../process.ts";
import { type AgentOptions, breakdown } from "./agent.ts";

const NOT_FOUND = 127;

/** The operator's own command line, which gets all of `options.env`. What it prints is its last message. */
export function commandFixer(command: string, options: AgentOptions): Fixer {
  return {
    name: "command",
    browses: true,
    async run({ dir, prompt }) {
      const result = await runProcess("/bin/sh", ["-c", command], { ...options, cwd: dir, input: prompt });
      if (result.code === NOT_FOUND) {
        const advice = "Give --agent-command a program on PATH, or its full path: it runs in a copy of the files.";
        throw new PlumblineError(`The agent command was not found: ${result.stderr.trim().slice(-300)}`, advice);
      }
      return result.code === 0 ? { ok: true, message: result.stdout } : breakdown("The agent command", result, options);
    },
  };
}
