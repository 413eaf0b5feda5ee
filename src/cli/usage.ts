// The slips in a command line that Commander would answer with nothing, or with the wrong guess.
import type { Command } from "commander";
import { PlumblineError } from "../core/error.ts";

const below = (parent: Command, name: string | undefined): Command | undefined =>
  parent.commands.find((command) => command.name() === name);

/** `help rules test` is `rules test --help`. A mistyped name stands without the flag, so that it gets a suggestion. */
function helpOn(command: Command, [name, ...rest]: readonly string[]): string[] {
  if (name === undefined || name.startsWith("-") || command.commands.length === 0) return ["--help"];
  const next = below(command, name);
  return next ? [name, ...helpOn(next, rest)] : [name];
}

/** The arguments to parse. */
export function understood(program: Command, args: readonly string[]): readonly string[] {
  const [first, ...rest] = args;
  if (first === undefined || below(program, first)) return args;
  if (first === "help") return helpOn(program, rest);
  if (first === "version" || first === "-v") return ["--version"];

  const owners = program.commands.filter((command) => below(command, first));
  if (owners.length > 0) {
    const guesses = owners.map((owner) => `\`plumbline ${owner.name()} ${first}\``);
    throw new PlumblineError(`unknown command '${first}'`, `Did you mean ${guesses.join(" or ")}?`);
  }
  const flag = first.split("=")[0];
  const takers = program.commands.filter(({ options }) => options.some(({ long }) => long === flag));
  const taker = takers.find((command) => rest.includes(command.name())) ?? takers[0];
  if (!taker) return args;
  throw new PlumblineError(`${flag} must follow a command`, `Write \`plumbline ${taker.name()} ${flag}\`.`);
}
