import { setMaxListeners } from "node:events";
import type { MessagePort } from "node:worker_threads";
import { messageOf, PlumblineError } from "../../core/error.ts";
import { createLog } from "../log.ts";
import { openStore } from "../store/store.ts";
import { work } from "./duties.ts";
import type { FromThread, ThreadData, ToThread } from "./thread.ts";
import { createWorker } from "./worker.ts";

export async function runThread(port: MessagePort, { settings, env, cwd }: ThreadData): Promise<void> {
  const tell = (message: FromThread): void => port.postMessage(message);
  const signals = { drain: new AbortController(), interrupt: new AbortController() };
  port.on("message", (order: ToThread) => signals[order].abort());
  const log = createLog(settings.logLevel, env, (line) => tell({ is: "log", line }));
  const host = { cwd, env, signal: signals.interrupt.signal, progress(): void {} };
  setMaxListeners(0, host.signal);
  try {
    const store = await openStore(settings, (error) => log.warn({ error: messageOf(error) }, "Database fault"));
    const worker = await createWorker({
      settings,
      store,
      host,
      log,
      measure: (measure) => tell({ is: "measure", measure }),
    });
    await store.queue.recover();
    tell({ is: "ready" });
    await work(worker, settings.sweepMs, signals.drain.signal);
    await store.close();
    tell({ is: "ended" });
  } catch (error) {
    // A thread's error arrives without its class.
    if (!(error instanceof PlumblineError)) throw error;
    tell({ is: "refused", message: error.message, advice: error.advice });
  }
}
