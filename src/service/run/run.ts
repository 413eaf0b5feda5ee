import type { OpenedPullRequest } from "../../app/pull-request.ts";
import type { PullRequest } from "../../core/forge.ts";
import type { Host } from "../../core/host.ts";
import type { Board } from "../../publish/board.ts";
import type { WorkSettings } from "../settings.ts";
import type { PullChanges } from "../store/pulls.ts";
import type { Pull, PullRow } from "../store/schema.ts";
import type { Database } from "../store/store.ts";
import type { Watch } from "../worker/watch.ts";
import type { Worker } from "../worker/worker.ts";

/** One run of a job: a pull request as the forge showed it at the start, and the means to work on it. */
export interface Run extends Pick<Worker, "log" | "measure" | "describe"> {
  readonly db: Database;
  readonly settings: WorkSettings;
  readonly pull: Pull;
  readonly pullRequest: PullRequest;
  readonly board: Board;
  /** Its signal aborts when the run is superseded, or the service stops. */
  readonly host: Host;
  readonly watch: Watch;
  load(pullRequest: PullRequest): Promise<OpenedPullRequest>;
  /** Loads this pull request's code, once. */
  open(): Promise<OpenedPullRequest>;
  /** What has been done so far. */
  row(): PullRow;
  note(changes: PullChanges): Promise<void>;
}

/** What a review is of. A new target branch needs a new one; new commits on the old target do not. */
export function versionOf({ head, base }: Pick<PullRequest, "head" | "base">): string {
  return `${head.sha} ${base.name}`;
}

/** A version whose review was begun. It is taken up again even if it was asked for past a filter. */
export function begun(pullRequest: Pick<PullRequest, "head" | "base">): string {
  return `begun ${versionOf(pullRequest)}`;
}

/** Each wait is four times the last. */
export function backoff({ retryDelayMs }: WorkSettings, earlier: number): number {
  return retryDelayMs * 4 ** earlier;
}
