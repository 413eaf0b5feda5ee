import type { Change, FileChange } from "../core/change.ts";
import type { FileEdit, Fixer, FixerReply, Misfit } from "../core/fixer.ts";
import type { Answer, Question } from "../core/question.ts";
import type { Review } from "../core/review.ts";
import type { Policy } from "../policy/policy.ts";

export interface CheckResult {
  readonly command: string;
  readonly passed: boolean;
  /** The end of what it printed, masked. */
  readonly output: string;
}

/** A review of everything from the base to one tree. */
export interface Stage {
  readonly tree: string;
  readonly review: Review;
  readonly change: Change;
}

/** What the fix loop needs of the world. A tree is named by an id that depends on its files alone. */
export interface Bench {
  readonly policy: Policy;
  readonly language: string;
  readonly start: Stage;
  readonly fixer: Fixer | null;
  /** How many fixers work at a time. */
  readonly parallel: number;
  /** Null without a model. */
  readonly ask: ((question: Question) => Promise<Answer>) | null;
  /** Masks free text. */
  mask(text: string): Promise<string>;
  /** Files as a fixer sees them. */
  read(tree: string, paths: readonly string[]): Promise<ReadonlyMap<string, string>>;
  /** Definitions and callers that bear on these changed files, as masked text. */
  related(paths: readonly string[]): Promise<string>;
  /** Runs a fixer on a copy of the tree. `about` are the files that it is asked to change. */
  edit(
    fixer: Fixer,
    tree: string,
    prompt: string,
    about: readonly string[],
  ): Promise<FixerReply & { readonly edits: readonly FileEdit[] }>;
  /** The tree with a patch, which may have been made on an earlier tree. */
  apply(tree: string, edits: readonly FileEdit[]): Promise<string | Misfit>;
  diff(from: string, to: string): Promise<readonly FileChange[]>;
  /** Runs each check once for a tree, however often it is asked. */
  check(tree: string): Promise<readonly CheckResult[]>;
  review(tree: string): Promise<Stage>;
  progress(message: string): void;
}
