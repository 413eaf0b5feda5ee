import { createOpenAI } from "@ai-sdk/openai";
import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { Environment } from "../../../core/host.ts";
import { ALTERNATIVES, generate, modelFetch } from "../sdk.ts";
import type { Endpoint, Transport } from "../transport.ts";

export function connect({ url, key, model }: Endpoint, env: Environment): Transport {
  return chatTransport(createOpenAI({ baseURL: url, apiKey: key, fetch: modelFetch(env) }).chat(model));
}

export function chatTransport(model: LanguageModelV4): Transport {
  // The SDK would send the deprecated `max_tokens` to any model that it does not know to be a reasoning one.
  return (call) => {
    const openai = { maxCompletionTokens: call.replyTokens, logprobs: call.logprobs ? ALTERNATIVES : undefined };
    return generate(model, { ...call, replyTokens: undefined }, { providerOptions: { openai } });
  };
}
