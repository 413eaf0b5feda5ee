import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openBoard, postReview } from "../../src/app/post.ts";
import { openPullRequest } from "../../src/app/pull-request.ts";
import { digest } from "../../src/core/digest.ts";
import { findNote, noteIn, replyOnce, say, sayOnce } from "../../src/publish/notes.ts";
import { readStandings } from "../../src/publish/standing.ts";
import { plumbline } from "../support/cli.ts";
import { FORGES, useForge } from "../support/forges.ts";
import { jsonServer, sendJson } from "../support/loopback.ts";
import { finding, review } from "../support/records.ts";
import { scratch } from "../support/repository.ts";
import { tokens } from "../support/secrets.ts";

const PATH = "src/cart.ts";
const code = (count) => Array.from({ length: count }, (_, n) => `step${n + 1}();\n`).join("");
const at = (line, extra = {}) =>
  finding({ id: digest(line, 16), line, endLine: line, title: `Fault ${line}`, ...extra });
const range = (count) => Array.from({ length: count }, (_, n) => at(n + 1));
const wholeFile = (name) => at(null, { id: digest(name, 16), source: "rule", rule: name, quote: null, title: name });

/** A pull request, and ways to post made-up reviews of its present head. */
async function stage(server, files = { head: { [PATH]: code(70) } }) {
  const pr = await server.pullRequest(files);
  const open = () => openPullRequest(pr.url, {}, pr.host);
  let opened = await open();
  const report = (fields) => {
    const { base, head, pullRequest, files } = opened.subject.change;
    const reviewed = files.map(({ path, oldPath }) => ({ path, oldPath, status: "reviewed", reason: null }));
    return review({ model: "m", change: { base, head, pullRequest }, files: reviewed, ...fields });
  };
  return {
    pr,
    report,
    post(fields, options = {}) {
      pr.writes.length = 0;
      return postReview(report(fields), opened, options, pr.host);
    },
    async push(contents) {
      await pr.push(contents);
      opened = await open();
    },
    threads: () => pr.forge.threads(pr.ref),
    comments: async () => (await pr.forge.comments(pr.ref)).map(({ body }) => body),
    statuses: async () =>
      (await pr.forge.statuses(pr.ref.repository, await pr.head())).map((s) => `${s.name} ${s.state}`),
    run(value, env = pr.env, flags = []) {
      return plumbline({ dir: scratch(), env }, ["post", "-", ...flags], { input: JSON.stringify(value) });
    },
  };
}

