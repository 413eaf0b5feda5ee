import type { SgNode } from "@ast-grep/napi";
import type { LineRange } from "../core/change.ts";

/** A piece of a source. `start` and `end` index its text as a JavaScript string: `text.slice(start, end)`. */
export interface Span extends LineRange {
  readonly start: number;
  readonly end: number;
}

export function spanOf(node: SgNode): Span {
  const { start, end } = node.range();
  // Some nodes, such as `#include`, take in their newline.
  const endLine = end.column === 0 && end.line > start.line ? end.line : end.line + 1;
  return { line: start.line + 1, endLine, start: start.index, end: end.index };
}

export function encloses(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}
