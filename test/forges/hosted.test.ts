import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { positionsOf } from "../../src/adapters/forges/gitlab/position.ts";
import { assertCanPost, openForge } from "../../src/app/forge.ts";
import { openPullRequest } from "../../src/app/pull-request.ts";
import { hostWith, useForge } from "../support/forges.ts";
import { fileChange } from "../support/records.ts";
import { scratch } from "../support/repository.ts";

const FILES = { base: { "a.txt": "a\n" }, head: { "a.txt": "a\nb\nc\n" } };
const file = fileChange("a.txt", "a\n", "a\nb\nc\n");
const review = (commit) => ({
  commit,
  body: "Findings",
  comments: [{ file, side: "new", line: 2, endLine: 3, body: "x" }],
});

describe("GitHub", () => {
  const server = useForge("github");
  const forgeWith = (pr, env) => openForge(pr.ref, hostWith(env));
  const mints = () => server.requests.filter(({ path }) => path.endsWith("/access_tokens"));

  test("an App mints one token for a repository, and another when it expires or is revoked", async () => {
    const pr = await server.pullRequest(FILES);
    const env = server.appEnv();
    const oneLine = env.GITHUB_APP_PRIVATE_KEY.replaceAll("\n", "\\n");
    const host = hostWith({ ...pr.env, ...env, GITHUB_TOKEN: "", GITHUB_APP_PRIVATE_KEY: oneLine });
    const { forge, subject } = await openPullRequest(pr.url, {}, host);
    await assertCanPost(forge, pr.ref.repository);
    await forge.review(pr.ref, review(subject.change.head));
    expect(mints().map(({ body }) => body)).toEqual([{ repositories: [pr.ref.repository.split("/")[1]] }]);
    expect((await forge.threads(pr.ref))[0].comments[0].author).toEqual({ login: "plumbline-app[bot]", bot: true });
    expect(await forge.self()).toEqual({ login: "plumbline-app[bot]", bot: true });

    onTestFinished(() => vi.useRealTimers());
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 61 * 60_000 });
    await Promise.all([forge.comment(pr.ref, "late"), forge.comments(pr.ref)]);
    expect(mints()).toHaveLength(2);
    server.revokeAppTokens();
    await forge.comment(pr.ref, "later");
    expect(mints()).toHaveLength(3);
    expect((await forge.comments(pr.ref)).map(({ body }) => body)).toEqual(["late", "later"]);
    expect(await forge.repositories()).toContain(pr.ref.repository);
  });

  test("a token that cannot post is known before anything is spent", async () => {
    const pr = await server.pullRequest({ ...FILES, hidden: false });
    const obstacle = async (env) => (await forgeWith(pr, env)).postingObstacle(pr.ref.repository);
    expect(await obstacle(server.env(server.grant("maintainer", { scopes: "gist, read:org" })))).toMatch(/repo scope/);
    expect(await obstacle(server.env(server.grant("maintainer", { scopes: "gist, public_repo" })))).toBeNull();
    expect(await obstacle(server.env(server.grant("maintainer", { scopes: "" })))).toBeNull();
    expect(await obstacle(server.appEnv({ pull_requests: "read" }))).toMatch(/may not write/);

    const event = join(scratch(), "event.json");
    const sides = { head: { repo: { full_name: "outsider/app" } }, base: { repo: { full_name: pr.ref.repository } } };
    writeFileSync(event, JSON.stringify({ pull_request: { number: 1, ...sides } }));
    const job = { ...pr.env, GITHUB_ACTIONS: "true", GITHUB_REPOSITORY: pr.ref.repository, GITHUB_EVENT_PATH: event };
    expect(await obstacle({ ...job, GITHUB_EVENT_NAME: "pull_request" })).toMatch(/fork.*read-only/);
    expect(await obstacle({ ...job, GITHUB_EVENT_NAME: "pull_request_target" })).toBeNull();
    expect(pr.writes).toEqual([]);
  });

  test("resolving is refused to a token that cannot push, and the account can be named", async () => {
    const pr = await server.pullRequest(FILES);
    const forge = await forgeWith(pr, {
      ...server.env(server.grant(server.bot, { pushes: false })),
      PLUMBLINE_BOT_LOGIN: "ours[bot]",
    });
    await forge.review(pr.ref, review(await pr.head()));
    const [thread] = await forge.threads(pr.ref);
    await expect(forge.resolve(pr.ref, thread)).rejects.toMatchObject({ kind: "refused" });
    expect((await forge.self()).login).toBe("ours[bot]");
  });

  test("the fake refuses what GitHub's own descriptions do not allow", async () => {
    const pr = await server.pullRequest(FILES);
    const headers = { authorization: `Bearer ${server.tokens.bot}`, "content-type": "application/json" };
    const post = (path, body) =>
      fetch(`${server.url}/api${path}`, { method: "POST", headers, body: JSON.stringify(body) });
    for (const body of [
      { event: "APPROVED", body: "x" },
      { event: "COMMENT", body: "x", comments: [{ path: "a.txt", body: "x", line: 2, new_position: 2 }] },
    ]) {
      expect((await post(`/v3/repos/${pr.ref.repository}/pulls/1/reviews`, body)).status).toBe(422);
    }
    expect((await (await post("/graphql", { query: "query { viewer { logon } }" })).json()).errors).toHaveLength(1);
  });
});

