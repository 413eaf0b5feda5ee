import { failedAs } from "../../core/forge.ts";
import type { Job, Queue } from "../queue/queue.ts";

const LOOK_EVERY_MS = 1000;
/** Shorter than PostgreSQL's lease, so that a worker cut off from it stops before another starts. */
const UNHEARD_MS = 15_000;

class Superseded extends Error {}

/** The run was stopped from outside, and its job is not to blame. */
export class Interrupted extends Error {}

export function isSuperseded(error: unknown): boolean {
  return error instanceof Superseded || failedAs(error, "head-moved");
}

/** Keeps a running job's lease, and cancels the run when it is no longer wanted. */
export interface Watch {
  readonly signal: AbortSignal;
  /** `test` is asked whenever a new job is queued for the pull request. Null lets the run go on regardless. */
  supersededWhen(test: (() => Promise<boolean>) | null): void;
  /** Rejects unless the job is still this worker's. For the moment before a write. */
  confirm(): Promise<void>;
  stop(reason: Error): void;
}

export function watchJob(job: Job, queue: Queue): Watch {
  const controller = new AbortController();
  const { signal } = controller;
  const unheard = setTimeout(() => stop(new Interrupted("The database did not answer")), UNHEARD_MS);
  const timer = setInterval(() => void look().catch(() => {}), LOOK_EVERY_MS);
  let test: (() => Promise<boolean>) | null = null;
  let testedFor: number | null = null;

  function stop(reason: Error): void {
    clearInterval(timer);
    clearTimeout(unheard);
    controller.abort(reason);
  }

  async function confirm(): Promise<void> {
    if (!(await queue.touch(job))) stop(new Interrupted("Another worker has taken the job"));
    signal.throwIfAborted();
    unheard.refresh();
  }

  // A look that fails is made again a second later; `unheard` ends a run whose looks all fail.
  async function look(): Promise<void> {
    await confirm();
    const [asked, waiting] = [test, await queue.waitingAt(job)];
    if (!asked || waiting === null || waiting === testedFor) return;
    testedFor = waiting;
    if ((await asked()) && asked === test) stop(new Superseded("The pull request has moved on"));
  }

  return {
    signal,
    confirm,
    stop,
    supersededWhen(next) {
      test = next;
    },
  };
}
