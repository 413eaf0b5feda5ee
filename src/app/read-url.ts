import { createFetch, MAX_REDIRECTS, readText, redirectOf } from "../adapters/http.ts";
import type { Host } from "../core/host.ts";
import type { ReadUrl } from "../core/ports.ts";

const MAX_BYTES = 256 * 1024;

/** Reads from the hosts in `PLUMBLINE_ALLOWED_HOSTS`, each URL once. Messages leave out the path, which holds code. */
export function urlReader(host: Host, timeoutMs = 10_000): ReadUrl {
  const fetch = createFetch(host.env);
  const allowed = (host.env.PLUMBLINE_ALLOWED_HOSTS ?? "").split(/[\s,]+/).filter(Boolean);
  const reads = new Map<string, Promise<string>>();

  async function follow(url: URL, signal: AbortSignal, hops: number): Promise<string> {
    if (!/^https?:$/.test(url.protocol)) throw new Error(`Only http and https are read, not ${url.protocol}`);
    if (url.username || url.password) throw new Error(`The URL for ${url.host} holds a user name or password`);
    if (!allowed.some((entry) => allows(entry, url))) {
      throw new Error(
        `${hops ? "A redirect's host, " : ""}${url.host}${hops ? "," : ""} is not in PLUMBLINE_ALLOWED_HOSTS`,
      );
    }
    const response = await fetch(url, { signal, redirect: "manual" });
    if (!response.ok) {
      await response.body?.cancel();
      const next = redirectOf(response, url);
      if (next && hops < MAX_REDIRECTS) return follow(next, signal, hops + 1);
      throw new Error(`${url.host} ${next ? `redirects more than ${hops} times` : `answered ${response.status}`}`);
    }
    const text = await readText(response, MAX_BYTES);
    if (text === null) throw new Error(`${url.host} sent more than ${MAX_BYTES / 1024} KB`);
    return text;
  }

  async function read(address: string): Promise<string> {
    const url = URL.parse(address);
    if (!url) throw new Error("The address is not a URL");
    const timeout = AbortSignal.timeout(timeoutMs);
    return follow(url, AbortSignal.any([host.signal, timeout]), 0).catch((error: unknown) => {
      host.signal.throwIfAborted();
      throw timeout.aborted ? new Error(`${url.host} did not answer within ${timeoutMs / 1000} s`) : error;
    });
  }

  return (address) => reads.getOrInsertComputed(address, read);
}

/** An entry is `host`, `host:port` or an origin. A bare host stands for every port. */
function allows(entry: string, url: URL): boolean {
  if (entry.includes("://")) return URL.parse(entry)?.origin === url.origin;
  const listed = URL.parse(`${url.protocol}//${entry}`);
  return /:\d+\/?$/.test(entry) ? listed?.host === url.host : listed?.hostname === url.hostname;
}
