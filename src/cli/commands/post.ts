import { InvalidArgumentError } from "commander";
import type { Posted } from "../../app/post.ts";
import type { PostReportOptions } from "../../app/post-report.ts";
import { counted } from "../../report/coverage.ts";
import { render } from "../../report/formats.ts";
import { printable } from "../../report/terminal.ts";
import { exitCodeOf } from "../output.ts";
import type { Define } from "../program.ts";
import { readTextInput } from "../terminal.ts";

interface Flags extends PostReportOptions {
  readonly exitCode?: boolean;
  readonly allowPartial?: boolean;
}

const HELP = `
Exit codes: 0 posted, whatever the verdict; 2 not posted. With --exit-code also 1 (a finding blocks) and 3 (partial).
With a read-only token in GitHub Actions, the findings go to the job's annotations and summary, and --exit-code is implied.

Example:
  plumbline review --pr 12 --format json --output report.json
  plumbline post report.json`;

function webAddress(text: string): string {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text).href;
  throw new InvalidArgumentError("Give an http or https URL.");
}

function receipt({ findings, status }: Posted): string {
  const comments = counted(findings.filter(({ posted }) => posted).length, "new comment");
  return `${printable(`${status.description} · ${comments} · ${status.url}`)}\n`;
}

export const define: Define = (command, terminal) => {
  command
    .description("Publish a saved report on the pull request that it names")
    .argument("<report>", "a report from review --pr --format json; - reads standard input")
    .option(
      "--pr [number-or-url]",
      "refuse a report about any other pull request; in its CI job the number can be left out",
    )
    .option("--instance <name>", "keep this set-up's comments and status apart from another's")
    .option("--report-url <url>", "what a summary that had to be cut links to (default: the CI job)", webAddress)
    .option("--cache-dir <dir>", "where to keep fetched commits")
    .option("--exit-code", "exit by the verdict, with dismissals counted")
    .option("--allow-partial", "when exiting by the verdict: exit 0, not 3, for a partial review")
    .addHelpText("after", HELP)
    .action(async (path: string, flags: Flags) => {
      const { host } = terminal;
      const { parseReport, postReport } = await import("../../app/post-report.ts");
      const review = parseReport(await readTextInput(path, "post", host), path === "-" ? "The input" : path);
      const delivery = await postReport(review, flags, host).catch(async (error: unknown) => {
        // The log may be the only place where anyone sees these findings.
        if (!host.signal.aborted) terminal.print(await render(review, "text", { colour: terminal.colour }));
        throw error;
      });
      if (delivery.to === "pull-request") for (const notice of delivery.notices) terminal.warn(`notice: ${notice}`);
      terminal.print(delivery.to === "job" ? delivery.annotations : receipt(delivery));
      if (flags.exitCode || delivery.to === "job")
        terminal.exit(exitCodeOf(delivery.review, flags.allowPartial ?? false));
    });
};
