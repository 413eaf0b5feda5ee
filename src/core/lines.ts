import type { Edit, FileChange, LineRange, Side } from "./change.ts";
import { countWhile } from "./lists.ts";

/** Splits on LF alone, as git does. A final newline starts no line. */
export function linesOf(text: string): string[] {
  const lines = text.split("\n");
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

const oldTexts = new WeakMap<FileChange, string>();

/** The file on one side of the change. The old one is rebuilt from the edits, so it is never read or stored twice. */
export function textOf(file: FileChange, side: Side): string {
  if (side === "new") return file.text;
  return oldTexts.getOrInsertComputed(file, () => {
    const lines = linesOf(file.text);
    const parts: (readonly string[])[] = [];
    let next = 0;
    for (const edit of file.edits) {
      parts.push(lines.slice(next, edit.newStart - 1), edit.removed);
      next = edit.newStart - 1 + edit.added.length;
    }
    return [...parts.flat(), ...lines.slice(next), ""].join("\n");
  });
}

/** The lines that an edit covers on one side. Where it has none, `endLine` is `line - 1`. */
export function rangeOf(edit: Edit, side: Side): LineRange {
  const [line, count] = side === "new" ? [edit.newStart, edit.added.length] : [edit.oldStart, edit.removed.length];
  return { line, endLine: line + count - 1 };
}

/** The added lines (`new`) or the removed ones (`old`). */
export function changedRanges(file: FileChange, side: Side): LineRange[] {
  return file.edits.map((edit) => rangeOf(edit, side)).filter((range) => range.endLine >= range.line);
}

export function overlaps(a: LineRange, b: LineRange): boolean {
  return a.line <= b.endLine && b.line <= a.endLine;
}

export function contains(outer: LineRange, inner: LineRange): boolean {
  return outer.line <= inner.line && inner.endLine <= outer.endLine;
}

/** Sorts ranges, and joins those with at most `gap` lines between them. */
export function mergeRanges(ranges: readonly LineRange[], gap = 0): LineRange[] {
  const merged: { line: number; endLine: number }[] = [];
  for (const { line, endLine } of ranges.toSorted((a, b) => a.line - b.line)) {
    const last = merged.at(-1);
    if (last && line <= last.endLine + gap + 1) last.endLine = Math.max(last.endLine, endLine);
    else merged.push({ line, endLine });
  }
  return merged;
}

/** The index of the first edit that does not end before `line`. */
function editIndexAt(edits: readonly Edit[], side: Side, line: number): number {
  return countWhile(edits, (edit) => rangeOf(edit, side).endLine < line);
}

/** Whether the change alters a line of the range, or takes lines out from (on the old side, puts lines in) between them. */
export function touches(file: FileChange, side: Side, range: LineRange): boolean {
  const edit = file.edits[editIndexAt(file.edits, side, range.line)];
  return edit !== undefined && rangeOf(edit, side).line <= range.endLine;
}

/** Where an unchanged line of side `from` stands on the other side. Null for a line that the edits replace. */
export function mapLine(edits: readonly Edit[], from: Side, line: number): number | null {
  const index = editIndexAt(edits, from, line);
  const next = edits[index];
  if (next && rangeOf(next, from).line <= line) return null;
  const previous = edits[index - 1];
  if (!previous) return line;
  return line + rangeOf(previous, from === "new" ? "old" : "new").endLine - rangeOf(previous, from).endLine;
}
