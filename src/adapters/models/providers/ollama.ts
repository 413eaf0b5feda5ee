import { createOllama } from "ollama-ai-provider-v2";
import type { Environment } from "../../../core/host.ts";
import { ALTERNATIVES, generate, modelFetch } from "../sdk.ts";
import type { Endpoint, Transport } from "../transport.ts";

export function connect({ url, key, model, contextTokens }: Endpoint, env: Environment): Transport {
  const { origin, pathname, search } = new URL(url);
  const send = modelFetch(env);
  return (call) => {
    // The SDK has no setting for most of these. Without the first two, Ollama drops text to make room, unannounced.
    const native = {
      truncate: false,
      shift: false,
      // The SDK turns thinking off, and Ollama then ignores the schema for some models. A repair leaves it to the model.
      ...(call.turns.length > 1 && { think: undefined }),
      ...(call.logprobs && { logprobs: true, top_logprobs: ALTERNATIVES }),
      options: { num_ctx: contextTokens, num_predict: call.replyTokens },
    };
    const ollama = createOllama({
      baseURL: origin + pathname,
      headers: key ? { authorization: `Bearer ${key}` } : {},
      fetch: (input, init) =>
        send(`${input}${search}`, { ...init, body: JSON.stringify({ ...JSON.parse(String(init?.body)), ...native }) }),
    });
    return generate(ollama(model), { ...call, replyTokens: undefined });
  };
}
