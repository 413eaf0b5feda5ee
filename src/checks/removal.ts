import type { FileChange, Side } from "../core/change.ts";
import { countsOf } from "../core/lists.ts";
import { parseSide } from "../syntax/parse.ts";
import { symbolAt, symbolsOf } from "../syntax/symbols.ts";
import type { Match } from "./match.ts";

type FindOn = (file: FileChange, side: Side) => Promise<readonly Match[]>;

/** The old matches that are gone, as against reformatted, or moved within their function or along with it. */
async function removedMatches(file: FileChange, findOn: FindOn): Promise<readonly Match[]> {
  const before = await findOn(file, "old");
  const after = before.length > 0 ? await findOn(file, "new") : [];
  if (after.length === 0) return before;
  const sources = { old: await parseSide(file, "old"), new: await parseSide(file, "new") };
  const namesOn = (side: Side): Set<string> =>
    new Set(sources[side] ? symbolsOf(sources[side]).map(({ name }) => name) : []);
  const names = { old: namesOn("old"), new: namesOn("new") };
  const keyOf = ({ side, range, text }: Match): string => {
    const name = (sources[side] && symbolAt(sources[side], range?.line ?? 1)?.name) ?? "";
    // A symbol that only one side has may have been renamed.
    return `${names.old.has(name) && names.new.has(name) ? name : ""}\n${text.replace(/\s+|,(?=\s*[)\]}])/g, "")}`;
  };
  const remaining = countsOf(after.map(keyOf));
  return before.filter((each) => {
    const key = keyOf(each);
    const left = remaining.get(key) ?? 0;
    remaining.set(key, left - 1);
    return left <= 0;
  });
}

/** Finds on the side that a trigger watches. */
export function watching(
  { watch }: { readonly watch?: "added" | "removed" },
  findOn: FindOn,
): (file: FileChange) => Promise<readonly Match[]> {
  return (file) => (watch === "removed" ? removedMatches(file, findOn) : findOn(file, "new"));
}
