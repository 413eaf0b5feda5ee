import type { FileChange, LineRange } from "../core/change.ts";
import { linesOf } from "../core/lines.ts";
import { holdsMask } from "../core/mask.ts";
import { stillParses } from "../syntax/parse.ts";

const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? "";

/** Models drop the indentation of a fix's first line, or of all its lines. */
function indented(fix: readonly string[], indent: string): string[] {
  const [first, ...rest] = fix;
  if (first === undefined || indentOf(first) === indent) return [...fix];
  const restIsPlaced = indentOf(first) === "" && rest.every((line) => line === "" || line.startsWith(indent));
  const move = (line: string): string =>
    line === "" ? "" : indent + line.slice(Math.min(indentOf(first).length, indentOf(line).length));
  return restIsPlaced ? [indent + first, ...rest] : fix.map(move);
}

/** A shorter line that starts differently may be meant for the quoted words alone. */
function isFragment(fix: string, original: string): boolean {
  const [now, before] = [fix, original].map((code): string[] => code.match(/\w+|\S/g) ?? []) as [string[], string[]];
  return now.length > 0 && !fix.includes("\n") && now.length < before.length && now[0] !== before[0];
}

/**
 * A model's replacement for the lines that it quotes, if it can be applied with one click.
 * Null on any doubt: it repeats a neighbouring line, changes nothing, may be a part of a line, holds a mask, or breaks the syntax.
 */
export async function checkedSuggestion(file: FileChange, range: LineRange, fix: string): Promise<string | null> {
  const lines = linesOf(file.text);
  const original = lines.slice(range.line - 1, range.endLine).join("\n");
  const wanted = fix.replaceAll("\r\n", "\n").trimEnd();
  const replacement = indented(linesOf(wanted), indentOf(original));
  const text = replacement.join("\n");
  const repeats = (added: string | undefined, neighbour: string | undefined, replaced: string | undefined): boolean =>
    added !== undefined && /\w/.test(added) && added.trim() === neighbour?.trim() && added.trim() !== replaced?.trim();
  if (
    text === original ||
    isFragment(text, original) ||
    holdsMask(text) ||
    holdsMask(original) ||
    repeats(replacement[0], lines[range.line - 2], lines[range.line - 1]) ||
    repeats(replacement.at(-1), lines[range.endLine], lines[range.endLine - 1])
  ) {
    return null;
  }
  const after = [...lines.slice(0, range.line - 1), ...replacement, ...lines.slice(range.endLine), ""].join("\n");
  return (await stillParses(file.path, file.text, after)) ? text : null;
}
