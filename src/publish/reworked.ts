import { isComment } from "../context/line-shapes.ts";
import type { Edit, FileChange } from "../core/change.ts";
import { touches } from "../core/lines.ts";
import { oneLine } from "../report/findings.ts";
import { parseSide } from "../syntax/parse.ts";
import { symbolAt, symbolsOf } from "../syntax/symbols.ts";

/** One file's part of the diff between two heads. */
export interface Step extends FileChange {
  /** Whether it changes the code of the function that now holds this line. */
  readonly reworks: (line: number) => boolean;
}

function changesCode({ removed, added }: Edit): boolean {
  const code = (lines: readonly string[]): string => oneLine(lines.filter((line) => !isComment(line)).join(" "));
  return code(removed) !== code(added);
}

/** Many fixes leave the reported lines alone: a guard goes above them, or a clean-up below. */
export async function stepOf(file: FileChange): Promise<Step> {
  const source = await parseSide(file, "new");
  const code = { ...file, edits: file.edits.filter(changesCode) };
  // The symbols are read now, while the tree is still kept.
  if (source) symbolsOf(source);
  const reworks = (line: number): boolean => {
    const symbol = source && symbolAt(source, line);
    return !!symbol && symbol.kind !== "type" && touches(code, "new", symbol);
  };
  return { ...file, reworks };
}
