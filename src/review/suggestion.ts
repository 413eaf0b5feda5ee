import type { FileChange, LineRange } from "../core/change.ts";
import { linesOf } from "../core/lines.ts";
import { holdsMask } from "../core/mask.ts";
import { stillParses } from "../syntax/parse.ts";
import { squeeze } from "./grounding.ts";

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

/**
 * A model's replacement for its quote, as whole lines that can be applied with one click.
 * Null on any doubt: it repeats a neighbouring line, changes nothing, holds a mask, or breaks the syntax.
 */
export async function checkedSuggestion(
  file: FileChange,
  range: LineRange,
  quote: string,
  fix: string,
): Promise<string | null> {
  const lines = linesOf(file.text);
  const original = lines.slice(range.line - 1, range.endLine).join("\n");
  const wanted = fix.replaceAll("\r\n", "\n").trimEnd();
  let replacement = indented(linesOf(wanted), indentOf(original));
  if (squeeze(quote) !== squeeze(original)) {
    const [before, after, ...more] = original.split(quote.trim());
    if (before === undefined || after === undefined || more.length > 0) return null;
    // The fix of a part of a line may be meant for that part or for the whole line.
    const repeatsRest =
      (before.trim() !== "" && wanted.includes(before.trim())) ||
      (after.trim() !== "" && wanted.endsWith(after.trim()));
    if (repeatsRest || wanted.includes("\n")) return null;
    replacement = linesOf(before + wanted.trim() + after);
  }
  const text = replacement.join("\n");
  const repeats = (added: string | undefined, neighbour: string | undefined, replaced: string | undefined): boolean =>
    added !== undefined && /\w/.test(added) && added.trim() === neighbour?.trim() && added.trim() !== replaced?.trim();
  if (
    text === original ||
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
