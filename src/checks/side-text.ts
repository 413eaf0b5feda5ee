import type { FileChange, Side } from "../core/change.ts";
import { linesOf, textOf } from "../core/lines.ts";
import type { Language } from "../syntax/language.ts";
import { languageOf } from "../syntax/languages.ts";

/** Works something out once for each side of a file, however many rules and matches need it. */
export function perSide<Value>(
  compute: (file: FileChange, side: Side) => Value,
): (file: FileChange, side: Side) => Value {
  const known = { new: new WeakMap<FileChange, Value>(), old: new WeakMap<FileChange, Value>() };
  return (file, side) => {
    if (!known[side].has(file)) known[side].set(file, compute(file, side));
    return known[side].get(file) as Value;
  };
}

export const sideLines = perSide((file, side): readonly string[] => linesOf(textOf(file, side)));

export function sideWatched({ watch }: { readonly watch?: "added" | "removed" }): Side {
  return watch === "removed" ? "old" : "new";
}

/** The added lines (`new`) or the removed ones (`old`), as one text. */
export const changedText = perSide((file, side): string =>
  file.edits.flatMap((edit) => (side === "new" ? edit.added : edit.removed)).join("\n"),
);

/** The offset at which each line starts. */
export const lineStarts = perSide((file, side): readonly number[] => {
  const text = textOf(file, side);
  const starts: number[] = [];
  for (let at = 0; at < text.length; at = text.indexOf("\n", at) + 1 || text.length) starts.push(at);
  return starts;
});

export const languageOn = perSide((file, side): Language | null =>
  side === "old" ? languageOf(file.oldPath ?? file.path, textOf(file, side)) : languageOf(file.path, file.text),
);
