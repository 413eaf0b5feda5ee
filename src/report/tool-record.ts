import type { LineRange } from "../core/change.ts";
import type { Review } from "../core/review.ts";
import { oneLine, placeOf, type Reported } from "./findings.ts";

/** What the formats for other tools share. They know only the new files, and show plain text. */

export function ruleIdOf({ rule, source, category }: Reported): string {
  return rule ?? `plumbline/${source === "guideline" ? "guideline" : category}`;
}

/** Null for removed code, since its line numbers would mark unrelated lines of the new file. */
export function newRangeOf({ side, line, endLine }: Reported): LineRange | null {
  return side === "new" && line !== null ? { line, endLine: endLine ?? line } : null;
}

export function headlineOf(finding: Reported): string {
  const removed = finding.side === "old" && finding.line !== null ? ` (removed code, was ${placeOf(finding)})` : "";
  return `${oneLine(finding.title)}${finding.path === null ? " (the whole change)" : removed}`;
}

export function messageFor(finding: Reported): string {
  const { detail, guideline } = finding;
  const cited = guideline && `Guideline: "${guideline.sentence}" (${guideline.path}:${guideline.line})`;
  return [headlineOf(finding), detail, cited].filter(Boolean).join("\n\n");
}

export function levelOf({ blocks, priority }: Reported): "error" | "warning" | "note" {
  return blocks ? "error" : priority === "P0" || priority === "P1" ? "warning" : "note";
}

/** Said as a record of its own, because an empty list would pass for a clean review. */
export function incompletenessOf({ status, reason }: Review): string | null {
  return status === "complete" ? null : `The review is incomplete (${status})${reason ? `: ${reason}` : "."}`;
}

export const INCOMPLETE_RULE = "plumbline/incomplete";

/** For tools that refuse a record without a file: the change's first file stands for the whole change. */
export function pathOrFirst(path: string | null, review: Review): string {
  return path ?? review.files[0]?.path ?? ".";
}
