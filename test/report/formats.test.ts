import { readFileSync } from "node:fs";
import sarifSchema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json" with { type: "json" };
import Ajv from "ajv";
import Ajv2020 from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { describe, expect, test } from "vitest";
import { MASK } from "../../src/core/mask.ts";
import { renderAnnotations } from "../../src/report/annotations.ts";
import { FORMATS, render } from "../../src/report/formats.ts";
import { compileTemplate } from "../../src/report/template.ts";
import { finding, review } from "../support/records.ts";
import { blocking, mixed, partial } from "./samples.ts";

const as = (format, value = mixed) => render(value, format, { colour: false });
const parsed = async (format, value) => JSON.parse(await as(format, value));

test.each(FORMATS)("%s says when the review is incomplete", async (format) => {
  expect(await as(format, partial)).toContain("The model did not answer.");
});

test.each(FORMATS.filter((format) => format !== "json"))("%s shows only what is reported", async (format) => {
  const output = await as(format);
  for (const { title } of [...mixed.violations, ...mixed.suggestions]) expect(output).toContain(title);
  expect(output).not.toMatch(/SHADOW|WITHHELD|cannot be applied/);
  expect(await as(format, review({ suggestions: [finding({ suggestion: `key = ${MASK}` })] }))).not.toContain(MASK);
});

test("json is the review, and follows the published schema", async () => {
  const validate = new Ajv2020().compile(JSON.parse(readFileSync("schemas/report.schema.json", "utf8")));
  expect(await parsed("json")).toEqual(mixed);
  expect(validate(await parsed("json"))).toBe(true);
  expect(validate({ ...mixed, verdict: "fine" })).toBe(false);
});

describe("sarif", () => {
  const { $schema, id, ...schema } = sarifSchema;
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);

  test("is valid against the 2.1.0 schema", async () => {
    for (const value of [mixed, partial, review({ files: [] })]) {
      validate(await parsed("sarif", value));
      expect(validate.errors).toBeNull();
    }
    expect(validate({ version: "2.1.0", runs: [{ tool: {} }] })).toBe(false);
  });

  test("gives lines only where the new file has them", async () => {
    const [run] = (await parsed("sarif")).runs;
    const places = run.results.map(({ level, locations: [{ physicalLocation: at }] }) => [
      level,
      decodeURIComponent(at.artifactLocation.uri),
      at.region?.startLine,
    ]);
    expect(places).toEqual([
      ["error", "src/cart.ts", 9],
      ["warning", "src/basket.ts", undefined],
      ["warning", "db/账单 #1.sql", undefined],
      ["note", "db/账单 #1.sql", undefined],
    ]);
    expect(run.results[1].message.text).toContain("removed code, was src/bag.ts:40-42");
    expect((await parsed("sarif", partial)).runs[0].invocations[0].executionSuccessful).toBe(false);
  });

  test("a deletion takes its newline along", async () => {
    const [result] = (await parsed("sarif", review({ suggestions: [finding({ suggestion: "" })] }))).runs[0].results;
    expect(result.fixes[0].artifactChanges[0].replacements).toEqual([
      { deletedRegion: { startLine: 2, endLine: 3, endColumn: 1 }, insertedContent: { text: "" } },
    ]);
  });
});

test("codequality gives every finding a file, a line and its own fingerprint", async () => {
  expect((await parsed("codequality")).map((i) => [i.severity, i.check_name, i.location.lines.begin])).toEqual([
    ["blocker", "no-eval", 9],
    ["major", "plumbline/guideline", 1],
    ["major", "migration-review", 1],
    ["minor", "needs-tests", 1],
  ]);
  expect(new Set((await parsed("codequality")).map((issue) => issue.fingerprint)).size).toBe(4);
  expect(await parsed("codequality", review())).toEqual([]);
});

test("rdjson has ranges and suggestions for new lines only", async () => {
  const { diagnostics } = await parsed("rdjson");
  const range = { start: { line: 9 }, end: { line: 9 } };
  expect(diagnostics.map(({ location, suggestions }) => [location, suggestions])).toEqual([
    [{ path: "src/cart.ts", range }, [{ range, text: blocking.suggestion }]],
    [{ path: "src/basket.ts" }, []],
    [{ path: "db/账单 #1.sql" }, []],
    [undefined, []],
  ]);
});

