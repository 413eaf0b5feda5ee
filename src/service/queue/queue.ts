import type { JobRow, Pull } from "../store/schema.ts";

/**
 * Asks for a pull request to be brought up to date. What that takes, commands included, is read from the forge when
 * the job runs, so two requests for one pull request can be merged without loss.
 */
export interface JobRequest extends Pull {
  /** The head that a webhook announced, which the forge's API may not show yet. */
  readonly head: string | null;
  readonly runAt: number;
}

export type JobState = JobRow["state"];

export interface Job extends JobRequest {
  readonly id: string;
  readonly state: JobState;
  /** Runs that failed or were cut short by a crash. */
  readonly failures: number;
  /** The latest failure, masked. */
  readonly error: string | null;
}

export type Setback = Pick<Job, "failures" | "error">;

/** A pull request has at most one running job, and any number of requests for it wait as one. */
export interface Queue {
  /** Each replaces the job that waits for its pull request; no two may name the same. Resolves once they are on disk. */
  add(requests: readonly JobRequest[]): Promise<void>;
  /** Starts a job that is due and whose pull request has none running. */
  take(): Promise<Job | null>;
  /** Says that the job still runs; call it every few seconds. False if it has been given to another worker. */
  touch(job: Job): Promise<boolean>;
  /** When the job that waits for this pull request is due, or null. */
  waitingAt(pull: Pull): Promise<number | null>;
  /** Ends the job, and forgets an earlier one that gave up. */
  finish(job: Job): Promise<void>;
  /** Ends the job and queues another for later, unless a newer one waits already. */
  postpone(job: Job, runAt: number, setback: Setback): Promise<void>;
  /** Keeps the job as `failed` until it is retried, or a later job for its pull request finishes. */
  giveUp(job: Job, setback: Setback): Promise<void>;
  /** Queues a failed job again. False if there is none with that id. */
  retry(id: string): Promise<boolean>;
  /** Queues the jobs of a worker that died. For the only worker, before it takes any; PostgreSQL has leases. */
  recover(): Promise<void>;
  /** Earliest first. */
  list(state: JobState, limit: number): Promise<Job[]>;
  counts(): Promise<Record<JobState, number>>;
  close(): Promise<void>;
}

/** How long a job that gave up is kept. */
export const FAILED_KEPT_MS = 30 * 86_400_000;
export const CRASHED = "The worker stopped in the middle of the run.";

export function tally(rows: readonly { state: JobState; count: number }[]): Record<JobState, number> {
  const counts = { waiting: 0, running: 0, failed: 0 };
  for (const { state, count } of rows) counts[state] += count;
  return counts;
}
