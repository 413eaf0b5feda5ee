import { createAnthropic } from "@ai-sdk/anthropic";
import type { Environment } from "../../../core/host.ts";
import { generate, modelFetch } from "../sdk.ts";
import type { Endpoint, Transport } from "../transport.ts";

// The system prompt is the part that questions share.
const systemOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };

export function connect({ url, key, model }: Endpoint, env: Environment): Transport {
  const claude = createAnthropic({ baseURL: url, apiKey: key, fetch: modelFetch(env) })(model);
  return (call) => generate(claude, call, { systemOptions });
}
