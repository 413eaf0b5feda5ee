import { changedSymbols, isReachable } from "../context/changed-symbols.ts";
import { isSearchable, wordOf, wordsIn } from "../context/names.ts";
import type { FileChange } from "../core/change.ts";

/**
 * For the files of one request: the lines that the rest of the change removes, and that name something which those
 * files alter or remove. A finding about such a use is mended by deleting it, which leaves nothing in the request to show it.
 */
export async function droppedUses(files: readonly FileChange[]): Promise<(own: readonly FileChange[]) => string[]> {
  const definers = new Map<string, Set<FileChange>>();
  for (const file of files) {
    for (const { symbol, change } of await changedSymbols(file)) {
      const name = wordOf(symbol.shortName);
      if (change !== "added" && isReachable(symbol) && isSearchable(name))
        definers.getOrInsert(name, new Set()).add(file);
    }
  }
  const uses = files.flatMap((file) =>
    file.edits
      .flatMap((edit) => edit.removed)
      .map((text) => ({ file, text, of: wordsIn(text).flatMap((word) => [...(definers.get(word) ?? [])]) }))
      .filter(({ of }) => of.length > 0),
  );
  return (own) =>
    uses.filter(({ file, of }) => !own.includes(file) && of.some((each) => own.includes(each))).map(({ text }) => text);
}
