import { messageOf } from "../../core/error.ts";

export type FailureKind =
  | "key" // refused, or not allowed to use the model
  | "no-login"
  | "unknown-model"
  | "quota"
  | "rate"
  | "outage"
  | "silence" // unreachable, or timed out
  | "bad-request"
  | "unusable"; // asking the same again would not help

/** A request that gave no completion. Its message may quote the server, and so a key. */
export class Failure extends Error {
  readonly kind: FailureKind;
  readonly retryAfterMs: number;

  constructor(kind: FailureKind, message: string, retryAfterMs = 0) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

const BAD_KEY = /API_KEY_INVALID|(invalid|incorrect) api[ _-]?key|api key (not valid|expired)/i;
const NO_QUOTA = /insufficient_quota|credit balance|billing_hard_limit|PerDay|usage limits?\b/i;
const NO_MODEL =
  /model_not_found|\b(unknown|invalid|no such) model\b|model identifier is invalid|not a valid model|\bmodel( \S+)? (is |was )?(not found|(does )?not exist)/i;

export function httpFailure(status: number, body: string, headers = new Headers()): Failure {
  const message = `HTTP ${status}${body.trim() ? `: ${explanationIn(body)}` : ""}`;
  return new Failure(kindOf(status, body), message, retryAfterMs(headers, body));
}

/** Anything else that a provider throws means a broken connection, or a body that is not its API's. */
export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const body = error instanceof Error && "responseBody" in error ? error.responseBody : null;
  if (typeof body !== "string") return new Failure("outage", messageOf(error));
  return new Failure("outage", `the response is not a completion: ${explanationIn(body)}`);
}

function kindOf(status: number, body: string): FailureKind {
  if (status === 401 || status === 403 || (status === 400 && BAD_KEY.test(body))) return "key";
  if (status === 402 || (status < 500 && NO_QUOTA.test(body))) return "quota";
  if (status === 429) return "rate";
  if (status < 400 || status === 404 || status === 405 || NO_MODEL.test(body)) return "unknown-model";
  if (status === 400 || status === 422) return "bad-request";
  return status >= 500 || [408, 409, 424, 425].includes(status) ? "outage" : "unusable";
}

/** Most APIs put their explanation in a `message` or `error` string, at varying depths. */
function explanationIn(body: string): string {
  const quoted = /"(?:message|error)"\s*:\s*"((?:[^"\\]|\\.){1,2000})"/.exec(body)?.[1];
  return quoted?.replace(/\\(["\\/])/g, "$1").replaceAll("\\n", " ") ?? body;
}

function retryAfterMs(headers: Headers, body: string): number {
  // Gemini says it in the body.
  const after = headers.get("retry-after") ?? /"retryDelay"\s*:\s*"([\d.]+)s"/.exec(body)?.[1] ?? "0";
  const ms = Number.isNaN(Number(after)) ? Date.parse(after) - Date.now() : Number(after) * 1000;
  return Number(headers.get("retry-after-ms")) || ms || 0;
}
