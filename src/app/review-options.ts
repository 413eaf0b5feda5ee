import type { Priority } from "../core/priority.ts";
import type { Effort } from "../review/effort.ts";
import type { ModelOptions } from "./model.ts";
import type { LocalTarget } from "./subject.ts";

/** `pullRequest` is a number or a URL, or true for the one that this CI job runs for. */
export type Target = LocalTarget | { readonly kind: "pull-request"; readonly pullRequest: string | true };

/** How a change is reviewed. These are the operator's choices; a repository's own are in its rules file. */
export interface ReviewOptions extends ModelOptions {
  /** A rules file to use in place of the repository's. */
  readonly rules?: string;
  /** Findings of this priority or higher block, whatever their source. */
  readonly failOn?: Priority;
  /** Report everything, and block nothing. */
  readonly dryRun?: boolean;
  readonly effort?: Effort;
  /** The most files that the model reads. */
  readonly maxFiles?: number;
  /** Text on what the change is for. */
  readonly context?: string;
  /** A language tag for the findings, in place of `settings.language`. */
  readonly language?: string;
  /** Paths of SARIF, Checkstyle or rdjson reports to take in. */
  readonly lintReports?: readonly string[];
  /** Run the configured linters even on commits and pull requests, whose linter configuration is code. */
  readonly allowLinters?: boolean;
  /** `bubblewrap`, `none`, or a command that runs the words that follow it. */
  readonly sandbox?: string;
  /** Other folders that bubblewrap shows. */
  readonly sandboxRead?: readonly string[];
}

export const DEFAULT_MAX_FILES = 300;
