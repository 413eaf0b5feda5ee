import { isUtf8 } from "node:buffer";
import type { Edit } from "../../core/change.ts";
import type { FileEdit, Misfit } from "../../core/fixer.ts";
import { linesOf, mapLine, rangeOf } from "../../core/lines.ts";
import { holdsMask } from "../../core/mask.ts";
import { editsBetween } from "./edits.ts";

/** A file as it is stored, and as `FileEdit` has it. Both have the same lines. */
export interface Stored {
  readonly bytes: Buffer;
  readonly text: string;
}

const BOM = "\xEF\xBB\xBF";

/** Two insertions at one place clash too, because nothing says which comes first. */
function clash(a: Edit, b: Edit): boolean {
  const [x, y] = [rangeOf(a, "old"), rangeOf(b, "old")];
  return x.line === y.line || (x.line <= y.endLine && y.line <= x.endLine);
}

/** The edits of `before`, moved to where their lines stand in `now`. Null if any of those lines has changed. */
function rebased(edits: readonly Edit[], before: string, now: string): Edit[] | null {
  const drift = before === now ? [] : editsBetween(before, now);
  const moved: Edit[] = [];
  for (const edit of edits) {
    const other = drift.find((each) => clash(each, edit));
    const same =
      other &&
      JSON.stringify([other.oldStart, other.removed, other.added]) ===
        JSON.stringify([edit.oldStart, edit.removed, edit.added]);
    if (same) continue;
    const oldStart = other ? null : mapLine(drift, "old", edit.oldStart);
    if (oldStart === null) return null;
    moved.push({ ...edit, oldStart });
  }
  return moved;
}

/**
 * The file's bytes with an edit; null removes it. Lines that the edit leaves alone keep their bytes, and so their
 * secrets, encoding and line ends. New lines end as their neighbour does.
 */
export function rewrite(now: Stored | null, { path, before, after }: FileEdit): Buffer | null | Misfit {
  const conflict: Misfit = { path, misfit: "conflict" };
  if ((now?.text ?? null) === after) return now?.bytes ?? null;
  if (now === null || before === null || after === null) {
    if ((now?.text ?? null) !== before || holdsMask(after ?? "")) return conflict;
    return after === null ? null : Buffer.from(after);
  }
  const edits = rebased(editsBetween(before, after), before, now.text);
  if (edits === null || edits.some((edit) => [...edit.added, ...edit.removed].some(holdsMask))) return conflict;
  if (!isUtf8(now.bytes) && edits.some(({ added }) => /\P{ASCII}/u.test(added.join(""))))
    return { path, misfit: "encoding" };

  // In Latin-1 a character is a byte, so nothing is lost on the way.
  const whole = now.bytes.toString("latin1");
  const bom = whole.startsWith(BOM) ? BOM : "";
  const lines = linesOf(whole.slice(bom.length));
  const ended = whole.endsWith("\n") || lines.length === 0;
  const crAt = (index: number): string =>
    lines[Math.min(index, lines.length - (ended ? 1 : 2))]?.endsWith("\r") ? "\r" : "";
  if (!ended) lines.push(`${lines.pop()}${lines.at(-1)?.endsWith("\r") ? "\r" : ""}`);
  const parts: string[][] = [];
  let next = 0;
  for (const { oldStart, removed, added } of edits) {
    parts.push(
      lines.slice(next, oldStart - 1),
      added.map((line) => Buffer.from(line).toString("latin1") + crAt(oldStart - 1)),
    );
    next = oldStart - 1 + removed.length;
  }
  const text = [...parts.flat(), ...lines.slice(next), ""].join("\n");
  const ends = before.endsWith("\n") === after.endsWith("\n") ? whole.endsWith("\n") : after.endsWith("\n");
  return Buffer.from(bom + (ends ? text : text.replace(/\r?\n$/, "")), "latin1");
}
