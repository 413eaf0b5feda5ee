import { createGoogle } from "@ai-sdk/google";
import type { Environment } from "../../../core/host.ts";
import { generate, modelFetch } from "../sdk.ts";
import type { Endpoint, Transport } from "../transport.ts";

export function connect({ url, key, model }: Endpoint, env: Environment): Transport {
  const gemini = createGoogle({ baseURL: url, apiKey: key, fetch: modelFetch(env) })(model);
  return (call) => generate(gemini, call);
}
