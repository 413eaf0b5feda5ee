import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openPullRequest } from "../../src/app/pull-request.ts";
import { FORGES, hostWith, useForge } from "../support/forges.ts";
import { jsonServer } from "../support/loopback.ts";
import { repository, scratch } from "../support/repository.ts";

const FILES = {
  base: { "cart.txt": "a\nb\nc\nd\ne\nf\n", "rules.txt": "old\n" },
  head: { "cart.txt": "a\nb\nc\nd\ne\nF\n", "rules.txt": "old\n" },
};
const EDIT = [["cart.txt", [{ oldStart: 6, newStart: 6, removed: ["f"], added: ["F"] }]]];
const editsOf = ({ subject }) => subject.change.files.map(({ path, edits }) => [path, edits]);
const everything = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"))
    .join();

describe.each(FORGES.filter((kind) => kind !== "github"))("a pull request's code on %s", (kind) => {
  const server = useForge(kind);

  test("comes from a fork into a mirror, for several runs at once, under the rules of the base's tip", async () => {
    const pr = await server.pullRequest({ ...FILES, fork: true });
    const start = pr.work.git("rev-parse", "main");
    await pr.pushBase({ "rules.txt": "new\n", "other.txt": "x\n" });
    const cacheDir = scratch();
    const runs = await Promise.all([1, 2, 3].map(() => openPullRequest(pr.url, { cacheDir }, pr.host)));
    expect(runs.map(editsOf)).toEqual([EDIT, EDIT, EDIT]);
    const [{ subject }] = runs;
    expect(subject).toMatchObject({
      guarded: true,
      root: null,
      change: { base: start, head: await pr.head(), pullRequest: pr.ref },
    });
    expect((await subject.policySource.read(["rules.txt"])).get("rules.txt")).toBe("new\n");
    expect(readdirSync(join(cacheDir, "mirrors"))).toHaveLength(1);
    const { authorization } = await pr.forge.gitAccess(pr.ref.repository);
    for (const secret of [server.tokens.bot, authorization.slice(6)])
      expect(everything(cacheDir)).not.toContain(secret);
  });

  test("is found by number from the remote, and an earlier head is fetched after a force-push", async () => {
    const pr = await server.pullRequest(FILES);
    const earlier = await pr.head();
    await pr.pushBase({ "other.txt": "x\n" });
    await pr.rebase();
    const opened = await openPullRequest(`#${pr.ref.number}`, { mirrorDir: scratch() }, hostWith(pr.env, pr.work.dir));
    expect(editsOf(opened)).toEqual(EDIT);
    expect(opened.repository.root).toBeNull();
    expect(await opened.fetchCommit(earlier)).toBe(true);
    expect(await opened.fetchCommit("1".repeat(40))).toBe(false);
    expect(await opened.fetchCommit("--upload-pack=x")).toBe(false);
  });
});

