import { once } from "node:events";
import { setFlagsFromString } from "node:v8";
import { servedForges } from "../app/service-forges.ts";
import { messageOf, PlumblineError } from "../core/error.ts";
import type { Host } from "../core/host.ts";
import { openInbox } from "./intake/inbox.ts";
import { webhookReceiver } from "./intake/webhook.ts";
import { createLog } from "./log.ts";
import { createMetrics } from "./metrics.ts";
import { createServer, type Listener, listen } from "./server.ts";
import type { ServeSettings } from "./settings.ts";
import { openStore } from "./store/store.ts";
import { becomeWorker } from "./worker/sole-worker.ts";
import { startThread, type WorkerThread } from "./worker/thread.ts";

export interface Controls {
  /** Takes no more work, and lets the runs under way end. The host's signal interrupts them. */
  readonly drain: AbortSignal;
  /** Takes a line of the log. */
  write(line: string): void;
}

function aborted(signal: AbortSignal): Promise<unknown> {
  return signal.aborted ? Promise.resolve() : once(signal, "abort");
}

/** Runs the service until it has drained. */
export async function serve(settings: ServeSettings, host: Host, { drain, write }: Controls): Promise<void> {
  const { role, dataDir, port } = settings;
  if (role !== "worker" && !settings.webhookSecret) {
    const advice =
      "Set it to a long random text, and give the forge's webhook the same. --role worker takes no webhooks, and needs none.";
    throw new PlumblineError("PLUMBLINE_WEBHOOK_SECRET is not set", advice);
  }
  const forges = servedForges(host.env);
  // V8 would let each heap grow to four times what is alive before it collects.
  setFlagsFromString("--heap-growing-percent=30");
  // A collection that is shared with helper threads waits for them, and they wait for a core while reviews run.
  setFlagsFromString("--no-parallel-scavenge");
  const log = createLog(settings.logLevel, host.env, write);
  const store = await openStore(settings, (error) => log.warn({ error: messageOf(error) }, "Database fault"));
  const inbox = openInbox(store);
  const lock = role === "intake" ? undefined : await becomeWorker(settings);
  let thread: WorkerThread | undefined;
  let listener: Listener | undefined;
  try {
    if (lock === null) {
      const advice = "Stop it, or give this one another --data-dir. For several workers, set PLUMBLINE_DATABASE_URL.";
      throw new PlumblineError(`Another Plumbline is working on ${dataDir}`, advice);
    }
    const metrics = createMetrics(store.queue);
    if (port !== null) {
      const receive = role === "worker" ? null : webhookReceiver(settings, forges, inbox, log);
      const workerIsUp = (): boolean => role === "intake" || (thread?.isUp() ?? false);
      listener = await listen(
        await createServer({ settings, store, log, metrics, receive, workerIsUp }),
        settings.host,
        port,
      );
    }
    if (lock) thread = startThread({ settings, env: host.env, cwd: host.cwd }, { log, write, measure: metrics.work });
    log.info(
      { role, url: listener?.url, store: settings.databaseUrl ? "postgresql" : "sqlite", dataDir, forges },
      "Started",
    );
    await Promise.race([aborted(drain), ...(thread ? [thread.ended] : [])]);

    log.info("Draining");
    thread?.tell("drain");
    const interrupt = (): void => thread?.tell("interrupt");
    setTimeout(interrupt, settings.drainMs).unref();
    void aborted(host.signal).then(interrupt);
  } finally {
    await listener?.close();
    await inbox.settled();
    await thread?.ended.catch(() => {});
    await store.close();
    lock?.release();
  }
  log.info("Stopped");
}
