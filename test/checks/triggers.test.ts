import * as fc from "fast-check";
import { RE2JS } from "re2js";
import { describe, expect, test } from "vitest";
import { checkPatterns } from "../../src/checks/detectors.ts";
import { explainRule, matchRules } from "../../src/checks/matching.ts";
import { plainlyValid, prefilterOf } from "../../src/checks/regex-syntax.ts";
import { policyFromText } from "../../src/policy/policy.ts";
import { fileChange } from "../support/records.ts";
import { ruleOf } from "../support/rules.ts";

async function places(trigger, files, more = {}) {
  const { hits } = await matchRules([await ruleOf({ triggers: [trigger], ...more })], [files].flat());
  return hits.map(({ match }) =>
    match.range ? `${match.side} ${match.range.line}-${match.range.endLine}` : (match.file?.path ?? "change"),
  );
}
const ast = (pattern, more = {}) => ({ type: "ast-match", pattern, ...more });
const regex = (pattern, more = {}) => ({ type: "regex", pattern, ...more });

describe("ast-match", () => {
  test("fires only where the change touches the match", async () => {
    const before = "eval(a);\nx();\neval(\n  b,\n  c,\n);\n";
    expect(await places(ast("eval($$$)"), fileChange("a.ts", before, before.replace("x()", "y()")))).toEqual([]);
    expect(await places(ast("eval($$$)"), fileChange("a.ts", before, before.replace("  c,\n", "")))).toEqual([
      "new 3-5",
    ]);
  });

  test("within-function leaves top-level code alone", async () => {
    const file = fileChange("a.go", null, "package a\nvar r = http.Get(u)\nfunc f() { http.Get(u) }\n");
    expect(await places(ast("http.Get($$$)", { context: "within-function" }), file)).toEqual(["new 3-3"]);
  });

  test("a constraint holds for the patterns that have its metavariable", async () => {
    const file = fileChange("a.py", null, "f(good)\nf(bad)\ng()\n");
    expect(await places(ast(["f($A)", "g()"], { constraints: { A: "^bad$" } }), file)).toEqual(["new 2-2", "new 3-3"]);
  });

  test("a pattern for one language is no error in another, but the miss is told", async () => {
    const rule = await ruleOf({ triggers: [ast("defer f.Close()")] });
    const { hits, blindSpots } = await matchRules([rule], [fileChange("a.py", null, "# defer\nf.Close()\n")]);
    expect([hits, blindSpots]).toEqual([[], [expect.stringContaining("does not parse as Python")]]);
  });

  test("removed code fires unless it only moved within its function", async () => {
    const trigger = ast("check($$$)", { watch: "removed" });
    const before = "def a():\n    check(u)\n    x()\n    y()\n\ndef b():\n    z()\n";
    const after = (text) => places(trigger, fileChange("a.py", before, text));
    expect(await after("def a():\n    x()\n    y()\n    check(u)\n\ndef b():\n    z()\n")).toEqual([]);
    expect(await after("def a():\n    x()\n    y()\n\ndef b():\n    check(u)\n    z()\n")).toEqual(["old 2-2"]);
    expect(await after(before.replace("check", "# check"))).toEqual(["old 2-2"]);
    expect(await after(null)).toEqual(["old 2-2"]);
  });
});

describe("an unusable pattern", () => {
  test.each([
    ["{ type: ast-match, pattern: 'absent(((' }", /:5: rule a: The pattern `absent\(\(\(` does not parse/],
    ["{ type: ast-match, rule: { kind: no_such_kind } }", /:5: rule a: The rule is not valid/],
    ["{ type: regex, pattern: 'absent(?=x)' }", /:5: rule a: bad regular expression/],
    ["{ type: regex, pattern: 'absent(' }", /:5: rule a: bad regular expression/],
  ])("%s is an error once its rule covers a changed file", async (trigger, message) => {
    const { rules } = await policyFromText(`rules:\n  - id: a\n    scope: '*.py'\n    triggers:\n      - ${trigger}`);
    expect((await matchRules(rules, [fileChange("a.go", null, "x\n")])).hits).toEqual([]);
    await expect(matchRules(rules, [fileChange("a.py", null, "x\n")])).rejects.toThrow(message);
    await expect(checkPatterns(rules[0])).rejects.toThrow(message);
  });
});

