import { type Import, withoutExtension } from "./imports.ts";
import { snakeCase } from "./names.ts";
import { platformOf } from "./paths.ts";

// Nothing here reads tsconfig.json, go.mod or the like. An alias or package name nearly always ends as the path does.

const UNSPOKEN = new Set(["", ".", "src", "~", "crate", "super", "self", "index", "__init__", "mod"]);

function segmentsOf(path: string): string[] {
  return path
    .toLowerCase()
    .replaceAll("-", "_")
    .split("/")
    .filter((segment) => !UNSPOKEN.has(segment) && !segment.startsWith("@"));
}

/** The ends of the paths that an import may mean. Its last part may be a name inside a module. */
function findTails({ module, names }: Import, platform: string | undefined): string[] {
  const segments = segmentsOf(module);
  const tails = [segments.slice(-2)];
  if (platform === "python" || platform === "rust") {
    tails.push(...names.map((name) => [...segments.slice(-1), name.toLowerCase()]));
  }
  const item =
    platform === "rust" || (platform === "java" && !/\/[A-Z]\w*[a-z]\w*$/.test(module) && /[A-Z]/.test(module));
  if (item || /\/[A-Z]\w+\/[A-Z]\w+$/.test(module)) tails.push(segments.slice(0, -1).slice(-2));
  // A Go module's own name is in no path.
  if (platform === "go" && segments.length > 2 && segments.length <= 4) tails.push(segments.slice(-1));
  return tails.filter((tail) => tail.length > 0).map((tail) => tail.join("/"));
}

const knownTails = new WeakMap<Import, Map<string | undefined, string[]>>();

/** Each import is held against every file that defines a name, which may be thousands. */
function tailsOf(from: Import, platform: string | undefined): string[] {
  const byPlatform = knownTails.getOrInsertComputed(from, () => new Map());
  return byPlatform.getOrInsertComputed(platform, () => findTails(from, platform));
}

/** 2 if the import names the file, 1 if it names a folder above it, and otherwise 0. */
export function reach(from: Import, path: string): number {
  const bare = withoutExtension(path);
  if (from.relative) {
    const inside = (name: string): string => (from.module === "." ? name : `${from.module}/${name}`);
    if ([from.module, ...["index", "__init__", ...from.names].map(inside)].includes(bare)) return 2;
    return bare.startsWith(inside("")) ? 1 : 0;
  }
  const own = `/${segmentsOf(bare).join("/")}`;
  const tails = tailsOf(from, platformOf(path));
  if (tails.some((tail) => own.endsWith(`/${tail}`))) return 2;
  // A Go package does not take in the folders below it.
  const go = platformOf(path) === "go";
  const folder = own.slice(0, own.lastIndexOf("/"));
  return tails.some((tail) => (go ? folder.endsWith(`/${tail}`) : own.includes(`/${tail}/`))) ? 1 : 0;
}

export interface Modules {
  /** The files that an import names. */
  filesOf(from: Import, importer: string): string[];
  /** The files in the importer's language that are called after a type, as `UserStore.java` and `user_store.rb` are. */
  filesCalled(type: string, importer: string): string[];
  /** Whether it names nothing in the repository. */
  isLibrary(from: Import, importer: string): boolean;
}

export function modulesAmong(paths: readonly string[]): Modules {
  const byName = new Map<string, string[]>();
  const folders = new Set<string>();
  const seen = new Set<string>();
  for (const path of paths) {
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    if (!seen.has(folder)) {
      seen.add(folder);
      segmentsOf(folder).forEach((segment, index, all) => {
        folders.add(segment).add(`${all[index - 1]}/${segment}`);
      });
    }
    const name = segmentsOf(withoutExtension(path.slice(folder.length)))[0] ?? segmentsOf(folder).at(-1) ?? "";
    const named = byName.get(name);
    if (named) named.push(path);
    else byName.set(name, [path]);
  }
  const filesOf = (from: Import, importer: string): string[] => {
    const platform = platformOf(importer);
    const names = new Set([
      segmentsOf(from.module).at(-1) ?? "",
      ...tailsOf(from, platform).map((tail) => tail.replace(/.*\//, "")),
    ]);
    return [...names]
      .flatMap((name) => byName.get(name) ?? [])
      .filter((path) => platformOf(path) === platform && reach(from, path) === 2);
  };
  return {
    filesOf,
    filesCalled: (type, importer) =>
      [...new Set([type, snakeCase(type)].map((name) => name.toLowerCase()))]
        .flatMap((name) => byName.get(name) ?? [])
        .filter((path) => platformOf(path) === platformOf(importer)),
    isLibrary: (from, importer) =>
      !from.relative &&
      !/^(crate|super|self)\b|^[@~#]\//.test(from.module) &&
      !tailsOf(from, platformOf(importer)).some((tail) => folders.has(tail)) &&
      filesOf(from, importer).length === 0,
  };
}
