import type { Change } from "./change.ts";

export interface SearchHit {
  readonly path: string;
  readonly line: number;
  readonly text: string;
}

/**
 * A repository's files at one commit, in the index or in the working tree. Paths are relative to the root.
 * It never follows a link, leaves the repository, or reads an ignored file.
 */
export interface Snapshot {
  list(): Promise<readonly string[]>;
  /** Only the files at the root, where that is quicker than `list`. */
  listRoot?(): Promise<readonly string[]>;
  /** Of a working tree: the listed files that git does not track. */
  untracked?(): Promise<ReadonlySet<string>>;
  /** Text as in `FileChange.text`. Missing, binary, linked and oversized files are left out of the result. */
  read(paths: readonly string[]): Promise<ReadonlyMap<string, string>>;
  /** The lines that hold any of the whole words, in one pass. `extensions` (no dot) narrows the files. */
  search(words: readonly string[], extensions?: readonly string[]): Promise<readonly SearchHit[]>;
}

/** A change with the code around it. The snapshots are null for a diff outside a repository. */
export interface Subject {
  readonly change: Change;
  /** The working tree's root, if there is one. */
  readonly root: string | null;
  readonly before: Snapshot | null;
  readonly after: Snapshot | null;
  /** Where rules, guidelines and settings are read. */
  readonly policySource: Snapshot | null;
  /**
   * True when `policySource` is the tip of the base, because the change may be someone else's. Such a change cannot
   * weaken its own review, and none of its code or configuration runs unless the operator allows it.
   */
  readonly guarded: boolean;
}
