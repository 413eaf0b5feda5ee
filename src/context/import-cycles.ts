import { posix } from "node:path";
import type { FileChange } from "../core/change.ts";
import { textOf, touches } from "../core/lines.ts";
import type { Subject } from "../core/snapshot.ts";
import { type Import, importsIn } from "./imports.ts";
import { platformOf } from "./paths.ts";

export interface ImportCycle {
  /** The changed file, and the line of the import that closes the cycle. */
  readonly path: string;
  readonly line: number;
  /** From `path` round to `path`. */
  readonly chain: readonly string[];
}

type Resolve = (from: Import, importer: string) => string[];

const LONGEST_CHAIN = 6;
const MOST_FILES = 400;
const MOST_IMPORTS = 100;
const SCRIPT_ENDINGS = ["", "/index"].flatMap((name) =>
  ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs"].map((end) => `${name}.${end}`),
);

/** Exact, unlike the guesses that choose context: a cycle is stated as a fact. */
function resolverFor(paths: ReadonlySet<string>): Resolve {
  const first = (module: string, endings: readonly string[]): string[] =>
    endings
      .map((end) => posix.normalize(module + end))
      .filter((path) => paths.has(path))
      .slice(0, 1);
  const python = (module: string): string[] => first(module, ["/__init__.py", ".py"]);
  return ({ module, relative, names }, importer) => {
    if (platformOf(importer) === "javascript") return relative ? first(module, SCRIPT_ENDINGS) : [];
    let root = posix.dirname(importer);
    while (root !== "." && paths.has(`${root}/__init__.py`)) root = posix.dirname(root);
    const bases = relative ? [module] : [posix.join(root, module), module];
    const base = bases.find((each) => python(each).length > 0) ?? bases[0] ?? module;
    // `from package import module` loads the module, and needs nothing of the package.
    return [...new Set(names.flatMap((name) => [...python(`${base}/${name}`), ...python(base)].slice(0, 1)))];
  };
}

function loadedBy(path: string, text: string, resolve: Resolve): { target: string; from: Import }[] {
  return importsIn(path, text).flatMap((from) =>
    from.eager ? resolve(from, path).map((target) => ({ target, from })) : [],
  );
}

/** The shortest cycle that each added import closes, in TypeScript, JavaScript and Python. */
export async function importCycles(
  files: readonly FileChange[],
  subject: Pick<Subject, "after">,
): Promise<ImportCycle[]> {
  const { after } = subject;
  const importing = files.filter(
    (file) =>
      ["javascript", "python"].includes(platformOf(file.path) ?? "") &&
      importsIn(file.path, file.text).some((each) => touches(file, "new", each)),
  );
  if (!after || importing.length === 0) return [];
  const resolve = resolverFor(new Set(await after.list()));
  const added = importing
    .flatMap((file) => {
      const before = new Set(
        loadedBy(file.oldPath ?? file.path, textOf(file, "old"), resolve).map(({ target }) => target),
      );
      return loadedBy(file.path, file.text, resolve)
        .filter(({ target, from }) => target !== file.path && !before.has(target) && touches(file, "new", from))
        .map(({ target, from }) => ({ path: file.path, line: from.line, target }));
    })
    .slice(0, MOST_IMPORTS);

  const edges = new Map<string, string[]>();
  let next = added.map(({ target }) => target);
  for (let depth = 1; depth < LONGEST_CHAIN; depth++) {
    const unread = [...new Set(next)].filter((path) => !edges.has(path)).slice(0, MOST_FILES - edges.size);
    if (unread.length === 0) break;
    const texts = await after.read(unread);
    for (const path of unread)
      edges.set(
        path,
        loadedBy(path, texts.get(path) ?? "", resolve).map(({ target }) => target),
      );
    next = unread.flatMap((path) => edges.get(path) ?? []);
  }

  const cycles = new Map<string, ImportCycle>();
  for (const { path, line, target } of added) {
    // A map is walked in the order of insertion, which makes this a breadth-first search.
    const chains = new Map([[target, [path, target]]]);
    for (const [at, chain] of chains) {
      for (const to of edges.get(at) ?? []) if (!chains.has(to)) chains.set(to, [...chain, to]);
    }
    const chain = chains.get(path);
    const members = chain?.slice(1).sort().join("\0") ?? "";
    if (chain && !cycles.has(members)) cycles.set(members, { path, line, chain });
  }
  return [...cycles.values()];
}
