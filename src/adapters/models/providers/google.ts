import { createGoogleGenerativeAI } from "@ai-sdk/google";
import type { Environment } from "../../../core/host.ts";
import { generate, modelFetch } from "../sdk.ts";
import type { Endpoint, Transport } from "../transport.ts";

export function connect({ url, key, model }: Endpoint, env: Environment): Transport {
  const gemini = createGoogleGenerativeAI({ baseURL: url, apiKey: key, fetch: modelFetch(env) })(model);
  return (call) => generate(gemini, call);
}
