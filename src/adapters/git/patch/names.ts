export const NO_FILE = "/dev/null";

/** Relative, and never leading out of the folder that it is joined to. */
export function safePath(name: string): string {
  return name
    .split("/")
    .filter((part) => part !== "" && part !== "." && part !== "..")
    .join("/");
}

function sharedEnding(oldName: string, newName: string): string {
  const [oldParts, newParts] = [oldName.split("/"), newName.split("/")];
  let count = 0;
  while (count < newParts.length && oldParts.at(-1 - count) === newParts.at(-1 - count)) count++;
  return newParts.slice(newParts.length - count).join("/");
}

/** A file's path is what its two names have in common: whatever differs before that is a prefix. */
export function pathOf(oldName: string, newName: string): string {
  if (oldName === NO_FILE) return safePath(newName.replace(/^b\//, ""));
  if (newName === NO_FILE) return safePath(oldName.replace(/^a\//, ""));
  const bare = oldName.startsWith("a/") ? newName.replace(/^b\//, "") : newName;
  return safePath(sharedEnding(oldName, newName) || bare);
}

const MAX_PAIR_LENGTH = 8192;

/** Splits two unquoted names of one file, either of which may hold the separator, where the halves agree best. */
export function splitNames(pair: string, separator: string): readonly [string, string] | null {
  if (pair.length > MAX_PAIR_LENGTH) return null;
  let best: readonly [string, string] | null = null;
  let longest = 0;
  for (let at = pair.indexOf(separator); at >= 0; at = pair.indexOf(separator, at + 1)) {
    const names = [pair.slice(0, at), pair.slice(at + separator.length)] as const;
    const { length } = sharedEnding(...names);
    if (length > longest || !best) [best, longest] = [names, length];
  }
  return best;
}
