import type { Match } from "../../checks/match.ts";
import { sideLines } from "../../checks/side-text.ts";
import type { FileChange, LineRange } from "../../core/change.ts";
import { linesOf } from "../../core/lines.ts";
import { isLossy } from "../../core/mask.ts";
import { stillParses } from "../../syntax/parse.ts";

/** Of one file for one rule. Each reads the whole file, so without a limit many bad rewrites would take quadratic time. */
const MAX_PARSES = 40;

export interface Rewrite extends LineRange {
  /** Replaces the whole lines. */
  readonly text: string;
}

/** The match's lines with `replacement` in its place. Null if that changes nothing, or the lines hold a secret or undecoded bytes. */
export function rewriteOf(
  { file, side, range, column, text }: Match,
  masked: FileChange,
  replacement: string,
): Rewrite | null {
  if (!file || !range || side === "old") return null;
  const linesIn = (each: FileChange): string =>
    sideLines(each, "new")
      .slice(range.line - 1, range.endLine)
      .join("\n");
  const original = linesIn(file);
  const rewritten = original.slice(0, column) + replacement + original.slice(column + text.length);
  if (rewritten === original || linesIn(masked) !== original || isLossy(rewritten)) return null;
  return { ...range, text: rewritten.trim() === "" ? "" : rewritten };
}

function applied(file: FileChange, rewrites: readonly Rewrite[]): string {
  const lines = sideLines(file, "new");
  let next = 0;
  const parts = rewrites.map(({ line, endLine, text }) => {
    const kept = lines.slice(next, line - 1);
    next = endLine;
    return [...kept, ...linesOf(text)];
  });
  return [...parts.flat(), ...lines.slice(next), ""].join("\n");
}

/** Those of one rule's rewrites in one file that leave it parsing. They are tried together, then by halves. */
export async function soundRewrites(file: FileChange, rewrites: readonly Rewrite[]): Promise<Rewrite[]> {
  let parses = 0;
  async function sound(some: Rewrite[]): Promise<Rewrite[]> {
    if (some.length === 0 || parses++ >= MAX_PARSES) return [];
    if (await stillParses(file.path, file.text, applied(file, some))) return some;
    const half = some.length >> 1;
    return half === 0 ? [] : [...(await sound(some.slice(0, half))), ...(await sound(some.slice(half)))];
  }
  const apart: Rewrite[] = [];
  for (const rewrite of rewrites.toSorted((a, b) => a.line - b.line)) {
    if (rewrite.line > (apart.at(-1)?.endLine ?? 0)) apart.push(rewrite);
  }
  return sound(apart);
}