describe("GitLab", () => {
  const server = useForge("gitlab");

  test("waits for the diff of a new head, and does not comment on an old one", async () => {
    const pr = await server.pullRequest(FILES);
    const old = await pr.head();
    server.pullOf(pr.ref).lag = 1;
    expect((await pr.forge.pullRequest(pr.ref)).base.sha).toBe(pr.work.git("rev-parse", "main"));
    const head = await pr.push({ "b.txt": "b\n" });
    await expect(pr.forge.review(pr.ref, review(old))).rejects.toMatchObject({ kind: "head-moved" });
    server.pullOf(pr.ref).lag = 2;
    await pr.forge.review(pr.ref, review(head));
    expect(server.pullOf(pr.ref).threads).toMatchObject([{ commit: head, startLine: 2, line: 3 }]);
  });

  test("falls back to the last line when a range is turned down", async () => {
    const pr = await server.pullRequest(FILES);
    pr.inject({ status: 400, message: "line_code must be a valid line code" });
    await pr.forge.review(pr.ref, review(await pr.head()));
    expect(server.pullOf(pr.ref).threads).toMatchObject([{ startLine: undefined, line: 3 }]);
  });

  test("names the job token, and a missing scope, as the reason", async () => {
    const pr = await server.pullRequest(FILES);
    for (const given of ["", "job"]) {
      const forge = await openForge(pr.ref, hostWith({ ...server.env(given), CI_JOB_TOKEN: "job" }));
      await expect(assertCanPost(forge, pr.ref.repository)).rejects.toThrow(/CI_JOB_TOKEN can neither/);
      await expect(forge.pullRequest(pr.ref)).rejects.toMatchObject({
        advice: expect.stringContaining("CI_JOB_TOKEN"),
      });
    }
    await expect(assertCanPost(await openForge(pr.ref, hostWith(pr.readOnlyEnv)), pr.ref.repository)).rejects.toThrow(
      /api scope/,
    );
    pr.inject({ when: "read", path: /personal_access_tokens/, status: 404 });
    expect(await pr.forge.postingObstacle(pr.ref.repository)).toBeNull();
  });

  test("keeps a confidential issue from the model", async () => {
    const pr = await server.pullRequest({ ...FILES, description: "Closes #2" });
    server.openIssue(pr.ref.repository, "Breach", "Details", { confidential: true });
    expect((await openPullRequest(pr.url, {}, pr.host)).subject.change.intent.linkedIssue).toBeNull();
  });

  test("gives every line the numbers and the code that a walk through the diff gives it", async () => {
    const lines = fc.array(fc.constantFrom("a\n", "b\n", "c\n"), { minLength: 1, maxLength: 12 });
    await fc.assert(
      fc.property(lines, lines, (before, after) => {
        const changed = fileChange("a.txt", before.join(""), after.join(""));
        const at = { old: 1, new: 1 };
        const step = (...sides) => {
          for (const side of sides) {
            const [{ line_range }] = positionsOf({ file: changed, side, line: at[side], endLine: at[side] + 1 });
            const numbers = Object.fromEntries(sides.map((each) => [`${each}_line`, at[each]]));
            const line_code = expect.stringMatching(`^[0-9a-f]{40}_${at.old}_${at.new}$`);
            expect(line_range.start).toEqual({ ...numbers, line_code, type: sides.includes("old") ? "old" : "new" });
          }
          for (const side of sides) at[side]++;
        };
        for (const edit of changed.edits) {
          while (at.new < edit.newStart) step("old", "new");
          for (const _ of edit.removed) step("old");
          for (const _ of edit.added) step("new");
        }
        while (at.new <= after.length) step("old", "new");
      }),
    );
  });
});
