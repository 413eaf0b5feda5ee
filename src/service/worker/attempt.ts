import { openBoard } from "../../app/post.ts";
import { PlumblineError } from "../../core/error.ts";
import { ForgeError, failedAs } from "../../core/forge.ts";
import { CRASHED, type Job, type Setback } from "../queue/queue.ts";
import { sayGaveUp } from "../run/giving-up.ts";
import { reconcile } from "../run/reconcile.ts";
import { backoff, begun } from "../run/run.ts";
import { notingWrites, writesSettleAt } from "../run/unanswered-writes.ts";
import { findPull, updatePull } from "../store/pulls.ts";
import { pullName } from "../store/schema.ts";
import { Interrupted, isSuperseded, type Watch } from "./watch.ts";
import type { JobResult, Worker } from "./worker.ts";

const MAX_RUNS = 5;
/** Bad rules or a refused key will most likely be so again, and the team should hear of it soon. */
const MAX_RUNS_IF_EXPLAINED = 2;
const SUPERSEDED_MS = 1000;

/** How a run ended, and the write that tells the queue. */
export interface Ending {
  readonly result: JobResult;
  settle(): Promise<void>;
}

function runsAllowed(error: unknown): number {
  const passes =
    !(error instanceof PlumblineError) || failedAs(error, "unavailable", "uncertain", "rate-limited", "head-moved");
  return passes ? MAX_RUNS : MAX_RUNS_IF_EXPLAINED;
}

async function announce(job: Job, error: unknown, worker: Worker): Promise<void> {
  const { store, forges, settings, host, log } = worker;
  try {
    const forge = await forges.serving(job);
    const pullRequest = await forge?.pullRequest(job);
    if (!forge || pullRequest?.state !== "open") return;
    // The status is about to say `error`, so the next run must post a review, whatever failed in this one.
    await updatePull(store.db, job, { reviewed: begun(pullRequest) });
    await sayGaveUp(await openBoard(forge, pullRequest.ref, settings, host), pullRequest, error);
  } catch (failure) {
    log.error({ pull: pullName(job), error: await worker.describe(failure) }, "Could not say so on the pull request");
    if (!(await findPull(store.db, job))) return;
    // The first sweep that reaches the forge again takes it up, unless it is gone.
    const passes = runsAllowed(failure) === MAX_RUNS || failedAs(failure, "unauthorized");
    if (failedAs(failure, "not-found")) await updatePull(store.db, job, { open: 0 });
    else if (passes) await updatePull(store.db, job, { swept: null });
  }
}

async function giveUp(job: Job, error: unknown, setback: Setback, worker: Worker): Promise<Ending> {
  worker.log.error({ pull: pullName(job), ...setback }, "Gave up");
  await announce(job, error, worker);
  return { result: "gave-up", settle: () => worker.store.queue.giveUp(job, setback) };
}

/** Runs a job once, and decides what becomes of it. */
export async function attempt(job: Job, worker: Worker, watch: Watch): Promise<Ending> {
  const { store, settings, log } = worker;
  const later = (result: JobResult, runAt: number, { failures, error }: Setback): Ending => ({
    result,
    settle: () => store.queue.postpone(job, runAt, { failures, error }),
  });
  if (job.failures >= MAX_RUNS) {
    const error = new PlumblineError(CRASHED, "The service's machine may be short of memory.");
    return giveUp(job, error, { failures: job.failures, error: job.error }, worker);
  }
  try {
    const settledAt = await writesSettleAt(store.db, job, settings.retryDelayMs);
    if (settledAt !== null) return later("postponed", settledAt, job);
    const forge = await worker.forges.serving(job);
    if (!forge)
      log.warn({ pull: pullName(job) }, "Not served: add the account to the repository, or name it in --repos");
    const againAt = forge && (await reconcile(job, notingWrites(forge, store.db, job), worker, watch));
    if (againAt !== null) return later("postponed", againAt, { failures: 0, error: null });
    return { result: "done", settle: () => store.queue.finish(job) };
  } catch (thrown) {
    const error = watch.signal.aborted ? watch.signal.reason : thrown;
    if (error instanceof Interrupted) return later("interrupted", Date.now(), job);
    const setback = { failures: job.failures + 1, error: await worker.describe(error) };
    // A head that moves has a job of its own, which starts the count again. One that only seems to move runs out.
    if (setback.failures >= runsAllowed(error)) return giveUp(job, error, setback, worker);
    if (isSuperseded(error)) return later("superseded", Date.now() + SUPERSEDED_MS * setback.failures, setback);
    const waitMs = Math.max(backoff(settings, job.failures), (error instanceof ForgeError && error.retryAfterMs) || 0);
    log.warn({ pull: pullName(job), ...setback, waitMs }, "A run failed, and will be tried again");
    return later("retried", Date.now() + waitMs, setback);
  }
}
