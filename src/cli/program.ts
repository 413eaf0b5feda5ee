import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { PlumblineError } from "../core/error.ts";
import { printableText } from "../report/terminal.ts";
import { operatorEnvironment } from "./environment.ts";
import { openTerminal, type Terminal } from "./terminal.ts";

/** What each file in commands/ exports. */
export type Define = (command: Command, terminal: Terminal) => void;

/** In the order of the help. Each is a file in commands/, and only the one that runs is loaded. */
const COMMANDS = ["review", "post", "fix", "rules", "skill", "eval", "mcp", "log", "serve", "sweep", "init", "doctor"];

const EXAMPLES = `
Examples:
  plumbline review                            This branch's work, by rules alone
  plumbline review --model ollama/qwen3:8b    The same, with a model
  plumbline init                              Write a starter rules file
  plumbline help review                       A command's flags and examples`;

const COULD_NOT_RUN = 2;
/** How long cancelled work may take to remove what it made. */
const CLEAN_UP_MS = 2000;

export async function programFor(terminal: Terminal, first?: string): Promise<Command> {
  const program = new Command("plumbline")
    .description(manifest.description)
    .version(manifest.version)
    .addHelpText("after", EXAMPLES);
  program.exitOverride().showHelpAfterError("(add --help for usage)");
  for (const name of first && COMMANDS.includes(first) ? [first] : COMMANDS) {
    const { define }: { define: Define } = await import(`./commands/${name}.ts`);
    define(program.command(name), terminal);
  }
  return program;
}

/** Ctrl-C and SIGTERM cancel the work. A command that must drain first removes these listeners and sets its own. */
function cancelOnSignals(): AbortSignal {
  const controller = new AbortController();
  for (const [name, code] of [
    ["SIGINT", 130],
    ["SIGTERM", 143],
  ] as const) {
    process.once(name, () => {
      controller.abort(Object.assign(new Error(`Stopped by ${name}`), { exitCode: code }));
      setTimeout(() => process.exit(code), CLEAN_UP_MS).unref();
    });
  }
  return controller.signal;
}

function explain(error: unknown): string {
  const text =
    error instanceof PlumblineError
      ? `error: ${error.message}\n help: ${error.advice}`
      : `error: ${error instanceof Error ? error.stack : error}\n help: This is a fault in Plumbline. Please report it with the lines above.`;
  // Messages quote paths and servers' replies, which must not drive the terminal.
  return printableText(text);
}

/** Runs a command line, and gives its exit code. */
export async function run(args: readonly string[]): Promise<number> {
  const signal = cancelOnSignals();
  // A reader that closes the pipe early, such as `head`, leaves the verdict as it is.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    process.stderr.write(`error: Cannot write the output: ${error.message}\n`);
    process.exit(COULD_NOT_RUN);
  });
  let terminal: ReturnType<typeof openTerminal> | undefined;
  try {
    terminal = openTerminal({ cwd: process.cwd(), env: operatorEnvironment(), signal });
    await (await programFor(terminal, args[0])).parseAsync(args, { from: "user" });
    return terminal.close();
  } catch (error) {
    terminal?.close();
    if (signal.aborted) return signal.reason.exitCode;
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : COULD_NOT_RUN;
    process.stderr.write(`${explain(error)}\n`);
    return COULD_NOT_RUN;
  }
}
