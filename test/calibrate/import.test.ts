import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { importRules } from "../../src/app/rules-import.ts";
import { partsOf } from "../../src/calibrate/import/parts.ts";
import { policyFromText } from "../../src/policy/policy.ts";
import { plumbline, reviewJson } from "../support/cli.ts";
import { modelEndpoint, raw } from "../support/model-endpoint.ts";
import { repository } from "../support/repository.ts";
import { rulesText, TOKEN } from "../support/rules.ts";

const GUIDE = `# Style

- Never call \`console.log\` in
  server code.
- Errors must say what to do next.
- Always run the tests before you push.
`;
const file = (code, path = "src/a.ts") => ({ path, before: "", code });
const logRule = (extra = {}) => ({
  quote: "never call console.log in server code",
  id: "No Console",
  name: "Do not call console.log",
  description: "Use the logger: it adds the request's id.",
  priority: "P1",
  category: "maintainability",
  scope: ["src", "!*.test.ts"],
  languages: ["typescript"],
  triggers: [{ type: "ast-match", patterns: ["console.log($$$)"], options: "" }],
  question: "",
  flagged: [file("function f() {\n  console.log(1);\n}\n")],
  allowed: [file("logger.info(1);")],
  ...extra,
});
const errorRule = (extra = {}) =>
  logRule({
    quote: "Errors must say what to do next.",
    id: "errors-help",
    triggers: [],
    question: "Does an error such as {{name}} lack a next step?",
    flagged: [file("throw new Error('BAD');")],
    allowed: [file("throw new Error('Sign in again');")],
    ...extra,
  });
const SKIPPED = [{ quote: "Always run the tests before you push.", reason: "workflow" }];
const NOTHING = { rules: [], skipped: [] };

/** Answers yes for the pieces that hold BAD. */
const exam = (prompt) => ({
  answers: prompt
    .split(/^Piece /m)
    .slice(1)
    .map((piece) => ({ number: Number.parseInt(piece, 10), answer: piece.includes("BAD") ? "yes" : "no" })),
});
const author = (draft, revision = NOTHING) =>
  modelEndpoint(({ purpose, prompt }) => ({ import: draft, "import-revise": revision })[purpose] ?? exam(prompt));
const project = (extra = {}) => repository({ "AGENTS.md": GUIDE, "src/app.ts": "export {};\n", ...extra });
const run = (repo, model, paths = ["AGENTS.md"]) => importRules(paths, { ...model.options, cache: false }, repo.host);
const promptOf = (model, purpose) => model.requests.find((request) => request.purpose === purpose).prompt;

test("a document becomes a file of shadow rules that a review runs once it is included", async () => {
  const repo = project({ "AGENTS.md": `\uFEFF${GUIDE.replaceAll("\n", "\r\n")}` });
  const model = await author({ rules: [logRule(), errorRule()], skipped: SKIPPED });
  const { code, stdout } = await plumbline(repo, ["rules", "import", "AGENTS.md", ...model.args]);
  expect(code).toBe(0);
  expect(stdout).toContain("- !include review-rules/agents.yaml");
  expect(stdout).toContain("AGENTS.md:6: Always run the tests before you push.");
  expect(model.requests.map(({ purpose }) => purpose)).toEqual(["import", "import-exam"]);

  const text = readFileSync(join(repo.dir, "review-rules/agents.yaml"), "utf8");
  expect(text).toContain("code: |\n");
  const [log, error] = (await policyFromText(text)).rules;
  expect(log.source).toEqual({ sentence: "Never call `console.log` in server code.", path: "AGENTS.md", line: 3 });
  expect([log.shadow, error.shadow]).toEqual([true, true]);

  repo.write({
    ".review-rules.yaml": "rules:\n  - !include review-rules/agents.yaml\n",
    "src/b.ts": "console.log(2)\n",
  });
  const { report } = await reviewJson(repo);
  expect(report.shadow).toMatchObject([{ rule: "no-console", path: "src/b.ts" }]);

  expect((await run(repo, model)).file).toBe("review-rules/agents-2.yaml");
  const again = await plumbline(repo, ["rules", "import", "AGENTS.md", "--output", "src/app.ts", ...model.args]);
  expect([again.code, again.stderr]).toEqual([2, expect.stringContaining("already exists")]);
});

