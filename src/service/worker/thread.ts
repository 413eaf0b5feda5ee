import { setTimeout as sleep } from "node:timers/promises";
import { Worker as Thread } from "node:worker_threads";
import { messageOf, PlumblineError } from "../../core/error.ts";
import type { Host } from "../../core/host.ts";
import type { Log } from "../log.ts";
import type { ServeSettings } from "../settings.ts";
import type { Measure } from "./worker.ts";

export interface ThreadData extends Pick<Host, "env" | "cwd"> {
  readonly settings: ServeSettings;
}

export type ToThread = "drain" | "interrupt";

export type FromThread =
  | { readonly is: "ready" | "ended" }
  | { readonly is: "log"; readonly line: string }
  | { readonly is: "measure"; readonly measure: Measure }
  | { readonly is: "refused"; readonly message: string; readonly advice: string };

interface Outlets {
  readonly log: Log;
  write(line: string): void;
  measure(measure: Measure): void;
}

export interface WorkerThread {
  /** Resolves once it has drained. Rejects if it cannot start the first time. */
  readonly ended: Promise<void>;
  isUp(): boolean;
  tell(order: ToThread): void;
}

const RESTART_MS = 1000;
/** A small young generation keeps the process small. A review past the old one's limit ends the thread alone. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 1536 };

/** Reviews run in a thread of their own, so that parsing a large change never holds up a webhook. */
export function startThread(data: ThreadData, { log, write, measure }: Outlets): WorkerThread {
  const orders = new Set<ToThread>();
  let thread: Thread | undefined;
  let [isUp, hasRun] = [false, false];

  const live = (url: string): Promise<void> =>
    new Promise((resolve, reject) => {
      const workerData = { ...data, isPlumblineWorker: true };
      thread = new Thread(new URL(url), { workerData, resourceLimits: RESOURCE_LIMITS });
      for (const order of orders) thread.postMessage(order);
      thread.on("error", reject).on("exit", (code) => reject(new Error(`The thread exited with ${code}`)));
      thread.on("message", (message: FromThread) => {
        if (message.is === "log") write(message.line);
        else if (message.is === "measure") measure(message.measure);
        else if (message.is === "refused") reject(new PlumblineError(message.message, message.advice));
        else if (message.is === "ended") resolve();
        else [isUp, hasRun] = [true, true];
      });
    });

  const keepAlive = async (): Promise<void> => {
    const { THREAD_URL } = await import("./thread-entry.ts");
    while (!orders.has("drain")) {
      try {
        return await live(THREAD_URL);
      } catch (error) {
        if (!hasRun) throw error;
        log.error({ error: messageOf(error) }, "The worker stopped, and is started again");
      } finally {
        isUp = false;
        await thread?.terminate();
      }
      await sleep(RESTART_MS);
    }
  };

  return {
    ended: keepAlive(),
    isUp: () => isUp,
    tell(order) {
      orders.add(order);
      thread?.postMessage(order);
    },
  };
}
