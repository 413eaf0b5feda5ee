import type { Command } from "commander";
import type { Usage } from "../core/review.ts";
import { counted } from "../report/coverage.ts";
import { jsonText } from "../report/json.ts";
import { printable, widthOf } from "../report/terminal.ts";
import type { Terminal } from "./terminal.ts";
import { oneOf } from "./values.ts";

export interface FormatFlag {
  readonly format?: "text" | "json";
}

export function addFormatFlag(command: Command): Command {
  return command.option("--format <format>", "text or json (default: text)", oneOf(["text", "json"]));
}

/** Prints a result as JSON, or as its lines, in which nothing can drive the terminal. */
export function printResult(result: unknown, lines: readonly string[], flags: FormatFlag, terminal: Terminal): void {
  terminal.print(flags.format === "json" ? jsonText(result) : `${lines.map(printable).join("\n")}\n`);
}

/** Lines whose cells stand in columns. */
export function table(rows: readonly (readonly (string | number)[])[]): string[] {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell))));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? "")), 0),
  );
  const padded = (cell: string, column: number): string => cell + " ".repeat((widths[column] ?? 0) - widthOf(cell));
  return cells.map((row) => row.map(padded).join("  ").trimEnd());
}

/** Lines under a title, after a blank line. Nothing if there are none. */
export function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ["", title, ...lines.map((line) => `  ${line}`)] : [];
}

export function placeOf({ path, line }: { readonly path: string | null; readonly line: number | null }): string {
  return path === null ? "the whole change" : line === null ? path : `${path}:${line}`;
}

export function quoted(code: string | null): string[] {
  return code
    ? code
        .trimEnd()
        .split("\n")
        .map((line) => `  | ${line}`)
    : [];
}

export function noticeLines(notices: readonly string[]): string[] {
  return notices.map((notice) => `note: ${notice}`);
}

export function usageLines(usage: Usage | null): string[] {
  if (!usage) return [];
  const tokens = `${counted(usage.promptTokens, "prompt token")} and ${counted(usage.replyTokens, "reply token")}`;
  const cached = usage.cacheHits > 0 ? `; ${counted(usage.cacheHits, "answer")} came from the cache` : "";
  return [`The model took ${counted(usage.requests, "request")}, ${tokens}${cached}.`];
}
