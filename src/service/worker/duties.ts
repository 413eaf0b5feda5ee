import { takeTurn } from "../store/marks.ts";
import { pruneHistory, pruneMirrors } from "./housekeeping.ts";
import { runJobs } from "./job-loop.ts";
import { sweep } from "./sweep.ts";
import { pause, type Worker } from "./worker.ts";

const TIDY_EVERY_MS = 3_600_000;
const BETWEEN_DELETIONS_MS = 20;

export async function tidy({ settings, store, host }: Worker): Promise<void> {
  await pruneMirrors(settings);
  await pruneHistory(store.db, settings.keepDays, () => pause(BETWEEN_DELETIONS_MS, host.signal));
}

/** A worker's whole life: jobs, sweeps and housekeeping, until `stopping` aborts and the runs under way have ended. */
export async function work(worker: Worker, sweepMs: number | null, stopping: AbortSignal): Promise<void> {
  const every = async (periodMs: number, duty: (first: boolean) => Promise<unknown>): Promise<void> => {
    for (let first = true; !stopping.aborted; first = false) {
      await duty(first).catch(async (error: unknown) => {
        worker.log.error({ error: await worker.describe(error) }, "A regular duty failed, and will be tried again");
      });
      await pause(periodMs, stopping);
    }
  };
  // A start always sweeps, since webhooks may have been missed. After that the workers take turns.
  const sweeps = (periodMs: number): Promise<void> =>
    every(
      periodMs,
      async (first) => (await takeTurn(worker.store.db, "sweep", first ? 0 : periodMs)) && sweep(worker, stopping),
    );
  await Promise.all([runJobs(worker, stopping), every(TIDY_EVERY_MS, () => tidy(worker)), sweepMs && sweeps(sweepMs)]);
}
