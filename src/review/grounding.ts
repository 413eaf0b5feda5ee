import type { FileChange, LineRange, Side } from "../core/change.ts";
import { linesOf, textOf, touches } from "../core/lines.ts";

export interface Anchor extends LineRange {
  readonly side: Side;
  /** False when the quote stands in several places and none is near the stated line. */
  readonly sure: boolean;
}

/** Models count lines loosely, so a match this near the stated line is taken to be the one meant. */
const NEAR = 3;
/** A shorter quote, such as a brace, could be anywhere. It counts only at the stated line. */
const SHORTEST_MOVABLE_QUOTE = 4;
/** What models copy from a listing along with the code (a sign, a number, the mark of a cut), or put around it. */
const DRESSING = /^\s*(?:[+-]?\d+ |[+-]|`+)|(?:…|`+)$/gm;

/** Code without the white space that models and formatters vary. */
export function squeeze(code: string): string {
  return code.replace(/\s+/g, "");
}

function startsOf(lines: readonly string[], quote: readonly string[]): LineRange[] {
  const found: LineRange[] = [];
  for (let start = 0; start < lines.length; start++) {
    if (!lines[start]?.includes(quote[0] ?? "")) continue;
    let end = start;
    const follows = quote.slice(1).every((part) => {
      do end++;
      while (lines[end] === "");
      return lines[end]?.includes(part);
    });
    if (follows) found.push({ line: start + 1, endLine: end + 1 });
  }
  return found;
}

function anchorsOf(file: FileChange, quote: string): Omit<Anchor, "sure">[] {
  const parts = quote.split("\n").map(squeeze).filter(Boolean);
  if (parts.length === 0) return [];
  return (["new", "old"] as const).flatMap((side) =>
    startsOf(linesOf(textOf(file, side)).map(squeeze), parts)
      .filter((range) => side === "new" || touches(file, side, { line: range.line, endLine: range.line }))
      .map((range) => ({ ...range, side })),
  );
}

/** Finds a model's quote in a masked file: in the new text or among the removed lines, nearest the stated line. */
export function ground(file: FileChange, line: number, quote: string): Anchor | null {
  let anchors = anchorsOf(file, quote);
  const bare = quote.replace(DRESSING, "");
  if (anchors.length === 0) anchors = anchorsOf(file, bare);
  // Removed lines come after all near lines of the new file, because a comment on them cannot carry a fix.
  const distance = (anchor: Omit<Anchor, "sure">): number => {
    const lines = Math.max(anchor.line - line, line - anchor.endLine, 0);
    if (anchor.side === "old") return lines + NEAR + 0.5;
    // Of two lines that are equally near, the changed one is meant.
    return lines > 0 && !touches(file, "new", anchor) ? lines + 0.25 : lines;
  };
  const [best] = anchors.sort((a, b) => distance(a) - distance(b));
  if (!best || (squeeze(bare).length < SHORTEST_MOVABLE_QUOTE && best.line !== line)) return null;
  return { ...best, sure: anchors.length === 1 || Math.abs(best.line - line) <= NEAR || distance(best) === 0 };
}

/** The changed files that a model may mean by `path`, which may have gained or lost leading folders. Exact ones first. */
function filesNamed(files: readonly FileChange[], path: string): FileChange[] {
  return [
    ...files.filter((file) => file.path === path),
    ...files.filter((file) => file.oldPath === path),
    ...files.filter((file) => path.endsWith(`/${file.path}`) || file.path.endsWith(`/${path}`)),
  ];
}

/** The one file that a model means by `path`. */
export function fileNamed(files: readonly FileChange[], path: string): FileChange | null {
  const [first, second] = filesNamed(files, path);
  return first && (!second || [first.path, first.oldPath].includes(path)) ? first : null;
}

/**
 * Finds a quote in the file that a model names. It may give a bare name that several files have, such as `index.ts`,
 * and then the quote tells them apart. `lineIn` is the stated line, for each file.
 */
export function locate(
  files: readonly FileChange[],
  { path, quote }: { readonly path: string; readonly quote: string },
  lineIn: (file: FileChange) => number,
): { readonly file: FileChange | null; readonly anchor: Anchor | null } {
  const named = fileNamed(files, path);
  const found = filesNamed(files, path).flatMap((file) => {
    const anchor = ground(file, lineIn(file), quote);
    return anchor ? [{ file, anchor, off: Math.abs(anchor.line - lineIn(file)) }] : [];
  });
  const exact = found.find(({ file }) => file === named);
  const [best, next] = exact ? [exact] : found.sort((a, b) => a.off - b.off);
  if (!best) return { file: named, anchor: null };
  return { file: best.file, anchor: { ...best.anchor, sure: best.anchor.sure && best.off !== next?.off } };
}
