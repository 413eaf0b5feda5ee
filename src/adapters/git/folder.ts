import { lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chunks } from "../../core/lists.ts";
import { isRegular } from "./content.ts";
import type { TreeEntry } from "./drafts.ts";

/** A scratch folder that holds a tree's files. Whatever runs in it may have left links, so none is ever followed. */
export interface Folder {
  readonly dir: string;
  /** Makes it hold these files, writing only what differs. `load` gives null for a file to leave out. */
  fill(
    files: ReadonlyMap<string, TreeEntry>,
    load: (path: string, entry: TreeEntry) => Promise<Buffer | string | null>,
  ): Promise<void>;
  /** The paths that have been written, made or removed since. */
  touched(): string[];
}

/** A commit can be crafted to hold paths that git itself would refuse to check out. */
export const UNSAFE_PATH = /(?:^|[\\/])(?:\.\.|\.git)(?:[\\/]|$)/i;
const FILES_AT_ONCE = 32;
const NEVER_A_FIX = /^(?:\.git|node_modules|__pycache__|\.venv)$/i;

/** Makes the folders above a path, replacing anything else that stands in their place. Gives the full path. */
export function clearWayTo(dir: string, path: string): string {
  let folder = dir;
  for (const name of path.split("/").slice(0, -1)) {
    folder = join(folder, name);
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    rmSync(folder, { force: true });
    mkdirSync(folder);
  }
  rmSync(join(dir, path), { recursive: true, force: true });
  return join(dir, path);
}

export function pathsUnder(dir: string, prefix = ""): string[] {
  return readdirSync(join(dir, prefix), { withFileTypes: true })
    .filter(({ name }) => !NEVER_A_FIX.test(name))
    .flatMap((entry) => (entry.isDirectory() ? pathsUnder(dir, `${prefix}${entry.name}/`) : prefix + entry.name));
}

export function folderAt(dir: string): Folder {
  mkdirSync(dir, { recursive: true });
  const written = new Map<string, { readonly id: string; readonly stamp: string }>();
  const stampOf = (path: string): string => {
    try {
      const { ino, size, mtimeNs, ctimeNs } = lstatSync(join(dir, path), { bigint: true });
      return `${ino} ${size} ${mtimeNs} ${ctimeNs}`;
    } catch {
      return "";
    }
  };
  return {
    dir,
    async fill(files, load) {
      for (const path of written.keys()) {
        if (files.has(path)) continue;
        clearWayTo(dir, path);
        written.delete(path);
      }
      const stale = [...files].filter(([path, { id }]) => {
        const last = written.get(path);
        return !UNSAFE_PATH.test(path) && (last?.id !== id || last.stamp !== stampOf(path));
      });
      for (const some of chunks(stale, FILES_AT_ONCE)) {
        const contents = await Promise.all(some.map(([path, entry]) => load(path, entry)));
        for (const [index, [path, { mode, id }]] of some.entries()) {
          const content = contents[index] ?? null;
          if (content === null) continue;
          const file = clearWayTo(dir, path);
          if (isRegular(mode)) writeFileSync(file, content, { mode: mode === "100755" ? 0o755 : 0o644, flag: "wx" });
          else symlinkSync(content, file);
          written.set(path, { id, stamp: stampOf(path) });
        }
      }
    },
    touched: () =>
      [...new Set([...written.keys(), ...pathsUnder(dir)])]
        .filter((path) => written.get(path)?.stamp !== stampOf(path))
        .sort(),
  };
}
