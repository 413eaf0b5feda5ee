import type { Dispatcher } from "undici";
import { messageOf, PlumblineError } from "../core/error.ts";
import type { Environment } from "../core/host.ts";

export const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/**
 * A `fetch` that honours the proxy variables of `env`, and names the cause of a failure.
 * It follows redirects within one origin only, so that no key or body reaches another; `redirect: "manual"` returns them.
 * `idleMs` is how long a server may stay silent; with 0 only the caller's signal ends the wait.
 */
export function createFetch(env: Environment, idleMs = 300_000): typeof fetch {
  let dispatcher: Promise<Dispatcher> | undefined;
  return async (input, init) => {
    // Once bundled, a CommonJS package has a default export only.
    const { default: undici } = await import("undici");
    dispatcher ??= openDispatcher(env, idleMs);
    const request = new Request(input, init);
    const options = {
      method: request.method,
      headers: [...request.headers],
      body: request.body && (await request.arrayBuffer()),
      signal: init?.signal ?? request.signal,
      redirect: "manual" as const,
      dispatcher: await dispatcher,
    };
    let url = new URL(request.url);
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const response = (await undici.fetch(url, options).catch((error: unknown) => {
        options.signal.throwIfAborted();
        throw new TypeError(`Could not reach ${url.origin}: ${innermostMessage(error)}`, { cause: error });
      })) as unknown as Response;
      const next = redirectOf(response, url);
      // Only 307 and 308 say that a write is to be sent again.
      const repeatable = response.status >= 307 || request.method === "GET" || request.method === "HEAD";
      if (!next || !repeatable || request.redirect !== "follow") return response;
      await response.body?.cancel();
      if (next.origin !== url.origin) {
        throw new PlumblineError(
          `${url.origin} redirects to ${next.origin}, and a request's key goes to its own origin only`,
          `If you trust ${next.origin}, configure that address.`,
        );
      }
      url = next;
    }
    throw new PlumblineError(`${url.origin} redirects more than ${MAX_REDIRECTS} times`, "Check the address.");
  };
}

/** Where a response to a request for `url` points, if it is a redirect. */
export function redirectOf(response: Response, url: URL): URL | null {
  const location = response.headers.get("location");
  return REDIRECTS.has(response.status) && location ? URL.parse(location, url.href) : null;
}

/** A response's text, or null as soon as it passes `maxBytes`. */
export async function readText(response: Response, maxBytes: number): Promise<string | null> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) return null;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

async function openDispatcher(env: Environment, idleMs: number): Promise<Dispatcher> {
  const { EnvHttpProxyAgent } = (await import("undici")).default;
  // Empty strings keep undici from looking in the process's own environment.
  const agent = new EnvHttpProxyAgent({
    httpProxy: proxyIn(env, "HTTP_PROXY"),
    httpsProxy: proxyIn(env, "HTTPS_PROXY"),
    noProxy: env.no_proxy || env.NO_PROXY || "",
    // Many proxies allow CONNECT to port 443 only.
    proxyTunnel: false,
  });
  return agent.compose(
    (dispatch) => (options, handler) => dispatch({ ...options, headersTimeout: idleMs, bodyTimeout: idleMs }, handler),
  );
}

function proxyIn(env: Environment, variable: string): string {
  const value = (env[variable.toLowerCase()] || env[variable] || "").trim();
  const url = !value || value.includes("://") ? value : `http://${value}`;
  // The value is left out of the message because it may hold a password.
  if (url && !URL.canParse(url)) throw new PlumblineError(`${variable} is not a URL`, "Write it as http://host:port.");
  return url;
}

function innermostMessage(error: unknown): string {
  const inner = error instanceof AggregateError ? error.errors[0] : error instanceof Error ? error.cause : undefined;
  return inner ? innermostMessage(inner) : messageOf(error);
}
