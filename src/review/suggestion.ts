import type { FileChange, LineRange } from "../core/change.ts";
import { linesOf } from "../core/lines.ts";
import { isLossy } from "../core/mask.ts";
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

/** A line that starts differently, and is shorter or starts as the original goes on, may be meant for the quoted words alone. */
function isFragment(fix: string, original: string): boolean {
  const [now, before] = [fix, original].map((code): string[] => code.match(/\w+|\S/g) ?? []) as [string[], string[]];
  const [start, head = ""] = [now[0], before[0]];
  if (start === undefined || start === head || fix.includes("\n")) return false;
  return now.length < before.length || (before.includes(start) && !now.includes(head));
}

/** Whether a fix's last lines, as many as may be, are a copy of those that follow what it replaces. */
function runsInto(fix: readonly string[], replaced: readonly string[], following: readonly string[]): boolean {
  const textOf = (lines: readonly string[]): string => lines.map((line) => line.trim()).join("\n");
  return fix.some((_, index) => {
    const end = textOf(fix.slice(-index - 1));
    return (
      /\w/.test(end) && end === textOf(following.slice(0, index + 1)) && end !== textOf(replaced.slice(-index - 1))
    );
  });
}

/**
 * A model's replacement for the lines that it quotes, if it can be applied with one click.
 * Null on any doubt: it repeats neighbouring lines, changes nothing, may be a part of a line, is set in Markdown, stands
 * for text that was masked or could not be decoded, or breaks the syntax.
 */
export async function checkedSuggestion(file: FileChange, range: LineRange, fix: string): Promise<string | null> {
  const lines = linesOf(file.text);
  const above = lines.slice(0, range.line - 1);
  const replaced = lines.slice(range.line - 1, range.endLine);
  const below = lines.slice(range.endLine);
  const original = replaced.join("\n");
  const wanted = fix.replaceAll("\r\n", "\n").trimEnd();
  const replacement = indented(linesOf(wanted), indentOf(original));
  const text = replacement.join("\n");
  if (
    text === original ||
    isFragment(text, original) ||
    (/^\s*`/.test(text) && !/^\s*`/.test(original)) ||
    isLossy(text + original) ||
    runsInto(replacement, replaced, below) ||
    runsInto(replacement.toReversed(), replaced.toReversed(), above.toReversed())
  ) {
    return null;
  }
  const after = [...above, ...replacement, ...below, ""].join("\n");
  return (await stillParses(file.path, file.text, after)) ? text : null;
}
