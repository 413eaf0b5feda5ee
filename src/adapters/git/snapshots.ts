import { posix } from "node:path";
import type { Snapshot } from "../../core/snapshot.ts";
import { recordsOf } from "./command.ts";
import { blobContent, type Content, isRegular } from "./content.ts";
import { requireObject } from "./objects.ts";
import type { Repository } from "./repository.ts";
import { grep, searchTexts } from "./search.ts";

type Folder = ReadonlyMap<string, { readonly mode: string; readonly id: string }>;

export function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

/** A `Snapshot.read` that keeps the text files of those that `load` finds. */
export function textReader(load: (path: string) => Promise<Content | null>): Snapshot["read"] {
  return async (paths) => {
    const contents = await Promise.all(paths.map(async (path) => [path, await load(path)] as const));
    return new Map(contents.flatMap(([path, content]) => (content?.kind === "text" ? [[path, content.text]] : [])));
  };
}

/** The files of a commit, by its id; null gives no files. A read walks only the trees on its path, in no new process. */
export function commitSnapshot(repository: Repository, commit: string | null): Snapshot {
  const { git, readObject, emptyTree } = repository;
  const top = commit ?? emptyTree;
  const folders = new Map<string, Promise<Folder>>();
  const readFolder = async (path: string): Promise<Folder> => {
    const entry = path === "." ? { mode: "40000", id: `${top}^{tree}` } : await entryAt(path);
    if (entry?.mode !== "40000") return new Map();
    return parseTree((await requireObject(readObject, entry.id)).bytes ?? Buffer.of(), emptyTree.length / 2);
  };
  const folderAt = (path: string): Promise<Folder> => folders.getOrInsertComputed(path, readFolder);
  const entryAt = async (path: string): Promise<ReturnType<Folder["get"]>> =>
    (await folderAt(posix.dirname(path))).get(posix.basename(path));
  return {
    list: once(async () =>
      recordsOf(await git.run(["ls-tree", "-r", "-z", "--full-tree", top]))
        .filter(isRegular)
        .map((record) => record.slice(record.indexOf("\t") + 1)),
    ),
    listRoot: async () => [...(await folderAt("."))].filter(([, { mode }]) => isRegular(mode)).map(([name]) => name),
    read: textReader(async (path) => {
      const entry = posix.isAbsolute(path) ? undefined : await entryAt(path);
      return entry && isRegular(entry.mode) ? blobContent(readObject, entry.id) : null;
    }),
    search: (words, extensions) => grep(git, top, words, extensions),
  };
}

/** Each entry is a mode, a space, a name, NUL and a binary id. */
function parseTree(bytes: Buffer, idLength: number): Folder {
  const entries = new Map<string, { mode: string; id: string }>();
  for (let at = 0; at < bytes.length; ) {
    const space = bytes.indexOf(0x20, at);
    const nul = bytes.indexOf(0, space);
    if (space < 0 || nul < 0) break;
    const id = bytes.toString("hex", nul + 1, nul + 1 + idLength);
    entries.set(bytes.toString("utf8", space + 1, nul), { mode: bytes.toString("latin1", at, space), id });
    at = nul + 1 + idLength;
  }
  return entries;
}

/** `base` with some files replaced. A null text takes the file away. */
export function overlay(base: Snapshot, files: ReadonlyMap<string, string | null>): Snapshot {
  const texts = new Map([...files].flatMap(([path, text]) => (text === null ? [] : [[path, text] as const])));
  const rest = restrict(base, async () => (path) => !files.has(path));
  return {
    list: async () => [...(await rest.list()), ...texts.keys()].sort(),
    read: async (paths) => {
      const wanted = new Set(paths);
      return new Map([...(await rest.read(paths)), ...[...texts].filter(([path]) => wanted.has(path))]);
    },
    search: async (words, extensions) => [
      ...(await rest.search(words, extensions)),
      ...searchTexts(texts, words, extensions),
    ],
  };
}

/** Only the files of `base` that pass a test. */
export function restrict(base: Snapshot, test: () => Promise<(path: string) => boolean>): Snapshot {
  return {
    list: async () => (await base.list()).filter(await test()),
    read: async (paths) => base.read(paths.filter(await test())),
    search: async (words, extensions) => {
      const shows = await test();
      return (await base.search(words, extensions)).filter((hit) => shows(hit.path));
    },
  };
}
