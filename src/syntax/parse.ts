import type { SgNode } from "@ast-grep/napi";
import type { FileChange, Side } from "../core/change.ts";
import { textOf } from "../core/lines.ts";
import { kindOf } from "./language.ts";
import { languageOf } from "./languages.ts";
import { type Span, spanOf } from "./span.ts";
import { loadTree, nodesOfKinds, type Source, treeOf } from "./trees.ts";

export type { Source };

const sides = { new: new WeakMap<FileChange, Source | null>(), old: new WeakMap<FileChange, Source | null>() };

/** In characters. A tree takes up to 250 bytes for each, and no source file in ten large repositories is this long. */
const LARGEST_PARSED = 3 * 1024 * 1024;
export const TOO_LARGE_TO_PARSE = "a file of more than 3 MB is not parsed";

export function isTooLargeToParse(text: string): boolean {
  return text.length > LARGEST_PARSED;
}

function sourceOf(path: string, text: string): Source | null {
  const language = isTooLargeToParse(text) ? null : languageOf(path, text);
  return language && { language, text };
}

/** Null for a language without a grammar, and for a text that is too large. Rejects if the grammar cannot be loaded. */
export async function parseSource(path: string, text: string): Promise<Source | null> {
  const source = sourceOf(path, text);
  if (source) await loadTree(source);
  return source;
}

/** Null also where the file has no such side. It is not parsed yet. */
export function sourceOn(file: FileChange, side: Side): Source | null {
  if (file.kind !== "text" || file.status === (side === "new" ? "removed" : "added")) return null;
  const path = side === "old" ? (file.oldPath ?? file.path) : file.path;
  return sides[side].getOrInsertComputed(file, () => sourceOf(path, textOf(file, side)));
}

/** Only recent trees are kept, so use each result before asking for many more. */
export async function parseSide(file: FileChange, side: Side): Promise<Source | null> {
  const source = sourceOn(file, side);
  if (source) await loadTree(source);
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

/** Whether `after` has no more syntax errors than `before`. True for a language without a grammar, and false if it is too large to tell. */
export async function stillParses(path: string, before: string, after: string): Promise<boolean> {
  if (isTooLargeToParse(after)) return languageOf(path, after) === null;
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
