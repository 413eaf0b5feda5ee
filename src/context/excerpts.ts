import { type CodeSymbol, symbolAt, symbolsOf } from "../syntax/symbols.ts";
import { headerText, isReachable } from "./changed-symbols.ts";
import { type CodeFile, textBetween } from "./code-files.ts";
import { isComment } from "./line-shapes.ts";
import { wordOf } from "./names.ts";
import type { Snippet } from "./snippet.ts";

export type Excerpt = Pick<Snippet, "path" | "line" | "endLine" | "text" | "within" | "cut">;

const LONGEST_COMMENT = 8;
const BEFORE_USE = 2;
const AFTER_USE = 4;
const LONGEST_CALL = 10;

async function excerpt(
  file: CodeFile,
  line: number,
  endLine: number,
  around: CodeSymbol | null,
  cut: boolean,
): Promise<Excerpt> {
  const source = await file.source();
  const hidden = source && around && around.header.line < line;
  const within = hidden ? headerText(source, around).slice(0, 160) : null;
  return { path: file.path, line, endLine, text: textBetween(file, line, endLine), within, cut };
}

/** The symbols of that name that other code could mean. */
export async function symbolsNamed(file: CodeFile, name: string): Promise<CodeSymbol[]> {
  const source = await file.source();
  return source ? symbolsOf(source).filter((symbol) => wordOf(symbol.shortName) === name && isReachable(symbol)) : [];
}

/** With the comment above it if that is short, and cut to its head if it is longer than `most` lines. */
export function definitionExcerpt(file: CodeFile, symbol: CodeSymbol, most: number): Promise<Excerpt> {
  let line = symbol.line;
  while (line > 1 && isComment(file.lines[line - 2] ?? "")) line--;
  if (symbol.line - line > (symbol.hasBody ? LONGEST_COMMENT : 2 * LONGEST_COMMENT)) line = symbol.line;
  const cut = symbol.endLine - symbol.header.line >= most;
  const endLine = cut ? symbol.header.line + Math.ceil(most / 2) - 1 : symbol.endLine;
  return excerpt(file, line, endLine, symbol.parent, cut);
}

/** The whole call, and the lines that prepare it and use its result, inside its function. */
export async function useExcerpt(file: CodeFile, at: number): Promise<Excerpt> {
  const source = await file.source();
  const around = source && symbolAt(source, at);
  let last = at;
  for (let depth = 0; last < at + LONGEST_CALL; last++) {
    const text = file.lines[last - 1] ?? "";
    depth += text.split("(").length - text.split(")").length;
    if (depth <= 0) break;
  }
  const first = around?.header.line ?? 1;
  let line = around && at - first <= 2 * BEFORE_USE ? Math.min(first, at) : Math.max(first, at - BEFORE_USE);
  let endLine = Math.min(around?.endLine ?? file.lines.length, Math.max(at + AFTER_USE, last + 1));
  while (line < at && file.lines[line - 1]?.trim() === "") line++;
  while (endLine > at && file.lines[endLine - 1]?.trim() === "") endLine--;
  return excerpt(file, line, endLine, around, false);
}
