import type { Change, FileChange, LineRange, Side } from "../core/change.ts";
import { digest } from "../core/digest.ts";
import { linesOf, textOf } from "../core/lines.ts";
import type { Finding } from "../core/review.ts";
import { oneLine } from "../report/findings.ts";

export type Located = Pick<Finding, "path" | "side" | "line" | "endLine">;

const DIGITS = 10;
const MARGIN = 2;

const indexes = new WeakMap<Change, ReadonlyMap<string, FileChange>>();
const normalised = { new: new WeakMap<FileChange, string[]>(), old: new WeakMap<FileChange, string[]>() };

export function fileAt(change: Change, path: string | null): FileChange | undefined {
  if (path === null) return undefined;
  return indexes.getOrInsertComputed(change, ({ files }) => new Map(files.map((file) => [file.path, file]))).get(path);
}

/** Spacing is left out, so that indenting code does not count as changing it. */
export function linesIn(file: FileChange, side: Side): readonly string[] {
  return normalised[side].getOrInsertComputed(file, () => linesOf(textOf(file, side)).map(oneLine));
}

export function rangeIn({ line, endLine }: Located): LineRange | null {
  return line === null ? null : { line, endLine: Math.max(line, endLine ?? line) };
}

function digestOf(lines: readonly string[], { line, endLine }: LineRange, margin = 0): string {
  return digest(lines.slice(Math.max(0, line - 1 - margin), endLine + margin), DIGITS);
}

export interface Code {
  readonly code: string;
  /** A digest that takes in the neighbouring lines, for code that the file has more than once. */
  readonly around: string | null;
}

function hasTwin(lines: readonly string[], { line, endLine }: LineRange): boolean {
  const own = lines.slice(line - 1, endLine);
  return lines.some((_, start) => start !== line - 1 && own.every((text, offset) => lines[start + offset] === text));
}

/** For a whole file or change, the code is what the change does to it, which a rebase or a rename leaves alone. */
export function codeAt(change: Change, place: Located): Code {
  const [file, range] = [fileAt(change, place.path), rangeIn(place)];
  if (file && range) {
    const lines = linesIn(file, place.side);
    return { code: digestOf(lines, range), around: hasTwin(lines, range) ? digestOf(lines, range, MARGIN) : null };
  }
  const files = place.path === null ? change.files : file ? [file] : [];
  const patches = files.map(({ note, edits }) => digest([note, edits.map(({ removed, added }) => [removed, added])]));
  return { code: digest(patches.sort(), DIGITS), around: null };
}

/** Where lines with these digests stand now, nearest to `was`. */
export function findCode(
  lines: readonly string[],
  { code, around }: Code,
  was: LineRange,
  allowed: (range: LineRange) => boolean,
): LineRange | null {
  const extent = was.endLine - was.line;
  const start = Math.min(was.line, lines.length);
  for (let distance = 0; distance < lines.length; distance++) {
    for (const line of [start + distance, start - distance]) {
      const range = { line, endLine: line + extent };
      if (line < 1 || range.endLine > lines.length || !allowed(range) || digestOf(lines, range) !== code) continue;
      if (around === null || digestOf(lines, range, MARGIN) === around) return range;
    }
  }
  return null;
}
