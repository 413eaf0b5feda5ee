import { type LogEntry, listReviews, loggedReview } from "../../app/review-log.ts";
import { PlumblineError } from "../../core/error.ts";
import { FORMATS, type Format, render } from "../../report/formats.ts";
import { jsonText } from "../../report/json.ts";
import { printable } from "../../report/terminal.ts";
import type { Define } from "../program.ts";
import { count, oneOf } from "../values.ts";

interface Flags {
  readonly all?: boolean;
  readonly limit?: number;
  readonly format?: Format;
}

const LIMIT = 20;

const HELP = `
Examples:
  plumbline log
  plumbline log 20270102-181500123-4f2a9c --format json | plumbline post -`;

function row({ id, verdict, violations, suggestions, target, directory }: LogEntry, all: boolean): string {
  const findings = `${violations} blocking, ${suggestions} other`;
  return `${printable([id, verdict.padEnd(13), findings, ...(all ? [directory] : []), target].join("  "))}\n`;
}

export const define: Define = (command, terminal) => {
  command
    .description("List the reviews that coding agents finished over MCP, or show one")
    .argument("[id]", "show this review")
    .option("--all", "list those of every repository")
    .option("--limit <n>", `most reviews to list (default: ${LIMIT})`, count)
    .option("--format <format>", `text or json; for one review, any of ${FORMATS.join(", ")}`, oneOf(FORMATS))
    .addHelpText("after", HELP)
    .action(async (id: string | undefined, { all = false, limit = LIMIT, format = "text" }: Flags) => {
      const { host, colour } = terminal;
      if (id !== undefined) {
        const review = await loggedReview(id, null, host.env);
        if (!review) throw new PlumblineError(`The log has no review ${id}`, "plumbline log --all lists their ids.");
        return terminal.print(await render(review, format, { colour, columns: process.stdout.columns }));
      }
      if (format !== "text" && format !== "json") {
        throw new PlumblineError(`The list has no ${format} format`, "Give text or json, or a review's id.");
      }
      const directory = all ? null : await (await import("../../app/mcp-case.ts")).homeOf(host);
      const entries = await listReviews(directory, limit, host.env);
      if (format === "json") return terminal.print(jsonText(entries));
      if (entries.length === 0) terminal.warn(`No review is logged${all ? "" : " for this repository"}.`);
      terminal.print(entries.map((entry) => row(entry, all)).join(""));
    });
};
