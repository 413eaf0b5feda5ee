import { diffArrays, type StructuredPatchHunk } from "diff";
import type { Edit, FileChange } from "../../core/change.ts";
import { linesOf } from "../../core/lines.ts";
import type { Content } from "./content.ts";

/** Past this many differing lines, comparing in this process takes seconds. */
const MAX_EDIT_LENGTH = 2000;

/** A hunk's line as it stands in `FileChange.text`: with no sign, no CR, and no BOM on line 1. */
export function hunkLineText(line: string, number: number): string {
  return line.slice(number === 1 && line[1] === "\uFEFF" ? 2 : 1, line.endsWith("\r") ? -1 : undefined);
}

export function editsOf(hunks: readonly StructuredPatchHunk[]): Edit[] {
  const edits: Edit[] = [];
  for (const hunk of hunks) {
    let { oldStart, newStart } = hunk;
    let open: (Edit & { removed: string[]; added: string[] }) | null = null;
    for (const line of hunk.lines) {
      if (line[0] === "-" || line[0] === "+") {
        if (!open) {
          open = { oldStart, newStart, removed: [], added: [] };
          edits.push(open);
        }
        if (line[0] === "-") open.removed.push(hunkLineText(line, oldStart++));
        else open.added.push(hunkLineText(line, newStart++));
      } else if (line[0] !== "\\") {
        open = null;
        oldStart++;
        newStart++;
      }
    }
  }
  return edits;
}

export function replaceAll(before: string, after: string): Edit[] {
  return before === after ? [] : [{ oldStart: 1, newStart: 1, removed: linesOf(before), added: linesOf(after) }];
}

/** For the few pairs that git does not compare, such as a conflicted file against its last commit. */
export function editsBetween(before: string, after: string): Edit[] {
  const runs = before && after && diffArrays(linesOf(before), linesOf(after), { maxEditLength: MAX_EDIT_LENGTH });
  if (!runs) return replaceAll(before, after);
  const lines = runs.flatMap((run) => run.value.map((text) => `${run.added ? "+" : run.removed ? "-" : " "}${text}`));
  return editsOf([{ oldStart: 1, newStart: 1, oldLines: 0, newLines: 0, lines }]);
}

export function applyEdits(before: string, edits: readonly Edit[]): string {
  const lines = linesOf(before);
  const parts: (readonly string[])[] = [];
  let next = 0;
  for (const edit of edits) {
    parts.push(lines.slice(next, edit.oldStart - 1), edit.added);
    next = edit.oldStart - 1 + edit.removed.length;
  }
  return [...parts.flat(), ...lines.slice(next), ""].join("\n");
}

/** A whole file, as if added. Other changes are this with some fields replaced. */
export function addedFile(path: string, content: Content, untracked = false): FileChange {
  const edits = replaceAll("", content.text);
  return { path, oldPath: null, status: "added", ...content, untracked, marked: null, known: null, edits };
}

export function modeNote(oldMode: string | undefined, newMode: string | undefined): string | null {
  return Number(oldMode) && Number(newMode) && oldMode !== newMode ? `mode ${oldMode} → ${newMode}` : null;
}

/** A submodule's two commits, which git prints as the lines of a one-line file. */
export function submoduleNote(edits: readonly Edit[]): string {
  const commitIn = (lines: readonly string[]): string => /^Subproject commit (\w+)/.exec(lines[0] ?? "")?.[1] ?? "none";
  return `${commitIn(edits[0]?.removed ?? [])} → ${commitIn(edits.at(-1)?.added ?? [])}`;
}
