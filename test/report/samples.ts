import { finding, review } from "../support/records.ts";

export const blocking = finding({
  id: "aaaaaaaa11111111",
  source: "rule",
  rule: "no-eval",
  priority: "P0",
  category: "security",
  line: 9,
  endLine: 9,
  quote: "\treturn eval(rule);",
  excerpt: { line: 8, text: "function discount(rule) {\n\treturn eval(rule);\n}" },
  symbol: "discount",
  title: "A discount rule is run as code",
  detail: "Anyone who can edit a coupon can run code on the server.",
  suggestion: "\treturn parseRule(rule);",
  otherPlaces: [{ path: "src/tax.ts", line: 4 }],
  otherRules: ["no-dynamic-code"],
});

const removed = finding({
  id: "bbbbbbbb22222222",
  source: "guideline",
  guideline: { path: "AGENTS.md", line: 12, sentence: "Check the owner before every write." },
  path: "src/basket.ts",
  side: "old",
  line: 40,
  endLine: 42,
  quote: "if (!owns(user)) {\n  deny();\n}",
  symbol: null,
  title: "The ownership check is gone",
  detail: "Any user can now empty another's basket.",
  suggestion: "// cannot be applied",
});

const placeless = { line: null, endLine: null, quote: null, symbol: null, source: "rule" };
const wholeFile = finding({
  ...placeless,
  id: "cccccccc33333333",
  rule: "migration-review",
  path: "db/账单 #1.sql",
  title: "A migration needs a second look",
  detail: "",
});
const wholeChange = finding({
  ...placeless,
  id: "dddddddd44444444",
  rule: "needs-tests",
  priority: "P2",
  path: null,
  inline: false,
  title: "No test changes",
  detail: "",
});

/** One finding of every shape. */
export const mixed = review({
  verdict: "needs-changes",
  model: "ollama/qwen",
  violations: [blocking],
  suggestions: [removed, wholeFile, wholeChange],
  shadow: [finding({ title: "SHADOW" })],
  withheld: [{ ...finding({ title: "WITHHELD" }), reason: "not in the file" }],
  notices: ["The change edits the rules."],
  files: [
    { path: "db/账单 #1.sql", oldPath: null, status: "reviewed", reason: null },
    { path: "logo.png", oldPath: null, status: "skipped", reason: "binary" },
    { path: "src/basket.ts", oldPath: "src/bag.ts", status: "reviewed", reason: null },
    { path: "src/cart.ts", oldPath: null, status: "reviewed", reason: null },
    { path: "yarn.lock", oldPath: null, status: "rules-only", reason: "lock file" },
  ],
  usage: { requests: 2, promptTokens: 12_000, replyTokens: 345, cacheHits: 1 },
});

export const partial = review({
  status: "partial",
  verdict: "inconclusive",
  reason: "The model did not answer.",
  model: "ollama/qwen",
  files: [{ path: "src/cart.ts", oldPath: null, status: "rules-only", reason: "no answer" }],
});
