import type { PullRequestRef } from "./review.ts";

export type Side = "new" | "old";

/** 1-based and inclusive. */
export interface LineRange {
  readonly line: number;
  readonly endLine: number;
}

/**
 * One run of removed and added lines, with no context. Each start is the 1-based number of the run's first line on that
 * side or, where that side is empty, of the line that follows.
 */
export interface Edit {
  readonly oldStart: number;
  readonly newStart: number;
  readonly removed: readonly string[];
  readonly added: readonly string[];
}

export interface FileChange {
  /** Relative to the repository's root, with forward slashes. A removed file keeps its old path. */
  readonly path: string;
  /** Set for a rename. */
  readonly oldPath: string | null;
  readonly status: "added" | "modified" | "removed" | "renamed";
  /** Only a `text` file has text and edits. */
  readonly kind: "text" | "binary" | "symlink" | "submodule" | "repository" | "oversized" | "unreadable";
  /** What the kind or an entry without edits leaves unsaid: a size, a submodule's commits, a new mode. */
  readonly note: string | null;
  readonly untracked: boolean;
  /** From the `linguist-` attributes of the trusted side. */
  readonly marked: "generated" | "vendored" | null;
  /** The new file, with no BOM and no CR before LF. Empty once removed. */
  readonly text: string;
  /** For a diff whose files are not at hand: the ranges of `text` that it shows. The other lines are blank. */
  readonly known: readonly LineRange[] | null;
  /** In file order. */
  readonly edits: readonly Edit[];
}

/** What the author says that the change is for. Untrusted text. */
export interface Intent {
  readonly title: string;
  readonly description: string;
  readonly linkedIssue: string | null;
}

export interface Change {
  /** The commit that the diff starts from (the merge base), if there is one. */
  readonly base: string | null;
  /** Null when the change includes work that is not committed. */
  readonly head: string | null;
  readonly pullRequest: PullRequestRef | null;
  readonly intent: Intent | null;
  /** The change's own commit messages, oldest first. */
  readonly commits: readonly string[];
  /** The messages of the three commits before the change. */
  readonly earlierCommits: readonly string[];
  /** One entry for each path, sorted by path. */
  readonly files: readonly FileChange[];
}
