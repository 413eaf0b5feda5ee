import type { Failure } from "./failure.ts";
import type { Call, Dialect } from "./transport.ts";

const NAMES_FORMAT = /format|schema|json_object|json mode|structured|grammar|output_config|tool.?(choice|use|config)/i;
export const TOO_LONG =
  /context.{0,12}(length|size|window)|(prompt|input) is too long|too many (input )?tokens|token count/i;
const FILTERED = /content.{0,12}(filter|policy)/i;

/**
 * What to try after `call` failed, or null if the failure is not about how it was asked.
 * Until an endpoint has answered once, a refusal that names nothing is also blamed on the optional features.
 */
export function adapt(call: Pick<Call, "dialect" | "logprobs">, failure: Failure, proven: boolean): Dialect | null {
  const { dialect } = call;
  const { kind, message } = failure;
  // Some servers report an unsupported parameter as their own error, and OpenAI refuses logprobs with 403.
  if (kind !== "bad-request" && kind !== "outage" && kind !== "key") return null;
  if (call.logprobs && /logprobs/i.test(message)) return { ...dialect, logprobs: false };
  if (kind === "key") return null;
  if (dialect.replyLimit !== "none" && /max_?(completion_|output_?|new_)?tokens|maximum tokens/i.test(message)) {
    const rename = dialect.replyLimit === "usual" && /max_tokens.*max_completion_tokens.{0,3}instead/.test(message);
    return { ...dialect, replyLimit: rename ? "renamed" : "none" };
  }
  if (TOO_LONG.test(message) || FILTERED.test(message)) return null;
  const named = (kind === "outage" ? /response_format|json_schema|grammar/ : NAMES_FORMAT).test(message);
  if (!named && (proven || kind === "outage")) return null;
  if (!named && call.logprobs) return { ...dialect, logprobs: false };
  if (dialect.mode === "prompt") return null;
  return { ...dialect, mode: dialect.mode === "schema" ? "json" : "prompt", spelledOut: true };
}
