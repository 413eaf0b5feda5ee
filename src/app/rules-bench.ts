import { contentOf } from "../adapters/git/content.ts";
import { addedFile, editsBetween } from "../adapters/git/edits.ts";
import { folderSubject } from "../adapters/git/paths.ts";
import { findRepository, type Repository } from "../adapters/git/repository.ts";
import { resolveCommit } from "../adapters/git/revisions.ts";
import { commitSnapshot } from "../adapters/git/snapshots.ts";
import { withUntracked, workTreeOf } from "../adapters/git/work-tree.ts";
import type { Bench } from "../calibrate/trial.ts";
import type { FileChange } from "../core/change.ts";
import type { Host } from "../core/host.ts";
import type { Snapshot } from "../core/snapshot.ts";
import type { Policy } from "../policy/policy.ts";
import { isSourceCode } from "../review/selection.ts";
import { loadPolicy } from "./policy.ts";
import { urlReader } from "./read-url.ts";

/** Where a rule's author works. */
export interface Home {
  readonly repository: Repository | null;
  readonly root: string | null;
  /** The repository's files that a model may see. Null outside one. */
  readonly files: Snapshot | null;
  readonly policy: Policy;
}

/** The change between two texts of a file, each taken as a file's content would be. */
export function compareTexts(path: string, before: string | null, after: string | null): FileChange {
  const file = addedFile(path, contentOf(Buffer.from(after ?? "")));
  if (before === null) return file;
  const edits = editsBetween(contentOf(Buffer.from(before)).text, file.text);
  return { ...file, status: after === null ? "removed" : "modified", edits };
}

export function benchOf(policy: Policy, model: Bench["model"], host: Host): Bench {
  return { policy, model, env: host.env, readUrl: urlReader(host), compare: compareTexts };
}

async function sourcesOf(
  repository: Repository | null,
  cwd: string,
): Promise<Pick<Home, "root" | "files"> & { policySource: Snapshot | null }> {
  if (!repository) return { ...(await folderSubject(cwd, [], false)), files: null };
  if (repository.root === null) {
    const files = commitSnapshot(repository, await resolveCommit(repository, "HEAD"));
    return { root: null, files, policySource: files };
  }
  const tree = workTreeOf(repository);
  return { root: tree.root, files: withUntracked(tree, isSourceCode), policySource: tree.files };
}

/** The rules as they stand in the working tree, even in a pull request's CI: it is the proposed rules that are tried. */
export async function openHome(options: { readonly rules?: string }, host: Host): Promise<Home> {
  const repository = await findRepository(host.cwd, host);
  const sources = await sourcesOf(repository, host.cwd);
  return { repository, root: sources.root, files: sources.files, policy: await loadPolicy(sources, options, host) };
}
