import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { Environment } from "../../../core/host.ts";
import { ALTERNATIVES, generate, modelFetch } from "../sdk.ts";
import type { Endpoint, Transport } from "../transport.ts";

export function connect({ url, key, model }: Endpoint, env: Environment): Transport {
  const { origin, pathname, searchParams } = new URL(url);
  const chat = createOpenAICompatible({
    name: "endpoint",
    baseURL: origin + pathname,
    queryParams: Object.fromEntries(searchParams),
    apiKey: key,
    supportsStructuredOutputs: true,
    fetch: modelFetch(env),
  }).chatModel(model);
  return (call) => {
    // Local servers read only `max_tokens`, and a gateway to a reasoning model only its newer name.
    const limit = call.dialect.replyLimit === "renamed" ? "max_completion_tokens" : "max_tokens";
    const endpoint = {
      [limit]: call.replyTokens,
      ...(call.logprobs && { logprobs: true, top_logprobs: ALTERNATIVES }),
    };
    return generate(chat, { ...call, replyTokens: undefined }, { providerOptions: { endpoint } });
  };
}
