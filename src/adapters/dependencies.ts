import { existsSync, lstatSync, mkdirSync, readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { isAbsolute, join, posix, relative } from "node:path";
import { clearWayTo, UNSAFE_PATH } from "./git/folder.ts";

const INSTALLED: Readonly<Record<string, readonly string[]>> = {
  "package.json": ["node_modules"],
  "pyproject.toml": [".venv", "venv"],
  "requirements.txt": [".venv", "venv"],
  "setup.py": [".venv", "venv"],
  "composer.json": ["vendor"],
  Gemfile: ["vendor/bundle", ".bundle"],
};
/** Tools write to these, and must not write to the user's. */
const CACHE = /^\.(?:cache|vite|vitest|vite-temp|tmp)$/;

/** One link for each package. A link to a package of the same repository must lead to the fixed copy of it. */
function mirrorPackages(from: string, to: string, root: string, checkout: string): void {
  mkdirSync(to);
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, link] = [join(from, entry.name), join(to, entry.name)];
    if (CACHE.test(entry.name)) continue;
    if (entry.isSymbolicLink()) {
      const target = readlinkSync(source);
      const inside = isAbsolute(target) ? relative(root, target) : relative(root, join(from, target));
      symlinkSync(join(inside.startsWith("..") ? root : checkout, inside), link);
    } else if (entry.isDirectory() && /^@|^\.bin$/.test(entry.name)) mirrorPackages(source, link, root, checkout);
    else symlinkSync(source, link);
  }
}

/** Lets a checkout of `paths` use what is installed in the working tree at `root`. Gives the folders that it now needs. */
export function borrowDependencies(root: string, checkout: string, paths: readonly string[]): string[] {
  const manifests = ["package.json", "setup.py", ...paths].filter((path) => !UNSAFE_PATH.test(path));
  const places = manifests.flatMap((path) =>
    Object.hasOwn(INSTALLED, posix.basename(path))
      ? (INSTALLED[posix.basename(path)] ?? []).map((name) => posix.join(posix.dirname(path), name))
      : [],
  );
  const wanted = [...new Set(places)].filter(
    (place) => existsSync(join(root, place)) && !lstatSync(join(checkout, place), { throwIfNoEntry: false }),
  );
  for (const place of wanted) {
    const link = clearWayTo(checkout, place);
    if (place.endsWith("node_modules")) mirrorPackages(join(root, place), link, root, checkout);
    else symlinkSync(join(root, place), link);
  }
  return wanted.map((place) => join(root, place));
}
