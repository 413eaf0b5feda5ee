import type { SgNode } from "@ast-grep/napi";
import type { LineRange } from "../core/change.ts";
import { countWhile } from "../core/lists.ts";
import { mayMatch } from "./literals.ts";
import type { Pattern } from "./pattern.ts";
import { encloses, type Span, spanOf } from "./span.ts";
import { functionsOf } from "./symbols.ts";
import { type Source, treeOf } from "./trees.ts";

export interface Match extends Span {
  readonly text: string;
  /** By name, without `$`. One of several nodes runs from the first to the last; one of none is empty. */
  readonly captures: Readonly<Record<string, string>>;
  readonly withinFunction: boolean;
}

/** Below this, a pass for each pattern is no slower than one pass for all and a second look. */
const WORTH_ONE_PASS = 4;

function captureOf(source: Source, node: SgNode, name: string): string {
  const one = node.getMatch(name);
  if (one) return one.text();
  const several = node.getMultipleMatches(name).filter((each) => each.text() !== ",");
  const [first, last] = [several[0], several.at(-1)];
  return first && last ? source.text.slice(spanOf(first).start, spanOf(last).end) : "";
}

const outermostFunctions = new WeakMap<Source, Span[]>();

function isWithinFunction(source: Source, span: Span): boolean {
  let outermost = outermostFunctions.get(source);
  if (!outermost) {
    outermost = [];
    for (const each of functionsOf(source)) if (each.start >= (outermost.at(-1)?.end ?? 0)) outermost.push(each);
    outermostFunctions.set(source, outermost);
  }
  const around = outermost[countWhile(outermost, (each) => each.start <= span.start) - 1];
  return around !== undefined && encloses(around, span) && !encloses(span, around);
}

function capturesOf(source: Source, pattern: Pattern, node: SgNode): Match["captures"] {
  return Object.fromEntries(pattern.captures.map((name) => [name, captureOf(source, node, name)]));
}

/** It is not given the node, which its getter would keep alive, and the whole tree with it. */
function matchOf(source: Source, span: Span, captures: Match["captures"]): Match {
  return {
    ...span,
    text: source.text.slice(span.start, span.end),
    captures,
    // Most matches are on lines that the change leaves alone, and nobody asks.
    get withinFunction(): boolean {
      return isWithinFunction(source, span);
    },
  };
}

/** Of many plain patterns, those that one pass over the tree shows cannot match. */
function ruledOut(root: SgNode, patterns: readonly Pattern[], wanted: (node: SgNode) => boolean): Set<Pattern> {
  const plain = patterns.filter((pattern) => pattern.plain && Object.keys(pattern.config.utils ?? {}).length === 0);
  if (plain.length < WORTH_ONE_PASS) return new Set();
  const left = new Set(plain);
  const found = root.findAll({ rule: { any: plain.map(({ config }) => config.rule) } });
  for (const text of new Set(found.filter(wanted).map((node) => node.text()))) {
    for (const pattern of left) if (mayMatch(pattern.literals, text)) left.delete(pattern);
  }
  return left;
}

/** The matches of each pattern on `wanted` lines, in file order. The patterns must have been compiled for the source's language. */
export function findMatches(
  source: Source,
  patterns: readonly Pattern[],
  wanted: (range: LineRange) => boolean = () => true,
): Match[][] {
  const possible = new Set(patterns.filter((pattern) => mayMatch(pattern.literals, source.text)));
  if (possible.size === 0) return patterns.map(() => []);
  const root = treeOf(source);
  const isWanted = (node: SgNode): boolean => wanted(spanOf(node));
  for (const pattern of ruledOut(root, [...possible], isWanted)) possible.delete(pattern);
  return patterns.map((pattern) =>
    possible.has(pattern)
      ? root
          .findAll(pattern.config)
          .filter(isWanted)
          .map((node) => matchOf(source, spanOf(node), capturesOf(source, pattern, node)))
      : [],
  );
}
