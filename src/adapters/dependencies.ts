import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  symlinkSync,
} from "node:fs";
import { dirname, isAbsolute, join, posix, relative } from "node:path";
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

/** A virtual environment only links to its Python, which uv and conda keep off PATH. */
function interpreterOf(folder: string): string[] {
  const [config, python] = [join(folder, "pyvenv.cfg"), join(folder, "bin/python")];
  if (!existsSync(config) || !existsSync(python)) return [];
  const bins = [/^home *= *(.+)/m.exec(readFileSync(config, "utf8"))?.[1] ?? "", dirname(realpathSync(python))];
  return bins.filter((bin) => /^\/.+\/bin$/.test(bin)).flatMap((bin) => [bin, join(bin, "../lib")]);
}

/**
 * Lets a checkout of `paths` use what is installed in the working tree at `root`. Gives the folders that it now needs.
 * A sandbox must not `followLinks`: the working tree may hold a change's link to any folder of the machine.
 */
export function borrowDependencies(
  root: string,
  checkout: string,
  paths: readonly string[],
  followLinks: boolean,
): string[] {
  const isOwn = (place: string): boolean => realpathSync(join(root, place)) === join(realpathSync(root), place);
  const manifests = ["package.json", "setup.py", ...paths].filter((path) => !UNSAFE_PATH.test(path));
  const places = manifests.flatMap((path) =>
    Object.hasOwn(INSTALLED, posix.basename(path))
      ? (INSTALLED[posix.basename(path)] ?? []).map((name) => posix.join(posix.dirname(path), name))
      : [],
  );
  const wanted = [...new Set(places)].filter(
    (place) =>
      existsSync(join(root, place)) &&
      (followLinks || isOwn(place)) &&
      !lstatSync(join(checkout, place), { throwIfNoEntry: false }),
  );
  for (const place of wanted) {
    const link = clearWayTo(checkout, place);
    if (place.endsWith("node_modules")) mirrorPackages(join(root, place), link, root, checkout);
    else symlinkSync(join(root, place), link);
  }
  return wanted.flatMap((place) => [join(root, place), ...interpreterOf(join(root, place))]);
}
