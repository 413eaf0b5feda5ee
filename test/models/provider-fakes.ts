import { anthropicEndpoint } from "../support/anthropic-endpoint.ts";
import { jsonServer, sendJson } from "../support/loopback.ts";
import { KEY, YES } from "../support/questions.ts";

// Each fake enforces its API's documented rules, knows one model, and ends its reply for the reason `finish`.
const TEXT = JSON.stringify(YES);
const LOGPROBS = [TEXT.slice(0, -5), "yes", '"}'].map((token) => ({ token, logprob: Math.log(0.8), top_logprobs: [] }));

async function fake(respond, envFor) {
  const requests = [];
  const origin = await jsonServer((request, response) => {
    requests.push(request);
    sendJson(response, ...respond(request));
  });
  return { requests, env: envFor(origin) };
}

function isStrict(schema) {
  if (schema.type !== "object") return !schema.items || isStrict(schema.items);
  const required = Object.entries(schema.properties).every(
    ([name, inner]) => schema.required.includes(name) && isStrict(inner),
  );
  return required && schema.additionalProperties === false;
}

function chatCompletions(body, finish) {
  const error = (status, message) => [status, { error: { message } }];
  if (!["gpt-4.1", "reasoner"].includes(body.model)) return error(404, `The model \`${body.model}\` does not exist`);
  const refused = ["max_tokens", "temperature", "top_p", "logprobs"].find((name) => name in body);
  if (body.model === "reasoner" && refused) return error(400, `Unsupported parameter: '${refused}'`);
  const format = body.response_format?.json_schema;
  if (format?.strict && !isStrict(format.schema)) return error(400, "Invalid schema for response_format");
  const message = {
    role: "assistant",
    content: finish === "refusal" ? null : TEXT,
    refusal: finish === "refusal" ? "No." : null,
  };
  const logprobs = body.logprobs ? { content: LOGPROBS } : null;
  const choice = { index: 0, message, logprobs, finish_reason: !finish || finish === "refusal" ? "stop" : finish };
  return [
    200,
    { id: "1", created: 1, model: body.model, choices: [choice], usage: { prompt_tokens: 100, completion_tokens: 7 } },
  ];
}

export const FAKES = {
  openai: (finish) =>
    fake(
      ({ path, headers, body }) => {
        if (path !== "/v1/chat/completions") return [404, {}];
        if (headers.authorization === `Bearer ${KEY}`) return chatCompletions(body, finish);
        return [401, { error: { message: `Incorrect API key provided: ${headers.authorization}` } }];
      },
      (origin) => ({ OPENAI_BASE_URL: `${origin}/v1`, OPENAI_API_KEY: KEY }),
    ),
  azure: (finish) =>
    fake(
      ({ path, headers, body }) => {
        if (path !== "/openai/v1/chat/completions") return [404, {}];
        return headers["api-key"] === KEY
          ? chatCompletions(body, finish)
          : [401, { error: { message: "Access denied" } }];
      },
      (origin) => ({ AZURE_OPENAI_ENDPOINT: `${origin}/`, AZURE_OPENAI_API_KEY: KEY }),
    ),
  anthropic: (stopReason) =>
    anthropicEndpoint(({ body, tools }) => {
      if (body.model !== "claude-sonnet-4-5")
        return { status: 404, type: "not_found_error", message: `model: ${body.model}` };
      return tools.length > 0 ? { tool: tools[0], input: YES, stopReason } : { text: TEXT, stopReason };
    }),
  google: (finishReason = "STOP") =>
    fake(
      ({ path, headers, body }) => {
        const error = (code, message) => [code, { error: { code, message } }];
        if (headers["x-goog-api-key"] !== KEY) return error(400, "API key not valid. Please pass a valid API key.");
        if (path !== "/v1beta/models/gemini-2.5-pro:generateContent") return error(404, "Not found");
        const { responseSchema, responseMimeType, responseLogprobs } = body.generationConfig;
        if (responseLogprobs) return error(400, "Logprobs is not enabled");
        if (responseSchema && responseMimeType !== "application/json") return error(400, "Set response_mime_type");
        if (JSON.stringify(responseSchema ?? {}).includes("additionalProperties")) return error(400, "Unknown name");
        const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 3, thoughtsTokenCount: 4 };
        if (finishReason === "blocked") return [200, { promptFeedback: { blockReason: "SAFETY" }, usageMetadata }];
        const parts = [{ text: '{"why":"","verdict":"no"}', thought: true }, { text: TEXT }];
        return [200, { candidates: [{ content: { role: "model", parts }, finishReason }], usageMetadata }];
      },
      (origin) => ({ GOOGLE_GEMINI_BASE_URL: origin, GEMINI_API_KEY: KEY }),
    ),
  bedrock: (finish) =>
    fake(
      ({ path, headers: { authorization }, body }) => {
        const signed = /^AWS4-HMAC-SHA256 Credential=someone\/\d{8}\/eu-west-1\/bedrock\/aws4_request/.test(
          authorization,
        );
        if (!signed && authorization !== `Bearer ${KEY}`) return [403, { message: "The security token is invalid." }];
        if (path !== "/model/amazon.nova-pro-v1%3A0/converse")
          return [400, { message: "The provided model identifier is invalid." }];
        if (body.inferenceConfig?.maxTokens > 10_000) {
          return [400, { message: "The maximum tokens you requested exceeds the model limit of 10000." }];
        }
        const name = body.toolConfig?.tools[0].toolSpec.name;
        const content = [name ? { toolUse: { toolUseId: "1", name, input: YES } } : { text: TEXT }];
        const usage = { inputTokens: 100, outputTokens: 7, totalTokens: 107 };
        return [
          200,
          {
            output: { message: { role: "assistant", content } },
            stopReason: finish ?? (name ? "tool_use" : "end_turn"),
            usage,
          },
        ];
      },
      (origin) => ({
        AWS_ENDPOINT_URL_BEDROCK_RUNTIME: origin,
        AWS_REGION: "eu-west-1",
        AWS_BEARER_TOKEN_BEDROCK: KEY,
      }),
    ),
  ollama: (finish = "stop") =>
    fake(
      ({ path, headers, body }) => {
        if (headers.authorization !== `Bearer ${KEY}`) return [401, { error: "unauthorized" }];
        if (path !== "/api/chat" || body.model !== "qwen2:7b")
          return [404, { error: `model '${body.model}' not found` }];
        if (body.stream !== false) return [500, { error: "this fake does not stream" }];
        const tooLong = JSON.stringify(body.messages).length / 4 > (body.options?.num_ctx ?? 4096);
        if (tooLong && body.truncate === false) return [400, { error: "the input length exceeds the context length" }];
        const reply = {
          model: body.model,
          created_at: "2027-01-01T00:00:00Z",
          message: { role: "assistant", content: TEXT },
        };
        const logprobs = body.logprobs ? LOGPROBS : undefined;
        return [200, { ...reply, done: true, done_reason: finish, prompt_eval_count: 100, eval_count: 7, logprobs }];
      },
      (origin) => ({ OLLAMA_HOST: origin.replace("http://", ""), OLLAMA_API_KEY: KEY }),
    ),
};