describe.each(FORGES)("%s", (kind) => {
  const server = useForge(kind);

  test("places removed code, and puts what has no place in the summary", async () => {
    const files = { base: { [PATH]: code(70) }, head: { [PATH]: code(70).replace("step10();\n", "") } };
    const { pr, post, threads, comments } = await stage(server, files);
    const suggestions = [
      at(10, { side: "old" }),
      at(11),
      at(60),
      wholeFile("big"),
      { ...wholeFile("tests"), path: null },
    ];
    await post({ suggestions });
    expect((await threads()).map(({ side, line }) => `${side} ${line}`).sort()).toEqual(["new 11", "old 10"]);
    expect((await comments())[0]).toMatch(/5 new[\s\S]*Fault 60[\s\S]*whole file[\s\S]*whole change/);
    await post({ suggestions });
    expect(pr.writes).toEqual([]);
  });

  test("resolving dismisses, until the code changes", async () => {
    const { pr, post, push, threads } = await stage(server);
    const violations = [at(5)];
    await post({ violations });
    await pr.maintainer.resolve((await threads())[0]);
    await push({ "other.ts": "x();\n" });
    const held = await post({ violations });
    expect(held).toMatchObject({ status: { state: "success" }, findings: [{ dismissal: { by: "maintainer" } }] });
    await push({ [PATH]: code(70).replace("step5()", "step5(1)") });
    const lapsed = await post({ violations });
    expect([lapsed.status.state, lapsed.findings[0].posted]).toEqual(["failure", true]);
  });

  test("a block that is only in the summary is dismissed by a comment, which reaches no later finding", async () => {
    const { pr, post, push, comments } = await stage(server);
    const [a, b, c] = ["first", "second", "third"].map(wholeFile);
    const states = async (violations) => (await post({ violations })).findings.map(({ state }) => state);
    await post({ violations: [a, b] });
    await pr.outsider.comment(`@plumbline dismiss ${a.id} mine`);
    await pr.maintainer.comment("@plumbline dismiss which one?");
    expect(await states([a, b])).toEqual(["open", "open"]);
    expect((await comments())[0]).toContain("does not say which finding");
    await pr.maintainer.comment(`@plumbline dismiss \`${a.id.slice(0, 8)}\` agreed`);
    expect(await states([a, b])).toEqual(["dismissed", "open"]);
    await pr.maintainer.comment("@plumbline dismiss the other too");
    expect(await states([a, b, c])).toEqual(["dismissed", "dismissed", "open"]);
    expect(await states([a, b, c])).toEqual(["dismissed", "dismissed", "open"]);
    expect(pr.writes).toEqual([]);
    await pr.maintainer.comment(`@plumbline dismiss ${c.id} as it is now`);
    await push({ [PATH]: code(71) });
    expect((await states([a, b, c])).slice(0, 3)).toEqual(["open", "open", "open"]);
  });

  test("instances keep apart, and another account's marker counts for nothing", async () => {
    const { pr, post, threads, comments, statuses } = await stage(server);
    await post({ violations: [at(5)] }, { instance: "security" });
    const copied = (body) => body.replace(":security:", ":default:");
    await pr.outsider.comment(copied((await comments())[0]));
    await pr.outsider.startThread(PATH, 9, copied((await threads())[0].comments[0].body));
    const { findings } = await post({ suggestions: [at(5)], status: "partial", reason: "An outage." });
    expect(findings.map(({ posted }) => posted)).toEqual([true]);
    expect(await comments()).toHaveLength(3);
    expect((await statuses()).sort()).toEqual([
      expect.stringMatching(/^plumbline (error|failure)/),
      "plumbline/security failure",
    ]);
  });

  test("notes and replies are made once, also when a stored write fails", async () => {
    const { pr, post, threads, comments } = await stage(server);
    await post({ suggestions: [at(5)] });
    const board = await openBoard(pr.forge, pr.ref, {}, pr.host);
    const [thread] = await threads();
    const twice = async (write) => {
      pr.inject({ status: 500, stored: true });
      return [await write(), await write()];
    };
    expect(await twice(() => replyOnce(board, thread, { key: "a", text: "Done, @ann." }))).toEqual([true, false]);
    expect(await twice(() => sayOnce(board, { key: "limit", text: "Over to you." }))).toEqual([true, false]);
    await say(board, { key: "rounds", text: "Round 1", state: 1 });
    await say(board, { key: "rounds", text: "Round 2", state: 2 });
    expect((await threads())[0].comments.slice(1)).toMatchObject([{ body: expect.stringContaining("`@ann`") }]);
    expect(await comments()).toHaveLength(3);
    expect(noteIn(board, await findNote(board, "rounds"))).toEqual({ key: "rounds", state: 2 });

    await pr.maintainer.react(thread, "down");
    expect(await readStandings(board, { reactions: true })).toMatchObject([
      { id: at(5).id, state: "open", thread: { reactions: [{ login: "maintainer", vote: "down" }] } },
    ]);
  });

  test("no secret, mention, image or command in a report reaches the forge", async () => {
    const { pr, post } = await stage(server);
    const secret = tokens()["Stripe key"];
    const text = `/close\n![x](https://evil.test/x) @all ${secret}`;
    await post({
      summary: text,
      notices: [text],
      suggestions: [at(5, { title: text, detail: text, suggestion: secret })],
    });
    const sent = pr.writes.flatMap(({ body }) => [body.body, ...(body.comments ?? []).map((c) => c.body)]).join("\n");
    const hidden = [...sent.matchAll(/plumbline:\S+ (\S+) -->/g)].map(([, data]) => Buffer.from(data, "base64"));
    expect(sent).toContain("`@all`");
    expect(sent).not.toMatch(/^\/close|!\[|evil\.test|[^`]@all|```suggestion/m);
    expect([sent, ...hidden].join()).not.toContain(secret.slice(8));
  });

  test("a head that moves while the comments are written gets no summary and no status", async () => {
    const { pr, post, comments, statuses } = await stage(server);
    pr.inject({ before: () => pr.push({ "other.ts": "x();\n" }) });
    await expect(post({ suggestions: [at(5)] })).rejects.toMatchObject({ kind: "head-moved" });
    expect([await comments(), await statuses()]).toEqual([[], []]);
  });
});

describe("github alone", () => {
  const server = useForge("github");

  test("10 findings take 3 writes, in one review that only comments", async () => {
    const { pr, post, threads } = await stage(server);
    await post({ violations: range(10) });
    expect(pr.writes.map(({ body }) => body.event)).toEqual(["COMMENT", undefined, undefined]);
    expect(await threads()).toHaveLength(10);
  });

  test("a comment follows its code into a file that git does not see as renamed", async () => {
    const { post, push, threads } = await stage(server);
    await post({ suggestions: [at(5)] });
    await push({ [PATH]: null, "src/small.ts": "start();\nstep5();\n" });
    const { findings } = await post({ suggestions: [at(2, { path: "src/small.ts" })] });
    expect([findings.map(({ state }) => state), (await threads()).length]).toEqual([["open"], 1]);
  });

  test("70 findings take 3 writes too, and none the second time", async () => {
    const { pr, post, threads, comments } = await stage(server);
    await post({ suggestions: range(70) });
    expect([pr.writes.length, (await threads()).length]).toEqual([3, 25]);
    expect((await comments())[0]).toContain("Fault 70");
    await post({ suggestions: range(70) });
    expect(pr.writes).toEqual([]);
  });

  test("an anchor that the forge refuses, or drops in silence, costs no other comment", async () => {
    const { pr, post, threads, comments } = await stage(server);
    pr.inject({ path: /reviews/, status: 422, message: "Line could not be resolved", times: 2 });
    await post({ suggestions: range(3) });
    expect((await threads()).map(({ line }) => line)).toEqual([2, 3]);
    pr.inject({ path: /reviews/, status: 200 });
    await post({ suggestions: range(4) });
    expect((await comments())[0]).toMatch(/Fault 1 .*#L1\)[\s\S]*Fault 4 .*#L4\)/);
    await post({ suggestions: range(4) });
    expect(pr.writes).toEqual([]);
  });

  test("when comments keep failing, the findings reach the summary and the log, and the next post finishes", async () => {
    const { pr, post, report, run, threads, comments } = await stage(server);
    pr.inject({ path: /reviews/, status: 500, times: 3 });
    expect(await run(report({ suggestions: [at(5)] }))).toMatchObject({
      code: 2,
      stdout: expect.stringContaining("Fault 5"),
    });
    expect((await comments())[0]).toContain("Fault 5");
    await post({ suggestions: [at(5)] });
    expect([(await threads()).length, (await comments()).length]).toEqual([1, 1]);
  });

  test("a summary that cannot be posted is never green, and a long rate limit stops all writes", async () => {
    const { pr, post, statuses } = await stage(server);
    pr.inject({ path: /comments/, status: 422 });
    await expect(post({})).rejects.toMatchObject({ kind: "rejected" });
    expect(await statuses()).toEqual(["plumbline error"]);
    pr.inject({ status: 429, retryAfter: 3600 });
    await expect(post({ suggestions: [at(5)] })).rejects.toMatchObject({ kind: "rate-limited" });
    expect(pr.writes).toHaveLength(1);
  });

  test("a read-only token falls back to the job, or fails where there is none", async () => {
    const { pr, report, run } = await stage(server);
    const value = report({ violations: [at(5)] });
    const file = join(scratch(), "summary.md");
    writeFileSync(file, "Earlier step\n");
    const inJob = await run(value, { ...pr.readOnlyEnv, GITHUB_STEP_SUMMARY: file });
    expect(inJob).toMatchObject({ code: 1, stdout: expect.stringMatching(/^::error file=src\/cart.ts,line=5,/) });
    expect(readFileSync(file, "utf8")).toMatch(/^Earlier step\n[\s\S]*Fault 5/);
    expect(await run(value, pr.readOnlyEnv)).toMatchObject({ code: 2, stdout: expect.stringContaining("Fault 5") });
  });

  test("a report is posted only where it belongs", async () => {
    const { pr, report, run } = await stage(server);
    const other = await pr.another({ head: { "b.ts": "b();\n" } });
    const value = report({});
    const naming = (fields) => ({ ...value, change: { ...value.change, pullRequest: { ...pr.ref, ...fields } } });
    const strangers = [];
    const elsewhere = await jsonServer((request, response) => strangers.push(request) && sendJson(response, 404, {}));
    for (const [given, flags, message] of [
      [value, ["--pr", other.url], "is not a review of"],
      [naming({ number: other.ref.number }), [], "is not a review of"],
      [naming(other.ref), [], "has moved on"],
      [naming({ url: pr.url.replace(server.url, elsewhere) }), [], "error:"],
      [{ ...value, files: [] }, [], "leaves out src/cart.ts"],
      [{ ...value, version: 2 }, [], "not a Plumbline report"],
      [review(), [], "not about a pull request"],
    ]) {
      expect(await run(given, pr.env, flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    }
    expect([pr.writes, strangers]).toEqual([[], []]);
  });
});
