import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer, type HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { messageOf, PlumblineError } from "../core/error.ts";
import { readBody } from "./intake/body.ts";
import { type Receipt, type Receive, STATUS_OF } from "./intake/webhook.ts";
import type { Log } from "./log.ts";
import type { Metrics } from "./metrics.ts";
import type { ServeSettings } from "./settings.ts";
import type { Store } from "./store/store.ts";

export interface ServerParts {
  readonly settings: ServeSettings;
  readonly store: Store;
  readonly log: Log;
  readonly metrics: Metrics;
  /** Null in a process that only works. */
  readonly receive: Receive | null;
  readonly workerIsUp: () => boolean;
}

type App = Hono<{ Bindings: HttpBindings }>;

const MAX_BODY_MB = 5;
const OVERSIZED: Receipt = { result: "oversized", reason: `The limit is ${MAX_BODY_MB} MB.` };
const REQUEST_MS = 15_000;
/** Longer than a proxy keeps an idle connection, so that it never sends on one that is being closed. */
const KEEP_ALIVE_MS = 75_000;
const LAST_REQUESTS_MS = 3000;

export async function createServer({ settings, store, log, metrics, receive, workerIsUp }: ServerParts): Promise<App> {
  const app: App = new Hono();
  if (receive) {
    app.post("/webhook", async (c) => {
      const started = performance.now();
      const body = await readBody(c.env.incoming, MAX_BODY_MB * 2 ** 20);
      const receipt = body ? await receive((name) => c.req.header(name), body) : OVERSIZED;
      const status = STATUS_OF[receipt.result];
      metrics.webhook(receipt.result, (performance.now() - started) / 1000);
      log[status < 400 ? "debug" : "warn"](receipt, "Webhook answered");
      return c.json(receipt, status);
    });
  }
  app.get("/health", async (c) => {
    const jobs = await store.queue.counts().catch(() => null);
    const problem = jobs === null ? "database" : workerIsUp() ? null : "worker";
    return c.json({ status: problem ? `${problem} down` : "ok", role: settings.role, jobs }, problem ? 503 : 200);
  });
  app.get("/metrics", async (c) => {
    const { registry } = metrics;
    return c.body(await registry.metrics(), 200, { "content-type": registry.contentType });
  });
  if (settings.dashboardToken) {
    const { createDashboard } = await import("./dashboard/app.tsx");
    app.route("/dashboard", createDashboard({ store, token: settings.dashboardToken }));
  }
  return app.onError((error, c) => {
    if (error instanceof HTTPException) return error.getResponse();
    log.error({ path: c.req.path, error: messageOf(error) }, "A request failed");
    return c.text("The request failed. The service's log has the cause.", 500);
  });
}

export interface Listener {
  readonly url: string;
  /** Takes no more connections, and lets the requests under way end. */
  close(): Promise<void>;
}

export async function listen(app: App, host: string, port: number): Promise<Listener> {
  const serverOptions = {
    requestTimeout: REQUEST_MS,
    connectionsCheckingInterval: 5000,
    keepAliveTimeout: KEEP_ALIVE_MS,
  };
  const server = createAdaptorServer({ fetch: app.fetch, serverOptions }) as Server;
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    const advice = "Choose another --port or --host, or stop the program that has this one.";
    throw new PlumblineError(`Cannot listen on ${host}:${port}: ${messageOf(error)}`, advice);
  });
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const timer = setTimeout(() => server.closeAllConnections(), LAST_REQUESTS_MS);
      await once(server.close(), "close");
      clearTimeout(timer);
    },
  };
}
