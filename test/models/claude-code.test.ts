import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { anthropicEndpoint } from "../support/anthropic-endpoint.ts";
import { outsideProgram } from "../support/outside-program.ts";
import { closedQuestion, modelWith, YES } from "../support/questions.ts";
import { scratch } from "../support/repository.ts";

const claude = outsideProgram("claude");
const answers = () => ({ tool: "StructuredOutput", input: YES });

async function setUp(handler, env = {}, signal = undefined) {
  const endpoint = await anthropicEndpoint(handler);
  const PATH = [dirname(claude), process.env.PATH].join(delimiter);
  const model = await modelWith({ model: "claude-code/sonnet" }, { PATH, ...endpoint.env, ...env }, signal);
  return { model, requests: endpoint.requests };
}

it("says so when the program is not installed", async () => {
  const model = await modelWith({ model: "claude-code" }, { PATH: scratch() });
  await expect(model.ask(closedQuestion())).rejects.toThrow(/Could not start claude/);
});

describe.skipIf(!claude)("the real Claude Code CLI as a model", () => {
  it("answers in one request, with no tools, no attached file and none of the user's instructions", async () => {
    const HOME = scratch();
    mkdirSync(join(HOME, ".claude"));
    writeFileSync(join(HOME, ".claude/CLAUDE.md"), "PRIVATE-INSTRUCTIONS");
    writeFileSync(join(HOME, "notes.txt"), "PRIVATE-NOTES");
    const { model, requests } = await setUp(answers, { HOME, ANTHROPIC_CUSTOM_HEADERS: "x-unlisted: 1" });
    const answer = await model.ask(closedQuestion(`/help @${HOME}/notes.txt 漏れる? ${"x = 1;\n".repeat(30_000)}`));
    expect(answer).toMatchObject({ ok: true, value: YES });
    expect(requests.map(({ tools }) => tools)).toEqual([["StructuredOutput"]]);
    const [{ body, headers }] = requests;
    expect(body.model).toContain("sonnet");
    expect(JSON.stringify(body.system)).toContain("You judge code.");
    expect(JSON.stringify(body.messages)).toContain("漏れる?");
    expect(JSON.stringify(body)).not.toContain("PRIVATE-");
    expect(headers["x-unlisted"]).toBeUndefined();
    expect(model.usage()).toEqual({ requests: 1, promptTokens: 100, replyTokens: 7, cacheHits: 0 });
  });

  it("takes a subscription token", async () => {
    const token = ["dummy", "anthropic", "key"].join("-");
    const { model, requests } = await setUp(answers, { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: token });
    expect(await model.ask(closedQuestion())).toMatchObject({ ok: true });
    expect(requests[0].headers.authorization).toBe(`Bearer ${token}`);
  });

  it.each([
    ["prose", { text: "I like turtles" }],
    ["an invalid answer", { tool: "StructuredOutput", input: { verdict: 1 } }],
    ["a call for the shell", { tool: "Bash", input: { command: "true" } }],
  ])("fails on %s after one repair, and counts every request", async (_, reply) => {
    const { model, requests } = await setUp(() => reply);
    expect(await model.ask(closedQuestion())).toMatchObject({ ok: false });
    expect([requests.length, model.usage().requests]).toEqual([2, 2]);
  });

  it("retries an overload itself", async () => {
    const overloaded = { status: 529, type: "overloaded_error", message: "Overloaded" };
    const { model, requests } = await setUp(() => (requests.length === 1 ? overloaded : answers()));
    expect(await model.ask(closedQuestion())).toMatchObject({ ok: true });
    expect([requests.length, model.usage().requests]).toEqual([2, 2]);
  });

  it("rejects a refused key and an unknown model, but is only partial with no login", async () => {
    const refused = await setUp(answers, { ANTHROPIC_API_KEY: "wrong-one" });
    await expect(refused.model.ask(closedQuestion())).rejects.toThrow(/refused the key/);
    const unknown = await setUp(() => ({ status: 404, type: "not_found_error", message: "model: sonnet" }));
    await expect(unknown.model.ask(closedQuestion())).rejects.toThrow(/does not know the model/);
    const keyless = await setUp(answers, { ANTHROPIC_API_KEY: "" });
    expect((await keyless.model.ask(closedQuestion())).reason).toMatch(
      /CLAUDE_CODE_OAUTH_TOKEN is not set.*not logged in/,
    );
  });

  it("leaves no folder behind when cancelled", async () => {
    const TMPDIR = scratch();
    const cancel = new AbortController();
    const { model, requests } = await setUp(() => new Promise(() => {}), { TMPDIR }, cancel.signal);
    const asked = model.ask(closedQuestion());
    await vi.waitFor(() => expect(requests).toHaveLength(1), 30_000);
    cancel.abort(new Error("Ctrl-C"));
    await expect(asked).rejects.toThrow("Ctrl-C");
    expect(readdirSync(TMPDIR)).toEqual([]);
  });
});
