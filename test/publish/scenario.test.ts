import { describe, expect, test } from "vitest";
import { postReview } from "../../src/app/post.ts";
import { openPullRequest } from "../../src/app/pull-request.ts";
import { markerIn } from "../../src/report/marker.ts";
import { plumbline } from "../support/cli.ts";
import { FORGES, useForge } from "../support/forges.ts";
import { finding, review as reportOf } from "../support/records.ts";
import { scratch } from "../support/repository.ts";
import { CART, forgetfulModel, SHOP } from "./shop.ts";

describe.each(FORGES)("%s", (kind) => {
  const server = useForge(kind);

  test("a pull request from opening to a green status, through the built command", { timeout: 180_000 }, async () => {
    const pr = await server.pullRequest(SHOP);
    const model = await forgetfulModel();
    const place = { dir: scratch(), env: { ...pr.env, ...model.env } };
    const review = async () => {
      const flags = ["--pr", pr.url, "--no-cache", "--format", "json", "--output", "r.json"];
      const { code, stderr } = await plumbline(place, ["review", ...flags]);
      expect([code, stderr]).toEqual([1, expect.stringContaining("Needs changes: 1 blocking")]);
    };
    const post = async (expected = 0, ...flags) => {
      pr.writes.length = 0;
      const result = await plumbline(place, ["post", "r.json", ...flags]);
      expect(result.code, result.stderr).toBe(expected);
      return result;
    };
    const threads = async () => (await pr.forge.threads(pr.ref)).toSorted((a, b) => a.line - b.line);
    const summary = async () => {
      const ours = (await pr.forge.comments(pr.ref)).filter(({ body }) => markerIn(body)?.kind === "summary");
      expect(ours).toHaveLength(1);
      return ours[0].body;
    };
    const status = async () => (await pr.forge.statuses(pr.ref.repository, await pr.head())).map(({ state }) => state);

    // The forge stores the first comments and then fails, and next asks us to slow down.
    await review();
    pr.inject({ path: /reviews|discussions/, status: 502, stored: true });
    pr.inject({ path: /issues\/\d+\/comments|\/notes/, status: kind === "github" ? 403 : 429, retryAfter: 1 });
    await post();
    const first = await threads();
    expect(first.map(({ path, line, comments }) => [path, CART.split("\n")[line - 1].trim(), comments.length])).toEqual(
      [
        ["src/cart.js", "const rate = eval(coupon.rule);", 1],
        ["src/cart.js", "return items[items.length];", 1],
        ["src/cart.js", 'console.log("checkout", cart.id, due);', 1],
      ],
    );
    expect(await summary()).toContain("3 new · 0 still open · 0 fixed");
    expect(await status()).toEqual(["failure"]);
    const sameThreads = async () =>
      expect((await threads()).map(({ id }) => id).sort()).toEqual(first.map(({ id }) => id).sort());

    const checkReads = server.requests.filter(({ path }) => path.includes("check-runs")).length;
    await post();
    expect(pr.writes).toEqual([]);
    // The workflow's token may not read these in a private repository.
    expect(server.requests.filter(({ path }) => path.includes("check-runs")).length).toBe(checkReads);

    // A push fixes one finding and shifts the others. The report at hand is now out of date.
    const fixed = `// Prices are in cents.\n// See docs/pricing.md.\n${CART.replace(/ {2}console.*\n/, "")}`;
    await pr.push({ "src/cart.js": fixed });
    expect((await post(2)).stderr).toContain("has moved on");
    expect(pr.writes).toEqual([]);
    await review();
    await post();
    await sameThreads();
    const canResolve = (await pr.forge.capabilities()).resolve;
    const marked = (await threads()).filter(({ comments }) => comments[0].body.includes("Fixed in"));
    expect(marked.map(({ id, resolved }) => [id, resolved])).toEqual([[first[2].id, canResolve]]);
    expect(await summary()).toContain("0 new · 2 still open · 1 fixed");

    // A rebase shifts them again, and the file is renamed.
    await pr.pushBase({
      "src/cart.js": SHOP.base["src/cart.js"].replace("\n", '\nimport "./a.js";\nimport "./b.js";\n'),
    });
    await pr.rebase();
    pr.work.git("mv", "src/cart.js", "src/basket.js");
    await pr.push({});
    await review();
    await post();
    await sameThreads();
    expect(await summary()).toContain("0 new · 2 still open · 1 fixed");
    expect(await summary()).toContain("src/basket.js:12");

    // Only someone with write access can dismiss.
    await pr.outsider.reply(first[0], "@plumbline dismiss trust me");
    await post(1, "--exit-code");
    expect(pr.writes).toEqual([]);
    await pr.maintainer.reply(first[0], "@plumbline dismiss only admins write coupons");
    await post(0, "--exit-code");
    await sameThreads();
    expect(await summary()).toMatch(/Nothing blocks[\s\S]*1 dismissed[\s\S]*only admins write coupons/);
    expect(await status()).toEqual(["success"]);
  });

  if (kind !== FORGES[0]) return;

  test("a guard above a finding fixes it, but a miss after another edit does not", async () => {
    const code = (guard, more = "") => ({
      "a.js": `function first(items) {\n${guard}  return items[0].id;\n}\n${more}`,
    });
    const pr = await server.pullRequest({ head: code("") });
    const post = async (line) => {
      const opened = await openPullRequest(pr.url, {}, pr.host);
      const report = reportOf({
        model: "m",
        change: { base: opened.subject.change.base, head: opened.pullRequest.head.sha, pullRequest: pr.ref },
        files: [{ path: "a.js", oldPath: null, status: "reviewed", reason: null }],
        suggestions: line ? [finding({ path: "a.js", line, endLine: line })] : [],
      });
      return (await postReview(report, opened, {}, pr.host)).findings.map(({ state }) => state);
    };
    await post(2);
    await pr.push(code("  log(items);\n"));
    expect(await post(3)).toEqual(["open"]);
    await pr.push(code("  // Say what came.\n  log(items);\n", "function other() {}\n"));
    expect(await post(null)).toEqual(["open"]);
    await pr.push(code("  if (items.length === 0) return null;\n"));
    expect(await post(null)).toEqual(["fixed"]);
    expect(await pr.forge.threads(pr.ref)).toMatchObject([
      { comments: [{ body: expect.stringContaining("Fixed in") }] },
    ]);
  });
});
