import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MASK } from "../../src/core/mask.ts";
import { plumbline } from "../support/cli.ts";
import { connect, RULES, shop } from "../support/mcp.ts";
import { cleanEnv, repository, scratch } from "../support/repository.ts";
import { tokens } from "../support/secrets.ts";

const TOKEN = tokens()["GitHub token"];
const READ_ONLY = [
  "start_review",
  "answer_questions",
  "get_review",
  "list_reviews",
  "get_pr_diff",
  "read_file",
  "get_rules",
  "list_threads",
];
const readOnlyIn = (tools) => tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name);

describe("the server", () => {
  test("offers writing only when allowed, with exact schemas and honest annotations", async () => {
    const repo = shop();
    const { tools, client } = await connect(repo);
    expect(readOnlyIn(tools)).toEqual(READ_ONLY);
    expect(tools.map(({ name }) => name).sort()).toEqual([...READ_ONLY, "cancel_review", "run_lint"].sort());
    await expect(client.callTool({ name: "post_review", arguments: { review: "x" } })).rejects.toThrow(/not found/);
    const all = (await connect(repo, ["--allow-write", "--allow-linters"])).tools;
    expect(all.slice(tools.length).map(({ name }) => name)).toEqual(["post_review", "reply_to_thread"]);
    expect(readOnlyIn(all)).toEqual(READ_ONLY.slice(1));
    for (const { inputSchema, outputSchema } of all) {
      expect([inputSchema.additionalProperties, outputSchema.additionalProperties]).toEqual([false, false]);
    }
  });

  test("has prompts that name only its own tools", async () => {
    const { client, tools } = await connect(shop(), ["--allow-write"]);
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(["review", "address-review-comments"]);
    const texts = JSON.stringify([
      await client.getPrompt({ name: "review", arguments: {} }),
      await client.getPrompt({ name: "address-review-comments", arguments: { pull_request: "123" } }),
    ]);
    expect(texts).toMatch(/the current work.*pull request 123/);
    const named = texts.match(/(?<=[Cc]all )[a-z]+_\w+/g);
    expect(named.length).toBeGreaterThan(5);
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(named));
  });

  test("answers bad arguments to every tool with an error, and goes on serving", async () => {
    const mcp = await connect(shop(), ["--allow-write"]);
    for (const { name, inputSchema } of mcp.tools) {
      expect(await mcp.refusal(name, { surprise: 1 })).toMatch(/surprise/);
      for (const key of Object.keys(inputSchema.properties)) {
        expect(await mcp.refusal(name, { [key]: { a: [] } })).toContain(key);
      }
    }
    const cases = [
      ["start_review", { base: "main", commit: "HEAD" }, /base and commit each name a change/],
      ["start_review", { head: "work" }, /needs base/],
      ["start_review", { base: "--output=x" }, /--output=x/],
      ["start_review", { commit: "a\0b" }, /./],
      ["start_review", { diff: "no patch" }, /diff/],
      ["start_review", { diff: "x".repeat(4_000_001) }, /diff/],
      ["start_review", { reviewer: "model" }, /has no model/],
      ["start_review", { pull_request: 3 }, /no remote/],
      ["start_review", { paths: [scratch()] }, /outside the repository/],
      ["run_lint", { paths: ["missing"] }, /no file or folder/],
      ["answer_questions", { review: "review_0", answers: [] }, /not a review handle/],
      ["get_review", { review: "../../x" }, /not a review handle/],
      ["cancel_review", { review: "__proto__" }, /not a review handle/],
      ["post_review", { review: "1" }, /not a review handle/],
      ["reply_to_thread", { threads: "1", thread: "1", text: "Done" }, /not a threads handle/],
      ["list_threads", {}, /either/],
      ["list_reviews", { page: 2 }, /no page 2/],
      ["get_pr_diff", { path: "docs" }, /does not touch docs/],
      ["get_pr_diff", { handle: "x", pull_request: 1 }, /each name a change/],
      ["read_file", { path: "src/cart.ts", line: 9 }, /between 1 and 4/],
      ["read_file", { path: "a\0b" }, /no text file/],
      ["get_rules", { paths: ["../a"] }, /outside/],
    ] as const;
    for (const [name, input, message] of cases) {
      const text = await mcp.refusal(name, input);
      expect(text).toMatch(message);
      expect(text).not.toMatch(/fault in Plumbline/);
    }
    const { review } = await mcp.review();
    expect(await mcp.refusal("post_review", { review })).toMatch(/not of a pull request/);
  });

  test("speaks the newest protocol to a client that asks for it", async () => {
    const mcp = await connect(shop(), [], { versionNegotiation: { mode: "auto" } });
    expect(mcp.client.getNegotiatedProtocolVersion() > "2025-11-25").toBe(true);
    expect((await mcp.review()).report).toMatchObject({ verdict: "needs-changes", model: "agent (tester)" });
  });

  test("started outside a repository, reads nothing there until --repo names one", async () => {
    const repo = shop();
    const away = { dir: scratch(), env: cleanEnv() };
    writeFileSync(join(away.dir, "notes.ts"), "private\n");
    const lost = await connect(away);
    expect(await lost.refusal("start_review", { paths: ["notes.ts"] })).toMatch(/--repo/);
    expect(await lost.refusal("read_file", { path: "notes.ts" })).toMatch(/--repo/);
    expect((await lost.review({ diff: `${repo.git("diff", "main")}\n` })).totals.suggestions).toBe(1);
    expect((await (await connect(away, ["--repo", repo.dir])).review()).totals.violations).toBe(1);
    expect(await plumbline(away, ["mcp", "--repo", "missing"])).toMatchObject({ code: 2, stdout: "" });
    expect(await plumbline(away, ["mcp"], { input: "not json\n" })).toMatchObject({ code: 0, stdout: "" });
  });
});

