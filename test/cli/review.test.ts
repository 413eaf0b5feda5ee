import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { plumbline, reviewJson, startPlumbline } from "../support/cli.ts";
import { hang, modelEndpoint, raw } from "../support/model-endpoint.ts";
import { claim, reviewer } from "../support/replies.ts";
import { repository, scratch } from "../support/repository.ts";

const CART = "export function last(items) {\n  return items[items.length].price;\n}\n";
const RULES =
  "rules:\n  - id: no-fetch\n    priority: P0\n    triggers: [{ type: ast-match, pattern: fetch($$$) }]\n    actions: [{ type: block }]\n";

function work(files = { "src/cart.ts": CART }) {
  const repo = repository({ ".review-rules.yaml": RULES });
  repo.write(files);
  return repo;
}

test("nothing to review exits 0 and says so", async () => {
  const { code, report } = await reviewJson(repository({ "a.txt": "a\n" }));
  expect(code).toBe(0);
  expect(report).toMatchObject({ status: "skipped", verdict: "pass", files: [] });
});

test("a blocking rule exits 1, unless it is a dry run", async () => {
  const repo = work({ "a.ts": "fetch(url);\n" });
  expect(await plumbline(repo, ["review"])).toMatchObject({ code: 1, stdout: expect.stringContaining("a.ts:1") });
  expect(await reviewJson(repo, ["--dry-run"])).toMatchObject({ code: 0, findings: [{ rule: "no-fetch" }] });
});

test("a second run makes no request and gives the same findings", async () => {
  const repo = work();
  const model = await modelEndpoint(reviewer(() => [claim()]));
  const first = await reviewJson(repo, model.args);
  const second = await reviewJson(repo, [], { env: model.env });
  expect(model.requests).toHaveLength(1);
  expect(first.findings).toHaveLength(1);
  expect(second.report).toEqual({
    ...first.report,
    usage: { requests: 0, promptTokens: 0, replyTokens: 0, cacheHits: 1 },
  });
});

test("an outage gives exit 3 and every rule finding; a block wins over it", async () => {
  const model = await modelEndpoint(() => raw(503, "down", { "retry-after": "0" }));
  const [partial, allowed, blocked] = await Promise.all([
    reviewJson(work(), model.args),
    reviewJson(work(), [...model.args, "--allow-partial"]),
    reviewJson(work({ "a.ts": "fetch(url);\n" }), model.args),
  ]);
  expect(partial).toMatchObject({
    code: 3,
    report: { status: "partial", verdict: "inconclusive", files: [{ status: "rules-only" }] },
  });
  expect(allowed).toMatchObject({ code: 0, report: { status: "partial" } });
  expect(blocked).toMatchObject({ code: 1, report: { status: "partial", violations: [{ rule: "no-fetch" }] } });
});

test("a refused key exits 2", async () => {
  const model = await modelEndpoint(() => raw(401, { error: { message: "Bad key" } }));
  expect(await plumbline(work(), ["review", ...model.args])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/key/i),
  });
});

test.each([
  [{ ".review-rules.yaml": "rules:\n  - id: a\n    prioritee: P0\n" }, [], /\.review-rules\.yaml:3.*prioritee/],
  [{}, ["--base", "nowhere"], /nowhere/],
  [{}, ["--staged", "--commit", "HEAD"], /--staged and --commit/],
  [{}, ["--head", "HEAD"], /needs --base/],
  [{}, ["--timeout", "soon"], /such as 90s/],
  [{}, ["--format", "xml"], /one of text/],
  [{}, ["--language", "Klingon!"], /language tag/],
  [{}, ["--context", "missing.txt"], /Cannot read missing\.txt/],
  [{ "t.liquid": "{% if" }, ["--template", "t.liquid"], /t\.liquid/],
])("bad input exits 2 before anything is spent: %j %j", async (files, args, message) => {
  const model = await modelEndpoint(reviewer());
  const { code, stderr } = await plumbline(work({ "src/cart.ts": CART, ...files }), ["review", ...model.args, ...args]);
  expect(stderr).toMatch(message);
  expect([code, model.requests.length]).toEqual([2, 0]);
});

test("a preview shows prompts and skips, and calls no model", async () => {
  const model = await modelEndpoint(reviewer());
  const { code, stdout } = await plumbline(work({ "src/cart.ts": CART, "yarn.lock": "x\n" }), [
    "review",
    "--preview",
    ...model.args,
  ]);
  expect(stdout).toMatch(
    /reviewed +src\/cart\.ts\nrules-only yarn\.lock[\s\S]*\+2 {3}return items[\s\S]*Estimated prompt tokens/,
  );
  expect([code, model.requests.length]).toEqual([0, 0]);
});

test("reports go to files, and to stdout when a file cannot be written", async () => {
  const repo = work({ "a.ts": "fetch(url);\n" });
  const out = scratch();
  const saved = await plumbline(repo, [
    "review",
    "--format",
    "JSON",
    "--output",
    join(out, "r.json"),
    "--also",
    `sarif:${join(out, "r.sarif")}`,
  ]);
  expect(saved).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("a.ts:1") });
  expect(JSON.parse(readFileSync(join(out, "r.json"), "utf8")).violations).toHaveLength(1);
  expect(JSON.parse(readFileSync(join(out, "r.sarif"), "utf8")).version).toBe("2.1.0");
  expect(await reviewJson(repo, ["--output", out])).toMatchObject({ code: 2, findings: [{ rule: "no-fetch" }] });
});

test("a diff on standard input is reviewed outside a repository", async () => {
  const input = "--- a/a.txt\n+++ b/a.txt\n@@ -7,1 +7,2 @@\n x\n+<<<<<<< HEAD\n";
  const { code, findings } = await reviewJson({ dir: scratch(), env: work().env }, ["--diff", "-"], { input });
  expect([code, findings[0].line]).toEqual([1, 8]);
});

test("the user's config file names a model, and the repository's .env does not", async () => {
  const model = await modelEndpoint(reviewer());
  const settings = `\uFEFFPLUMBLINE_MODEL=${model.url}\r\nPLUMBLINE_MODEL_NAME=scripted\r\n`;
  const repo = work({ "src/cart.ts": CART, ".env": settings });
  expect((await reviewJson(repo)).report.model).toBeNull();
  const env = { XDG_CONFIG_HOME: repository({ "plumbline/env": settings }).dir };
  expect((await reviewJson(repo, ["--no-model"], { env })).report.model).toBeNull();
  await reviewJson(repo, [], { env });
  expect(model.requests).toHaveLength(1);
});

test("Ctrl-C stops a review that waits for its model, and leaves nothing behind", async () => {
  const [repo, temporary] = [work(), scratch()];
  const model = await modelEndpoint(hang);
  const { child, done } = startPlumbline(repo, ["review", ...model.args], { env: { TMPDIR: temporary } });
  await vi.waitUntil(() => model.requests.length > 0, { timeout: 30_000 });
  child.kill("SIGINT");
  expect(await done).toMatchObject({ code: 130, stdout: "" });
  expect(readdirSync(temporary).filter((name) => name !== "node-compile-cache")).toEqual([]);
  expect(repo.git("status", "--short")).toBe("?? src/");
});

test("a closed pipe leaves the verdict as it is", async () => {
  const { child, done } = startPlumbline(work({ "a.ts": "fetch(url);\n" }), ["review"]);
  done.catch(() => {});
  child.stdout.destroy();
  expect(await new Promise((resolve) => child.on("exit", resolve))).toBe(1);
});
