import type { FileChange, LineRange, Side } from "./change.ts";
import { PlumblineError } from "./error.ts";
import type { PullRequestRef } from "./review.ts";

export type ForgeKind = PullRequestRef["forge"];
export type PullRequestId = Pick<PullRequestRef, "repository" | "number">;

export interface Account {
  /** Spelt alike wherever one forge gives it, webhooks included: a GitHub App is always `name[bot]`. */
  readonly login: string;
  /** As far as the forge says. Gitea marks only its Actions user. */
  readonly bot: boolean;
}

interface Branch {
  readonly name: string;
  readonly sha: string;
}

export interface PullRequest {
  readonly ref: PullRequestRef;
  readonly title: string;
  readonly description: string;
  readonly author: Account;
  readonly draft: boolean;
  readonly state: "open" | "closed" | "merged";
  readonly labels: readonly string[];
  /** The SHA is where the forge last saw the base, which may be behind its tip. A GitLab listing leaves it empty. */
  readonly base: Branch;
  readonly head: Branch;
  /** The ref of the base repository that follows the head, also for a fork. */
  readonly gitRef: string;
  /** The head branch is in another repository, or in one that is gone. */
  readonly fork: boolean;
  /** ISO 8601 in UTC, as are all times here. */
  readonly updatedAt: string;
}

export interface Comment {
  readonly id: string;
  readonly author: Account;
  readonly body: string;
  readonly url: string;
  readonly createdAt: string;
}

export interface Reaction {
  readonly login: string;
  readonly vote: "up" | "down";
}

/** On Gitea, all comments on one line of one commit are one thread, even two of the same review. */
export interface Thread {
  readonly id: string;
  /** Null for a GitLab thread about the whole merge request. */
  readonly path: string | null;
  readonly side: Side;
  /** The last line commented on, numbered as in the diff up to `commit`. Null for a whole file. */
  readonly line: number | null;
  /** The head at which `path` and `line` hold. A force-push may have made it unreachable. */
  readonly commit: string | null;
  readonly resolved: boolean;
  readonly resolvedBy: Account | null;
  /** Oldest first. */
  readonly comments: readonly [Comment, ...Comment[]];
  /** On the first comment. Empty unless asked for. */
  readonly reactions: readonly Reaction[];
}

/** Shown under `endLine`. The range lies inside one hunk of the diff, with its three lines of context. */
export interface InlineComment extends LineRange {
  readonly file: Pick<FileChange, "path" | "oldPath" | "status" | "edits">;
  readonly side: Side;
  readonly body: string;
}

export interface InlineReview {
  /** The head that the anchors are numbered in. */
  readonly commit: string;
  /** Not empty. GitLab has nowhere to show it. */
  readonly body: string;
  readonly comments: readonly InlineComment[];
}

export interface CommitStatus {
  readonly name: string;
  readonly state: "pending" | "success" | "failure" | "error";
  /** Cut to the forge's limit. */
  readonly description: string;
  readonly url: string | null;
}

/** How git reaches a repository. The header is passed to each command, and is never stored or put in the URL. */
export interface GitAccess {
  readonly url: string;
  readonly authorization: string | null;
}

export interface Capabilities {
  /** In the URL of a file's page, what stands between the repository and the commit. */
  readonly filePages: string;
  /** A comment can cover several lines. Otherwise only `endLine` is used. */
  readonly ranges: boolean;
  /** The fence of a one-click suggestion: `suggestion` (range), or `suggestion:-N+0` with N lines above (offset). */
  readonly suggestions: "range" | "offset" | "none";
  readonly resolve: boolean;
  /** In characters. */
  readonly maxBody: number;
}

/**
 * One account on one server. Lists are complete, reads are retried, and short rate limits are waited out.
 * A write is sent again only when the forge has said that it did not take it. Failures are `ForgeError`s.
 */
