import { describe, expect, test } from "vitest";
import { FORGES, useForge } from "../support/forges.ts";
import { BASE, connect, HEAD } from "../support/mcp.ts";
import { scratch } from "../support/repository.ts";
import { tokens } from "../support/secrets.ts";

const TOKEN = tokens()["GitHub token"];

for (const kind of FORGES) {
  describe(kind, () => {
    const server = useForge(kind);

    test("a pull request is reviewed by its base's rules, and posted once, and only while it is current", async () => {
      const pr = await server.pullRequest({ base: BASE, head: { ...HEAD, ".review-rules.yaml": "rules: []\n" } });
      const mcp = await connect({ dir: scratch(), env: pr.env }, ["--allow-write"]);
      const unfinished = await mcp.call("start_review", { pull_request: pr.url });
      expect(await mcp.refusal("post_review", { review: unfinished.review })).toMatch(/not finished/);
      const { review, report } = await mcp.review({ pull_request: pr.url });
      expect(report.violations).toMatchObject([{ rule: "no-console" }]);
      const rules = await mcp.call("get_rules", { paths: ["src/cart.ts"], handle: review });
      expect(rules.rules[0].id).toBe("no-console");
      const diff = await mcp.call("get_pr_diff", { pull_request: pr.url, path: "src" });
      expect(diff).toMatchObject({ head: await pr.head(), files: [{ path: "src/cart.ts" }] });
      expect(pr.writes).toEqual([]);

      const posts = await Promise.all([1, 2].map(() => mcp.call("post_review", { review })));
      expect(posts).toMatchObject([
        { status: "failure", newComments: 2 },
        { status: "failure", newComments: 0 },
      ]);
      expect(await pr.forge.threads(pr.ref)).toHaveLength(2);
      const { unresolved } = await mcp.call("list_threads", { pull_request: pr.url });
      expect(unresolved).toMatchObject([{ origin: "plumbline" }, { origin: "plumbline" }]);

      await pr.push({ "src/more.ts": "export {};\n" });
      expect(await mcp.refusal("post_review", { review })).not.toMatch(/fault in Plumbline/);
    });

    test("threads are listed and answered by handle, and a fix is claimed only once it is pushed", async () => {
      const pr = await server.pullRequest({ base: BASE, head: HEAD });
      const other = await pr.another({ head: HEAD });
      await other.maintainer.startThread("src/cart.ts", 2, "Another pull request's thread");
      await pr.maintainer.startThread("src/cart.ts", 2, `Off by one. Seen with ${TOKEN}`);
      await pr.outsider.startThread("src/cart.ts", 4, "A passer-by's remark");
      pr.work.git("checkout", "-q", pr.branch);
      const mcp = await connect({ dir: pr.work.dir, env: pr.env }, ["--allow-write"]);

      const list = await mcp.call("list_threads", { pull_request: pr.ref.number });
      const { threads } = list;
      expect(list).toMatchObject({
        checkedOut: true,
        unresolved: [{ origin: "person", path: "src/cart.ts", line: 2 }],
      });
      expect(JSON.stringify(list)).not.toContain(TOKEN);
      expect(await mcp.call("list_threads", { threads })).toEqual(list);
      expect((await mcp.call("read_file", { path: "src/cart.ts", side: "base", handle: threads })).lines).toBe(3);

      const elsewhere = await mcp.call("list_threads", { pull_request: other.ref.number });
      const stray = { threads, thread: elsewhere.unresolved[0].id, text: "Done" };
      expect(await mcp.refusal("reply_to_thread", stray)).toMatch(/has no thread/);
      const reply = { threads, thread: list.unresolved[0].id, text: `It takes the last now. ${TOKEN}`, fixed: true };
      expect(await mcp.refusal("reply_to_thread", reply)).toMatch(/Nothing has been pushed/);
      expect(pr.writes).toEqual([]);

      const sha = await pr.push({ "src/cart.ts": HEAD["src/cart.ts"].replace("length]", "length - 1]") });
      expect((await mcp.call("reply_to_thread", reply)).posted).toBe(true);
      expect((await mcp.call("reply_to_thread", reply)).posted).toBe(false);
      const bodies = (await pr.forge.threads(pr.ref)).flatMap(({ comments }) => comments.map(({ body }) => body));
      const replies = bodies.filter((body) => body.includes(`Fixed in ${sha}`));
      expect(replies).toEqual([expect.not.stringContaining(TOKEN)]);
    });
  });
}
