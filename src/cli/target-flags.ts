import type { Command } from "commander";
import type { Target } from "../app/review-options.ts";
import { PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import { readInput } from "./terminal.ts";

export interface TargetFlags {
  readonly staged?: boolean;
  readonly commit?: string;
  readonly base?: string;
  readonly head?: string;
  readonly diff?: string;
  readonly pr?: string | true;
  readonly includeIgnored?: boolean;
}

export function addTargetFlags(command: Command): Command {
  return command
    .argument("[paths...]", "review these files or folders whole")
    .optionsGroup("What to review (default: this branch's work, committed or not):")
    .option("--staged", "what is staged")
    .option("--commit <rev>", "one commit")
    .option("--base <ref>", "the commits since the merge base with this ref")
    .option("--head <ref>", "with --base: where they end (default: HEAD)")
    .option("--diff <file>", "a patch; - reads standard input")
    .option("--pr [number-or-url]", "a pull or merge request; in its CI job the number can be left out")
    .option("--include-ignored", "also files that git ignores")
    .optionsGroup("Options:");
}

export async function targetOf(paths: readonly string[], flags: TargetFlags, host: Host): Promise<Target> {
  const { staged, commit, base, head, diff, pr, includeIgnored } = flags;
  const given = Object.entries({
    paths: paths[0],
    "--staged": staged,
    "--commit": commit,
    "--base": base,
    "--diff": diff,
    "--pr": pr,
  })
    .filter(([, value]) => value !== undefined)
    .map(([name]) => name);
  if (given.length > 1) throw new PlumblineError(`${given.join(" and ")} each say what to review`, "Give one of them.");
  if (head !== undefined && base === undefined)
    throw new PlumblineError("--head needs --base", "Add --base, such as --base main.");

  if (staged) return { kind: "staged" };
  if (commit !== undefined) return { kind: "commit", rev: commit };
  if (base !== undefined) return { kind: "range", base, head };
  if (diff !== undefined) return { kind: "diff", bytes: await readInput(diff, "--diff", host) };
  if (pr !== undefined) return { kind: "pull-request", pullRequest: pr };
  return paths.length > 0 ? { kind: "paths", paths, includeIgnored } : { kind: "branch", includeIgnored };
}
