import { createAzure } from "@ai-sdk/azure";
import type { Environment } from "../../../core/host.ts";
import { modelFetch } from "../sdk.ts";
import type { Endpoint, Transport } from "../transport.ts";
import { chatTransport } from "./openai.ts";

/** The model's name is that of a deployment. */
export function connect({ url, key, model }: Endpoint, env: Environment): Transport {
  return chatTransport(createAzure({ baseURL: url, apiKey: key, fetch: modelFetch(env) }).chat(model));
}
