import type { Change, Edit, FileChange, LineRange } from "../core/change.ts";
import { mapLine, rangeOf, touches } from "../core/lines.ts";
import { codeAt, fileAt, findCode, linesIn, rangeIn } from "./code.ts";
import type { FindingRecord } from "./record.ts";

/** What became of an earlier finding's code. */
export interface Whereabouts {
  readonly path: string | null;
  /** Its lines now or, once they have changed, the lines that took their place. Null if it has none. */
  readonly range: LineRange | null;
  readonly intact: boolean;
  /** Whether the given lines are as they were when it was reported. Null when git no longer has that head. */
  readonly untouched: (range: LineRange) => boolean | null;
}

/** Where a line went or, if it was replaced, the near or far end of what replaced it. */
function follow(edits: readonly Edit[], line: number, end: keyof LineRange): number {
  const replacing = (edit: Edit): boolean => rangeOf(edit, "old").endLine >= line;
  return mapLine(edits, "old", line) ?? rangeOf(edits.find(replacing) as Edit, "new")[end];
}

function throughDiff(record: FindingRecord, was: LineRange, file: FileChange, step: FileChange): [LineRange, boolean] {
  const range = { line: follow(step.edits, was.line, "line"), endLine: follow(step.edits, was.endLine, "endLine") };
  if (!touches(step, "old", was)) return [range, true];
  const moved = findCode(linesIn(file, "new"), record, was, (to) => touches(step, "new", to));
  return moved ? [moved, true] : [range, false];
}

function byDigest(record: FindingRecord, was: LineRange, file: FileChange): LineRange | null {
  const removed = (range: LineRange): boolean => record.side === "new" || touches(file, "old", range);
  return findCode(linesIn(file, record.side), record, was, removed);
}

/** Git misses a rename if much else changed, or if the first name is only in a head that is gone. */
function renamedWithoutTrace(record: FindingRecord, change: Change): FileChange | undefined {
  const was = rangeIn(record);
  const holds = (file: FileChange): boolean =>
    was ? byDigest(record, was, file) !== null : codeAt(change, { ...record, path: file.path }).code === record.code;
  return change.files.find((file) => (file.status === "added" || file.status === "renamed") && holds(file));
}

/** `since` is the diff from the record's head to the present one, or null if that head is gone. */
export function whereaboutsOf(record: FindingRecord, change: Change, since: readonly FileChange[] | null): Whereabouts {
  const step = since?.find((file) => (file.oldPath ?? file.path) === record.path);
  const lost = since === null || step?.status === "removed";
  const untouched = (range: LineRange): boolean | null =>
    lost || record.side === "old" ? null : !(step && touches(step, "new", range));
  if (record.path === null) {
    return { path: null, range: null, intact: codeAt(change, record).code === record.code, untouched };
  }
  const named = fileAt(change, step?.path ?? record.path) ?? change.files.find((f) => f.oldPath === record.path);
  const vanished = named === undefined || (named.status === "removed" && record.side === "new" && record.line !== null);
  const file = (lost && vanished ? renamedWithoutTrace(record, change) : undefined) ?? named;
  if (file === undefined) return { path: record.path, range: null, intact: false, untouched };

  const [path, was] = [file.path, rangeIn(record)];
  if (was === null) {
    return { path, range: null, intact: codeAt(change, { ...record, path }).code === record.code, untouched };
  }
  // Removed lines are numbered in the merge base, which the diff between two heads says nothing about.
  if (lost || record.side === "old") {
    const found = byDigest(record, was, file);
    return { path, range: found ?? was, intact: found !== null, untouched };
  }
  const [range, intact] = step ? throughDiff(record, was, file, step) : [was, true];
  return { path, range, intact, untouched };
}
