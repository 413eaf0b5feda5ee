import type { FileChange, LineRange } from "../core/change.ts";
import type { Capabilities } from "../core/forge.ts";
import { changedRanges, mergeRanges, overlaps, rangeOf } from "../core/lines.ts";
import { type Located, linesIn, rangeIn } from "./code.ts";

/** The unchanged lines that every forge shows on each side of an edit. */
const CONTEXT = 3;

function hunksOf(file: FileChange): LineRange[] {
  const last = linesIn(file, "new").length;
  const shown = file.edits.map((edit) => {
    const { line, endLine } = rangeOf(edit, "new");
    return { line: Math.max(1, line - CONTEXT), endLine: Math.min(last, endLine + CONTEXT) };
  });
  return mergeRanges(shown.filter(({ line, endLine }) => line <= endLine));
}

/** The part of a finding's lines that lies in one hunk of the diff, or null. On the old side only removed lines do. */
export function anchorOf(place: Located, file: FileChange, { ranges }: Capabilities): LineRange | null {
  const range = rangeIn(place);
  if (range === null) return null;
  const changed = changedRanges(file, place.side);
  const target = changed.find((lines) => overlaps(lines, range));
  const hunk = (place.side === "new" ? hunksOf(file) : changed).find((lines) => overlaps(lines, target ?? range));
  if (hunk === undefined) return null;
  const [line, endLine] = [Math.max(range.line, hunk.line), Math.min(range.endLine, hunk.endLine)];
  // Without ranges a comment is shown under its line and the three before it, which should include the first.
  return { line, endLine: ranges ? endLine : Math.min(endLine, line + CONTEXT) };
}
