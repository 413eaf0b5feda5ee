import { readdirSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { cacheDirectory } from "../../src/app/directories.ts";
import { measured, modelEndpoint, says } from "../support/model-endpoint.ts";
import { askMany, closedQuestion, modelWith, YES } from "../support/questions.ts";
import { scratch } from "../support/repository.ts";

async function setUp(handler = () => YES) {
  const { options, requests } = await modelEndpoint(handler);
  const cacheDir = scratch();
  const dir = join(cacheDir, "answers");
  const entries = () =>
    readdirSync(dir)
      .filter((name) => name !== ".pruned")
      .map((name) => join(dir, name));
  return { dir, requests, entries, open: (extra) => modelWith({ ...options, cacheDir, ...extra }) };
}

it("gives a later run the value, probability and first memo, whatever its budget", async () => {
  const { open, dir, entries } = await setUp(() => measured(YES, "verdict", 0.7));
  const first = await (await open()).ask(closedQuestion("?", { measure: "verdict", memo: { line: 3 } }));
  const model = await open({ maxRequests: 0 });
  expect(await model.ask(closedQuestion("?", { measure: "verdict", memo: { line: 9 } }))).toEqual(first);
  expect(first).toEqual({ ok: true, value: YES, probability: expect.closeTo(0.7), memo: { line: 3 } });
  expect(model.usage()).toEqual({ requests: 0, promptTokens: 0, replyTokens: 0, cacheHits: 1 });
  expect([dir, ...entries()].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

it("is not shared between models, nor used when off", async () => {
  const { open, requests, entries } = await setUp();
  for (const extra of [{}, { modelName: "other" }, { cache: false }]) await (await open(extra)).ask(closedQuestion());
  expect([requests.length, entries().length]).toEqual([3, 2]);
});

it("asks identical questions once, and keeps no failure", async () => {
  const { open, requests, entries } = await setUp(({ prompt }) => (prompt === "bad" ? says("") : YES));
  const model = await open();
  await Promise.all(["same", "same", "same", "bad"].map((prompt) => model.ask(closedQuestion(prompt))));
  expect([requests.filter(({ prompt }) => prompt === "same").length, entries().length]).toEqual([1, 1]);
});

it.each(["", '{"value":{"why"', "null", '{"value":{"verdict":"maybe"}}'])(
  "asks again when an entry reads '%s'",
  async (text) => {
    const { open, requests, entries } = await setUp();
    await (await open()).ask(closedQuestion());
    writeFileSync(entries()[0], text);
    for (const model of [await open(), await open()])
      expect(await model.ask(closedQuestion())).toEqual({ ok: true, value: YES });
    expect(requests).toHaveLength(2);
  },
);

it("serves two runs at once", async () => {
  const { open, entries } = await setUp();
  await Promise.all([askMany(await open(), 20), askMany(await open(), 20)]);
  const third = await open();
  await askMany(third, 20);
  expect([third.usage().cacheHits, entries().length]).toEqual([20, 20]);
});

it("still answers when it cannot be written, and says so once", async () => {
  const { open, dir } = await setUp();
  writeFileSync(dir, "");
  const model = await open();
  expect(await askMany(model, 2)).toMatchObject([{ ok: true }, { ok: true }]);
  expect(model.notices()).toEqual([expect.stringContaining("--cache-dir")]);
});

it("drops old entries and those past its size, and nothing else", async () => {
  const { open, dir, entries } = await setUp();
  await askMany(await open(), 2);
  const [old, kept] = entries();
  const age = (path, days) => utimesSync(path, new Date(), new Date(Date.now() - days * 86_400_000));
  const foreign = join(dir, "notes.json");
  writeFileSync(foreign, "");
  for (const path of [old, foreign, join(dir, ".pruned")]) age(path, 31);
  await (await open()).ask(closedQuestion("new"));
  expect(entries()).toEqual(expect.arrayContaining([kept, foreign]));
  expect(entries()).toHaveLength(3);
  truncateSync(kept, 101 * 2 ** 20);
  age(join(dir, ".pruned"), 2);
  await (await open()).ask(closedQuestion("newer"));
  expect(entries()).not.toContain(kept);
});

it("lives under the XDG cache folder, unless that is relative", () => {
  expect(cacheDirectory({ HOME: "/home/a", XDG_CACHE_HOME: "/var/cache" })).toBe("/var/cache/plumbline");
  expect(cacheDirectory({ HOME: "/home/a", XDG_CACHE_HOME: "cache" })).toBe("/home/a/.cache/plumbline");
});
