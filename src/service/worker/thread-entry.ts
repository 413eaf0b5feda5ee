import { parentPort, workerData } from "node:worker_threads";

/** This module's own place, in the bundle too, as long as it is only ever imported dynamically. */
export const THREAD_URL = import.meta.url;

if (parentPort && workerData?.isPlumblineWorker) {
  const port = parentPort;
  void import("./thread-body.ts").then(({ runThread }) => runThread(port, workerData));
}
