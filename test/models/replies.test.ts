import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { probabilityOf } from "../../src/adapters/models/probability.ts";
import { readReply } from "../../src/adapters/models/reply.ts";
import { estimateTokens } from "../../src/core/tokens.ts";
import { measured, modelEndpoint, raw, says } from "../support/model-endpoint.ts";
import { askMany, closedQuestion, modelWith, YES } from "../support/questions.ts";

const { check } = closedQuestion();
const NO = '{"why":"","verdict":"no"}';
const refuse = (message) => raw(400, { error: { message } });

describe("reading a reply", () => {
  it("finds any value through fences, prose and reasoning", async () => {
    const pieces = fc.array(
      fc.oneof(fc.string(), fc.constantFrom("```", "</think>", "<think>", NO, "\\", "日本語", "\n")),
    );
    const before = fc.constantFrom(
      "",
      "\uFEFF",
      "Given `if (a) {`:\r\n```json\r\n",
      `<think>${NO} {"a</think>`,
      `maybe ${NO}</think>\n`,
    );
    const after = fc.constantFrom("", "\n```", "\n```\nHope that helps :}");
    await fc.assert(
      fc.property(pieces, before, after, (why, start, end) => {
        const value = { why: why.join(""), verdict: "yes" };
        expect(readReply(start + JSON.stringify(value, null, 1) + end, check)).toEqual({ value });
      }),
    );
  });

  it.each([
    ["nothing", " \n"],
    ["reasoning alone", `<think>${NO}</think>`],
    ["unfinished reasoning", `<think>${NO}`],
    ["two answers", `${NO} or ${JSON.stringify(YES)}`],
    ["an example beside a broken answer", `Like ${NO}: {"why":"a "quote"","verdict":"yes"}`],
    ["an example beside an invalid answer", `Like ${NO}: {"verdict":"yes"}`],
    ["a cut answer", `{"inner":${NO},"why":"It`],
    ["endless nesting", '{"a":'.repeat(50_000)],
  ])("takes nothing from %s", (_, text) => {
    expect(readReply(text, check)).toHaveProperty("problem");
  });
});

describe("asking", () => {
  it("repairs once, saying what was wrong", async () => {
    const { options, requests } = await modelEndpoint(({ prompt, body }) =>
      prompt === "fixable" && body.messages.length > 2 ? YES : { why: "", verdict: "maybe" },
    );
    const model = await modelWith(options);
    expect(await model.ask(closedQuestion("fixable"))).toMatchObject({ ok: true, value: YES });
    expect(requests[1].body.messages.at(-1).content).toMatch(/expected one of.*\n.*verdict/);
    expect(await model.ask(closedQuestion("hopeless"))).toMatchObject({ ok: false });
    expect(requests).toHaveLength(4);
  });

  it("answers any number of questions that each need their repair", async () => {
    const { options } = await modelEndpoint(({ body }) => (body.messages.length > 2 ? YES : says("Sure!")));
    expect((await askMany(await modelWith(options), 60)).filter((answer) => !answer.ok)).toEqual([]);
  });

  it("steps down to JSON mode, then to the prompt alone, and remembers", async () => {
    const { options, requests } = await modelEndpoint(({ body }) =>
      body.response_format ? refuse("response_format is unavailable") : YES,
    );
    expect((await askMany(await modelWith(options), 40)).filter((answer) => !answer.ok)).toEqual([]);
    const modes = requests.map(({ body }) => body.response_format?.type);
    expect([...new Set(modes)]).toEqual(["json_schema", "json_object", undefined]);
    expect(modes.filter(Boolean).length).toBeLessThanOrEqual(16);
    expect(requests.at(-1).system).toContain('"enum":["yes","no"]');
  });

  it("adapts to each refused parameter", async () => {
    const { options, requests } = await modelEndpoint(({ body }) => {
      if (body.logprobs) return refuse("'logprobs' is not supported with this model.");
      return body.max_tokens ? refuse("'max_tokens' is not supported. Use 'max_completion_tokens' instead.") : YES;
    });
    expect(await (await modelWith(options)).ask(closedQuestion("?", { measure: "verdict" }))).toEqual({
      ok: true,
      value: YES,
    });
    expect(requests.at(-1)).toMatchObject({ purpose: "rule", body: { max_completion_tokens: 8192 } });
  });

  it("gives a cut reply more room", async () => {
    const { options } = await modelEndpoint(({ body }) =>
      body.max_tokens > 8192 ? YES : says(NO, { finish_reason: "length" }),
    );
    expect(await (await modelWith(options)).ask(closedQuestion())).toMatchObject({ value: YES });
  });

  it("refuses a huge response", async () => {
    const { options } = await modelEndpoint(() => ({ ...YES, why: "x".repeat(5_000_000) }));
    expect((await (await modelWith(options)).ask(closedQuestion())).reason).toContain("over 4 MB");
  });

  it("notices that a server cut the prompt", async () => {
    const choices = [{ message: { role: "assistant", content: NO }, finish_reason: "stop" }];
    const { options } = await modelEndpoint(() =>
      raw(200, { choices, usage: { prompt_tokens: 4096, completion_tokens: 9 } }),
    );
    const answer = await (await modelWith(options)).ask(closedQuestion("word ".repeat(12_000)));
    expect(answer.reason).toMatch(/read 4096 of about 12\d{3} tokens.*--context-tokens/);
  });
});

describe("probability", () => {
  const verdict = closedQuestion("?", { measure: "verdict" });

  it("is that of the measured value, not of a look-alike in a string", async () => {
    const { options } = await modelEndpoint(() => measured({ verdict: "yes", why: '"verdict": "no"' }, "verdict", 0.6));
    const answer = await (await modelWith(options)).ask(closedQuestion("?", { measure: "verdict" }));
    expect(answer.probability).toBeCloseTo(0.6);
  });

  it("multiplies a value's tokens, and skips reasoning", () => {
    const tokens = [NO, "</think>", '{"verdict":', ' "un', "sure", '"}'].map((token) => ({
      token,
      logprob: Math.log(0.5),
    }));
    expect(probabilityOf(verdict, tokens)).toBeCloseTo(0.25);
    expect(probabilityOf({ ...verdict, measure: "other" }, tokens)).toBeUndefined();
  });

  it.each([
    ["against the other values, in any letter case", { Yes: 0.5, The: 0.2, yes: 0.1, No: 0.15, no: 0.05 }, 0.75],
    ["against the most that an unlisted value could have", { The: 0.6, It: 0.2, yes: 0.1 }, 0.5],
    ["as near certain when nothing else is likely", { Yes: 0.899, yes: 0.1, The: 0.0001 }, 1],
  ])("weighs a value %s", (_, odds, expected) => {
    const top_logprobs = Object.entries(odds).map(([token, p]) => ({ token, logprob: Math.log(p) }));
    const value = { token: "yes", logprob: Math.log(0.1), top_logprobs };
    const tokens = [{ token: '{"verdict": "', logprob: 0 }, value, { token: '"}', logprob: 0 }];
    expect(probabilityOf(verdict, tokens)).toBeCloseTo(expected);
  });
});

it("estimates special tokens and Chinese as text", () => {
  expect(estimateTokens("<|endoftext|>")).toBeGreaterThan(1);
  expect(estimateTokens("这段代码有问题".repeat(100))).toBeGreaterThan(400);
});
