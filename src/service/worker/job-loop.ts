import { CRASHED, type Job } from "../queue/queue.ts";
import { pullName } from "../store/schema.ts";
import { attempt, type Ending } from "./attempt.ts";
import { Interrupted, watchJob } from "./watch.ts";
import { pause, type Worker } from "./worker.ts";

const POLL_MS = 250;
const AFTER_FAULT_MS = 2000;

/** A job that keeps crashing its worker would take those beside it along, until they all gave up. */
function runsAlone({ error, failures }: Job): boolean {
  return error === CRASHED && failures >= 2;
}

async function complain(worker: Worker, error: unknown): Promise<void> {
  worker.log.error({ error: await worker.describe(error) }, "The queue cannot be reached");
  await pause(AFTER_FAULT_MS, worker.host.signal);
}

async function runJob(job: Job, worker: Worker): Promise<void> {
  const { host, store, log } = worker;
  const started = performance.now();
  const watch = watchJob(job, store.queue);
  const interrupt = (): void => watch.stop(new Interrupted("The service is stopping"));
  host.signal.addEventListener("abort", interrupt);
  if (host.signal.aborted) interrupt();
  let ending: Ending | undefined;
  // Until the queue has been told, the job would hold its pull request.
  for (let told = false; !told; ) {
    try {
      ending ??= await attempt(job, worker, watch);
      await ending.settle();
      told = true;
    } catch (error) {
      await complain(worker, error);
      if (host.signal.aborted) break;
    }
  }
  host.signal.removeEventListener("abort", interrupt);
  // Also frees what still listens to the run's signal.
  watch.stop(new Interrupted("The run has ended"));
  const outcome = { result: ending?.result ?? "interrupted", seconds: Math.round(performance.now() - started) / 1000 };
  worker.measure({ of: "job", ...outcome });
  log.info({ pull: pullName(job), ...outcome }, "Run ended");
}

/** Runs jobs until `stopping` aborts or, with `untilIdle`, until none is due. Resolves when the last run has ended. */
export async function runJobs(worker: Worker, stopping: AbortSignal, { untilIdle = false } = {}): Promise<void> {
  const running = new Map<Job, Promise<void>>();
  let wake = (): void => {};
  while (!stopping.aborted) {
    const busy = running.size;
    try {
      const hasRoom = busy < worker.settings.jobs && !running.keys().some(runsAlone);
      const job = hasRoom ? await worker.store.queue.take() : null;
      if (job) {
        const run = runJob(job, worker).finally(() => {
          running.delete(job);
          wake();
        });
        running.set(job, run);
      } else if (untilIdle && busy === 0) break;
      else if (running.size === busy) {
        await new Promise<void>((resolve) => {
          wake = resolve;
          setTimeout(resolve, POLL_MS);
        });
      }
    } catch (error) {
      if (untilIdle && busy === 0) throw error;
      await complain(worker, error);
    }
  }
  await Promise.all(running.values());
}
