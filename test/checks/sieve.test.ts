import { expect, test } from "vitest";
import { detectorsOf } from "../../src/checks/detectors.ts";
import { explainRule } from "../../src/checks/matching.ts";
import { isOneWholeLine } from "../../src/checks/regex-syntax.ts";
import { policyFromText } from "../../src/policy/policy.ts";
import { fileChange } from "../support/records.ts";
import { ruleOf, rulesText } from "../support/rules.ts";

const astRule = (rule) => ruleOf({ languages: "typescript", triggers: [{ type: "ast-match", rule }] });
const reads = (rule, file) => detectorsOf(rule).some((detector) => detector.mayMatch(file));

test.each(["^eval$", "^(?:a|b)\\.c *= *\\w+$", "^(?i)todo\\b.*$"])("%s is one whole line", (pattern) => {
  expect(isOneWholeLine(pattern)).toBe(true);
});

test.each([
  "eval",
  "^a",
  "^a|b$",
  "^a\\sb$",
  "^a[^;]b$",
  "^(?s)a.b$",
  "^(?m)a$",
  "^a\\nb$",
  "^a\nb$",
  "^?a$",
  "^a\\$",
  "^(?i)?a$",
  "^[\\t-z]+$",
])("%j may be part of a longer text, or span lines", (pattern) => {
  expect(isOneWholeLine(pattern)).toBe(false);
});

test("a match of one line is looked for only when the changed lines have its text", async () => {
  const rule = await astRule({ kind: "identifier", regex: "^eval$" });
  expect(reads(rule, fileChange("a.ts", "eval(a);\nf(1);\n", "eval(a);\nf(2);\n"))).toBe(false);
  expect((await explainRule(rule, fileChange("a.ts", "f(a);\n", "eval(a);\n"))).matches).toHaveLength(1);
});

test("a longer match is still found when another of its lines changes", async () => {
  const rule = await astRule({ kind: "call_expression", regex: "^eval" });
  const file = fileChange("a.ts", "eval(\n  a,\n);\n", "eval(\n  b,\n);\n");
  expect((await explainRule(rule, file)).matches).toHaveLength(1);
  expect(reads(rule, fileChange("a.ts", null, "f(a);\n"))).toBe(false);
});

test.each(["(?x) e v a l", "^[[e]x]val$", "\\<eval\\>", "\\u0065val"])(
  "ast-grep's own %s is not sieved",
  async (regex) => {
    const rule = await astRule({ kind: "identifier", regex });
    expect((await explainRule(rule, fileChange("a.ts", null, "eval(a);\n"))).matches).toHaveLength(1);
  },
);

test.each([
  ["a.ts", "// Sums the cart.\nconst total = await sum(items, { only: true });\nlog.debug(total);\n"],
  ["a.py", "# Sums the cart.\ntotal = sum(items)\nlog.debug(total)\n"],
  ["a.go", "// Total sums the cart.\nfunc Total() error {\n\tif err != nil {\n\t\treturn err\n\t}\n}\n"],
  ["A.java", "// Sums the cart.\nclass A { int total = sum(items); }\n"],
])("no default rule needs to parse ordinary code in %s", async (path, code) => {
  const { rules } = await policyFromText(rulesText([]));
  const parsing = rules.filter(({ triggers }) => triggers.some(({ type }) => type === "ast-match"));
  expect(parsing.filter((rule) => reads(rule, fileChange(path, null, code))).map(({ id }) => id)).toEqual([]);
});