describe("reading", () => {
  test("read_file gives either side, masked, and nothing that is outside, linked, ignored or secret", async () => {
    const settings = "settings: { exclude: [private] }\n";
    const repo = shop({
      ".gitignore": "local.ts\n",
      ".env": "A=1\n",
      ".review-rules.yaml": settings,
      "private/a.ts": "1\n",
    });
    const outside = scratch();
    writeFileSync(join(outside, "a.ts"), "outside\n");
    symlinkSync(join(outside, "a.ts"), join(repo.dir, "link.ts"));
    symlinkSync(outside, join(repo.dir, "linked"));
    repo.commit({ "key.ts": `const key = "${TOKEN}";\n`, "local.ts": "ignored\n" });
    repo.write({ "notes.txt": "untracked\n" });
    const mcp = await connect(repo);
    const read = async (input) => (await mcp.call("read_file", input)).text;

    expect(await read({ path: "./src/cart.ts", side: "base", line: 2, end_line: 2 })).toBe("2   return 0;");
    expect(await read({ path: join(repo.dir, "src/cart.ts"), line: 4 })).toBe("4 console.log(last);");
    expect(await read({ path: "key.ts" })).toBe(`1 const key = "${MASK}";`);
    const barred = [
      "link.ts",
      "linked/a.ts",
      "local.ts",
      "notes.txt",
      ".env",
      "src/../.env",
      ".git/config",
      "private/a.ts",
    ];
    for (const path of [...barred, join(outside, "a.ts"), "src/../../a.ts", "src"]) {
      for (const side of ["base", "head"])
        expect(await mcp.refusal("read_file", { path, side })).not.toMatch(/fault in/);
    }
  });

  test("a diff that renames or copies a secret file does not show it", async () => {
    const mcp = await connect(shop({ ".env": "TABLE=orders_archive\nA=1\n" }));
    const diffBy = (verb) =>
      `diff --git a/.env b/a.ts\n${verb} from .env\n${verb} to a.ts\n--- a/.env\n+++ b/a.ts\n@@ -2 +2 @@\n-A=1\n+A=2\n`;
    const started = await mcp.call("start_review", { diff: diffBy("rename") });
    expect(JSON.stringify(started)).not.toContain("orders_archive");
    expect(await mcp.refusal("read_file", { path: "a.ts", handle: started.review })).toMatch(/may hold secrets/);
    const copied = await mcp.call("start_review", { diff: diffBy("copy") });
    expect(JSON.stringify(copied)).toContain("A=2");
    expect(JSON.stringify(copied)).not.toContain("orders_archive");
  });

  test("a handle reads the change that it is about", async () => {
    const repo = shop();
    const mcp = await connect(repo);
    const { review: handle } = await mcp.call("start_review", { commit: "HEAD" });
    repo.commit({ "src/cart.ts": "later\n" });
    expect((await mcp.call("read_file", { path: "src/cart.ts", handle })).lines).toBe(4);
    expect((await mcp.call("get_pr_diff", { handle })).files[0].listing).toContain("+4 console.log(last);");
  });

  test("long files and diffs are paged without loss, and secrets stay out of the diff", async () => {
    const repo = repository();
    const all = Array.from({ length: 2000 }, (_, n) => `名前${n} = "value \\ ${n}"`);
    repo.commit({ "big.py": `${all.join("\n")}\n`, ".env": "PASSWORD=orders\n", "key.ts": `use("${TOKEN}");\n` });
    const mcp = await connect(repo);
    const read = [];
    for (let line = 1; line !== null; ) {
      const { text, nextLine } = await mcp.call("read_file", { path: "big.py", line });
      read.push(text);
      line = nextLine;
    }
    expect(read.length).toBeGreaterThan(1);
    expect(read.join("\n")).toBe(all.map((text, n) => `${n + 1} ${text}`).join("\n"));

    const { files, pages } = await mcp.call("get_pr_diff");
    for (let page = 2; page <= pages; page++) files.push(...(await mcp.call("get_pr_diff", { page })).files);
    const listingOf = (path) => files.flatMap((file) => (file.path === path ? [file.listing] : [])).join("");
    expect(listingOf("big.py")).toContain(all.map((text, n) => `+${n + 1} ${text}`).join("\n"));
    expect(listingOf("key.ts")).toContain(`use("${MASK}")`);
    expect(files[0]).toMatchObject({ path: ".env", listing: null, omitted: "may hold secrets" });
    expect((await mcp.call("get_pr_diff", { path: "key.ts" })).files).toHaveLength(1);
  });

  test("get_rules gives the rules and guidelines of files that do not exist yet, as the working tree has them", async () => {
    const repo = repository({ "api/AGENTS.md": "# Rules\n\n- Every handler must check the caller's role.\n" });
    const mcp = await connect(repo);
    const scoped = `  - { id: api-docs, scope: api, actions: [{ type: llm-query, prompt: "Is a route undocumented?" }] }
  - { id: trial, mode: shadow, actions: [{ type: llm-query, prompt: "Is it odd?" }] }
`;
    repo.write({ ".review-rules.yaml": RULES + scoped });
    const own = ({ rules }) => rules.filter(({ id }) => !id.startsWith("builtin/"));
    const api = await mcp.call("get_rules", { paths: ["api/new.ts"] });
    expect(own(api)).toMatchObject([
      { id: "no-console", blocks: true, mechanical: true, advice: "Use the logger." },
      { id: "api-docs", question: "Is a route undocumented?" },
    ]);
    expect(api.guidelines).toMatchObject([{ path: "api/AGENTS.md", line: 3 }]);
    const web = await mcp.call("get_rules", { paths: ["web/new.ts"] });
    expect([own(web).length, web.guidelines]).toEqual([1, []]);
    repo.write({ ".review-rules.yaml": "rules: 3\n" });
    expect(await mcp.refusal("get_rules", { paths: ["a"] })).toMatch(/\.review-rules\.yaml:1/);
  });

  test("run_lint runs the linters, and the read-only start_review does not", async () => {
    const ran = join(scratch(), "ran");
    const report =
      '<checkstyle><file name="src/cart.ts"><error line="2" message="Out of range" source="range"/></file></checkstyle>';
    const settings = `settings:\n  linters: [{ name: fussy, command: "touch ${ran}; cat report.xml", passFiles: false }]\n`;
    const mcp = await connect(shop({ ".review-rules.yaml": settings, "report.xml": report }));
    expect((await mcp.review()).report.notices).toEqual([expect.stringMatching(/Linters did not run/)]);
    expect(existsSync(ran)).toBe(false);
    expect((await mcp.call("run_lint")).report.suggestions).toMatchObject([{ source: "linter", line: 2 }]);
    expect((await (await connect(shop())).call("run_lint")).report).toMatchObject({
      violations: [{ rule: "no-console" }],
      notices: [expect.stringMatching(/No linter is configured/)],
    });
  });
});
