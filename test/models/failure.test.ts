import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, it, vi } from "vitest";
import { PlumblineError } from "../../src/core/error.ts";
import { hang, modelEndpoint, raw, says } from "../support/model-endpoint.ts";
import { askMany, closedQuestion, KEY, modelWith, YES } from "../support/questions.ts";

const error = (status, message, headers = {}, code = null) => raw(status, { error: { message, code } }, headers);
const reasons = (answers) => [...new Set(answers.map((answer) => answer.reason))];

describe("a model that is wrongly set up", () => {
  it("rejects a refused key without showing it, and sends nothing more", async () => {
    const endpoint = await modelEndpoint(() => error(401, `Incorrect API key provided: ${KEY}`));
    const model = await modelWith(endpoint.options, { PLUMBLINE_API_KEY: KEY });
    const thrown = await askMany(model, 50).catch((cause) => cause);
    expect(thrown).toBeInstanceOf(PlumblineError);
    expect(thrown.message).toMatch(/refused the key.*401.*\[key\]/);
    expect(thrown.advice).toContain("PLUMBLINE_API_KEY");
    await expect(model.ask(closedQuestion())).rejects.toBe(thrown);
    expect(model.usage().requests).toBe(8);
  });

  it.each([error(404, "nope"), error(400, "The model `scripted` does not exist")])(
    "rejects an unknown model",
    async (reply) => {
      const model = await modelWith((await modelEndpoint(() => reply)).options);
      await expect(model.ask(closedQuestion())).rejects.toThrow(/does not know the model scripted/);
    },
  );

  it("keeps its answers when the key is refused later", async () => {
    const endpoint = await modelEndpoint(() => (endpoint.requests.length === 1 ? YES : error(401, "expired")));
    const model = await modelWith({ ...endpoint.options, concurrency: 1 });
    expect(await askMany(model, 2)).toMatchObject([
      { ok: true },
      { ok: false, reason: expect.stringContaining("401") },
    ]);
    expect(endpoint.requests).toHaveLength(2);
  });

  it("names a missing key, and in a pull request's CI the forks", async () => {
    const endpoint = await modelEndpoint(() => error(401, "No key"));
    const local = await modelWith({ model: "openai/gpt-5" }, { OPENAI_BASE_URL: endpoint.url });
    expect(reasons(await askMany(local, 3))).toEqual([
      "The model openai/gpt-5 was not asked: OPENAI_API_KEY is not set.",
    ]);
    expect(endpoint.requests).toEqual([]);
    const fork = await modelWith(endpoint.options, { GITHUB_HEAD_REF: "topic", PLUMBLINE_API_KEY: "" });
    expect(reasons(await askMany(fork, 30))).toEqual([expect.stringMatching(/PLUMBLINE_API_KEY is not set.*forks/)]);
  });
});

describe("an outage", () => {
  it.each([
    ["errors", () => error(503, "down"), /HTTP 503: down/, 8],
    ["nonsense", () => says("I like turtles"), /no JSON object/, 8],
    ["nonsense at high concurrency", () => says(""), /empty/, 64],
    ["bad requests", () => error(400, "no"), /HTTP 400/, 8],
    ["a hang", hang, /--timeout/, 8],
  ])("of %s costs at most 20 requests", async (_, reply, reason, concurrency) => {
    const endpoint = await modelEndpoint(reply);
    const model = await modelWith({ ...endpoint.options, concurrency, timeoutMs: reply === hang ? 300 : undefined });
    for (const answer of await askMany(model, 300)) expect(answer.reason).toMatch(reason);
    expect(endpoint.requests.length).toBeLessThanOrEqual(model.usage().requests);
    expect(model.usage().requests).toBeLessThanOrEqual(20);
  });

  it("that starts mid-run costs at most 20 more, and keeps the answers so far", async () => {
    const endpoint = await modelEndpoint(() => (endpoint.requests.length <= 30 ? YES : says("?")));
    const answers = await askMany(await modelWith(endpoint.options), 300);
    expect(answers.filter((answer) => answer.ok)).toHaveLength(30);
    expect(endpoint.requests.length).toBeLessThanOrEqual(50);
  });

  it("names a refused connection", async () => {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const url = `http://127.0.0.1:${server.address().port}/v1`;
    server.close();
    const model = await modelWith({ model: url, modelName: "m" });
    for (const answer of await askMany(model, 100)) expect(answer.reason).toContain("ECONNREFUSED");
    expect(model.usage()).toMatchObject({ promptTokens: 0 });
  });

  it("that passes loses nothing", async () => {
    const bad = [error(529, "overloaded"), raw(200, "<html>"), error(429, "slow down")];
    const endpoint = await modelEndpoint(() =>
      endpoint.requests.length <= 9 ? bad[endpoint.requests.length % 3] : YES,
    );
    const model = await modelWith(endpoint.options);
    expect((await askMany(model, 40)).every((answer) => answer.ok)).toBe(true);
    expect(model.usage().requests).toBe(49);
  });

  it("does not retry an exhausted quota", async () => {
    const endpoint = await modelEndpoint(() => error(429, "Pay up", {}, "insufficient_quota"));
    expect(reasons(await askMany(await modelWith(endpoint.options), 50))).toEqual([
      expect.stringContaining("out of quota"),
    ]);
    expect(endpoint.requests).toHaveLength(8);
  });

  it("does not wait for a Retry-After that is past the deadline", async () => {
    const endpoint = await modelEndpoint(() => error(429, "later", { "retry-after": "3600" }));
    const answer = await (await modelWith(endpoint.options)).ask(closedQuestion());
    expect(answer.reason).toMatch(/wait of 60m.*--deadline/);
  });
});

describe("budgets", () => {
  it.each([
    [{ maxRequests: 3 }, /request budget of 3.*--max-requests/],
    [{ maxTokens: 50, concurrency: 1 }, /token budget of 50.*--max-tokens/],
  ])("%j cuts the last questions and is named", async (limits, reason) => {
    const endpoint = await modelEndpoint(() => YES);
    const answers = await askMany(await modelWith({ ...endpoint.options, ...limits }), 6);
    expect(answers.map((answer) => answer.ok)).toEqual([true, true, true, false, false, false]);
    expect(answers[5].reason).toMatch(reason);
  });

  it("the deadline ends running and waiting questions", async () => {
    const model = await modelWith({ ...(await modelEndpoint(hang)).options, deadlineMs: 300 });
    expect(reasons(await askMany(model, 30))).toEqual(["The time budget of 0.3s is spent (--deadline)."]);
  });

  it("refuses a limit that makes no sense, and takes one too long for a timer", async () => {
    const { options } = await modelEndpoint(() => YES);
    await expect(modelWith({ ...options, concurrency: 0 })).rejects.toThrow(/concurrency is 0/);
    const model = await modelWith({ ...options, timeoutMs: 2 ** 40, deadlineMs: Number.POSITIVE_INFINITY });
    expect(await model.ask(closedQuestion())).toMatchObject({ ok: true });
  });
});

it("sends a full first wave at once, and cancellation ends it and the queue", async () => {
  const endpoint = await modelEndpoint(hang);
  const cancel = new AbortController();
  const model = await modelWith(endpoint.options, {}, cancel.signal);
  const asked = Array.from({ length: 20 }, (_, index) => model.ask(closedQuestion(`${index}`)).catch((cause) => cause));
  await vi.waitFor(() => expect(endpoint.requests).toHaveLength(8), 20_000);
  cancel.abort(new Error("Ctrl-C"));
  expect(new Set(await Promise.all(asked))).toEqual(new Set([cancel.signal.reason]));
  expect(model.usage().requests).toBe(8);
});