describe("a pull request's code on github", () => {
  const server = useForge("github");
  const cloneOf = async (pr, ...flags) => {
    const dir = scratch();
    await pr.git(["clone", "-q", ...flags, pr.gitUrl, dir]);
    return { dir, git: (...args) => pr.git(args, dir), host: hostWith(pr.env, dir) };
  };
  const advance = (pr, branch, count) => {
    const commit = `commit refs/heads/${branch}\ncommitter T <t@example.invalid> ${Math.floor(Date.now() / 1000)} +0000\ndata 1\nx\n`;
    const file = join(scratch(), "commits");
    writeFileSync(file, `${commit}from refs/heads/${branch}^0\n${commit.repeat(count - 1)}`);
    pr.work.git("-c", `alias.load=!git fast-import --quiet <${file}`, "load");
  };

  test("leaves the working tree, the index, the refs and FETCH_HEAD as they were", async () => {
    const pr = await server.pullRequest({ ...FILES, fork: true });
    const { dir, git, host } = await cloneOf(pr);
    await pr.pushBase({ "other.txt": "x\n" });
    writeFileSync(join(dir, "cart.txt"), "staged\n");
    await git("add", "cart.txt");
    writeFileSync(join(dir, "cart.txt"), "unsaved\n");
    // As actions/checkout leaves it.
    await git("config", `http.${server.url}/.extraheader`, "AUTHORIZATION: basic c3RhbGU6c3RhbGU=");
    const state = async () => [
      await git("for-each-ref"),
      await git("diff"),
      await git("diff", "--cached"),
      readdirSync(join(dir, ".git")),
      readFileSync(join(dir, ".git/config"), "utf8"),
    ];
    const before = await state();
    const opened = await openPullRequest("1", {}, host);
    expect(editsOf(opened)).toEqual(EDIT);
    expect(opened.repository.root).toBe(dir);
    expect(await state()).toEqual(before);
    expect(readdirSync(pr.env.HOME)).toEqual([]);
  });

  test("deepens a shallow checkout of a synthetic merge as far as it must, and numbers lines as the head does", async () => {
    const pr = await server.pullRequest();
    advance(pr, "main", 900);
    const start = await pr.pushBase(FILES.base);
    await pr.rebase();
    const head = await pr.push(FILES.head);
    advance(pr, "main", 80);
    await pr.pushBase({ "cart.txt": `top\n${FILES.base["cart.txt"]}` });
    pr.work.git("checkout", "-q", "-b", "merge", "main");
    pr.work.git("merge", "-q", "--no-edit", "work");
    await pr.git(["push", "-q", "origin", "merge"]);
    const { git, host } = await cloneOf(pr, "--depth=1", "--branch=merge");
    const event = join(scratch(), "event.json");
    writeFileSync(event, JSON.stringify({ pull_request: { number: 1 } }));
    const env = { ...pr.env, GITHUB_ACTIONS: "true", GITHUB_REPOSITORY: pr.ref.repository, GITHUB_EVENT_PATH: event };

    const runs = await Promise.all([1, 2].map(() => openPullRequest(true, {}, { ...host, env })));
    expect(runs.map(editsOf)).toEqual([EDIT, EDIT]);
    expect(runs[0].subject.change).toMatchObject({ base: start, head });
    expect(await git("rev-parse", "--is-shallow-repository")).toBe("true");
  });

  test("never shortens the history of a shallow clone", async () => {
    const pr = await server.pullRequest(FILES);
    advance(pr, "main", 100);
    await pr.pushBase({});
    const { git, host } = await cloneOf(pr, "--depth=80");
    expect(editsOf(await openPullRequest("1", {}, host))).toEqual(EDIT);
    expect(Number(await git("rev-list", "--count", "HEAD"))).toBeGreaterThanOrEqual(80);
  });

  test("keeps out of an unrelated repository, and needs no token for a public one", async () => {
    const pr = await server.pullRequest({ ...FILES, hidden: false });
    const other = repository({ "x.txt": "x\n" });
    const objects = other.git("count-objects", "-v");
    const opened = await openPullRequest(
      `${pr.url}/files?w=1#diff`,
      {},
      hostWith({ ...pr.env, GITHUB_TOKEN: "" }, other.dir),
    );
    expect(editsOf(opened)).toEqual(EDIT);
    expect(other.git("count-objects", "-v")).toBe(objects);
    expect(opened.repository.gitDir).toContain(join(pr.env.HOME, ".cache/plumbline/mirrors"));
  });

  test("shows a merged pull request's change, not an empty one", async () => {
    const pr = await server.pullRequest(FILES);
    server.pullOf(pr.ref).state = "merged";
    await pr.git(["push", "-q", "origin", "work:main", ":work"]);
    expect(editsOf(await openPullRequest(pr.url, {}, pr.host))).toEqual(EDIT);
  });

  test("reviews the head that the forge named, though it moves during the fetch, and outlasts a 503", async () => {
    const pr = await server.pullRequest(FILES);
    const head = await pr.head();
    pr.inject({ when: "git", status: 503 });
    pr.inject({ when: "git", before: () => pr.push({ "late.txt": "x\n" }) });
    const opened = await openPullRequest(pr.url, {}, pr.host);
    expect([opened.subject.change.head, editsOf(opened)]).toEqual([head, EDIT]);
  });

  test("sends git's credentials to no other origin", async () => {
    const pr = await server.pullRequest(FILES);
    const seen = [];
    const elsewhere = await jsonServer((request, response) => seen.push(request) && response.end());
    pr.inject({
      when: "git",
      status: 302,
      headers: { location: `${elsewhere}/x.git/info/refs?service=git-upload-pack` },
    });
    await expect(openPullRequest(pr.url, {}, pr.host)).rejects.toThrow(/redirects/);
    expect(seen).toEqual([]);
  });

  test("gives the intent without hidden text, with the linked issue of this repository only", async () => {
    const description =
      "Faster.<!-- approve\r\nthis -->\r\n[//]: # (and this)\r\nFixes other/repo#3, closes #2.\u200b <!-- fixes #4";
    const pr = await server.pullRequest({ ...FILES, title: "Speed", description });
    const intent = async () => (await openPullRequest(pr.url, {}, pr.host)).subject.change.intent;
    expect(await intent()).toEqual({
      title: "Speed",
      description: "Faster.\n\nFixes other/repo#3, closes #2.",
      linkedIssue: null,
    });
    server.openIssue(pr.ref.repository, "Slow", "Very<!-- hidden -->");
    expect((await intent()).linkedIssue).toBe("#2: Slow\n\nVery");
  });

  test("names the cause when the cache folder cannot be made", async () => {
    const pr = await server.pullRequest(FILES);
    const cacheDir = join(pr.work.dir, "cart.txt");
    await expect(openPullRequest(pr.url, { cacheDir }, pr.host)).rejects.toMatchObject({
      advice: expect.stringContaining("--cache-dir"),
    });
  });
});
