import type { ForgeKind } from "../../core/forge.ts";
import type { Finding, Review } from "../../core/review.ts";

// Both databases hold the same types: a time is milliseconds since 1970, a flag is 0 or 1, and JSON is text.

/** Names a pull request among all that the service knows. `repository` is in lower case. */
export interface Pull {
  readonly forge: ForgeKind;
  readonly repository: string;
  readonly number: number;
}

export interface ReviewRow extends Pull {
  readonly id: string;
  readonly url: string;
  readonly title: string;
  readonly head: string;
  readonly status: Review["status"];
  readonly verdict: Review["verdict"];
  /** A `Review`. */
  readonly report: string;
  /** A list of the fix runs that started from this review, each a `FixReport` without its `review`. */
  readonly fix_rounds: string;
  readonly prompt_tokens: number;
  readonly reply_tokens: number;
  /** From the start of the run until the review was posted. */
  readonly latency_ms: number;
  readonly created_at: number;
}

/** `ignored` was still open at the merge, and `abandoned` when its pull request was closed without one. */
export type FindingOutcome = "open" | "fixed" | "dismissed" | "ignored" | "abandoned";

export interface FindingRow extends Pull, Pick<Finding, "source" | "rule" | "priority" | "category" | "path" | "line"> {
  readonly id: string;
  /** The latest review that reported it, which may have been cleared away. */
  readonly review_id: string;
  readonly title: string;
  readonly quote: string | null;
  readonly side: Finding["side"];
  /** The commit that `path` and `line` hold at. */
  readonly head: string;
  /** Its dismissal, its thread or else its pull request. */
  readonly url: string;
  readonly shadow: 0 | 1;
  readonly outcome: FindingOutcome;
  /** Why it was dismissed. */
  readonly reason: string | null;
  readonly dismissed_by: string | null;
  /** A person's mark on the dashboard. */
  readonly label: "right" | "wrong" | null;
  readonly thumbs_up: number;
  readonly thumbs_down: number;
  readonly created_at: number;
  readonly updated_at: number;
}

/** A proposed edit of a repository's rule files. `outdated`: the files have changed so that it no longer fits. */
export interface ProposalRow extends Omit<Pull, "number"> {
  readonly id: string;
  readonly state: "open" | "rejected" | "applied" | "outdated";
  /** The branch and the commit that `patch` was made against. */
  readonly branch: string;
  readonly base: string;
  readonly patch: string;
  /** A `Draft`. */
  readonly draft: string;
  readonly created_at: number;
  readonly updated_at: number;
}

export interface TokenUseRow extends Omit<Pull, "number"> {
  /** `YYYY-MM-DD` in UTC. */
  readonly day: string;
  readonly tokens: number;
}

/** What has been done for a pull request. A run compares it with the forge, and does what is missing. */
export interface PullRow extends Pull {
  readonly open: 0 | 1;
  /** A digest of the pull request as the last sweep that queued it saw it. */
  readonly swept: string | null;
  /** The head and base branch of the latest posted review. */
  readonly reviewed: string | null;
  /** When that review is to be finished, if it is partial, and how many runs it has taken. */
  readonly finish_at: number | null;
  readonly partial_runs: number;
  /** The head and base branch that a fix was last tried on. */
  readonly fixed: string | null;
  /** A digest of the dismissals that the posted verdict counts. */
  readonly dismissals: string | null;
  /** A list of the ids of the comments whose commands have been dealt with. */
  readonly commands: string;
  /** When its reactions were last read. */
  readonly polled_at?: number | null;
  /** When a comment was sent that the forge has not answered. */
  readonly writing_at?: number | null;
  readonly created_at: number;
  readonly updated_at: number;
}

/** SQLite's queue. On PostgreSQL, pg-boss has its own tables. */
export interface JobRow extends Pull {
  readonly id: string;
  readonly state: "waiting" | "running" | "failed";
  readonly head: string | null;
  readonly failures: number;
  readonly error: string | null;
  readonly run_at: number;
}

export interface Tables {
  reviews: ReviewRow;
  findings: FindingRow;
  proposals: ProposalRow;
  token_use: TokenUseRow;
  pulls: PullRow;
  jobs: JobRow;
  /** Webhook deliveries that have been taken. */
  deliveries: { readonly id: string; readonly created_at: number };
  /** When something was first or last done, such as a sweep. */
  marks: { readonly name: string; readonly at: number };
}

export const PULL_COLUMNS = ["forge", "repository", "number"] as const;

/** Only the fields that name it, as `eb.and()` and a row's values need them. */
export function pullOf({ forge, repository, number }: Pull): Pull {
  return { forge, repository: repository.toLowerCase(), number };
}

export function pullName({ forge, repository, number }: Pull): string {
  return `${forge}:${repository}#${number}`;
}
