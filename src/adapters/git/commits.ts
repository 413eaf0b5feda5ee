import type { Change, FileChange } from "../../core/change.ts";
import type { Subject } from "../../core/snapshot.ts";
import { markFiles } from "./attributes.ts";
import { changedFiles } from "./changed-files.ts";
import { messagesOf } from "./messages.ts";
import { runDiff } from "./raw-diff.ts";
import type { Repository } from "./repository.ts";
import { mergeBase } from "./revisions.ts";
import { commitSnapshot } from "./snapshots.ts";

/** Where a review's rules come from. */
export type Trust = Pick<Subject, "policySource" | "guarded">;

export function trustCommit(repository: Repository, commit: string | null): Trust {
  return { policySource: commitSnapshot(repository, commit), guarded: true };
}

/** Completes a subject: sorts its files, and marks them from the trusted side. */
export async function subjectOf(
  { files, ...facts }: Partial<Change> & { readonly files: readonly FileChange[] },
  surroundings: Omit<Subject, "change">,
): Promise<Subject> {
  const sorted = files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const marked = await markFiles(sorted, surroundings.policySource, surroundings.guarded);
  const blank = { base: null, head: null, pullRequest: null, intent: null, commits: [], earlierCommits: [] };
  return { ...surroundings, change: { ...blank, ...facts, files: marked } };
}

/** The change from exactly `base` (null: from nothing) to `head`. Both are commit ids. */
export async function subjectBetween(
  repository: Repository,
  base: string | null,
  head: string,
  trust: Trust = trustCommit(repository, base),
): Promise<Subject> {
  const comparison = ["diff-tree", base ?? repository.emptyTree, head];
  const [files, messages] = await Promise.all([
    runDiff(repository.git, comparison).then((entries) => changedFiles(repository, comparison, entries)),
    messagesOf(repository, base, head),
  ]);
  return subjectOf({ base, head, files, ...messages }, { ...sidesOf(repository, base, head), ...trust });
}

/** What `head` would bring to `baseTip`, as a pull request shows it: from their merge base, under the tip's rules. */
export async function rangeSubject(
  repository: Repository,
  baseTip: string,
  head: string,
  trust: Trust = trustCommit(repository, baseTip),
): Promise<Subject> {
  return subjectBetween(repository, await mergeBase(repository, baseTip, head), head, trust);
}

export function sidesOf(
  repository: Repository,
  base: string | null,
  head: string,
): Pick<Subject, "root" | "before" | "after"> {
  return { root: repository.root, before: commitSnapshot(repository, base), after: commitSnapshot(repository, head) };
}
