import { PlumblineError } from "../../core/error.ts";
import type { Snapshot } from "../../core/snapshot.ts";
import { recordsOf } from "./command.ts";
import { blobContent, diskContent, isRegular } from "./content.ts";
import type { Repository } from "./repository.ts";
import { grep } from "./search.ts";
import { once, restrict, textReader } from "./snapshots.ts";

interface TrackedFile {
  readonly mode: string;
  readonly id: string;
  /** A sparse checkout leaves some files out on purpose; others have been deleted. */
  readonly presence: "on disk" | "sparse" | "deleted";
}

interface Listing {
  readonly tracked: ReadonlyMap<string, TrackedFile>;
  /** Not tracked and not ignored. */
  readonly untracked: ReadonlySet<string>;
}

export interface WorkTree {
  readonly repository: Repository;
  readonly root: string;
  /** One `git ls-files`, run when first needed, serves the change and both snapshots. */
  listing(): Promise<Listing>;
  readonly index: Snapshot;
  readonly files: Snapshot;
}

const PRESENCE: Readonly<Record<string, TrackedFile["presence"]>> = { S: "sparse", R: "deleted" };

export function workTreeOf(repository: Repository): WorkTree {
  const { root, git, readObject } = repository;
  if (root === null) {
    throw new PlumblineError(
      `${repository.gitDir} has no working tree.`,
      "Run the command in a checkout, or name commits with --commit or with --base and --head.",
    );
  }
  const listing = once(() => list(repository));
  const index: Snapshot = {
    list: async () => [...(await listing()).tracked].filter(([, file]) => isRegular(file.mode)).map(([path]) => path),
    read: textReader(async (path) => {
      const file = (await listing()).tracked.get(path);
      return file && isRegular(file.mode) ? blobContent(readObject, file.id) : null;
    }),
    search: (words, extensions) => grep(git, "--cached", words, extensions),
  };
  const files: Snapshot = {
    list: once(async () => {
      const { tracked, untracked } = await listing();
      return [...(await index.list()).filter((path) => tracked.get(path)?.presence !== "deleted"), ...untracked].sort();
    }),
    read: textReader(async (path) => {
      const { tracked, untracked } = await listing();
      const file = tracked.get(path);
      if (!file && !untracked.has(path)) return null;
      const content = diskContent(root, path);
      const leftOut = file?.presence === "sparse" && isRegular(file.mode) && content.kind === "unreadable";
      return leftOut ? blobContent(readObject, file.id) : content;
    }),
    untracked: async () => (await listing()).untracked,
    search: (words, extensions) => grep(git, "--untracked", words, extensions),
  };
  return { repository, root, listing, index, files };
}

/** The working tree's files, with only those untracked ones that pass a test. */
export function withUntracked(tree: WorkTree, shows: (path: string) => boolean): Snapshot {
  return restrict(tree.files, async () => {
    const { untracked } = await tree.listing();
    return (path) => !untracked.has(path) || shows(path);
  });
}

/** The ignored files, under `paths` if any are given. */
export async function ignoredFiles({ repository }: WorkTree, paths: readonly string[] = []): Promise<string[]> {
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ...paths];
  return recordsOf(await repository.git.run(args)).map(withoutSlash);
}

/** A repository inside the working tree is listed as its folder. */
function withoutSlash(path: string): string {
  return path.replace(/\/$/, "");
}

async function list({ git }: Repository): Promise<Listing> {
  const tracked = new Map<string, TrackedFile>();
  const untracked = new Set<string>();
  const args = ["ls-files", "-z", "-t", "--stage", "--cached", "--deleted", "--others", "--exclude-standard"];
  for (const record of recordsOf(await git.run(args))) {
    if (record.startsWith("? ")) {
      untracked.add(withoutSlash(record.slice(2)));
      continue;
    }
    const tab = record.indexOf("\t");
    const [tag = "", mode = "", id = ""] = record.slice(0, tab).split(" ");
    tracked.set(record.slice(tab + 1), { mode, id, presence: PRESENCE[tag] ?? "on disk" });
  }
  return { tracked, untracked };
}
