import type { LineRange } from "../core/change.ts";

/** Whole, consecutive lines of a file after the change. */
export interface Snippet extends LineRange {
  readonly path: string;
  readonly text: string;
  readonly kind: "definition" | "caller" | "leftover" | "sibling";
  /** The name that led here. */
  readonly name: string;
  /** The header of the function or type around it, on one line, where `text` does not show it. */
  readonly within: string | null;
  /** True for a definition that goes on after `endLine`. */
  readonly cut: boolean;
  /** The changed files that it bears on. */
  readonly forPaths: readonly string[];
  /** Higher is more useful. */
  readonly score: number;
}

export interface ContextOptions {
  /** Files that must never be shown: vendored, generated, secret or excluded ones. */
  readonly skip: (path: string) => boolean;
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** The best `count`, with ties settled by place, so that the order of a search's results never matters. */
export function best<T extends { readonly score: number; readonly path: string; readonly line: number }>(
  items: readonly T[],
  count = items.length,
): T[] {
  return items.toSorted((a, b) => b.score - a.score || compareText(a.path, b.path) || a.line - b.line).slice(0, count);
}
