import { holdsMask } from "../core/mask.ts";
import { atLeast } from "../core/priority.ts";
import type { Finding, Review } from "../core/review.ts";

export interface Reported extends Finding {
  readonly blocks: boolean;
  /** The file that `line` counts in: for removed code in a renamed file, its old name. */
  readonly linePath: string | null;
}

/** What a review tells its reader, blocking findings first. Shadow and withheld findings are not among them. */
export function reportedIn(review: Review): Reported[] {
  const oldPaths = new Map(review.files.map((file) => [file.path, file.oldPath]));
  const report = (finding: Finding, blocks: boolean): Reported => ({
    ...finding,
    blocks,
    linePath: (finding.side === "old" && finding.path !== null ? oldPaths.get(finding.path) : null) ?? finding.path,
  });
  return [...review.violations.map((f) => report(f, true)), ...review.suggestions.map((f) => report(f, false))];
}

/** Whether it gets more than one line. A serious finding without a line is never inline, yet needs its reason. */
export function inFull({ inline, line, blocks, priority }: Reported): boolean {
  return inline || (line === null && (blocks || atLeast(priority, "P1")));
}

/** `path`, `path:3` or `path:3-5`. Null for a finding about the whole change. */
export function placeOf({ linePath, line, endLine }: Reported): string | null {
  if (linePath === null || line === null) return linePath;
  return endLine === null || endLine === line ? `${linePath}:${line}` : `${linePath}:${line}-${endLine}`;
}

/** The replacement's lines, or null when there is nothing that could be applied to the new file. */
export function replacementOf({ suggestion, side, line }: Finding): string[] | null {
  if (suggestion === null || side === "old" || line === null || holdsMask(suggestion)) return null;
  return suggestion === "" ? [] : suggestion.replace(/\r?\n$/, "").split(/\r?\n/);
}

export function oneLine(text: string): string {
  return text.split(/\s+/).join(" ").trim();
}
