import { PlumblineError } from "../../core/error.ts";
import type { Fixer } from "../../core/fixer.ts";
import { assertSandbox, type Confinement, runConfined } from "../sandbox.ts";
import { type AgentOptions, breakdown } from "./agent.ts";

const NOT_FOUND = 127;

/** The operator's own command line. It has the network, to reach its model. What it prints is its last message. */
export function commandFixer(command: string, confinement: Omit<Confinement, "dir">, options: AgentOptions): Fixer {
  return {
    name: "command",
    browses: true,
    async run({ dir, prompt }) {
      const [place, { timeoutMs, signal }] = [{ ...confinement, dir }, options];
      await assertSandbox(place, signal);
      const result = await runConfined(command, place, { network: true, timeoutMs, signal, input: prompt });
      if (result.code === NOT_FOUND) {
        const advice =
          "Give --agent-command a program on PATH, or its full path: it runs in a copy of the files. In bubblewrap, show its folder with --sandbox-read.";
        throw new PlumblineError(`The agent command was not found: ${result.stderr.trim().slice(-300)}`, advice);
      }
      return result.code === 0 ? { ok: true, message: result.stdout } : breakdown("The agent command", result, options);
    },
  };
}
