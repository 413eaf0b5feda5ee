import type { FileChange } from "../../core/change.ts";
import { textOf } from "../../core/lines.ts";
import type { Snapshot, Subject } from "../../core/snapshot.ts";
import { defaultTip } from "./bases.ts";
import { changedFiles, loadWithinLimit } from "./changed-files.ts";
import { subjectOf, type Trust } from "./commits.ts";
import { diskContent } from "./content.ts";
import { addedFile, editsBetween } from "./edits.ts";
import { checkFileCount } from "./limits.ts";
import { messagesOf } from "./messages.ts";
import { runDiff } from "./raw-diff.ts";
import { firstCommit, mergeBase } from "./revisions.ts";
import { commitSnapshot } from "./snapshots.ts";
import { ignoredFiles, type WorkTree } from "./work-tree.ts";

/** A working tree, with what a review of it may see and must obey. */
export interface Checkout {
  readonly tree: WorkTree;
  /** The files that may serve as a model's context. */
  readonly visible: Snapshot;
  readonly trust: Trust;
}

const STATUS = ["status", "--porcelain", "--untracked-files=no", "--no-renames", "--ignore-submodules=dirty"];

export async function stagedSubject({ tree, trust }: Checkout): Promise<Subject> {
  const { repository, root } = tree;
  const base = await firstCommit(repository, ["HEAD"]);
  const [files, messages] = await Promise.all([
    filesAgainst(tree, base, ["--cached", "--ita-invisible-in-index"]),
    messagesOf(repository, base, null),
    trust.guarded || tree.listing(),
  ]);
  const before = commitSnapshot(repository, base);
  return subjectOf({ base, files, ...messages }, { root, before, after: tree.index, ...trust });
}

/** Everything since the branch left `baseTip` (by default, the default branch), committed or not. */
export async function branchSubject(
  { tree, visible, trust }: Checkout,
  baseTip: string | null,
  includeIgnored: boolean,
): Promise<Subject> {
  const { repository, root } = tree;
  const [{ base, head, tracked, messages }, untracked, status] = await Promise.all([
    trackedWork(tree, baseTip),
    untrackedFiles(tree, includeIgnored),
    repository.git.run(STATUS),
  ]);
  const files = joinUntracked(tracked, untracked);
  checkFileCount(files.length);
  const committed = status.bytes.length === 0 && untracked.length === 0;
  return subjectOf(
    { base, head: committed ? head : null, files, ...messages },
    { root, before: commitSnapshot(repository, base), after: visible, ...trust },
  );
}

interface TrackedWork {
  readonly base: string | null;
  readonly head: string | null;
  readonly tracked: readonly FileChange[];
  readonly messages: Awaited<ReturnType<typeof messagesOf>>;
}

async function trackedWork(tree: WorkTree, baseTip: string | null): Promise<TrackedWork> {
  const { repository } = tree;
  const [head, merging] = await Promise.all([
    firstCommit(repository, ["HEAD"]),
    firstCommit(repository, ["MERGE_HEAD"]),
  ]);
  // During a merge of the base into the branch, the working tree holds other people's work too.
  const heads = [head ?? [], merging ?? []].flat();
  const base = head && (await mergeBase(repository, baseTip ?? (await defaultTip(repository)), ...heads));
  const [tracked, messages] = await Promise.all([filesAgainst(tree, base, []), messagesOf(repository, base, head)]);
  return { base, head, tracked, messages };
}

async function filesAgainst(
  { repository }: WorkTree,
  base: string | null,
  flags: readonly string[],
): Promise<FileChange[]> {
  const comparison = ["diff-index", ...flags, base ?? repository.emptyTree];
  return changedFiles(repository, comparison, await runDiff(repository.git, comparison));
}

async function untrackedFiles(tree: WorkTree, includeIgnored: boolean): Promise<FileChange[]> {
  const [{ untracked }, ignored] = await Promise.all([tree.listing(), includeIgnored ? ignoredFiles(tree) : []]);
  return wholeFiles(tree.root, [...untracked, ...ignored], () => true);
}

/** Files from disk, as if added. */
export async function wholeFiles(
  root: string,
  paths: readonly string[],
  isUntracked: (path: string) => boolean,
): Promise<FileChange[]> {
  checkFileCount(paths.length);
  const loaded = await loadWithinLimit(paths, (path) => ({ path, content: diskContent(root, path) }));
  return loaded.map(({ path, content }) => addedFile(path, content, isUntracked(path)));
}

/** After `git rm --cached` a path is both removed and untracked. It gets one entry, against its old content. */
function joinUntracked(tracked: readonly FileChange[], untracked: readonly FileChange[]): FileChange[] {
  const files = new Map(tracked.map((file) => [file.path, file]));
  for (const file of untracked) {
    const removed = files.get(file.path);
    const edits = removed && file.kind === "text" ? editsBetween(textOf(removed, "old"), file.text) : file.edits;
    files.set(file.path, removed ? { ...file, status: "modified", edits } : file);
  }
  return [...files.values()];
}
