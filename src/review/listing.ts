import { shownRanges } from "../context/shown-ranges.ts";
import type { Snippet } from "../context/snippet.ts";
import type { FileChange, LineRange } from "../core/change.ts";
import { changedRanges, linesOf } from "../core/lines.ts";
import { estimateTokens } from "../core/tokens.ts";

/** One line of a numbered diff. A removed line has its number in the old file; a gap stands for lines left out. */
interface Row {
  readonly sign: "+" | "-" | " " | "gap";
  readonly line: number;
  readonly text: string;
}

/** As much of one file's numbered diff as fits a request. */
export interface Piece {
  readonly file: FileChange;
  readonly rows: readonly Row[];
  readonly tokens: number;
}

/** How a system prompt explains a listing. */
export const LISTING_LEGEND =
  'Line "+12" is added, "-12" is removed (by its old number) and "12" is unchanged; unchanged blank lines are left out.';

const GAP: Row = { sign: "gap", line: 0, text: "" };
const LONGEST_UNCHANGED_LINE = 240;
/** What matters about a deleted file is who still uses it, which comes as related code. */
const SHOWN_OF_DELETED_FILE = 60;
const LONGEST_HEADER = 60;
const PATCH_CONTEXT = 3;

const isChanged = (row: Row | undefined): boolean => row?.sign === "+" || row?.sign === "-";

function rowsOf(file: FileChange, ranges: readonly LineRange[]): Row[] {
  const lines = linesOf(file.text);
  const shown = new Uint8Array(lines.length + 1);
  for (const { line, endLine } of ranges) shown.fill(1, line, endLine + 1);
  const rows: Row[] = [];
  let next = 1;
  const unchangedUntil = (end: number): void => {
    for (; next < end; next++) {
      if (shown[next]) rows.push({ sign: " ", line: next, text: lines[next - 1] ?? "" });
      else if (rows.at(-1) !== GAP) rows.push(GAP);
    }
  };
  for (const edit of file.edits) {
    unchangedUntil(edit.newStart);
    for (const [index, text] of edit.removed.entries()) rows.push({ sign: "-", line: edit.oldStart + index, text });
    for (const text of edit.added) rows.push({ sign: "+", line: next++, text });
  }
  unchangedUntil(lines.length + 1);
  const cut = file.status === "removed" && rows.length > SHOWN_OF_DELETED_FILE;
  return cut ? [...rows.slice(0, SHOWN_OF_DELETED_FILE), GAP] : rows;
}

function printRow({ sign, line, text }: Row): string {
  if (sign === "gap") return "…";
  if (sign !== " ") return `${sign}${line} ${text}`;
  return text.length > LONGEST_UNCHANGED_LINE ? `${line} ${text.slice(0, LONGEST_UNCHANGED_LINE)}…` : `${line} ${text}`;
}

function printRows(rows: readonly Row[]): string[] {
  return rows.filter((row) => row.sign !== " " || row.text.trim() !== "").map(printRow);
}

/** A path on one line, whatever characters it holds. */
export function printPath(path: string): string {
  return /\p{Cc}/u.test(path) ? JSON.stringify(path) : path;
}

export function printPiece({ file, rows }: Pick<Piece, "file" | "rows">): string {
  const state = file.oldPath ? `renamed from ${printPath(file.oldPath)}` : file.status;
  return [`### ${printPath(file.path)} (${state})`, ...printRows(rows)].join("\n");
}

export function printSnippet({ path, line, kind, name, text, within, cut }: Snippet): string {
  const rows = printRows(text.split("\n").map((code, index) => ({ sign: " ", line: line + index, text: code })));
  return [
    `### ${printPath(path)} (${kind} of ${name}${within ? `, in ${within.slice(0, LONGEST_HEADER)}` : ""})`,
    ...rows,
    ...(cut ? ["…"] : []),
  ].join("\n");
}

/** Where to end a piece that has grown too long: at its last gap or blank line, if that keeps at least half of it. */
function breakIn(rows: readonly Row[]): number {
  const gap = rows.lastIndexOf(GAP);
  if (gap > rows.length / 2) return gap;
  const blank = rows.findLastIndex((row) => row.text.trim() === "");
  return blank > rows.length / 2 ? blank : rows.length;
}

