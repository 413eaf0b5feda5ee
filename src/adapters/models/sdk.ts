import type { LanguageModelV4, LanguageModelV4CallOptions, SharedV4ProviderOptions } from "@ai-sdk/provider";
import * as z from "zod";
import type { Environment } from "../../core/host.ts";
import { createFetch, readText } from "../http.ts";
import { Failure, httpFailure } from "./failure.ts";
import type { Call, Completion } from "./transport.ts";

const MAX_RESPONSE_BYTES = 4 * 1024 * 1024;
/** The SDK calls any reason that it does not know "other", and compatible servers have their own words for the end. */
const NORMAL_END = /^(stop|eos|eos_token|end|end_turn|stop_sequence)?$/i;

/** How many likely tokens are asked for at each place, with log-probabilities. Some providers allow no more. */
export const ALTERNATIVES = 5;

const token = z.object({ token: z.string(), logprob: z.number() });
const tokenList = z.array(token.extend({ top_logprobs: z.array(token).nullish() }));
/** The SDK passes these on for OpenAI only, so they are read from the body, in OpenAI's shape or Ollama's. */
const chosenTokens = z
  .union([
    z
      .object({ choices: z.tuple([z.object({ logprobs: z.object({ content: tokenList }) })]) })
      .transform(({ choices }) => choices[0].logprobs.content),
    z.object({ logprobs: tokenList }).transform(({ logprobs }) => logprobs),
  ])
  .catch([]);

/** The `fetch` for a provider: only the call's signal limits its time, and every error is classed in one way. */
export function modelFetch(env: Environment): typeof fetch {
  const send = createFetch(env, 0);
  return async (input, init) => {
    const response = await send(input, init).catch((error: unknown) => {
      throw error instanceof TypeError ? new Failure("silence", error.message) : error;
    });
    const text = await readText(response, MAX_RESPONSE_BYTES);
    if (!response.ok) throw httpFailure(response.status, text ?? "", response.headers);
    if (text === null) throw new Failure("unusable", `its response is over ${MAX_RESPONSE_BYTES / 2 ** 20} MB`);
    return new Response(text, { headers: { "content-type": "application/json" } });
  };
}

interface Extras {
  readonly providerOptions?: SharedV4ProviderOptions;
  readonly systemOptions?: SharedV4ProviderOptions;
}

/** One request through an AI SDK provider. It sets no temperature, which reasoning models refuse. */
export async function generate(model: LanguageModelV4, call: Call, extras: Extras = {}): Promise<Completion> {
  const { content, finishReason, usage, response } = await model.doGenerate({
    prompt: [
      { role: "system", content: call.system, providerOptions: extras.systemOptions },
      ...call.turns.map(({ role, text }) => ({ role, content: [{ type: "text" as const, text }] })),
    ],
    responseFormat: responseFormat(call),
    maxOutputTokens: call.replyTokens,
    providerOptions: extras.providerOptions,
    abortSignal: call.signal,
  });
  const { unified, raw = "" } = finishReason;
  const complete = unified === "stop" || (unified === "other" && NORMAL_END.test(raw));
  return {
    text: content.map((part) => (part.type === "text" ? part.text : "")).join(""),
    finish: complete ? "complete" : unified === "length" ? "length" : "other",
    finishReason: NORMAL_END.test(raw) ? unified : raw,
    promptTokens: usage.inputTokens.total,
    replyTokens: usage.outputTokens.total,
    tokens: call.logprobs ? chosenTokens.parse(response?.body) : [],
  };
}

function responseFormat({ dialect, question }: Call): LanguageModelV4CallOptions["responseFormat"] {
  if (dialect.mode !== "schema") return { type: dialect.mode === "json" ? "json" : "text" };
  return { type: "json", name: question.purpose.replace(/[^\w-]/g, "_"), schema: question.schema };
}
