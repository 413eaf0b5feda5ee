import { Option } from "commander";
import { FIX_DEFAULTS } from "../../app/fix-options.ts";
import { PlumblineError } from "../../core/error.ts";
import { type FixReport, reportText } from "../../fix/report.ts";
import { jsonText } from "../../report/json.ts";
import { printable } from "../../report/terminal.ts";
import { addFixFlags, type FixFlags, fixOptionsOf } from "../fix-flags.ts";
import { exitCodeOf } from "../output.ts";
import type { Define } from "../program.ts";
import { addReviewFlags, type ReviewFlags, reviewOptionsOf } from "../review-flags.ts";
import { type TargetFlags, targetOf } from "../target-flags.ts";
import type { Terminal } from "../terminal.ts";
import { duration, oneOf } from "../values.ts";

interface Flags extends ReviewFlags, FixFlags, Pick<TargetFlags, "base" | "pr"> {
  readonly list?: boolean;
  readonly waitCi?: number | true;
  readonly instance?: string;
  readonly format?: "text" | "json";
  readonly allowPartial?: boolean;
}

const HELP = `
Exit codes: 0 done, 1 a finding still blocks or CI failed, 2 could not run, 3 a fix failed or was not delivered.

Examples:
  plumbline fix --model claude-code --agent claude-code
  plumbline fix --dry-run > fix.patch
  plumbline fix --pr 12 --agent codex --wait-ci
  plumbline fix --pr 12 --list`;

function show(report: FixReport, flags: Flags, terminal: Terminal): void {
  // A file or a pipe gets the patch exactly, for `git apply`.
  const patch = process.stdout.isTTY ? report.patch.split(/\r?\n/).map(printable).join("\n") : report.patch;
  if (flags.format === "json") terminal.print(jsonText(report));
  else if (flags.dryRun) {
    terminal.print(patch);
    terminal.warn(reportText(report).trimEnd());
  } else terminal.print(`${patch}${patch && "\n"}${reportText(report)}`);
}

function exitCode({ review, outcomes, ci }: FixReport, { dryRun, allowPartial = false }: Flags): number {
  const code = exitCodeOf(dryRun ? { ...review, violations: [] } : review, allowPartial);
  if (ci?.state === "failure") return 1;
  const undone = ci?.state === "pending" || outcomes.some(({ state }) => state === "failed");
  return code === 0 && undone && !allowPartial ? 3 : code;
}

export const define: Define = (command, terminal) => {
  command
    .description("Review, fix, check and review again; on a pull request also push and reply")
    .argument("[paths...]", "fix these files or folders whole")
    .optionsGroup("What to fix (default: this branch's work, committed or not):")
    .option("--base <ref>", "the work since the merge base with this ref")
    .option("--pr [number-or-url]", "a pull or merge request; in its CI job the number can be left out");
  addReviewFlags(addFixFlags(command))
    .option("--dry-run", "print the patch, and change nothing")
    .addOption(
      new Option("--list", "with --pr: print the open threads as JSON, and change nothing").conflicts("waitCi"),
    )
    .option(
      "--wait-ci [time]",
      `with --pr: report CI's result for the fix (default: ${FIX_DEFAULTS.waitCiMs / 60_000}m at most)`,
      duration,
    )
    .option("--instance <name>", "with --pr: the name that this set-up posts under")
    .option("--format <format>", "text or json (default: text)", oneOf(["text", "json"]))
    .option("--allow-partial", "exit 0, not 3, when work was left undone")
    .addHelpText("after", HELP)
    .action(async (paths: string[], flags: Flags) => {
      const { host } = terminal;
      const target = await targetOf(paths, flags, host);
      const waitCiMs = flags.waitCi === true ? FIX_DEFAULTS.waitCiMs : flags.waitCi;
      const options = {
        ...(await reviewOptionsOf(flags, host)),
        ...fixOptionsOf(flags),
        dryRun: flags.dryRun,
        instance: flags.instance,
        waitCiMs,
      };
      let report: FixReport;
      if (target.kind === "pull-request") {
        const opened = await (await import("../../app/pull-request.ts")).openPullRequest(
          target.pullRequest,
          options,
          host,
        );
        if (flags.list)
          return terminal.print(
            jsonText(await (await import("../../app/fix-threads.ts")).listThreads(opened, options, host)),
          );
        report = await (await import("../../app/fix-pull-request.ts")).fixPullRequest(opened, options, host);
      } else if (flags.list || waitCiMs) {
        throw new PlumblineError(
          `${flags.list ? "--list" : "--wait-ci"} needs a pull request`,
          "Add --pr with its number or URL.",
        );
      } else {
        const local = target.kind === "range" || target.kind === "paths" ? target : ({ kind: "branch" } as const);
        report = await (await import("../../app/fix-local.ts")).fixLocally(local, options, host);
      }
      if (report.delivery === "refused")
        throw new PlumblineError(report.reason ?? "", "Add --dry-run to print the patch, or run fix in a checkout.");
      show(report, flags, terminal);
      if (report.outcomes.some(({ cause }) => cause === "no-fixer"))
        terminal.warn(" help: Name a fixer with --agent, --agent-command or --model.");
      terminal.exit(exitCode(report, flags));
    });
};