test("the reply's schema is one that strict modes take", async () => {
  const model = await author({ rules: [logRule(), errorRule()], skipped: SKIPPED });
  await run(project(), model);
  const check = (schema) => {
    expect(["type", "properties", "required", "additionalProperties", "items", "enum"]).toEqual(
      expect.arrayContaining(Object.keys(schema)),
    );
    if (schema.items) check(schema.items);
    if (!schema.properties) return;
    expect(schema).toMatchObject({ required: Object.keys(schema.properties), additionalProperties: false });
    Object.values(schema.properties).forEach(check);
  };
  for (const { body } of model.requests) check(body.response_format.json_schema.schema);
});

test.each([
  ["a pattern that misses", { triggers: [{ type: "regex", patterns: ["print"], options: "" }] }, "is missed"],
  ["a noisy pattern", { triggers: [{ type: "regex", patterns: ["log"], options: "" }] }, "is reported"],
  ["a broken pattern", { triggers: [{ type: "ast-match", patterns: ["f((("], options: "" }] }, "does not parse"],
  ["broken options", { triggers: [{ type: "regex", patterns: ["a"], options: "{a: [" }] }, "not valid YAML"],
  ["an invented sentence", { quote: "Logging is forbidden everywhere" }, "not in the document"],
  ["no examples", { allowed: [] }, "needs a flagged and an allowed"],
  ["a question that clears its breach", { question: "Is it fine?" }, "was answered no"],
])("%s is repaired once, or else dropped", async (_name, fault, told) => {
  const draft = { rules: [logRule(fault), errorRule()], skipped: SKIPPED };
  const mending = await author(draft, { rules: [logRule()], skipped: [] });
  const mended = await run(project(), mending);
  expect(promptOf(mending, "import-revise")).toContain(told);
  expect([mended.rules.map(({ id }) => id), mended.dropped]).toEqual([["no-console", "errors-help"], []]);

  const stuck = await run(project(), await author(draft, { rules: [logRule(fault)], skipped: [] }));
  expect(stuck.rules.map(({ id }) => id)).toEqual(["errors-help"]);
  expect(stuck.dropped).toMatchObject([{ reason: expect.stringContaining(told) }]);
});

test("the model is shown what a trigger matches in existing code, with no secret", async () => {
  const repo = project({ "AGENTS.md": `${GUIDE}\nOur key: ${TOKEN}\n`, "src/cli.ts": `console.log("${TOKEN}")\n` });
  const narrowed = logRule({ scope: ["src", "!src/cli.ts"] });
  const model = await author({ rules: [logRule(), errorRule()], skipped: SKIPPED }, { rules: [narrowed], skipped: [] });
  const { rules } = await run(repo, model);
  expect(promptOf(model, "import-revise")).toContain("src/cli.ts: console.log(");
  expect(JSON.stringify(model.requests)).not.toContain(TOKEN);
  expect(rules[0].scope).toEqual(["src", "!src/cli.ts"]);
});

test("a requirement that the model passes over is put to it again, and then listed", async () => {
  const model = await author({ rules: [logRule()], skipped: SKIPPED });
  const { unexpressed } = await run(project(), model);
  expect(promptOf(model, "import-revise")).toMatch(/passed over\n```\nErrors must say what to do next.\n```/);
  expect(unexpressed.at(-1)).toMatchObject({ line: 5, reason: "The model passed over it." });
});

test.each([
  ["# 规范\n\n1. 提交前先自测。服务端代码禁止使用 `console.log`。\n", "服务端代码禁止使用 `console.log`。"],
  ["# 規約\n\n・サーバーでは `console.log` を使わないこと。\n", "サーバーでは `console.log` を使わないこと。"],
])("cites a sentence in %s", async (text, sentence) => {
  const repo = project({
    "规范.md": text,
    ".review-rules.yaml": rulesText([{ id: "no-console", triggers: [{ type: "path" }] }]),
  });
  const result = await run(repo, await author({ rules: [logRule({ quote: sentence })], skipped: [] }), ["规范.md"]);
  expect(result.rules).toMatchObject([{ id: "no-console-2", source: { sentence, line: 3 } }]);
  expect(result.file).toBe("review-rules/规范.yaml");
});

