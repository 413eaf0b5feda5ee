import { stripVTControlCharacters } from "node:util";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { render } from "../../src/report/formats.ts";
import { widthOf, wrapped } from "../../src/report/terminal.ts";
import { finding, review } from "../support/records.ts";
import { mixed, partial } from "./samples.ts";

const text = (value, options = {}) => render(value, "text", { colour: false, ...options });
const lastLine = async (value) => (await text(value)).trimEnd().split("\n").at(-1);

test("shows every shape of finding", async () => {
  expect(await text(mixed, { elapsedMs: 4200 })).toMatchInlineSnapshot(`
    "Adds a cart total.

    P0 blocking [no-eval] A discount rule is run as code
      --> src/cart.ts:9 in discount
       |
     8 | function discount(rule) {
     9 |     return eval(rule);
       |     ^^^^^^^^^^^^^^^^^^
    10 | }
       |
       = why: Anyone who can edit a coupon can run code on the server.
       = also at: src/tax.ts:4
       = also breaks: no-dynamic-code
       = fix:
     9 -     return eval(rule);
     9 +     return parseRule(rule);

    P1 [guideline] The ownership check is gone
      --> src/bag.ts:40-42 (removed code)
       |
    40 | / if (!owns(user)) {
    41 | |   deny();
    42 | | }
       | |_^
       |
       = why: Any user can now empty another's basket.
       = guideline: "Check the owner before every write." (AGENTS.md:12)

    P1 [migration-review] A migration needs a second look
     --> db/账单 #1.sql (the whole file)

    P2 [needs-tests] No test changes --> the whole change

    skipped: logo.png (binary)
    rules only: yarn.lock (lock file)
    not shown: 1 finding withheld, 1 finding of shadow rules; see --format json
    notice: The change edits the rules.

    Needs changes: 1 blocking, 3 suggestions · 3 of 5 files reviewed, 1 by rules only, 1 skipped · 12,345 tokens, 1 cached answer · 4.2 s
    "
  `);
});

test("colour adds nothing but colour", async () => {
  const coloured = await text(mixed, { colour: true });
  expect(coloured).toContain("\u001b[31m");
  expect(stripVTControlCharacters(coloured).replace(/ +$/gm, "")).toBe(await text(mixed));
});

test("marks wide characters by the cells that they take", async () => {
  const output = await text(review({ suggestions: [finding({ quote: '\tsay("账单e\u0301");' })] }));
  expect(output).toContain(`2 |     say("账单e\u0301");\n  |     ${"^".repeat(13)}\n`);
});

test("a minified line and a long range stay short", async () => {
  const long = finding({ line: 1, endLine: 300, quote: Array(300).fill("x;".repeat(5000)).join("\n") });
  const lines = (await text(review({ suggestions: [long] }), { columns: 100 })).split("\n");
  expect(lines.length).toBeLessThan(25);
  expect(Math.max(...lines.map(widthOf))).toBeLessThanOrEqual(100);
  expect(lines.some((line) => line.startsWith("300 | |"))).toBe(true);
});

test("only a full review reads as a plain pass", async () => {
  const rulesOnly = review({ files: [{ path: "a.ts", oldPath: null, status: "rules-only", reason: "no model" }] });
  expect(await lastLine(review({ model: "m" }))).toBe("Pass: no findings · 1 of 1 file reviewed · 0 tokens");
  expect(await lastLine(rulesOnly)).toBe("Pass on rules only: no findings · rules ran on 1 of 1 file · no model");
  expect(await lastLine(partial)).toMatch(/^Inconclusive: the review is incomplete · 0 of 1 file reviewed/);
  expect(await text(partial)).toContain("partial: The model did not answer.");
  expect(await lastLine({ ...mixed, status: "partial" })).toMatch(/^Needs changes, and the review is incomplete/);
  expect(await lastLine(review({ status: "skipped" }))).toMatch(/^Skipped/);
});

test("3,000 skipped files take a few lines", async () => {
  const skipped = (_, n) => ({ path: `f${n}`, oldPath: null, status: "skipped", reason: `size ${n % 100}` });
  const output = await text(review({ files: Array.from({ length: 3000 }, skipped) }));
  expect(output.split("\n").length).toBeLessThan(16);
  expect(output).toContain("2,760 more files");
});

test("no control character of anyone's text reaches the terminal", async () => {
  const controls = fc.constantFrom("\u001b[2J", "\u009b", "\r", "\u0007", "\u202e", "\u2028", "\t", "\n", "a", "账");
  const property = fc.property(fc.string({ unit: controls }), fc.boolean(), async (s, inline) => {
    const place = { path: s, line: 1 };
    const words = { title: s, detail: s, quote: s, suggestion: s, path: s, symbol: s, rule: s, otherRules: [s] };
    const hostile = review({
      summary: s,
      praise: s,
      reason: s,
      notices: [s],
      suggestions: [finding({ ...words, inline, otherPlaces: [place], guideline: { ...place, sentence: s } })],
      suppressions: [{ ...place, rule: s, reason: s, honoured: true }],
      files: [{ path: s, oldPath: null, status: "skipped", reason: s }],
    });
    for (const format of ["text", "json", "markdown", "sarif"]) {
      const output = await render(hostile, format, { colour: false });
      expect(output).not.toMatch(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028]/u);
    }
  });
  await fc.assert(property, { numRuns: 40 });
});

test("wrapping keeps every character, within the width", async () => {
  const words = fc.string({ unit: fc.constantFrom("cart ", "a ", "账", "单。", "テ", "😀 "), maxLength: 120 });
  await fc.assert(
    fc.property(words, (prose) => {
      const lines = wrapped(prose, 20);
      expect(lines.join("").replaceAll(" ", "")).toBe(prose.replaceAll(" ", ""));
      expect(lines.filter((line) => widthOf(line) > 20 || line.startsWith("。"))).toEqual([]);
    }),
  );
});