export interface Forge {
  readonly kind: ForgeKind;
  /** Where its pages are, with any subpath and no final slash. */
  readonly url: string;
  capabilities(): Promise<Capabilities>;
  self(): Promise<Account>;
  /** Why the token is known to be unable to post there, or null. Writes nothing, so a write may still be refused. */
  postingObstacle(repository: string): Promise<string | null>;
  /** Whether someone has write access. */
  canWrite(repository: string, login: string): Promise<boolean>;
  /** Those that the account is a member of, or that the App is installed on, without archived ones. */
  repositories(): Promise<readonly string[]>;
  gitAccess(repository: string): Promise<GitAccess>;
  isProtected(repository: string, branch: string): Promise<boolean>;
  issue(repository: string, number: number): Promise<{ readonly title: string; readonly body: string }>;

  pullRequest(id: PullRequestId): Promise<PullRequest>;
  openPullRequests(repository: string): Promise<readonly PullRequest[]>;

  /** Comments on the pull request as a whole, oldest first. */
  comments(id: PullRequestId): Promise<readonly Comment[]>;
  comment(id: PullRequestId, body: string): Promise<Comment>;
  editComment(id: PullRequestId, commentId: string, body: string): Promise<void>;

  /** Oldest first. Reactions cost a request for each thread, except on GitHub. */
  threads(id: PullRequestId, options?: { readonly reactions?: boolean }): Promise<readonly Thread[]>;
  /**
   * Never approves or requests changes. On `bad-anchor` GitHub stores nothing, and the others keep the comments that
   * fit. After any failure, `threads` says what was stored.
   */
  review(id: PullRequestId, review: InlineReview): Promise<void>;
  editThreadComment(id: PullRequestId, thread: Thread, commentId: string, body: string): Promise<void>;
  reply(id: PullRequestId, thread: Thread, body: string): Promise<void>;
  /** GitHub refuses this to a token that cannot push. */
  resolve(id: PullRequestId, thread: Thread): Promise<void>;

  setStatus(repository: string, sha: string, status: CommitStatus): Promise<void>;
  /**
   * The latest of each status, check run and CI job on a commit, our own included. GitHub's check runs need a
   * permission that posting does not, and can be left out.
   */
  statuses(
    repository: string,
    sha: string,
    options?: { readonly checkRuns?: boolean },
  ): Promise<readonly CommitStatus[]>;
}

export type ForgeFailure =
  /** The token is missing, wrong or expired. */
  | "unauthorized"
  /** The token may not do this: it is read-only, or lacks a permission. */
  | "refused"
  | "not-found"
  /** An inline comment's place is not in the diff. */
  | "bad-anchor"
  /** The head is no longer the commit that the review names. */
  | "head-moved"
  /** Turned down for another reason. Sending it again will not help. */
  | "rejected"
  /** Not stored, and the wait is too long to sit out. */
  | "rate-limited"
  /** A read kept failing. */
  | "unavailable"
  /** A write got a 5xx or no answer, and may have been stored. Read back before sending it again. */
  | "uncertain";

export class ForgeError extends PlumblineError {
  readonly kind: ForgeFailure;
  /** The HTTP status, if there was an answer. */
  readonly status: number | null;
  /** For `rate-limited`. */
  readonly retryAfterMs: number | null;

  constructor(
    kind: ForgeFailure,
    message: string,
    advice: string,
    details: { readonly status?: number; readonly retryAfterMs?: number } = {},
  ) {
    super(message, advice);
    this.kind = kind;
    this.status = details.status ?? null;
    this.retryAfterMs = details.retryAfterMs ?? null;
  }
}

export function failedAs(error: unknown, ...kinds: readonly ForgeFailure[]): error is ForgeError {
  return error instanceof ForgeError && kinds.includes(error.kind);
}

/** For `.catch`: `value` in place of a failure of these kinds. */
export function fallback<const Value>(value: Value, ...kinds: readonly ForgeFailure[]): (error: unknown) => Value {
  return (error) => {
    if (failedAs(error, ...kinds)) return value;
    throw error;
  };
}

/** Every forge ignores letter case in names. */
export function sameAccount(a: Pick<Account, "login">, b: Pick<Account, "login">): boolean {
  return a.login.toLowerCase() === b.login.toLowerCase();
}
