import { describe, expect, test } from "vitest";
import { createGit } from "../../src/adapters/git/command.ts";
import { runRemote } from "../../src/adapters/git/remote.ts";
import { assertCanPost, openForge } from "../../src/app/forge.ts";
import { FORGES, hostWith, useForge } from "../support/forges.ts";
import { fileChange } from "../support/records.ts";

const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");
const BEFORE = numbered(40);
// Lines 5 to 7 are new, so old line 30, which is removed, would have been 33.
const AFTER = BEFORE.replace("line 5\n", "one\ntwo\nthree\nline 5\n").replace("line 30\n", "");
const CART = { base: { "cart.txt": BEFORE }, head: { "cart.txt": AFTER } };
const cart = fileChange("cart.txt", BEFORE, AFTER);

const at = (line, body, extra = {}) => ({ file: cart, side: "new", line, endLine: line, body, ...extra });
const post = async (pr, ...comments) =>
  pr.forge.review(pr.ref, { commit: await pr.head(), body: "Findings", comments });
const places = (threads) => threads.map(({ path, side, line, comments }) => [comments[0].body, path, side, line]);
const kindOf = (promise) =>
  promise.then(
    () => "succeeded",
    (error) => error.kind ?? error,
  );

describe.each(FORGES)("the Forge port on %s", (kind) => {
  const server = useForge(kind);

  test("reads a pull request, its repository and who we are", async () => {
    const pr = await server.pullRequest({ ...CART, title: "Add a 购物车", description: "Why", labels: ["shop"] });
    const { forge, ref } = pr;
    const pull = await forge.pullRequest(ref);
    expect(pull).toEqual({
      ref,
      title: "Add a 购物车",
      description: "Why",
      author: { login: "maintainer", bot: false },
      draft: false,
      state: "open",
      labels: ["shop"],
      base: { name: "main", sha: pr.work.git("rev-parse", "main") },
      head: { name: "work", sha: pr.work.git("rev-parse", "work") },
      gitRef: server.gitRef(ref.number),
      fork: false,
      updatedAt: expect.stringMatching(/^\d{4}-.*Z$/),
    });
    expect((await forge.pullRequest({ ...ref, repository: ref.repository.toUpperCase() })).ref).toEqual(ref);
    expect((await forge.self()).login).toBe(server.bot);
    expect(await forge.repositories()).toContain(ref.repository);
    await assertCanPost(forge, ref.repository);
    const number = await server.openIssue(ref.repository, "Totals are wrong", "By one");
    expect(await forge.issue(ref.repository, number)).toEqual({ title: "Totals are wrong", body: "By one" });
    const writers = ["maintainer", "outsider", "nobody-at-all"].map((login) => forge.canWrite(ref.repository, login));
    expect(await Promise.all(writers)).toEqual([true, false, false]);
    expect(await forge.isProtected(ref.repository, "work")).toBe(false);
    await pr.protect();
    expect(await forge.isProtected(ref.repository, "work")).toBe(true);
    expect(await kindOf(forge.pullRequest({ ...ref, number: 99 }))).toBe("not-found");
    expect(pr.writes).toEqual([]);

    const draft = await pr.another({ head: { "a.txt": "a\n" }, fork: true, draft: true });
    await pr.close();
    expect((await forge.pullRequest(ref)).state).toBe("closed");
    expect(await forge.openPullRequests(ref.repository)).toMatchObject([
      { ref: draft.ref, draft: true, fork: true, author: { login: "outsider" }, head: { sha: await draft.head() } },
    ]);
  });

  test("creates, edits and lists comments, apart from threads", async () => {
    const pr = await server.pullRequest(CART);
    const made = await pr.forge.comment(pr.ref, "<!-- plumbline -->\n\nFirst");
    await pr.outsider.comment("Thanks");
    await post(pr, at(5, "Inline"));
    await pr.push({ "b.txt": "b\n" });
    await pr.forge.editComment(pr.ref, made.id, "<!-- plumbline -->\n\nSecond");
    expect(await pr.forge.comments(pr.ref)).toMatchObject([
      { id: made.id, url: made.url, author: { login: server.bot }, body: "<!-- plumbline -->\n\nSecond" },
      { author: { login: "outsider", bot: false }, body: "Thanks" },
    ]);
    expect(await pr.forge.threads(pr.ref)).toHaveLength(1);
  });

  test("places comments on added, removed and unchanged lines, on ranges and in a renamed file", async () => {
    const [old, renamed] = [`x\n${numbered(9)}`, `y\n${numbered(9)}`];
    const pr = await server.pullRequest({
      base: { ...CART.base, "old.txt": old, "gone.txt": "p\nq\n" },
      head: { ...CART.head, "old.txt": null, "目录/new name.txt": renamed, "gone.txt": null, "fresh.txt": "m\nn\n" },
    });
    const head = await pr.head();
    await post(
      pr,
      at(5, "added"),
      at(30, "removed", { side: "old" }),
      at(9, "unchanged"),
      at(4, "range", { endLine: 7 }),
      at(1, "renamed", {
        file: fileChange("目录/new name.txt", old, renamed, { oldPath: "old.txt", status: "renamed" }),
      }),
      at(1, "new file", { endLine: 2, file: fileChange("fresh.txt", null, "m\nn\n") }),
      at(1, "removed file", { endLine: 2, side: "old", file: fileChange("gone.txt", "p\nq\n", null) }),
    );
    expect(pr.writes).toHaveLength(kind === "gitlab" ? 7 : 1);
    const threads = await pr.forge.threads(pr.ref);
    expect(places(threads)).toEqual([
      ["added", "cart.txt", "new", 5],
      ["removed", "cart.txt", "old", 30],
      ["unchanged", "cart.txt", "new", 9],
      ["range", "cart.txt", "new", 7],
      ["renamed", "目录/new name.txt", "new", 1],
      ["new file", "fresh.txt", "new", 2],
      ["removed file", "gone.txt", "old", 2],
    ]);
    expect(threads.map((thread) => thread.commit)).toEqual(threads.map(() => head));
  });

  test("says when an anchor is outside the diff, and leaves no comment there", async () => {
    const pr = await server.pullRequest(CART);
    expect(await kindOf(post(pr, at(20, "outside"), at(5, "inside")))).toBe("bad-anchor");
    expect(places(await pr.forge.threads(pr.ref))).toEqual(kind === "github" ? [] : [["inside", "cart.txt", "new", 5]]);
  });

  test("follows a thread through replies, a push, an edit, reactions and resolving", async () => {
    const pr = await server.pullRequest(CART);
    const { forge, ref } = pr;
    const first = await pr.head();
    await post(pr, at(5, "Ours"));
    await pr.maintainer.startThread("cart.txt", 6, "Theirs");
    const [ours, theirs] = await forge.threads(ref);
    await pr.outsider.reply(ours, "Why?");
    const shifted = `top\n${AFTER}`;
    const second = await pr.push({ "cart.txt": shifted });
    // The same line number is now another line's, and so another thread's.
    await post(pr, at(5, "Later", { file: fileChange("cart.txt", BEFORE, shifted) }));
    await forge.reply(ref, ours, "Because");
    await forge.editThreadComment(ref, ours, ours.comments[0].id, "Ours, edited");
    await pr.maintainer.react(ours, "down");
    await pr.outsider.react(ours, "up");
    await pr.maintainer.resolve(theirs);

    const threads = await forge.threads(ref, { reactions: true });
    expect(threads).toMatchObject([
      {
        id: ours.id,
        line: 5,
        commit: first,
        resolved: false,
        resolvedBy: null,
        comments: [
          { body: "Ours, edited", author: await forge.self() },
          { body: "Why?", author: { login: "outsider" } },
          { body: "Because", author: await forge.self() },
        ],
        reactions: [
          { login: "maintainer", vote: "down" },
          { login: "outsider", vote: "up" },
        ],
      },
      { resolved: true, resolvedBy: { login: "maintainer" }, reactions: [] },
      { line: 5, commit: second, comments: [{ body: "Later" }] },
    ]);

    const { resolve } = await forge.capabilities();
    expect(await kindOf(forge.resolve(ref, ours))).toBe(resolve ? "succeeded" : "rejected");
    expect((await forge.threads(ref))[0].resolvedBy?.login).toBe(resolve ? server.bot : undefined);
  });

  test("sets a status, and reads the latest of each beside CI's", async () => {
    const pr = await server.pullRequest(CART);
    const [{ repository }, sha] = [pr.ref, await pr.head()];
    const status = { name: "plumbline", description: "Reviewing", url: null };
    expect(await pr.forge.statuses(repository, sha)).toEqual([]);
    for (const state of ["pending", "pending"]) await pr.forge.setStatus(repository, sha, { ...status, state });
    await pr.forge.setStatus(repository, sha, {
      ...status,
      state: "failure",
      description: `🚫${"x".repeat(999)}`,
      url: pr.url,
    });
    await pr.reportCi(sha, "tests", "pending");
    await pr.reportCi(sha, "tests", "success");
    await pr.reportCi(sha, "lint", "pending");
    const found = await pr.forge.statuses(repository, sha);
    expect(Object.fromEntries(found.map(({ name, state }) => [name, state]))).toEqual({
      plumbline: "failure",
      tests: "success",
      lint: "pending",
    });
    expect(found.find(({ name }) => name === "plumbline")).toMatchObject({
      description: expect.stringMatching(/x…$/),
      url: pr.url,
    });
  });

  test("lets git push with the token, but not with a read-only one or to a protected branch", async () => {
    const pr = await server.pullRequest(CART);
    const push = async (forge) => {
      const access = await forge.gitAccess(pr.ref.repository);
      return runRemote(createGit(pr.work.dir, pr.host), access, pr.env, ["push", access.url, "work"]);
    };
    const pushed = pr.work.commit({ "b.txt": "b\n" });
    await expect(push(await openForge(pr.ref, hostWith(pr.readOnlyEnv)))).rejects.toThrow(/403/);
    await push(pr.forge);
    await expect.poll(async () => (await pr.forge.pullRequest(pr.ref)).head.sha, { timeout: 30_000 }).toBe(pushed);
    await pr.protect();
    pr.work.commit({ "c.txt": "c\n" });
    await expect(push(pr.forge)).rejects.toThrow(/rejected/);
  });

  test("reads past the first page", async () => {
    const pr = await server.pullRequest(CART);
    const count = kind === "gitea" ? 12 : 102;
    await pr.maintainer.startThread("cart.txt", 5, "Long");
    const [long] = await pr.forge.threads(pr.ref);
    for (let index = 1; index < count; index++) {
      await pr.maintainer.comment(`comment ${index}`);
      await pr.maintainer.reply(long, `reply ${index}`);
      if (kind !== "gitea") await pr.maintainer.startThread("cart.txt", 6, `thread ${index}`);
    }
    const threads = await pr.forge.threads(pr.ref);
    expect(await pr.forge.comments(pr.ref)).toHaveLength(count - 1);
    expect(threads).toHaveLength(kind === "gitea" ? 1 : count);
    expect(threads[0].comments).toHaveLength(count);
  });

  test("tells its failures apart, and sends a write again only after a rate limit", async () => {
    const pr = await server.pullRequest(CART);
    const { forge, ref } = pr;
    const bodies = async () => (await forge.comments(ref)).map((each) => each.body);

    pr.inject({ status: 502, stored: true });
    expect(await kindOf(forge.comment(ref, "a"))).toBe("uncertain");
    pr.inject({ status: 0, stored: true });
    expect(await kindOf(post(pr, at(5, "dropped")))).toBe("uncertain");
    expect(pr.writes).toHaveLength(2);
    pr.inject({ when: "read", status: 503 });
    expect(await forge.threads(ref)).toHaveLength(1);

    pr.inject({ status: 429, retryAfter: 0 });
    pr.inject({ status: 403, retryAfter: 0 });
    await forge.comment(ref, "b");
    expect(await bodies()).toEqual(["a", "b"]);

    const readOnly = await openForge(ref, hostWith(pr.readOnlyEnv));
    expect(await readOnly.threads(ref)).toHaveLength(1);
    expect(await kindOf(readOnly.comment(ref, "c"))).toBe("refused");
    const stranger = await openForge(ref, hostWith(server.env("0".repeat(40))));
    expect(await kindOf(assertCanPost(stranger, ref.repository))).toBe("unauthorized");
    const anonymous = await openForge(ref, hostWith(server.env("")));
    await expect(assertCanPost(anonymous, ref.repository)).rejects.toThrow(/_TOKEN is not set/);

    pr.inject({ status: 429, retryAfter: 3600 });
    await expect(forge.comment(ref, "d")).rejects.toMatchObject({ kind: "rate-limited", retryAfterMs: 3_600_000 });
  });

  if (kind === "gitlab") return;

  test("clears its own pending review, but never a person's", async () => {
    const pr = await server.pullRequest(CART);
    await server.leavePendingReview(pr.ref, "cart.txt", 6, "<!-- plumbline -->\n\nLeft over");
    expect(await pr.forge.threads(pr.ref)).toEqual([]);
    await post(pr, at(5, "New"));
    await server.leavePendingReview(pr.ref, "cart.txt", 6, "A half-written thought");
    await expect(post(pr, at(7, "Blocked"))).rejects.toThrow(/pending review/);
    expect(places(await pr.forge.threads(pr.ref))).toEqual([["New", "cart.txt", "new", 5]]);
  });

  if (kind !== "gitea") return;

  test("does not take a member of a reading team for a writer", async () => {
    const api = (...args) => server.api("maintainer", ...args);
    await api("POST", "/orgs", { username: "acme" });
    const repository = await server.createRepository("shop", { owner: "acme" });
    const warnings = [];
    const host = { ...hostWith(server.env(server.tokens.bot)), progress: (message) => warnings.push(message) };
    const forge = await openForge(
      { forge: kind, url: server.page({ repository, number: 1 }), repository, number: 1 },
      host,
    );
    const writers = () => Promise.all(["maintainer", "outsider"].map((login) => forge.canWrite(repository, login)));
    expect(await writers()).toEqual([true, false]);

    const readers = {
      name: "readers",
      permission: "read",
      includes_all_repositories: true,
      units: ["repo.code", "repo.pulls"],
    };
    await api("PUT", `/teams/${(await api("POST", "/orgs/acme/teams", readers)).id}/members/outsider`);
    expect((await api("GET", `/repos/${repository}/assignees`)).map((each) => each.login)).toContain("outsider");
    expect(await forge.canWrite(repository, "outsider")).toBe(false);
    expect(warnings).toEqual([expect.stringContaining("admin")]);

    await api("PUT", `/repos/${repository}/collaborators/plumbline`, { permission: "admin" });
    expect(await writers()).toEqual([true, false]);
  });
});
