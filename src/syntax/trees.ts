import type { SgNode } from "@ast-grep/napi";
import pLimit from "p-limit";
import { parseInBackground, parseNow } from "./grammars.ts";
import type { Language } from "./language.ts";

/** A text in a known language. It does not hold its tree, so keeping one costs nothing. */
export interface Source {
  readonly language: Language;
  readonly text: string;
}

// In characters of source. A tree takes 30 to 70 times as many bytes.
const KEPT = 800_000;
const DROPPED_BEFORE_COLLECTING = 800_000;

/** By text, least recently used first. */
const trees = new Map<string, { language: Language; root: SgNode }>();
const parsing = new WeakMap<Source, Promise<void>>();
const fewAtOnce = pLimit(3);
/** For a text whose tree alone may take hundreds of megabytes. */
const oneAtOnce = pLimit(1);
let kept = 0;
let dropped = 0;
let collect: (() => void) | undefined;

/** Trees live outside the heap, where V8 does not count them, and it would let gigabytes of dead ones pile up. */
function freeDroppedTrees(): void {
  if (!collect) {
    process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
    collect = process.getBuiltinModule("node:vm").runInNewContext("gc") as () => void;
  }
  collect();
  dropped = 0;
}

function keep({ language, text }: Source, root: SgNode): SgNode {
  if (!trees.delete(text)) kept += text.length;
  for (const oldest of trees.keys()) {
    if (kept <= KEPT) break;
    trees.delete(oldest);
    kept -= oldest.length;
    dropped += oldest.length;
  }
  trees.set(text, { language, root });
  if (dropped > DROPPED_BEFORE_COLLECTING) freeDroppedTrees();
  return root;
}

function keptTree(source: Source): SgNode | undefined {
  const tree = trees.get(source.text);
  return tree?.language === source.language ? keep(source, tree.root) : undefined;
}

/** Parses off the main thread, unless the tree is at hand. */
export async function loadTree(source: Source): Promise<void> {
  if (keptTree(source)) return;
  let pending = parsing.get(source);
  if (!pending) {
    pending = (source.text.length > KEPT ? oneAtOnce : fewAtOnce)(async () => {
      keep(source, await parseInBackground(source.language, source.text));
    }).finally(() => parsing.delete(source));
    parsing.set(source, pending);
  }
  await pending;
}

/** The root node, parsed again if it has been dropped. A node that is kept keeps its whole tree. */
export function treeOf(source: Source): SgNode {
  return keptTree(source) ?? keep(source, parseNow(source.language, source.text));
}

export function nodesOfKinds(source: Source, kinds: readonly string[]): SgNode[] {
  return kinds.length === 0 ? [] : treeOf(source).findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });
}
