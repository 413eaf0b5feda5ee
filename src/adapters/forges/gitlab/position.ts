import { createHash } from "node:crypto";
import type { Side } from "../../../core/change.ts";
import type { InlineComment } from "../../../core/forge.ts";
import { contains, mapLine, rangeOf } from "../../../core/lines.ts";

type File = InlineComment["file"];

interface Lines {
  readonly old_line?: number;
  readonly new_line?: number;
}

/** An added line has only its new number, a removed one only its old, and an unchanged one needs both. */
function linesAt(file: File, side: Side, line: number): Lines {
  const other = mapLine(file.edits, side, line) ?? undefined;
  return side === "new" ? { old_line: other, new_line: line } : { old_line: line, new_line: other };
}

/** A line code has both numbers: for the side that lacks the line, the next one there, or 0 if it lacks the file. */
function rangeEnd(file: File, side: Side, line: number): object {
  const lines = linesAt(file, side, line);
  const edit = file.edits.find((each) => contains(rangeOf(each, side), { line, endLine: line }));
  const nextOld = edit && file.status !== "added" ? edit.oldStart + edit.removed.length : 0;
  const nextNew = edit && file.status !== "removed" ? edit.newStart : 0;
  const path = createHash("sha1").update(file.path).digest("hex");
  return {
    ...lines,
    line_code: `${path}_${lines.old_line ?? nextOld}_${lines.new_line ?? nextNew}`,
    type: lines.old_line === undefined ? "new" : "old",
  };
}

/** The ways to place a comment, best first: as a range, then on its last line alone. */
export function positionsOf({ file, side, line, endLine }: InlineComment): object[] {
  const single = {
    position_type: "text",
    old_path: file.oldPath ?? file.path,
    new_path: file.path,
    ...linesAt(file, side, endLine),
  };
  if (line >= endLine) return [single];
  return [{ ...single, line_range: { start: rangeEnd(file, side, line), end: rangeEnd(file, side, endLine) } }, single];
}
