import { setMaxListeners } from "node:events";
import { servedForges } from "../app/service-forges.ts";
import { messageOf } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import { createLog } from "./log.ts";
import type { Controls } from "./serve.ts";
import type { WorkSettings } from "./settings.ts";
import { openStore } from "./store/store.ts";
import { tidy } from "./worker/duties.ts";
import { runJobs } from "./worker/job-loop.ts";
import { becomeWorker } from "./worker/sole-worker.ts";
import { type Swept, sweep } from "./worker/sweep.ts";
import { createWorker, type Measure } from "./worker/worker.ts";

export interface Pass extends Swept {
  /** A running service has the folder, and does the jobs. */
  readonly handedOver: boolean;
  readonly reviews: number;
  /** Runs that failed, and reviews that are partial. */
  readonly unfinished: number;
}

/** One sweep, and then the jobs that are due. */
export async function sweepOnce(settings: WorkSettings, host: Host, { drain, write }: Controls): Promise<Pass> {
  servedForges(host.env);
  setMaxListeners(0, host.signal);
  const log = createLog(settings.logLevel, host.env, write);
  const store = await openStore(settings, (error) => log.warn({ error: messageOf(error) }, "Database fault"));
  const lock = await becomeWorker(settings);
  const counts = { reviews: 0, unfinished: 0 };
  const measure = (measured: Measure): void => {
    if (measured.of === "review") counts.reviews++;
    if (measured.of === "review" && measured.status === "partial") counts.unfinished++;
    if (measured.of === "job" && measured.result !== "done" && measured.result !== "postponed") counts.unfinished++;
  };
  try {
    const worker = await createWorker({ settings, store, host, log, measure });
    if (lock) await store.queue.recover();
    const swept = await sweep(worker, drain);
    if (lock) await runJobs(worker, drain, { untilIdle: true }).then(() => tidy(worker));
    return { ...swept, ...counts, handedOver: lock === null };
  } finally {
    await store.close();
    lock?.release();
  }
}
