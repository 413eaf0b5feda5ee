import { posix } from "node:path";
import { unescape as percentDecode } from "node:querystring";

/** Where a linter's paths may start from. */
export interface Origin {
  /** The absolute path of the checkout that the linter ran in, if it is known. */
  readonly root: string | null;
  /** The folder, from the root, that relative paths are tried in first. */
  readonly directory: string;
}

/** The repository's files that a linter's path may mean: one, none, or several when it is ambiguous. */
export type Locate = (written: string, origin: Origin) => readonly string[];

function plain(written: string): string {
  const path = /^file:/i.test(written) ? percentDecode(written.replace(/^file:(?:\/\/[^/]*)?/i, "")) : written;
  return posix.normalize(path.replaceAll("\\", "/").replace(/^\/?[A-Za-z]:\//, "/"));
}

function ancestorsOf(directory: string): string[] {
  const parts = directory.split("/").filter((part) => part && part !== ".");
  return [...parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join("/")), ""];
}

/** Judges by all the repository's files, so that a message on an unchanged `lib/index.js` never lands on `index.js`. */
export function locator(paths: readonly string[]): Locate {
  const present = new Set(paths);
  const byName = new Map<string, string[]>();
  for (const path of present) {
    const namesakes = byName.get(posix.basename(path)) ?? [];
    byName.set(posix.basename(path), namesakes);
    namesakes.push(path);
  }
  return (written, { root, directory }) => {
    if (present.has(written) && directory === "") return [written];
    const path = plain(written);
    const inside = root === null ? null : plain(`${root}/`);
    if (inside !== null && path.startsWith(inside))
      return [path.slice(inside.length)].filter((each) => present.has(each));
    const isAbsolute = path.startsWith("/");
    const direct = isAbsolute
      ? undefined
      : ancestorsOf(directory)
          .map((folder) => posix.join(folder, path))
          .find((each) => present.has(each));
    if (direct) return [direct];
    const namesakes = byName.get(posix.basename(path)) ?? [];
    // A tool that ran in a sub-folder leaves the start of the path out.
    if (!isAbsolute) return namesakes.filter((each) => each.endsWith(`/${path}`));
    // A report from another machine starts with that machine's checkout. Installed packages are no part of it.
    const endings = namesakes.filter(
      (each) => path.endsWith(`/${each}`) && !/\/(?:node_modules|site-packages)\//.test(path.slice(0, -each.length)),
    );
    return endings.sort((a, b) => b.length - a.length).slice(0, 1);
  };
}
