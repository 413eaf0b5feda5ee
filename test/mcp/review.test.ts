import { mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { MODEL_DEFAULTS } from "../../src/app/model-defaults.ts";
import { LOG_LENGTH } from "../../src/app/review-log.ts";
import { plumbline, reviewJson } from "../support/cli.ts";
import { answersTo, connect, findsDefect, RULES, shop } from "../support/mcp.ts";
import { hang, modelEndpoint } from "../support/model-endpoint.ts";
import { claim, reviewer } from "../support/replies.ts";
import { repository } from "../support/repository.ts";

const lines = (count, name) =>
  Array.from({ length: count }, (_, n) => `export const ${name}${n} = compute("${name}", ${n});\n`).join("");

describe("the agent as the model", () => {
  test("the command line and the server ask the same questions, and give the same review for the same answers", async () => {
    const asking = `  - id: needed
    triggers: [{ type: regex, pattern: 'price' }]
    actions: [{ type: llm-query, prompt: "Can the item be missing?" }, { type: block }]
`;
    const repo = shop({ ".review-rules.yaml": RULES + asking });
    const findings = [claim({ check: ["last"] }), claim({ quote: "eval(input);", title: "Input is run" })];
    const rule = () => ({ reason: "It can.", answer: "yes", confidence: 0.99 });
    const handler = reviewer(() => findings, { rule });
    const endpoint = await modelEndpoint(handler);
    const { report } = await reviewJson(repo, [
      ...endpoint.args,
      "--context-tokens",
      `${MODEL_DEFAULTS.contextTokens}`,
    ]);

    const asked = [];
    const done = await (await connect(repo)).review({}, (request) => {
      asked.push(request);
      return handler(request);
    });
    expect(asked.map(({ purpose }) => purpose)).toEqual(expect.arrayContaining(["rule", "review", "verify"]));
    expect(asked.map(({ prompt }) => prompt)).toEqual(endpoint.requests.map(({ prompt }) => prompt));
    expect(done.report).toEqual({ ...report, model: "agent (tester)", usage: done.report.usage });
    expect(report).toMatchObject({ status: "complete", verdict: "needs-changes" });
    expect(done.totals).toEqual({ violations: 2, suggestions: 1, withheld: 1 });
    expect(done.report.withheld[0].reason).toMatch(/not in the file/);
  });

  test("the start gives rule findings, and a refused answer can be mended", async () => {
    const mcp = await connect(shop());
    const started = await mcp.call("start_review");
    const { review } = started;
    expect(started.ruleFindings).toEqual({
      total: 1,
      first: [{ rule: "no-console", blocks: true, place: "src/cart.ts:4", title: "The console is used" }],
    });
    const wrong = [
      { id: "q1", answer: { looks: "good" } },
      { id: "q9", answer: {} },
    ];
    const again = await mcp.call("answer_questions", { review, answers: wrong });
    expect(again).toMatchObject({ state: "questions", open: 1, questions: started.questions });
    expect(again.refused.map(({ reason }) => reason)).toEqual([
      expect.stringMatching(/does not fit/),
      expect.stringMatching(/no such question/),
    ]);
    const answers = answersTo(started);
    const done = await mcp.call("answer_questions", { review, answers: [...answers, ...answers] });
    expect(done).toMatchObject({ state: "done", refused: [{ id: "q1" }], totals: { suggestions: 1 } });
    expect(await mcp.refusal("answer_questions", { review, answers })).toMatch(/done, and has no open question/);
  });

  test("unanswered questions make the review partial", async () => {
    const repo = repository();
    repo.write({ "src/a.ts": "export const a = 1;\n" });
    const mcp = await connect(repo);
    const { review } = await mcp.call("start_review");
    const { report } = await mcp.call("answer_questions", { review, answers: [], give_up: true });
    expect(report).toMatchObject({ status: "partial", verdict: "inconclusive", files: [{ status: "rules-only" }] });
    expect(report.reason).toMatch(/did not answer/);
  });

  test("a large change is paged, each page has a format once, and answers move no question", async () => {
    const repo = repository();
    repo.write(Object.fromEntries([..."abcdefghijklmn"].map((name) => [`src/${name}.ts`, lines(120, name)])));
    const mcp = await connect(repo);
    const first = await mcp.call("start_review", { effort: "deep" });
    const { review, pages } = first;
    expect(pages).toBeGreaterThan(2);
    expect(first.questions.length).toBeGreaterThan(1);
    expect(first.formats).toHaveLength(1);
    const second = await mcp.call("get_review", { review, page: 2 });
    const after = await mcp.call("answer_questions", { review, answers: answersTo(first, reviewer()) });
    expect(after).toMatchObject({ page: 2, questions: second.questions, open: first.open - first.questions.length });
    expect(await mcp.refusal("get_review", { review, page: pages + 1 })).toContain(`The last is page ${pages}`);
  });

  test("a long report is paged, and its pages join to the command line's", async () => {
    const repo = repository({ ".review-rules.yaml": RULES });
    repo.write({ "src/a.ts": "console.log(1);\n".repeat(150) });
    const mcp = await connect(repo);
    const { review, report, pages, totals } = await mcp.review({ reviewer: "rules" });
    expect(pages).toBeGreaterThan(1);
    for (let page = 2; page <= pages; page++) {
      const more = (await mcp.call("get_review", { review, page })).report;
      for (const [key, list] of Object.entries(more)) if (Array.isArray(list)) report[key].push(...list);
    }
    expect(totals.violations).toBe(150);
    expect(report).toEqual((await reviewJson(repo)).report);
  });

  test("every kind of target is reviewed", async () => {
    const repo = shop();
    const mcp = await connect(repo);
    const diff = `${repo.git("diff", "main")}\n`;
    for (const target of [{ base: "main", head: "work" }, { commit: "HEAD" }, { paths: ["src"] }, { diff }]) {
      expect((await mcp.review(target)).totals).toMatchObject({ violations: 1, suggestions: 1 });
    }
    expect((await mcp.review({ staged: true })).report.status).toBe("skipped");
  });
});

describe("the server's own model", () => {
  test("a long review reports progress, blocks no other call, and is collected later", async () => {
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    const endpoint = await modelEndpoint((request) => held.then(() => findsDefect(request)));
    const mcp = await connect(shop(), endpoint.args);
    const progress = [];
    const started = await mcp.call("start_review", { wait_seconds: 1 }, { onprogress: (each) => progress.push(each) });
    expect(started.state).toBe("running");
    const waiting = mcp.call("get_review", { review: started.review }, { onprogress: (each) => progress.push(each) });
    expect((await mcp.call("read_file", { path: "src/cart.ts" })).lines).toBe(4);
    release();
    expect((await waiting).report).toMatchObject({ status: "complete", usage: { requests: 1 } });
    expect(progress.map(({ message }) => message)).toContainEqual(expect.stringMatching(/^Asking /));
    expect((await mcp.call("start_review", { reviewer: "agent" })).state).toBe("questions");
  });

  test("cancelling the call, cancel_review and closing the client each stop the model's request", async () => {
    const open = new Set();
    const endpoint = await modelEndpoint(() => {
      const [key] = Object.getOwnPropertySymbols(hang());
      return { [key]: (response) => open.add(response.on("close", () => open.delete(response))) };
    });
    const requests = (count) => vi.waitFor(() => expect(open.size).toBe(count), { timeout: 20_000 });
    const mcp = await connect(shop(), endpoint.args);

    const stop = new AbortController();
    const starting = mcp.call("start_review", {}, { signal: stop.signal }).catch(() => "cancelled");
    await requests(1);
    stop.abort();
    expect(await starting).toBe("cancelled");
    await requests(0);

    const { review } = await mcp.call("start_review", { wait_seconds: 0 });
    await requests(1);
    expect(await mcp.call("cancel_review", { review })).toEqual({ cancelled: true });
    await requests(0);
    expect(await mcp.refusal("get_review", { review })).toMatch(/cancelled/);
    expect((await mcp.call("list_reviews")).reviews).toEqual([]);

    await mcp.call("start_review", { wait_seconds: 0 });
    await requests(1);
    await mcp.client.close();
    await requests(0);
  });
});

describe("the log", () => {
  test("a finished review is listed for the agent and the user, by a later process, in its own repository only", async () => {
    const repo = shop();
    const { logId, report } = await (await connect(repo)).review();
    const later = await connect(repo);
    const entry = { id: logId, directory: repo.dir, target: "branch", verdict: "needs-changes", violations: 1 };
    expect((await later.call("list_reviews")).reviews).toMatchObject([entry]);
    expect((await later.call("get_review", { review: logId })).report).toEqual(report);
    expect((await plumbline(repo, ["log"])).stdout).toBe(`${logId}  needs-changes  1 blocking, 1 other  branch\n`);
    expect(JSON.parse((await plumbline(repo, ["log", logId, "--format", "json"])).stdout)).toEqual(report);

    const folder = join(repo.env.HOME, ".local/state/plumbline/reviews");
    expect(statSync(join(folder, readdirSync(folder)[0])).mode & 0o077).toBe(0);
    writeFileSync(join(folder, "20990101-000000000-000000.json"), "{ damaged");
    const elsewhere = { dir: repository().dir, env: repo.env };
    const other = await connect(elsewhere);
    expect((await other.call("list_reviews")).reviews).toEqual([]);
    expect(await other.refusal("get_review", { review: logId })).toMatch(/not a review handle/);
    expect(JSON.parse((await plumbline(elsewhere, ["log", "--all", "--format", "json"])).stdout)).toMatchObject([
      entry,
    ]);
    expect(await plumbline(repo, ["log", "../x"])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/no review/),
    });
  });

  test("only the newest reviews are kept", async () => {
    const repo = shop();
    const folder = join(repo.env.HOME, ".local/state/plumbline/reviews");
    const old = Array.from({ length: LOG_LENGTH }, (_, n) => `20200101-${`${n}`.padStart(9, "0")}-000000.json`);
    mkdirSync(folder, { recursive: true });
    for (const name of old) writeFileSync(join(folder, name), "{}");
    const { logId } = await (await connect(repo)).review({ reviewer: "rules" });
    expect(readdirSync(folder).sort()).toEqual([...old.slice(1), `${logId}.json`]);
  });

  test("a log that cannot be written does not cost the review", async () => {
    const repo = shop();
    const env = { ...repo.env, XDG_STATE_HOME: join(repo.dir, "src/cart.ts") };
    const { logId, report } = await (await connect({ dir: repo.dir, env })).review();
    expect(logId).toBeNull();
    expect(report).toMatchObject({ verdict: "needs-changes", notices: [expect.stringMatching(/not in the log/)] });
  });
});
