import type { Masker } from "../checks/secrets/masker.ts";
import type { FileChange } from "../core/change.ts";
import type { Draft } from "../core/outcome.ts";
import type { Subject } from "../core/snapshot.ts";
import type { Guidelines } from "../policy/guidelines.ts";
import type { Effort } from "./effort.ts";

/** Everything that the model's part of a review works from. Its subject and files are masked. */
export interface Assignment {
  readonly subject: Subject;
  /** The files to read, riskiest first. */
  readonly files: readonly FileChange[];
  readonly masker: Masker;
  /** True for files whose code must not be shown as related code either. */
  readonly skip: (path: string) => boolean;
  readonly guidelines: Guidelines;
  /** What rules and linters have reported, which the model is not to repeat. */
  readonly known: readonly Draft[];
  readonly context: string | null;
  readonly language: string;
  readonly effort: Effort;
  readonly contextTokens: number;
  /** For the prompts of the first round. */
  readonly maxTokens: number;
  /** As YYYY-MM-DD. */
  readonly today: string;
}
