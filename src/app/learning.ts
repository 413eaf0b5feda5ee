import { subjectBetween } from "../adapters/git/commits.ts";
import { ChangeTooLarge } from "../adapters/git/limits.ts";
import { commitSnapshot } from "../adapters/git/snapshots.ts";
import { createMasker } from "../checks/secrets/masker.ts";
import type { FileChange } from "../core/change.ts";
import type { Host } from "../core/host.ts";
import type { OpenedPullRequest } from "./pull-request.ts";

/** A repository's past, as far as the forge still has it. Code is masked. */
export interface Archive {
  textAt(commit: string, path: string): Promise<string | null>;
  /** What became of a file between a commit and the pull request's head. */
  changeSince(commit: string, path: string): Promise<FileChange | null>;
  /** A file of the base with its BOM and line ends, and not masked, as a patch needs it. */
  baseFile(path: string): Promise<string | null>;
}

function memoised<Value>(load: (key: string) => Promise<Value>): (key: string) => Promise<Value> {
  const known = new Map<string, Promise<Value>>();
  return (key) => known.getOrInsertComputed(key, load);
}

export function archiveOf(opened: OpenedPullRequest, host: Host): Archive {
  const { repository, pullRequest, subject, baseTip, fetchCommit } = opened;
  const masker = createMasker(subject.change, host.env);
  const reachable = memoised(fetchCommit);
  const changes = memoised(async (commit) => {
    try {
      return (await subjectBetween(repository, commit, pullRequest.head.sha)).change.files;
    } catch (error) {
      if (error instanceof ChangeTooLarge) return [];
      throw error;
    }
  });
  return {
    async textAt(commit, path) {
      if (!(await reachable(commit))) return null;
      return (await masker.snapshot(commitSnapshot(repository, commit)).read([path])).get(path) ?? null;
    },
    async changeSince(commit, path) {
      if (!(await reachable(commit))) return null;
      const file = (await changes(commit)).find((each) => (each.oldPath ?? each.path) === path);
      return file ? masker.file(file) : null;
    },
    baseFile: async (path) => (await repository.readObject(`${baseTip}:${path}`))?.bytes?.toString() ?? null,
  };
}
