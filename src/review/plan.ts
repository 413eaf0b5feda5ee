import type { FileChange } from "../core/change.ts";
import type { Assignment } from "./assignment.ts";
import { defectReadings } from "./defect-readings.ts";
import { fitting } from "./fitting.ts";
import { guidelineReadings } from "./guideline-readings.ts";
import type { Reading } from "./reading.ts";

export interface Plan {
  readonly readings: readonly Reading[];
  /** Files that the token budget leaves unread, in whole or in part. */
  readonly cut: readonly FileChange[];
  readonly notices: readonly string[];
}

/**
 * The files that the budget can hold, judged by their edits alone, so that the rest are never parsed.
 * The riskiest is always taken, since a part of it is better than none.
 */
function affordable(files: readonly FileChange[], maxTokens: number): FileChange[] {
  const editsOf = ({ status, edits }: FileChange): string =>
    status === "removed" ? "" : edits.flatMap((edit) => [...edit.added, ...edit.removed]).join("\n");
  return [...new Set([...files.slice(0, 1), ...fitting(files, maxTokens, editsOf)])];
}

/** The first round's requests, riskiest first, as far as the token budget goes. */
export async function planReadings(assignment: Assignment): Promise<Plan> {
  const files = affordable(assignment.files, assignment.maxTokens);
  const rank = new Map(files.map((file, index) => [file, index]));
  const inPathOrder = files.toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
  const [defects, guided] = await Promise.all([
    defectReadings(inPathOrder, assignment),
    guidelineReadings(inPathOrder, assignment),
  ]);

  const rankOf = (reading: Reading): number => Math.min(...reading.files.map((file) => rank.get(file) ?? 0));
  const wanted = [...defects, ...guided.readings].sort((a, b) => rankOf(a) - rankOf(b));
  const readings = new Set(fitting(wanted, assignment.maxTokens, ({ question }) => question.system + question.prompt));
  const cut = [
    ...assignment.files.filter((file) => !rank.has(file)),
    ...wanted.flatMap((reading) => (readings.has(reading) ? [] : reading.files)),
  ];
  return { readings: [...readings], cut, notices: guided.notices };
}