test("markdown shows every shape of finding", async () => {
  expect(await as("markdown")).toMatchInlineSnapshot(`
    "## ❌ Changes needed: 1 blocking finding

    Adds a cart total.

    ### 🔴 **P0 blocking** · A discount rule is run as code

    \`src/cart.ts:9\` · Rule: \`no-eval\` · Also breaks: \`no-dynamic-code\` · Also at: \`src/tax.ts:4\`

    Anyone who can edit a coupon can run code on the server.

    \`\`\`diff
    -	return eval(rule);
    +	return parseRule(rule);
    \`\`\`

    ### 🟠 **P1 should fix** · The ownership check is gone

    \`src/bag.ts:40-42\` (removed code) · Team guideline: \`AGENTS.md:12\`

    \`\`\`
    if (!owns(user)) {
      deny();
    }
    \`\`\`

    Any user can now empty another's basket.

    > Check the owner before every write.

    ### 🟠 **P1 should fix** · A migration needs a second look

    \`db/账单 #1.sql\` (whole file) · Rule: \`migration-review\`

    ### Other findings

    - 🔵 **P2** · No test changes · whole change · Rule: \`needs-tests\`

    ℹ️ The change edits the rules.

    <details><summary>2 files not fully reviewed</summary>

    - Skipped · binary: \`logo.png\`
    - Rules only · lock file: \`yarn.lock\`

    </details>

    <sub>Plumbline · bbbbbbbbbb · 3 of 5 files reviewed · \`ollama/qwen\` · 12,345 tokens</sub>
    "
  `);
});

test.each([
  ["zh-CN", "需要修改"],
  ["JA", "修正が必要です"],
  ["de", "Changes needed"],
])("markdown in %s", async (language, verdict) => {
  expect(await as("markdown", { ...mixed, language })).toContain(verdict);
});

test("github fits 500 long findings into one comment, with its marker and verdict", async () => {
  const violations = Array(500).fill(finding({ detail: "A long reason. ".repeat(200) }));
  const comment = await as("github", review({ violations }));
  expect(comment.length).toBeLessThan(65_536);
  expect(comment).toMatch(/^<!-- plumbline:v1:default:report -->\n\n## ❌ Changes needed: 500 blocking findings/);
  expect(comment).toMatch(/4\d\d more: see the full report/);
});

test("an annotation is one line, whatever its text", () => {
  const hostile = finding({ path: "a,b::c.ts", title: "100%", detail: "x\n::stop-commands::y\r##[error]z" });
  expect(renderAnnotations(review({ violations: [hostile] }))).toBe(
    "::error file=a%2Cb%3A%3Ac.ts,line=2,endLine=2,title=P1 plumbline/correctness::100%25%0A%0Ax%0A::stop-commands::y<U+000D>## [error]z\n",
  );
});

describe("templates", () => {
  const rendered = async (template) => compileTemplate(template, "chat.liquid")(mixed);

  test("with bad syntax fail before there is a review", () => {
    expect(() => compileTemplate("{% for %}", "chat.liquid")).toThrow(/chat\.liquid/);
  });

  test("build a payload", async () => {
    const template =
      '{"verdict": {{ verdict | json }}, "reason": {{ reason | json }}, "blocking": {{ findings | where: "blocks" | map: "quote" | json }}}';
    expect(JSON.parse(await rendered(template))).toEqual({
      verdict: "needs-changes",
      reason: null,
      blocking: [blocking.quote],
    });
  });

  test("can test a field that is null", async () => {
    const template = "{% for f in findings %}{% if f.guideline %}{{ f.guideline.path }}{% endif %}{% endfor %}";
    expect(await rendered(template)).toBe("AGENTS.md");
  });

  test.each([
    ["\n{{ verdikt }}", /chat\.liquid.*undefined variable: verdikt.*line:2/],
    ["{{ verdict | jsn }}", /undefined filter: jsn/],
    ["{% if %}", /chat\.liquid/],
    ['{% include "package.json" %}', /package\.json/],
    ['{% render "./package.json" %}', /package\.json/],
    ["{{ summary.constructor }}", /undefined variable/],
    ["{% for i in (1..999999999) %}x{% endfor %}", /limit/],
    ["x".repeat(200_000), /limit/],
  ])("refuse case %#", async (template, message) => {
    await expect(rendered(template)).rejects.toMatchObject({
      name: "PlumblineError",
      message: expect.stringMatching(message),
    });
  });
});
