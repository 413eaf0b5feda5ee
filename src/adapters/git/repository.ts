import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { PlumblineError } from "../../core/error.ts";
import type { Environment, Host } from "../../core/host.ts";
import { createGit, type Git, type GitOptions, gitFailure, LOCATION_VARIABLES } from "./command.ts";
import { objectReader, type ReadObject } from "./objects.ts";

export interface Repository {
  /** The working tree's real path. Null for a bare repository. */
  readonly root: string | null;
  readonly gitDir: string;
  /** The id of the tree with no files, which stands for the commit before the first. */
  readonly emptyTree: string;
  /** Runs at the root. */
  readonly git: Git;
  readonly readObject: ReadObject;
}

const EMPTY_TREE_SHA1 = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const EMPTY_TREE_SHA256 = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321";
const QUESTIONS = ["rev-parse", "--show-object-format", "--is-inside-work-tree", "--absolute-git-dir", "--show-cdup"];

/** The working tree or bare repository that holds `dir`. `options` apply to every command run in it. */
export async function openRepository(dir: string, host: Host, options: GitOptions = {}): Promise<Repository> {
  const repository = await findRepository(dir, host, options);
  if (repository) return repository;
  throw new PlumblineError(
    `${dir} is not in a git repository.`,
    "Run the command inside a repository, or review files by path or a patch with --diff.",
  );
}

/** Null outside a repository. Any other failure, such as one that git does not trust, is an error. */
export async function findRepository(dir: string, host: Host, options: GitOptions = {}): Promise<Repository | null> {
  const inherited = dir === host.cwd ? inheritedLocation(host) : {};
  const found = await locate(dir, host, { ...options, env: { ...inherited, ...options.env } });
  if (!found || !inherited.GIT_DIR || inherited.GIT_WORK_TREE) return found;
  // A hook in a linked worktree gets GIT_DIR alone, which makes git take any folder that the hook enters for the root.
  const discovered = await locate(dir, host, { ...options, env: { ...inherited, GIT_DIR: undefined, ...options.env } });
  return discovered?.gitDir === found.gitDir ? discovered : found;
}

/** Git takes the first two from the current folder, and the others from the root, where commands will run. */
function inheritedLocation({ cwd, env }: Host): Environment {
  return {
    ...Object.fromEntries(LOCATION_VARIABLES.map((name) => [name, env[name]])),
    GIT_DIR: env.GIT_DIR ? resolve(cwd, env.GIT_DIR) : undefined,
    GIT_WORK_TREE: env.GIT_WORK_TREE ? resolve(cwd, env.GIT_WORK_TREE) : undefined,
  };
}

async function locate(dir: string, host: Host, options: GitOptions): Promise<Repository | null> {
  const { code, stdout, stderr } = await createGit(dir, host, options).run(QUESTIONS, { allow: [128] });
  if (code !== 0 && stderr.includes("not a git repository (or any")) return null;
  const [format, inWorkTree, gitDir, up = ""] = stdout.split("\n");
  if (code !== 0 || !gitDir) throw gitFailure(QUESTIONS, stderr);
  const root = inWorkTree === "true" || up ? resolve(realpathSync.native(dir), up) : null;
  const git = createGit(root ?? gitDir, host, options);
  const emptyTree = format === "sha256" ? EMPTY_TREE_SHA256 : EMPTY_TREE_SHA1;
  return { root, gitDir, emptyTree, git, readObject: objectReader(git) };
}
