import { existsSync } from "node:fs";
import { cp, mkdir, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { PlumblineError } from "../../core/error.ts";
import type { Environment, Host } from "../../core/host.ts";
import { recordsOf } from "./command.ts";
import { openRepository, type Repository } from "./repository.ts";

export interface TreeEntry {
  readonly mode: string;
  readonly id: string;
}

/**
 * Commits made on the way to a fix. They are stored in a scratch folder, so the repository's own objects, index and refs
 * stay as they are. All have one parent, author and time, so that equal files give equal ids.
 */
export interface Drafts {
  /** The repository, as it is with the drafts. */
  readonly repository: Repository;
  /** All of them, or those with these paths. */
  files(commit: string, paths?: readonly string[]): Promise<ReadonlyMap<string, TreeEntry>>;
  /** The draft that differs from `commit` in these files. Null removes one. */
  withFiles(commit: string, files: ReadonlyMap<string, Buffer | null>): Promise<string>;
  /** The working tree as it stands, with its untracked files but not its ignored ones. */
  ofWorkTree(): Promise<{ readonly tree: string; readonly untracked: ReadonlySet<string> }>;
}

const IDENTITY = { NAME: "Plumbline", EMAIL: "plumbline@noreply.invalid" };
const NO_SPLIT = { "core.splitIndex": "false", "core.untrackedCache": "false", "core.safecrlf": "false" };

/** Git's variables for author and committer, where `env` does not set them already. */
export function identity(env: Environment, more: Environment = {}): Environment {
  const pairs = ["AUTHOR", "COMMITTER"].flatMap((role) =>
    Object.entries({ ...IDENTITY, ...more }).map(([field, value]) => [
      `GIT_${role}_${field}`,
      env[`GIT_${role}_${field}`] || value,
    ]),
  );
  return Object.fromEntries(pairs);
}

export async function openDrafts(
  source: Repository,
  parent: string | null,
  scratch: string,
  host: Host,
): Promise<Drafts> {
  const top = source.root ?? source.gitDir;
  const gitPath = async (name: string): Promise<string> =>
    resolve(top, (await source.git.run(["rev-parse", "--git-path", name])).stdout.slice(0, -1));
  const objects = join(scratch, "objects");
  await mkdir(objects);
  const env = {
    GIT_DIR: source.gitDir,
    GIT_WORK_TREE: source.root ?? undefined,
    GIT_OBJECT_DIRECTORY: objects,
    // Quoted, because a colon in the path would otherwise end it.
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(await gitPath("objects")),
  };
  const repository = await openRepository(top, host, { env });
  const { git } = repository;
  const parentTree = parent && (await repository.readObject(`${parent}^{tree}`, 0))?.id;
  let indexes = 0;

  async function commitOf(
    fill: (options: Parameters<typeof git.run>[1], index: string) => Promise<unknown>,
  ): Promise<string> {
    const index = join(scratch, `index-${indexes++}`);
    const options = { env: { GIT_INDEX_FILE: index }, config: NO_SPLIT };
    await fill(options, index);
    const tree = (await git.run(["write-tree"], options)).stdout.trim();
    await rm(index, { force: true });
    if (parent && tree === parentTree) return parent;
    const args = ["commit-tree", "--no-gpg-sign", "-m", "Draft", ...(parent ? ["-p", parent] : []), tree];
    return (await git.run(args, { env: identity({}, { DATE: "1000000000 +0000" }) })).stdout.trim();
  }

  async function entries(commit: string, paths: readonly string[] = []): Promise<Map<string, TreeEntry>> {
    const records = recordsOf(await git.run(["ls-tree", "-r", "-z", "--full-tree", commit, "--", ...paths]));
    return new Map(
      records.map((record) => {
        const tab = record.indexOf("\t");
        const [mode = "", , id = ""] = record.slice(0, tab).split(" ");
        return [record.slice(tab + 1), { mode, id }];
      }),
    );
  }

  return {
    repository,
    files: entries,
    withFiles: (commit, files) =>
      commitOf(async (options) => {
        await git.run(["read-tree", commit], options);
        const [earlier, records] = [await entries(commit, [...files.keys()]), [] as string[]];
        for (const [path, input] of files) {
          const id =
            input && (await git.run(["hash-object", "-w", "--stdin", "--no-filters"], { input })).stdout.trim();
          const mode = id ? (earlier.get(path)?.mode ?? "100644") : "0";
          records.push(`${mode} ${id ?? "0".repeat(commit.length)}\t${path}\0`);
        }
        await git.run(["update-index", "-z", "--index-info"], { ...options, input: records.join("") });
      }),
    async ofWorkTree() {
      // A repository inside the working tree is listed as a folder.
      const untracked = recordsOf(await git.run(["ls-files", "-z", "--others", "--exclude-standard"])).filter(
        (path) => !path.endsWith("/"),
      );
      const tree = await commitOf(async (options, index) => {
        if ((await source.git.run(["ls-files", "--unmerged"])).stdout !== "") {
          throw new PlumblineError(
            "The working tree has unresolved conflicts.",
            "Resolve them, or abort the merge, and run fix again.",
          );
        }
        const own = await gitPath("index");
        // Git tells a file that changed in the index's own second by the index's time.
        if (existsSync(own)) await cp(own, index, { preserveTimestamps: true });
        await git.run(["add", "--update"], options);
        const input = untracked.map((path) => `${path}\0`).join("");
        await git.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { ...options, input });
      });
      return { tree, untracked: new Set(untracked) };
    },
  };
}
