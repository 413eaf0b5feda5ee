import { describe, expect, it } from "vitest";
import { endpointOf } from "../../src/adapters/models/endpoints.ts";
import { jsonServer, sendJson } from "../support/loopback.ts";
import { modelEndpoint, raw } from "../support/model-endpoint.ts";
import { closedQuestion, KEY, modelWith, YES } from "../support/questions.ts";
import { FAKES } from "./provider-fakes.ts";

const measuredQuestion = closedQuestion("这段代码泄漏吗?", { measure: "verdict" });

describe.each([
  ["openai", "gpt-4.1", "OPENAI_API_KEY", 0.8, ["length", "content_filter", "refusal"]],
  ["azure", "gpt-4.1", "AZURE_OPENAI_API_KEY", 0.8, ["length", "content_filter"]],
  [
    "anthropic",
    "claude-sonnet-4-5",
    "ANTHROPIC_API_KEY",
    undefined,
    ["max_tokens", "refusal", "model_context_window_exceeded", "schema_enforcement_failed"],
  ],
  [
    "google",
    "gemini-2.5-pro",
    "GEMINI_API_KEY",
    undefined,
    ["MAX_TOKENS", "SAFETY", "OTHER", "MALFORMED_FUNCTION_CALL", "blocked"],
  ],
  ["bedrock", "amazon.nova-pro-v1:0", "AWS_BEARER_TOKEN_BEDROCK", undefined, ["max_tokens", "guardrail_intervened"]],
  ["ollama", "qwen2:7b", "OLLAMA_API_KEY", 0.8, ["length"]],
])("%s", (provider, name, keyVariable, probability, badEnds) => {
  const options = { model: `${provider}/${name}` };

  it("is sent the schema, and gives a value, usage and any probability", async () => {
    const { env, requests } = await FAKES[provider]();
    const model = await modelWith(options, env);
    const answer = await model.ask(measuredQuestion);
    expect(answer).toEqual({ ok: true, value: YES, probability: probability && expect.closeTo(probability) });
    expect(model.usage()).toEqual({ requests: requests.length, promptTokens: 100, replyTokens: 7, cacheHits: 0 });
    const sent = JSON.stringify(requests.at(-1).body);
    for (const part of ['"enum":["yes","no"]', "这段代码泄漏吗?", "You judge code."]) expect(sent).toContain(part);
    expect(sent).not.toContain("temperature");
  });

  it("rejects a refused key and an unknown model", async () => {
    const { env } = await FAKES[provider]();
    const refused = await (await modelWith(options, { ...env, [keyVariable]: "wrong-one" }))
      .ask(measuredQuestion)
      .catch((error) => error);
    expect(refused.message).toContain("refused the key");
    expect(refused.message).not.toContain("wrong-one");
    expect(refused.advice).toContain(keyVariable);
    const unknown = await modelWith({ model: `${provider}/absent` }, env);
    await expect(unknown.ask(measuredQuestion)).rejects.toThrow(/does not know the model/);
  });

  it.each(badEnds)("does not use a reply that ends with %s", async (finish) => {
    const model = await modelWith(options, (await FAKES[provider](finish)).env);
    expect(await model.ask(measuredQuestion)).toEqual({
      ok: false,
      reason: expect.stringContaining("no usable reply"),
    });
  });
});

it("asks an OpenAI reasoning model that the SDK does not know", async () => {
  const { env, requests } = await FAKES.openai();
  expect(await (await modelWith({ model: "openai/reasoner" }, env)).ask(measuredQuestion)).toEqual({
    ok: true,
    value: YES,
  });
  expect(requests.at(-1).body.max_completion_tokens).toBeGreaterThan(0);
});

it("marks Anthropic's system prompt for caching", async () => {
  const { env, requests } = await FAKES.anthropic();
  await (await modelWith({ model: "anthropic/claude-sonnet-4-5" }, env)).ask(closedQuestion());
  expect(requests[0].body.system).toEqual([
    { type: "text", text: "You judge code.", cache_control: { type: "ephemeral" } },
  ]);
});

it("signs for Bedrock with access keys", async () => {
  const { env } = await FAKES.bedrock();
  const keys = { AWS_BEARER_TOKEN_BEDROCK: "", AWS_ACCESS_KEY_ID: "someone", AWS_SECRET_ACCESS_KEY: KEY };
  const model = await modelWith({ model: "bedrock/amazon.nova-pro-v1:0" }, { ...env, ...keys });
  expect(await model.ask(closedQuestion())).toMatchObject({ ok: true });
});

it("sets Ollama's context size, and does not let it cut a prompt", async () => {
  const { env } = await FAKES.ollama();
  const long = closedQuestion("word ".repeat(10_000));
  const small = await modelWith({ model: "ollama/qwen2:7b" }, env);
  expect((await small.ask(long)).reason).toContain("--context-tokens");
  const byUrl = { model: `http://${env.OLLAMA_HOST}/api/chat`, modelName: "qwen2:7b", contextTokens: 16_384 };
  expect(await (await modelWith(byUrl, { PLUMBLINE_API_KEY: KEY })).ask(long)).toMatchObject({ ok: true });
});

