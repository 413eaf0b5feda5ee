import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Queue } from "./queue/queue.ts";
import type { Measure } from "./worker/worker.ts";

export interface Metrics {
  readonly registry: Registry;
  webhook(result: string, seconds: number): void;
  work(measure: Measure): void;
}

/** No label names a repository or a person, so the page needs no token. */
export function createMetrics(queue: Queue): Metrics {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const about = (
    name: string,
    help: string,
    label: string,
  ): ConstructorParameters<typeof Gauge>[0] & { collect?: never } => ({
    name: `plumbline_${name}`,
    help,
    labelNames: [label],
    registers: [registry],
  });
  const webhooks = new Histogram({
    ...about("webhook_seconds", "Time to answer a webhook", "result"),
    buckets: [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.5, 2],
  });
  const runs = new Histogram({
    ...about("job_seconds", "Time that a run of a job took", "result"),
    buckets: [0.5, 2, 5, 15, 30, 60, 120, 300, 900, 3600],
  });
  const reviews = new Counter(about("reviews_total", "Reviews posted", "status"));
  const tokens = new Counter(about("tokens_total", "Model tokens of posted reviews", "kind"));
  const sweeps = new Counter(about("sweeps_total", "Sweeps", "result"));
  new Gauge({
    ...about("jobs", "Jobs in the queue, of all processes", "state"),
    async collect() {
      // The other metrics matter most when the database is away.
      const counts = await queue.counts().catch(() => ({}));
      this.reset();
      for (const [state, count] of Object.entries<number>(counts)) this.set({ state }, count);
    },
  });
  return {
    registry,
    webhook: (result, seconds) => webhooks.observe({ result }, seconds),
    work(measure) {
      if (measure.of === "job") runs.observe({ result: measure.result }, measure.seconds);
      else if (measure.of === "sweep") sweeps.inc({ result: measure.result });
      else {
        reviews.inc({ status: measure.status });
        tokens.inc({ kind: "prompt" }, measure.usage.promptTokens);
        tokens.inc({ kind: "reply" }, measure.usage.replyTokens);
      }
    },
  };
}
