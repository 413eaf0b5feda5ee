import { lstatSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { PlumblineError } from "../../core/error.ts";
import type { Snapshot, Subject } from "../../core/snapshot.ts";
import { subjectOf } from "./commits.ts";
import { diskContent } from "./content.ts";
import { checkFileCount } from "./limits.ts";
import { searchTexts } from "./search.ts";
import { textReader } from "./snapshots.ts";
import { type Checkout, wholeFiles } from "./uncommitted.ts";
import { ignoredFiles } from "./work-tree.ts";

/** Outside a repository no ignore file applies, and these stand in for one. */
const USUALLY_IGNORED = new Set(["node_modules", ".venv", "__pycache__"]);

/** Absolute paths with no link in their folders. A link that is itself named stays a link. */
export function locatePaths(cwd: string, paths: readonly string[]): string[] {
  return paths.map((path) => {
    const absolute = resolve(cwd, path);
    try {
      const isNamedLink = lstatSync(absolute).isSymbolicLink() && absolute !== cwd;
      return isNamedLink
        ? join(realpathSync.native(dirname(absolute)), basename(absolute))
        : realpathSync.native(absolute);
    } catch (cause) {
      throw new PlumblineError(
        `There is no file or folder "${path}" that can be read.`,
        "Check the path, which is taken from the current folder. For a branch or a commit, use --base or --commit.",
        { cause },
      );
    }
  });
}

/** With forward slashes, and empty for `root` itself. Null for a path outside it. */
export function pathBelow(root: string, path: string): string | null {
  const below = relative(root, path);
  return below.split(sep)[0] === ".." || isAbsolute(below) ? null : below.replaceAll(sep, "/");
}

/** The nearest folder that holds all of the located `paths`. */
export function folderOf(paths: readonly string[]): string {
  const first = paths[0] ?? sep;
  let folder = lstatSync(first).isDirectory() ? first : dirname(first);
  while (folder !== dirname(folder) && paths.some((path) => pathBelow(folder, path) === null)) folder = dirname(folder);
  return folder;
}

export async function pathsSubject(
  { tree, visible, trust }: Checkout,
  paths: readonly string[],
  includeIgnored: boolean,
): Promise<Subject> {
  const { root } = tree;
  const named = paths.map((path) => {
    const below = pathBelow(root, path);
    if (below !== null) return below;
    throw new PlumblineError(`${path} is outside the repository at ${root}.`, "Review it from its own folder.");
  });
  const [{ tracked, untracked }, ignored] = await Promise.all([
    tree.listing(),
    includeIgnored ? ignoredFiles(tree, named.includes("") ? [] : named) : [],
  ]);
  const present = [...tracked].filter(([path, file]) => file.presence === "on disk" || onDisk(root, path));
  const wanted = new Set(named);
  const unmatched = new Set(named);
  const chosen = [...present.map(([path]) => path), ...untracked, ...ignored].filter((path) => {
    const matches = path.split("/").map((_, index, parts) => parts.slice(0, index).join("/"));
    const names = [...matches, path].filter((name) => wanted.has(name));
    for (const name of names) unmatched.delete(name);
    return names.length > 0;
  });
  for (const name of unmatched) {
    throw new PlumblineError(
      `"${name || "."}" holds nothing to review: it is empty, ignored by git, or inside another repository.`,
      "Add --include-ignored for ignored files, and review another repository from its own folder.",
    );
  }
  const files = (await wholeFiles(root, chosen, (path) => !tracked.has(path))).map((file) =>
    file.kind === "repository" && tracked.has(file.path) ? { ...file, kind: "submodule" as const } : file,
  );
  return subjectOf({ files }, { root, before: null, after: visible, ...trust });
}

function onDisk(root: string, path: string): boolean {
  return diskContent(root, path).kind !== "unreadable";
}

/** Files outside any repository. Nothing but the named files is searched, since the folder may be a home directory. */
export async function folderSubject(cwd: string, paths: readonly string[], includeIgnored: boolean): Promise<Subject> {
  const here = realpathSync.native(cwd);
  const root = paths.every((path) => pathBelow(here, path) !== null) ? here : folderOf(paths);
  const found = new Set<string>();
  const walk = (path: string): void => {
    if (lstatSync(path).isDirectory()) {
      for (const name of namesIn(path)) {
        if (name !== ".git" && (includeIgnored || !USUALLY_IGNORED.has(name))) walk(join(path, name));
      }
    } else checkFileCount(found.add(pathBelow(root, path) ?? path).size);
  };
  for (const path of paths) walk(path);
  const files = await wholeFiles(root, [...found], () => false);
  const texts = new Map(files.filter((file) => file.kind === "text").map((file) => [file.path, file.text]));
  const after: Snapshot = {
    list: async () => [...texts.keys()],
    read: textReader(async (path) => (texts.has(path) ? diskContent(root, path) : null)),
    search: async (words, extensions) => searchTexts(texts, words, extensions),
  };
  const policySource: Snapshot = {
    ...after,
    list: async () => [...new Set([...texts.keys(), ...namesIn(root)])].sort(),
    read: textReader(async (path) => (pathBelow(root, resolve(root, path)) === path ? diskContent(root, path) : null)),
  };
  return subjectOf({ files }, { root, before: null, after, policySource, guarded: false });
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (cause) {
    throw new PlumblineError(`The folder ${folder} cannot be read.`, "Check its permissions, or name other paths.", {
      cause,
    });
  }
}
