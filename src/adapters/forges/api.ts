import * as z from "zod";
import { messageOf, PlumblineError } from "../../core/error.ts";
import { ForgeError } from "../../core/forge.ts";
import type { Host } from "../../core/host.ts";
import { pause } from "../../core/pause.ts";
import type { Call, Exchange, Reply } from "./exchange.ts";
import { failureOf, type Wording } from "./failure.ts";

export interface ApiOptions extends Wording {
  readonly url: string;
  readonly exchange: Exchange;
  /** The Authorization header. `renew` asks for a new one, after a 401. */
  readonly authorization: (renew: boolean) => Promise<string | null>;
  /** The query that asks for the largest page. */
  readonly pageSize: string;
  /** Whether the headers say that no page follows. */
  readonly isLastPage: (headers: Headers, seen: number) => boolean;
}

export interface Api {
  /** `safe` says that sending it twice does no harm. A path that starts with a slash is below the API's URL. */
  send(method: Call["method"], path: string, body?: unknown, safe?: boolean): Promise<Reply>;
  /** Checks a reply's shape. One that came from a write is `uncertain` if it cannot be read. */
  parse<T>(schema: z.ZodType<T>, data: unknown, safe?: boolean): T;
  get<T>(path: string, schema: z.ZodType<T>): Promise<T>;
  /** Every page. `field` names the list where the reply is an object. */
  list<T extends { readonly id: unknown }>(path: string, item: z.ZodType<T>, field?: string): Promise<T[]>;
}

const TIMEOUT_MS = 60_000;
const RETRY_DELAYS_MS = [200, 800, 2000];
const MAX_RATE_LIMIT_WAITS = 3;
const MAX_WAIT_MS = 120_000;
const MAX_PAGES = 1000;

export function createApi(options: ApiOptions, host: Host): Api {
  const send = sender(options, host);
  const parse: Api["parse"] = (schema, data, safe = true) => {
    const result = schema.safeParse(data);
    if (result.success) return result.data;
    const [issue] = result.error.issues;
    throw new ForgeError(
      safe ? "rejected" : "uncertain",
      `${options.url} did not answer as ${options.name} does (${issue?.path.join(".") || "reply"}: ${issue?.message})`,
      "Check the forge's address, and that no sign-in page or proxy answers in its place.",
    );
  };
  return {
    send,
    parse,
    get: async (path, schema) => parse(schema, (await send("GET", path)).data),
    async list(path, item, field) {
      const items = new Map<unknown, z.infer<typeof item>>();
      // Pages are asked for by number. A server's own links may name another host, as they do behind a proxy.
      for (let page = 1; page <= MAX_PAGES; page++) {
        const { headers, data } = await send(
          "GET",
          `${path}${path.includes("?") ? "&" : "?"}${options.pageSize}&page=${page}`,
        );
        const found = field ? parse(z.record(z.string(), z.unknown()), data)[field] : data;
        const before = items.size;
        for (const each of parse(z.array(item).nullable(), found) ?? []) items.set(each.id, each);
        // Some of Gitea's lists ignore `page`, and so never come to an empty one.
        if (items.size === before || options.isLastPage(headers, items.size)) return [...items.values()];
      }
      throw new ForgeError(
        "rejected",
        `${path} has more than ${MAX_PAGES} pages`,
        "Plumbline reads no list that long.",
      );
    },
  };
}

function sender(options: ApiOptions, host: Host): Api["send"] {
  // Shared, because any request made during a secondary rate limit can start it afresh.
  let limit: { readonly until: number; readonly error: ForgeError } | null = null;

  const waitOutLimit = async (): Promise<void> => {
    const wait = (limit?.until ?? 0) - Date.now();
    if (!limit || wait <= 0) return;
    if (wait > MAX_WAIT_MS) throw limit.error;
    host.progress(`Waiting ${Math.ceil(wait / 1000)} s for ${options.name}'s rate limit`);
    await pause(wait, host.signal);
  };

  const attempt = async (call: Call): Promise<Reply> => {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(new Error(`nothing came in ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
    try {
      return await options.exchange(call, AbortSignal.any([host.signal, late.signal]));
    } catch (error) {
      host.signal.throwIfAborted();
      if (error instanceof PlumblineError) throw new ForgeError("rejected", error.message, error.advice);
      return { status: 0, headers: new Headers(), data: messageOf(error) };
    } finally {
      clearTimeout(timer);
    }
  };

  return async (method, path, body, safe = method === "GET") => {
    const url = path.startsWith("/") ? options.url + path : path;
    const delays = [...RETRY_DELAYS_MS];
    let waits = 0;
    let renewed = false;
    for (;;) {
      await waitOutLimit();
      const call = { method, url, body, authorization: await options.authorization(false) };
      const reply = await attempt(call);
      if (reply.status >= 200 && reply.status < 300) return reply;
      const error = failureOf(call, reply, safe, options);
      if (error.retryAfterMs !== null) {
        limit = { until: Date.now() + error.retryAfterMs, error };
        if (++waits > MAX_RATE_LIMIT_WAITS) throw error;
      } else if (error.kind === "unauthorized" && !renewed) {
        renewed = true;
        if ((await options.authorization(true)) === call.authorization) throw error;
      } else {
        const delay = error.kind === "unavailable" ? delays.shift() : undefined;
        if (delay === undefined) throw error;
        await pause(delay, host.signal);
      }
    }
  };
}

/** Asks once, but does not remember a failure: a service outlives an outage. */
export function remembered<T>(ask: () => Promise<T>): () => Promise<T> {
  let answer: Promise<T> | null = null;
  return () => {
    answer ??= ask().catch((error: unknown) => {
      answer = null;
      throw error;
    });
    return answer;
  };
}
