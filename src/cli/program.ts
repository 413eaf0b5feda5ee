import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { messageOf, PlumblineError } from "../core/error.ts";
import { printableText } from "../report/terminal.ts";
import { operatorEnvironment } from "./environment.ts";
import { openTerminal, type Terminal } from "./terminal.ts";
import { understood } from "./usage.ts";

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

/** Ctrl-C, SIGTERM and a closed terminal cancel the work. A command that must drain first removes these listeners and sets its own. */
function cancelOnSignals(): AbortSignal {
  const controller = new AbortController();
  for (const [name, code] of [
    ["SIGHUP", 129],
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

const NO_ROOM = "Free some space, or set TMPDIR or XDG_CACHE_HOME to a folder on another disk.";
const NO_ACCESS = "Check that you may use that path. TMPDIR and XDG_CACHE_HOME move the files that Plumbline writes.";
/** Failures of the machine, which can strike any call and are no fault of ours. */
const MACHINE_ADVICE: ReadonlyMap<unknown, string> = new Map([
  ["ENOSPC", NO_ROOM],
  ["EDQUOT", NO_ROOM],
  ["EROFS", NO_ACCESS],
  ["EACCES", NO_ACCESS],
  ["EMFILE", "Raise the limit on open files, with `ulimit -n`."],
]);

function adviceOn(error: unknown): string | undefined {
  if (error instanceof PlumblineError) return error.advice;
  const { code, syscall }: Partial<NodeJS.ErrnoException> = Object(error);
  if (syscall === "uv_cwd") return "Change to a folder that exists.";
  return MACHINE_ADVICE.get(code);
}

function explain(error: unknown): string {
  const advice = adviceOn(error);
  const text = advice
    ? `error: ${messageOf(error)}\n help: ${advice}`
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
    process.stderr.write(`error: Cannot write the output: ${error.message}\n help: Send it to another file or disk.\n`);
    process.exit(COULD_NOT_RUN);
  });
  // There is nowhere to report this, and left unhandled it exits 1, which says that a finding blocks.
  process.stderr.on("error", () => {});
  let terminal: ReturnType<typeof openTerminal> | undefined;
  try {
    terminal = openTerminal({ cwd: process.cwd(), env: operatorEnvironment(), signal });
    const program = await programFor(terminal, args[0]);
    await program.parseAsync(understood(program, args), { from: "user" });
    return terminal.close();
  } catch (error) {
    terminal?.close();
    if (signal.aborted) return signal.reason.exitCode;
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : COULD_NOT_RUN;
    process.stderr.write(`${explain(error)}\n`);
    return COULD_NOT_RUN;
  }
}
