import { ForgeError, type ForgeFailure } from "../../core/forge.ts";
import type { Call, Reply } from "./exchange.ts";

/** How a forge is spoken of in errors. */
export interface Wording {
  readonly name: string;
  /** Which token to set, with which permissions. */
  readonly tokenAdvice: string;
}

const DEFAULT_WAIT_MS = 60_000;
const MAX_DETAIL = 300;

/** How long a rate limit asks us to wait, or null if the reply is not one. */
function rateLimitWait({ status, headers, data }: Reply): number | null {
  if (status !== 403 && status !== 429) return null;
  const after = headers.get("retry-after");
  const spent = headers.get("x-ratelimit-remaining") === "0";
  if (status === 403 && after === null && !spent && !/rate limit|abuse/i.test(detailOf(data))) return null;
  // The server's own clock is the one that its reset time is measured on.
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  const reset = spent ? headers.get("x-ratelimit-reset") : headers.get("ratelimit-reset");
  let wait = Number.NaN;
  if (after) wait = /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now;
  else if (reset) wait = Number(reset) * 1000 - now;
  return Number.isNaN(wait) ? DEFAULT_WAIT_MS : Math.max(wait, 0);
}

/** The forge's own words. A proxy's HTML page has none worth showing. */
function detailOf(data: unknown): string {
  if (typeof data === "string") return data.trimStart().startsWith("<") ? "" : data;
  const { message, error, error_description, errors } = (data ?? {}) as Record<string, unknown>;
  return [message, error_description ?? error, errors]
    .flat()
    .filter(Boolean)
    .map((part) => (typeof part === "string" ? part : JSON.stringify(part)))
    .join("; ");
}

function kindOf(status: number, safe: boolean): ForgeFailure {
  if (status === 401) return "unauthorized";
  // Gitea answers 423 for an archived repository.
  if (status === 403 || status === 423) return "refused";
  if (status === 404 || status === 410) return "not-found";
  if (status >= 500 || status === 408 || status === 0) return safe ? "unavailable" : "uncertain";
  return "rejected";
}

/** The error for a reply that is not a success. Status 0 stands for no reply, with the reason as its data. */
export function failureOf(call: Call, reply: Reply, safe: boolean, { name, tokenAdvice }: Wording): ForgeError {
  const retryAfterMs = rateLimitWait(reply);
  const kind = retryAfterMs === null ? kindOf(reply.status, safe) : "rate-limited";
  const token = call.authorization?.split(" ").at(-1);
  const words = token ? detailOf(reply.data).replaceAll(token, "…") : detailOf(reply.data);
  const detail = words
    .replace(/[\s\p{C}]+/gu, " ")
    .trim()
    .slice(0, MAX_DETAIL);
  const { pathname } = new URL(call.url);
  const outcome = reply.status ? `answered ${reply.status} to` : "did not answer";
  const advice: Partial<Record<ForgeFailure, string>> = {
    unauthorized: tokenAdvice,
    refused: tokenAdvice,
    "not-found": `Check the repository and the number. A private repository also looks like this to a token that cannot see it. ${tokenAdvice}`,
    "rate-limited": `The rate limit is reached. Try again in ${Math.ceil((retryAfterMs ?? 0) / 1000)} s.`,
    unavailable:
      "Check the forge's address, any proxy (HTTPS_PROXY) and its certificate (NODE_EXTRA_CA_CERTS), then try again.",
    uncertain: "It may or may not have been stored. Run the command again: what is already there is not repeated.",
  };
  return new ForgeError(
    kind,
    `${name} ${outcome} ${call.method} ${pathname}${detail && `: ${detail}`}`,
    reply.headers.has("location")
      ? "It has moved. Use the forge's address and the repository's name as they are now."
      : (advice[kind] ?? "Sending it again will not help; put right what the message names."),
    { status: reply.status || undefined, retryAfterMs: retryAfterMs ?? undefined },
  );
}

/** The same failure, now that the adapter knows more of what it means. */
export function asBadAnchor(error: Pick<ForgeError, "message">): ForgeError {
  return new ForgeError("bad-anchor", error.message, "Put what has no place in the diff in the summary instead.");
}

/** A person who posts with their own token may have a review half written, which is not ours to delete or publish. */
export function assertOurLeftovers(bodies: readonly string[]): void {
  if (bodies.every((body) => body === "" || /<!--\s*plumbline/.test(body))) return;
  throw new ForgeError(
    "rejected",
    "The token's account has a pending review on this pull request, with comments that Plumbline did not write",
    "Submit or discard that review on the pull request's page, then post again.",
  );
}
