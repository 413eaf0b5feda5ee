import type { Host } from "../../core/host.ts";
import { createFetch } from "../http.ts";

export interface Call {
  readonly method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  readonly url: string;
  readonly body?: unknown;
  readonly authorization: string | null;
}

export interface Reply {
  readonly status: number;
  readonly headers: Headers;
  /** Parsed, if it is JSON. */
  readonly data: unknown;
}

/** Sends a call once. Any status is a reply; it rejects only when none came. */
export type Exchange = (call: Call, signal: AbortSignal) => Promise<Reply>;

export function jsonExchange(host: Host): Exchange {
  const send = createFetch(host.env);
  return async ({ method, url, body, authorization }, signal) => {
    const response = await send(url, {
      method,
      signal,
      headers: {
        accept: "application/json",
        "user-agent": "plumbline",
        ...(authorization && { authorization }),
        ...(body !== undefined && { "content-type": "application/json" }),
      },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = text !== "" && response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, data: isJson ? JSON.parse(text) : text };
  };
}