test("a long document goes in parts, and one that fails makes the import partial", async () => {
  const sections = Array.from({ length: 4 }, (_, index) => `## Part ${index}\n\n${`- Item ${index}.\n`.repeat(12)}`);
  const repo = project({ "AGENTS.md": [GUIDE, ...sections].join("\n") });
  const model = await modelEndpoint(({ prompt }) => {
    const part = prompt.split("# The part").at(-1);
    if (part.includes("Item 3")) return raw(400, { error: { message: "No" } });
    return part.includes("console.log") ? { rules: [logRule()], skipped: SKIPPED } : NOTHING;
  });
  const { code, stdout } = await plumbline(repo, ["rules", "import", "AGENTS.md", "--concurrency", "1", ...model.args]);
  expect(stdout).toMatch(/The part that starts at AGENTS.md:\d+ was not imported/);
  expect([code, existsSync(join(repo.dir, "review-rules/agents.yaml"))]).toEqual([3, true]);
});

test.each([
  ["missing.md", "no such file"],
  ["src", "not a file"],
  [".env", "secrets"],
  ["guide.docx", "not UTF-8 text"],
  ["empty.md", "empty"],
])("refuses %s before any request", async (path, cause) => {
  const model = await author(NOTHING);
  const repo = project({ ".env": "A=1\n", "guide.docx": "PK\0\0", "empty.md": "\n" });
  await expect(run(repo, model, [path])).rejects.toThrow(cause);
  expect(model.requests).toEqual([]);
});

test("the parts of a document hold each of its lines once", async () => {
  const line = fc.constantFrom("# A", "## B", "", "- item", "  - inner", "Some prose.", "```", "| a | b |", "规范。");
  await fc.assert(
    fc.property(fc.array(line, { maxLength: 80 }), fc.integer({ min: 2000, max: 50_000 }), (lines, window) => {
      const text = `First.\n\n${lines.join("\n")}\n`;
      const parts = partsOf({ path: "a.md", text }, window);
      expect(parts.map((part) => `${part.text}\n`).join("")).toBe(text);
    }),
  );
});

test("each form of trigger that the prompt teaches works", async () => {
  const taught = [
    ["a.go", "ast-match", ["fmt.Println($$$)"], "", "func f() { fmt.Println(1) }"],
    ["a.rs", "ast-match", ["$X.unwrap()"], "{context: within-function}", "fn f() { a.unwrap(); }"],
    ["a.ts", "ast-match", ["$X as any"], "{constraints: {X: '^(a|b)$'}}", "f(a as any);"],
    ["a.py", "ast-match", ["run($$$, shell=True, $$$)"], "", "run(a, shell=True)"],
    ["b.ts", "ast-match", [], "{rule: {kind: catch_clause}}", "try { a(); } catch {}"],
    [
      "c.ts",
      "ast-match",
      [],
      "{rule: {pattern: 'await $X', inside: {kind: for_in_statement, stopBy: end}}}",
      "for (const a of b) { await a; }",
    ],
    ["a.sql", "regex", ["select\\s+\\*"], "{ignore-case: true, multiline: true}", "SELECT\n* FROM a"],
    ["d.ts", "metric", [], "{metric: function-length, max: 1}", "function f() {\n}"],
    ["e.ts", "path", ["src/e.ts"], "{on: added, without: [docs]}", "a"],
  ];
  const rules = taught.map(([name, type, patterns, options, code]) =>
    logRule({
      id: name,
      scope: [`*${name.slice(1)}`],
      languages: [],
      triggers: [{ type, patterns, options }],
      flagged: [file(code, `src/${name}`)],
      allowed: [file("a", `src/other${name.slice(1)}`)],
    }),
  );
  const result = await run(project(), await author({ rules, skipped: SKIPPED }));
  expect([result.dropped, result.rules.length]).toEqual([[], taught.length]);
});