/** The numbered diff of a masked file with its enclosing code, in pieces of about `maxTokens` at most. */
export async function piecesOf(file: FileChange, maxTokens: number, margin = 5): Promise<Piece[]> {
  return split(file, rowsOf(file, await shownRanges(file, { margin })), maxTokens);
}

/** The same for a file's added lines alone, with just the patch's context. */
export function additionsOf(file: FileChange, maxTokens: number): Piece[] {
  const ranges = changedRanges(file, "new").flatMap(({ line, endLine }) =>
    (file.known ?? [{ line: 1, endLine: Number.POSITIVE_INFINITY }]).map((part) => ({
      line: Math.max(part.line, line - PATCH_CONTEXT),
      endLine: Math.min(part.endLine, endLine + PATCH_CONTEXT),
    })),
  );
  const rows = rowsOf(file, ranges).filter((row) => row.sign !== "-");
  return rows.some(isChanged)
    ? split(
        file,
        rows.filter((row, index) => row !== GAP || rows[index - 1] !== GAP),
        maxTokens,
      )
    : [];
}

function split(file: FileChange, rows: readonly Row[], maxTokens: number): Piece[] {
  const tokensOf = (some: readonly Row[]): number => estimateTokens(printPiece({ file, rows: some }));
  const total = tokensOf(rows);
  if (total <= maxTokens) return [{ file, rows, tokens: total }];

  const share = Math.min(maxTokens, (1.2 * total) / Math.ceil(total / maxTokens));
  const parts: Row[][] = [];
  let part: Row[] = [];
  let size = 0;
  for (const row of rows) {
    const tokens = estimateTokens(printRow(row)) + 1;
    if (size + tokens > share && part.length > 0) {
      const end = breakIn(part);
      parts.push([...part.slice(0, end), GAP]);
      part = [GAP, ...part.slice(end).filter((rest) => rest !== GAP)];
      size = tokensOf(part);
    }
    part.push(row);
    size += tokens;
  }
  return [...parts, part]
    .filter((some) => some.some(isChanged))
    .map((some) => ({ file, rows: some, tokens: tokensOf(some) }));
}

/** The diff around one place in a file. */
export function printAround(file: FileChange, range: LineRange): string {
  const edits = file.edits.filter(
    (edit) => edit.newStart <= range.endLine + 1 && edit.newStart + edit.added.length >= range.line,
  );
  const removed = new Set(edits.flatMap((edit) => edit.removed.map((_, index) => edit.oldStart + index)));
  const rows = rowsOf(file, [range]).filter((row) =>
    row.sign === "-" ? removed.has(row.line) : row.line >= range.line && row.line <= range.endLine,
  );
  return printPiece({ file, rows });
}

/** A piece's patch, and its lines in `whole`, without their numbers: what stays the same when a rebase moves the code. */
export function patchOf({ file, rows }: Piece, whole: readonly LineRange[] = []): string[] {
  const near = rows.filter(
    (row, index) =>
      whole.some(({ line, endLine }) => row.line >= line && row.line <= endLine) ||
      rows.slice(Math.max(0, index - PATCH_CONTEXT), index + PATCH_CONTEXT + 1).some(isChanged),
  );
  return [file.path, file.oldPath ?? "", ...near.map((row) => row.sign + row.text)];
}

/** Where the pieces' runs of changed lines start, by path. Kept with a cached answer, so that its lines can be moved. */
export type Layout = Readonly<Record<string, readonly number[]>>;

export function layoutOf(pieces: readonly Piece[]): Layout {
  const layout = new Map<string, number[]>();
  for (const { file, rows } of pieces) {
    const starts = rows.filter((row, index) => isChanged(row) && rows[index - 1]?.sign !== row.sign);
    layout.set(file.path, [...(layout.get(file.path) ?? []), ...starts.map((row) => row.line)]);
  }
  return Object.fromEntries(layout);
}

/** Moves a line of an answer that was given for `then` as far as the nearest run of changed lines has moved since. */
export function shiftLine(path: string, line: number, then: Layout | undefined, now: Layout): number {
  const starts = then && Object.hasOwn(then, path) ? (then[path] ?? []) : [];
  const index = Math.max(
    0,
    starts.findLastIndex((start) => start <= line),
  );
  return line + (now[path]?.[index] ?? 0) - (starts[index] ?? now[path]?.[index] ?? 0);
}
