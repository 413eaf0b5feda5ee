import type { SgNode } from "@ast-grep/napi";
import type { FileChange, Side } from "../core/change.ts";
import { textOf } from "../core/lines.ts";
import { kindOf } from "./language.ts";
import { languageOf } from "./languages.ts";
import { type Span, spanOf } from "./span.ts";
import { loadTree, nodesOfKinds, type Source, treeOf } from "./trees.ts";

export type { Source };

const sides = { new: new WeakMap<FileChange, Source>(), old: new WeakMap<FileChange, Source>() };

/** Null for a language without a grammar. Rejects if the grammar cannot be loaded. */
export async function parseSource(path: string, text: string): Promise<Source | null> {
  const language = languageOf(path, text);
  if (!language) return null;
  const source = { language, text };
  await loadTree(source);
  return source;
}

/** Null also where the file has no such side. Only recent trees are kept, so use each result before asking for many more. */
export async function parseSide(file: FileChange, side: Side): Promise<Source | null> {
  if (file.kind !== "text" || file.status === (side === "new" ? "removed" : "added")) return null;
  let source = sides[side].get(file);
  if (!source) {
    const text = textOf(file, side);
    const language = languageOf(side === "old" ? (file.oldPath ?? file.path) : file.path, text);
    if (!language) return null;
    source = { language, text };
    sides[side].set(file, source);
  }
  await loadTree(source);
  return source;
}

/** What the parser skipped, and the empty tokens that it made up in order to go on. */
export function syntaxErrorsIn(root: SgNode): SgNode[] {
  return root.text() === "" ? [] : root.findAll({ rule: { any: [{ kind: "ERROR" }, { regex: "^$" }] } });
}

/** Lists in which some grammars take an empty place, though their languages do not. */
const LISTS_WITHOUT_HOLES = ["arguments", "argument_list", "object", "object_pattern"];

function strayCommasIn(root: SgNode): SgNode[] {
  return root
    .findAll({ rule: { regex: "^,$", follows: { regex: "^[,({]$" } } })
    .filter((comma) => LISTS_WITHOUT_HOLES.includes(kindOf(comma.parent())));
}

/** Whether `after` has no more syntax errors than `before`. True for a language without a grammar. */
export async function stillParses(path: string, before: string, after: string): Promise<boolean> {
  const errorsIn = async (text: string): Promise<number> => {
    const source = await parseSource(path, text);
    return source ? syntaxErrorsIn(treeOf(source)).length + strayCommasIn(treeOf(source)).length : 0;
  };
  const errors = await errorsIn(after);
  return errors === 0 || errors <= (await errorsIn(before));
}

export function commentsOf(source: Source): Span[] {
  return nodesOfKinds(source, source.language.comments).map(spanOf);
}
