import type { FileChange } from "../../core/change.ts";
import type { Snapshot } from "../../core/snapshot.ts";

interface AttributeLine {
  readonly matches: (path: string) => boolean;
  readonly attributes: readonly string[];
}

const MARKS = ["generated", "vendored"] as const;
/** Matching time is exponential in these. A line with more marks nothing, so its files are reviewed. */
const MOST_WILDCARDS = 5;
/** Git matches nothing with a leading `./` or a class that is not closed, where picomatch does. */
const VOID = /^\.\/|(?<!\\)\[[^\]]*$/;
const GLOB_OPTIONS = { dot: true, nobrace: true, noextglob: true, nonegate: true, posix: true, strictSlashes: true };

/**
 * Sets `marked` from the `.gitattributes` files of `trusted`. `git check-attr` cannot read a commit before git 2.40, and
 * always mixes in the user's own attributes. When `guarded`, moving a file to a marked place does not mark it.
 */
export async function markFiles(
  files: readonly FileChange[],
  trusted: Snapshot | null,
  guarded: boolean,
): Promise<readonly FileChange[]> {
  const folders = new Set(files.flatMap((file) => [file.path, file.oldPath ?? ""].flatMap(foldersAbove)));
  const texts = (await trusted?.read([...folders].map((folder) => `${folder}.gitattributes`))) ?? new Map();
  if (![...texts.values()].some((text) => text.includes("linguist-"))) return files;
  const { default: picomatch } = await import("picomatch");
  const compile = (glob: string): AttributeLine["matches"] => picomatch(glob, GLOB_OPTIONS);
  const macros = new Map<string, readonly string[]>();
  // The root comes first, so its macros are known to the folders below it.
  const lines = new Map(
    [...folders].map((folder) => [folder, parse(texts.get(`${folder}.gitattributes`) ?? "", macros, compile)]),
  );
  const markOf = (path: string): FileChange["marked"] => {
    const attributes = foldersAbove(path).flatMap((folder) =>
      (lines.get(folder) ?? []).flatMap((line) => (line.matches(path.slice(folder.length)) ? line.attributes : [])),
    );
    const isSet = (name: string): boolean =>
      [name, `${name}=true`].includes(attributes.findLast((each) => each.replace(/^[-!]|=.*/g, "") === name) ?? "");
    return MARKS.find((mark) => isSet(`linguist-${mark}`)) ?? null;
  };
  return files.map((file) => {
    const movedIn = guarded && file.oldPath !== null && markOf(file.oldPath) === null;
    return { ...file, marked: movedIn ? null : markOf(file.path) };
  });
}

/** For `a/b/c`: the root (an empty string), `a/` and `a/b/`. */
function foldersAbove(path: string): string[] {
  return ["", ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))];
}

function parse(
  text: string,
  macros: Map<string, readonly string[]>,
  compile: (glob: string) => AttributeLine["matches"],
): AttributeLine[] {
  return text.split("\n").flatMap((line) => {
    const [, quoted, bare, rest = ""] = /^\s*(?:"([^"]+)"|([^\s#!]\S*))\s+(.*)/.exec(line) ?? [];
    const pattern = quoted ?? bare;
    const attributes = rest
      .split(/\s+/)
      .flatMap((name) => macros.get(name) ?? name)
      .filter((name) => name.includes("linguist-"));
    // A pattern for a folder sets nothing on the files in it.
    if (!pattern || pattern.endsWith("/") || attributes.length === 0) return [];
    if (pattern.startsWith("[attr]")) {
      macros.set(pattern.slice("[attr]".length), attributes.slice(-MARKS.length * 2));
      return [];
    }
    if (VOID.test(pattern) || pattern.split(/\*+/).length - 1 > MOST_WILDCARDS) return [];
    const glob = pattern.includes("/") ? pattern.replace(/^\//, "") : `**/${pattern}`;
    return [{ matches: compile(glob.replace(/(?<!\\)[()|+]/g, "\\$&")), attributes }];
  });
}
