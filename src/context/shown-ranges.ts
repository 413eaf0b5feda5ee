import type { FileChange, LineRange } from "../core/change.ts";
import { contains, linesOf, mergeRanges, rangeOf, touches } from "../core/lines.ts";
import { parseSide, type Source } from "../syntax/parse.ts";
import { type CodeSymbol, functionsOf, symbolsOf } from "../syntax/symbols.ts";
import { importsIn } from "./imports.ts";
import { looksLikeImport } from "./line-shapes.ts";
import { mentions, wordOf } from "./names.ts";
import { isOwn, usesIn } from "./uses.ts";

// In margins, so that a wider margin widens everything.
const SHORT_FILE = 8;
const LONG_FUNCTION = 16;
const WINDOW = 2;
const ALL_HELPERS = 8;
const ALL_DECLARATIONS = 6;
// In lines.
const HEAD = 8;
const SMALL_HELPER = 30;
const SMALL_DECLARATION = 12;
/** A gap this small costs less to show than to mark. */
const GAP = 2;

function lengthOf({ line, endLine }: LineRange): number {
  return endLine - line + 1;
}

function widen({ line, endLine }: LineRange, by: number): LineRange {
  return { line: line - by, endLine: endLine + by };
}

function clip(range: LineRange, to: LineRange): LineRange {
  return { line: Math.max(range.line, to.line), endLine: Math.min(range.endLine, to.endLine) };
}

function headOf(range: LineRange, length: number): LineRange {
  return clip(range, { line: range.line, endLine: range.line + length - 1 });
}

/** Each changed function, whole unless it is very long, and the headers of what it is in. */
function enclosingCode(file: FileChange, source: Source, margin: number): LineRange[] {
  const edits = file.edits.map((edit) => rangeOf(edit, "new"));
  const symbols = symbolsOf(source).filter((symbol) => touches(file, "new", symbol));
  const suites = new Set(
    symbolsOf(source).flatMap(({ kind, parent }) => (kind === "test" && parent?.kind === "test" ? [parent] : [])),
  );
  const headers = symbols.map((symbol) => headOf(symbol.header, symbol.kind === "variable" ? 1 : HEAD));
  const bodies = functionsOf(source).flatMap((span) => {
    const whole = span.symbol ?? span;
    if (!touches(file, "new", whole) || (span.symbol && suites.has(span.symbol))) return [];
    if (lengthOf(whole) <= LONG_FUNCTION * margin) return [whole];
    return [headOf(whole, HEAD), ...edits.map((edit) => clip(widen(edit, WINDOW * margin), whole))];
  });
  const holders = new Set(functionsOf(source).map(({ symbol }) => symbol?.parent));
  const data = symbols.filter((symbol) => !holders.has(symbol) && lengthOf(symbol) <= SMALL_HELPER);
  return [...headers, ...bodies, ...data];
}

/** The smallest first, as many as fit. */
function within(budget: number, ranges: readonly LineRange[]): LineRange[] {
  let left = budget;
  return ranges
    .toSorted((a, b) => lengthOf(a) - lengthOf(b))
    .filter((range) => {
      left -= lengthOf(range);
      return left >= 0;
    });
}

/** The fields, constants and helpers of this file that the new lines use. */
function usedCode(file: FileChange, source: Source, shown: readonly LineRange[], margin: number): LineRange[] {
  const uses = usesIn(file);
  const own = new Set(uses.filter(isOwn).map(({ name }) => name));
  const receivers = new Set(uses.map(({ receiver }) => receiver));
  const inScope = ({ parent }: CodeSymbol): boolean =>
    parent === null || touches(file, "new", parent) || receivers.has(parent.shortName) || source.language.id === "go";
  const used = symbolsOf(source).filter((symbol) => {
    const name = wordOf(symbol.shortName);
    const named =
      own.has(name) || (receivers.has(symbol.parent?.shortName ?? "?") && uses.some((use) => use.name === name));
    return named && inScope(symbol) && !shown.some((range) => contains(range, symbol));
  });
  const helpers = used.filter(({ kind }) => kind === "function" || kind === "method");
  const declarations = used.filter(({ kind }) => kind === "variable" || kind === "type");
  return [
    ...within(
      ALL_HELPERS * margin,
      helpers.map((symbol) => (lengthOf(symbol) <= SMALL_HELPER ? symbol : headOf(symbol.header, HEAD))),
    ),
    ...within(
      ALL_DECLARATIONS * margin,
      declarations.map((symbol) => (lengthOf(symbol) <= SMALL_DECLARATION ? symbol : headOf(symbol.header, 1))),
    ),
  ];
}

/** Of a long import, its two ends and the names that are used. */
function usedImports(file: FileChange, lines: readonly string[]): LineRange[] {
  const used = new Set(usesIn(file).flatMap(({ name, receiver }) => (receiver === null ? [name] : [])));
  return importsIn(file.path, file.text).flatMap(({ line, endLine, names }) => {
    const wanted = names.filter((name) => used.has(name));
    if (wanted.length === 0) return [];
    return lines.slice(line - 1, endLine).flatMap((text, index) => {
      const at = line + index;
      return at === line || at === endLine || wanted.some((name) => mentions(text, name))
        ? [{ line: at, endLine: at }]
        : [];
    });
  });
}

/** With no grammar, indentation tells which lines open the blocks around an edit. */
function openingLines(lines: readonly string[], edit: LineRange): LineRange[] {
  const opening: LineRange[] = [];
  let depth = lines[edit.line - 1]?.search(/\S/) ?? -1;
  for (let line = edit.line - 1; depth > 0 && line >= Math.max(1, edit.line - 300); line--) {
    const text = lines[line - 1] ?? "";
    const indent = text.search(/\S/);
    if (indent < 0 || indent >= depth || looksLikeImport(text)) continue;
    opening.push({ line, endLine: line });
    depth = indent;
  }
  return opening;
}

/** The lines of the new file that a reader of its edits needs: sorted, apart, and never outside what is known. */
export async function shownRanges(file: FileChange, { margin }: { readonly margin: number }): Promise<LineRange[]> {
  if (file.edits.length === 0) return [];
  const lines = linesOf(file.text);
  const whole = { line: 1, endLine: lines.length };
  const edits = file.edits.map((edit) => rangeOf(edit, "new"));
  const tidy = (ranges: readonly LineRange[]): LineRange[] =>
    mergeRanges(
      ranges.filter((range) => lengthOf(range) > 0),
      GAP,
    );
  let ranges = lines.length <= SHORT_FILE * margin ? [whole] : tidy(edits.map((edit) => widen(edit, margin)));
  if (!ranges.some((range) => contains(range, whole))) {
    const source = await parseSide(file, "new");
    ranges = tidy([
      ...ranges,
      ...(source ? enclosingCode(file, source, margin) : edits.flatMap((edit) => openingLines(lines, edit))),
    ]);
    if (source) ranges = tidy([...ranges, ...usedCode(file, source, ranges, margin), ...usedImports(file, lines)]);
  }
  const known = mergeRanges(file.known ?? [whole]).map((range) => clip(range, whole));
  return known.flatMap((part) => ranges.map((range) => clip(range, part)).filter((range) => lengthOf(range) > 0));
}