describe("regex", () => {
  test("matches changed lines, or spans lines when the pattern does", async () => {
    const file = fileChange("a.txt", "TODO old\ncatch {\n  log()\n}\n", "TODO old\ncatch {\n}\n😀 todo new\n");
    expect(await places(regex("TODO", { "ignore-case": true }), file)).toEqual(["new 4-4"]);
    expect(await places(regex(String.raw`catch \{\n\}`), file)).toEqual(["new 2-3"]);
    expect(await places(regex(String.raw`log\(`, { watch: "removed" }), file)).toEqual(["old 3-3"]);
  });

  test("finishes on what makes a backtracking engine hang", async () => {
    expect(await places(regex("(a+)+$"), fileChange("a.txt", null, `${"a".repeat(5000)}!\n`))).toEqual([]);
  });

  const pieces = String.raw`a b ab A . \. \d \w \b [ab] [^a] []a] [[:alpha:]] [\d-x] ( (?: (?i) (?i: (?P<n> ) ) | * + ? {2} {0,2} {2000} ^ $ \x61 \pL \Qa\E (?=a) \1 \" \\ { } - 😀`;
  const patterns = fc
    .array(fc.constantFrom(...pieces.split(" ")), { minLength: 1, maxLength: 7 })
    .map((parts) => parts.join(""));

  test("the short cuts agree with the engine", async () => {
    const texts = fc.array(fc.string({ unit: fc.constantFrom(...'abAB.1"\\{}-😀'), maxLength: 6 }), { minLength: 8 });
    const property = fc.property(patterns, texts, (pattern, some) => {
      let compiled;
      try {
        compiled = RE2JS.compile(pattern);
      } catch {
        return !plainlyValid(pattern);
      }
      return some.every((text) => prefilterOf(pattern)(text) || !compiled.matcher(text).find());
    });
    await fc.assert(property, { numRuns: 5000 });
    expect(prefilterOf(String.raw`\b(?:foo|bar)\s*\(`)("baz(")).toBe(false);
  });
});

test("a path trigger sees a rename as a removal and an addition", async () => {
  const moved = fileChange("b/x.sql", "x\n", "x\n", { status: "renamed", oldPath: "a/x.sql" });
  const on = (event, scope) => places({ type: "path", on: event }, moved, { scope });
  expect([await on("removed", "a"), await on("added", "b")]).toEqual([["b/x.sql"], ["b/x.sql"]]);
  expect([await on("added", "a"), await on("changed", "b")]).toEqual([[], []]);
});

test("metrics measure what the change touches", async () => {
  const before = "def f(a, b, c):\n    if a:\n        if b:\n            x()\n\ndef g():\n    x()\n    x()\n    x()\n";
  const file = fileChange("a.py", before, before.replace("x()", "y()"));
  const over = (metric, max) => places({ type: "metric", metric, max }, file);
  expect([await over("function-length", 3), await over("nesting", 1)]).toEqual([["new 1-1"], ["new 1-1"]]);
  expect([await over("function-length", 4), await over("nesting", 2), await over("parameters", 2)]).toEqual([
    [],
    [],
    [],
  ]);
  expect([await over("file-length", 8), await over("changed-lines", 1), await over("changed-files", 1)]).toEqual([
    ["a.py"],
    ["change"],
    [],
  ]);
});

test("a rule says why it did not fire", async () => {
  const rule = await ruleOf({ scope: "src", triggers: [ast("eval($A)")] });
  const why = async (...file) => (await explainRule(rule, fileChange(...file))).reason;
  expect(await why("lib/a.ts", null, "eval(a)\n")).toContain("outside its scope (src)");
  expect(await why("src/a.ts", "eval(a)\nx\n", "eval(a)\ny\n")).toContain(
    "matches at line 1, but the change does not touch",
  );
  expect(await why("src/a.md", null, "eval(a)\n")).toContain("no grammar");
  expect(await why("src/a.ts", null, "eval(a)\n")).toBeNull();
});