it("lets an Ollama model think when it ignores the schema without", async () => {
  const url = await jsonServer(({ body }, response) => {
    const message = { role: "assistant", content: body.think === false ? "It leaks." : JSON.stringify(YES) };
    sendJson(response, 200, {
      model: "m",
      created_at: "2027-01-01T00:00:00Z",
      message,
      done: true,
      done_reason: "stop",
    });
  });
  const model = await modelWith({ model: "ollama/m" }, { OLLAMA_HOST: url });
  expect(await model.ask(closedQuestion())).toMatchObject({ value: YES });
});

it.each([
  ["bedrock", "amazon.nova-pro-v1:0", "malformed_tool_use", "guardrail_intervened"],
  ["google", "gemini-2.5-pro", "MALFORMED_FUNCTION_CALL", "SAFETY"],
  ["anthropic", "claude-sonnet-4-5", "schema_enforcement_failed", "refusal"],
])("asks %s once more after a malformed reply, but not after a filtered one", async (provider, name, ...ends) => {
  const [malformed, filtered] = await Promise.all(
    ends.map(async (finish) => {
      const { env, requests } = await FAKES[provider](finish);
      await (await modelWith({ model: `${provider}/${name}` }, env)).ask(closedQuestion());
      return requests.length;
    }),
  );
  expect(malformed).toBe(filtered + 1);
});

it.each([
  ["eu-west-1", "amazonaws.com"],
  ["eusc-de-east-1", "amazonaws.eu"],
  ["cn-north-1", "amazonaws.com.cn"],
])("finds Bedrock's address in %s", (region, domain) => {
  expect(endpointOf("bedrock/m", "", { AWS_REGION: region }).url).toBe(`https://bedrock-runtime.${region}.${domain}`);
});

describe("choosing a model", () => {
  it.each([
    ["", "/v1/chat/completions"],
    ["/v1/", "/v1/chat/completions"],
    ["/chat/completions", "/chat/completions"],
    ["/team/v1/chat/completions?api-version=1", "/team/v1/chat/completions?api-version=1"],
  ])("takes a URL that ends in '%s', and gives it no provider's key", async (ending, path) => {
    const { url, requests } = await modelEndpoint(() => YES);
    const env = { PLUMBLINE_MODEL: url.replace("/v1", ending), PLUMBLINE_MODEL_NAME: "m", OPENAI_API_KEY: KEY };
    await (await modelWith({}, env)).ask(closedQuestion());
    expect(requests).toMatchObject([{ path, purpose: "rule" }]);
    expect(requests[0].headers.authorization).toBeUndefined();
  });

  it("uses none until one is named", async () => {
    expect(await modelWith({}, { OPENAI_API_KEY: KEY, PLUMBLINE_MODEL: "" })).toBeNull();
    expect(await modelWith({ model: false }, { PLUMBLINE_MODEL: "openai/gpt-5" })).toBeNull();
  });

  it.each([
    ["gpt-5", /does not name a model provider/],
    ["constructor/x", /does not name a model provider/],
    ["openai/", /no model/],
    ["http://127.0.0.1/v1", /No model is named/],
    [`http://me:${KEY}@127.0.0.1/v1`, /^The model's address holds a user name or password$/],
  ])("refuses %s", async (model, message) => {
    await expect(modelWith({ model })).rejects.toThrow(message);
  });

  it("lets a rule name a listed model only", async () => {
    const main = await modelEndpoint(() => YES);
    const ollama = await FAKES.ollama();
    const model = await modelWith(main.options, { ...ollama.env, PLUMBLINE_ALLOWED_MODELS: "ollama/qwen2:7b, small" });
    for (const name of ["ollama/qwen2:7b", "small", "ollama/other"])
      await model.ask(closedQuestion("?", { model: name }));
    expect(ollama.requests).toHaveLength(1);
    expect(main.requests.map(({ body }) => body.model)).toEqual(["small", "scripted"]);
    expect(model.notices()).toEqual([expect.stringMatching(/ollama\/other.*PLUMBLINE_ALLOWED_MODELS/)]);
  });

  it("follows a redirect within the origin, and never to another", async () => {
    const reached = [];
    const other = await jsonServer((request, response) => reached.push(request) && response.end());
    const { options } = await modelEndpoint(({ path, prompt }) => {
      if (prompt === "away") return raw(307, "", { location: `${other}/v1/chat/completions` });
      return path.startsWith("/v2") ? YES : raw(308, "", { location: "/v2/chat/completions" });
    });
    const model = await modelWith(options, { PLUMBLINE_API_KEY: KEY });
    expect(await model.ask(closedQuestion())).toMatchObject({ ok: true });
    await expect(model.ask(closedQuestion("away"))).rejects.toThrow(/own origin only/);
    expect(reached).toEqual([]);
  });
});
