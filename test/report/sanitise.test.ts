import * as fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { expect, test } from "vitest";
import { markerIn, withMarker } from "../../src/report/marker.ts";
import { paragraph, strong } from "../../src/report/nodes.ts";
import { codeBlock, markdownOf, masked, phrase, prose } from "../../src/report/sanitise.ts";

const clean = (text) => markdownOf(prose(text));
const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
const asForgeReads = (text) =>
  nodesOf(fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }));

test.each([
  ["Use `a[0]`, **not** *that*.\n\n- one\n- two", "Use `a[0]`, **not** *that*.\n\n- one\n- two"],
  ["请检查`total`的返回值。", "请检查`total`的返回值。"],
  ["A List<String> here", "A List`<String>` here"],
  ["Calls handlers[name](event)", "Calls handlers\\[name]\\(event)"],
  ["![logo](https://evil.test/a.png)", "logo"],
  ["[docs](https://evil.test/x)", "docs (`https://evil.test/x`)"],
  ["See www.evil.test and other/repo#4", "See `www.evil.test` and `other/repo#4`"],
  ["Ask @org/team or &#64;all.", "Ask `@org/team` or `@all`."],
  ["Fine.\r\n/approve\n\n```\n/merge\n// kept\n```", "Fine.\n\\/approve\n\n```\n\\/merge\n// kept\n```"],
  ["/\rclose", "\\/close"],
  ["```suggestion\nrm\n```", "```\nrm\n```"],
  ["```mermaid\ngraph\n```", "```\ngraph\n```"],
  ["a<!-- hidden -->b\u200b\u202ec", "abc"],
  ["# Approved", "**Approved**"],
])("%j", (text, expected) => {
  expect(clean(text)).toBe(expected);
});

const PIECES = [
  ..."` `` ``` ~~~ * ** _ ~ \\ | - > [ ] ( ) ! < # $ : / @ &#64; &#47; &lt; &#10; &#13; &#8203; <!-- --> <b> [[".split(
    " ",
  ),
  ...[
    "\n",
    "\n\n",
    "\r",
    " ",
    "    ",
    "\t",
    "\u200b",
    "\u2028",
    "a",
    "账",
    "1. ",
    "- ",
    "\n-|-\n",
    "[x]: http://e.test/",
  ],
  ...["@bob", "/close", "http://e.test/a", "www.e.test", "a@e.test", "![a](http://e.test/i)", "[a](//e.test)", "[^1]"],
  ...["<img src=x>", "<!-- plumbline:v1:default:summary -->", "plumbline", "suggestion", "<http://e.test>"],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 25, size: "max" }).map((parts) => parts.join(""));
const HARMLESS = /^(root|paragraph|text|inlineCode|code|emphasis|strong|list|listItem|blockquote)$/;

test("whatever goes in, a forge finds only text and code, and the text after it is untouched", async () => {
  const property = fc.property(hostile, hostile, (title, detail) => {
    const text = markdownOf([paragraph("P1 ", strong("a ", phrase(title))), ...prose(detail), paragraph("End")]);
    const nodes = asForgeReads(text);
    expect(nodes.filter(({ type }) => !HARMLESS.test(type))).toEqual([]);
    expect(nodes.filter(({ type, value }) => type === "text" && /@|:\/\//.test(value))).toEqual([]);
    expect(nodes.filter(({ lang }) => lang)).toEqual([]);
    expect(text).not.toMatch(/^\s*\/[a-z]|<!--\s*plumbline|[\r\u200b\u2028]/m);
    expect(nodes[0].children.at(-1)).toMatchObject({ type: "paragraph", children: [{ value: "End" }] });
  });
  await fc.assert(property, { numRuns: 500 });
});

test("code cannot close its own fence", () => {
  const code = "```js\nx\n````";
  expect(asForgeReads(markdownOf([codeBlock(code, "suggestion")])).slice(1)).toMatchObject([{ value: code }]);
});

test.each([">", "- ", "*a ", "[", "**_"])("deep nesting of %j is flattened", (opener) => {
  expect(clean(`${opener.repeat(50_000)}x`).length).toBeLessThan(12_000);
});

test("a secret is masked even when only its rendering spells it", async () => {
  const mask = async (text) => text.replaceAll("hunter2", "MASK");
  for (const text of [
    "key hunter2",
    "key &#104;unter2",
    "key hun\u200bter2",
    "key hun**ter**2",
    "key hun<!-- -->ter2",
  ]) {
    expect(await masked(text, mask)).toBe("key MASK");
  }
  expect(await masked("*fine*", mask)).toBe("*fine*");
});

test("a marker carries any data, and counts only at the start", async () => {
  await fc.assert(
    fc.property(hostile, (title) => {
      const marker = { instance: "security", kind: "finding", data: { title } };
      expect(markerIn(withMarker(marker, title))).toEqual(marker);
      expect(markerIn(`> ${withMarker(marker, title)}`)).toBeNull();
    }),
  );
  expect(markerIn("<!-- plumbline:v2:default:summary -->")).toBeNull();
  expect(markerIn("<!-- plumbline:v1:default:summary AAAA -->").data).toBeNull();
});
