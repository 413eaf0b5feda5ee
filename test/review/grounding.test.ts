import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { linesOf, textOf } from "../../src/core/lines.ts";
import { fileNamed, ground, squeeze } from "../../src/review/grounding.ts";
import { checkedSuggestion } from "../../src/review/suggestion.ts";
import { fileChange } from "../support/records.ts";

const numbered = (count, at = {}) =>
  Array.from({ length: count }, (_, i) => `${at[i + 1] ?? `step(${i + 1});`}\n`).join("");

describe("grounding", () => {
  const twice = fileChange("a.ts", null, numbered(40, { 8: "return null;", 31: "return null;" }));

  test("of two identical lines, the one near the stated line is meant", () => {
    expect(ground(twice, 30, "return null;")).toEqual({ side: "new", line: 31, endLine: 31, sure: true });
  });

  test("of two that are equally near, the changed one is meant", () => {
    const file = fileChange("a.ts", numbered(9, { 4: "save(a);" }), numbered(9, { 4: "save(a);", 6: "save(a);" }));
    expect(ground(file, 5, "save(a)")).toMatchObject({ line: 6 });
  });

  test("a repeated quote far from the stated line is not sure", () => {
    expect(ground(twice, 20, "return null;")).toMatchObject({ sure: false });
  });

  test("a unique quote is found wherever the model put it, and with its number copied", () => {
    expect(ground(twice, 1, "+17 step(17);")).toEqual({ side: "new", line: 17, endLine: 17, sure: true });
  });

  test.each(["+step(17);", "+ step(17);", "`step(17);`"])("%s is read without its dressing", (quote) => {
    expect(ground(twice, 17, quote)).toMatchObject({ line: 17 });
  });

  test("an invented quote, an empty one, and a brace at the wrong line are not grounded", () => {
    expect(ground(twice, 8, "return undefined;")).toBeNull();
    expect(ground(twice, 8, " ")).toBeNull();
    expect(ground(fileChange("a.ts", null, "if (a) {\n}\n"), 9, "}")).toBeNull();
  });

  test("a removed line is numbered in the old file", () => {
    const file = fileChange("a.ts", "a();\nb();\ncheck(user);\nc();\n", "c();\n");
    expect(ground(file, 3, "check(user);")).toMatchObject({ side: "old", line: 3 });
  });

  test("a line that moved is taken on the side whose number is stated", () => {
    const file = fileChange("a.ts", numbered(30, { 2: "unlock();" }), numbered(30, { 25: "unlock();" }));
    expect(ground(file, 2, "unlock();")).toMatchObject({ side: "old", line: 2 });
    expect(ground(file, 25, "unlock();")).toMatchObject({ side: "new", line: 25 });
  });

  test("whatever is grounded is in the file at its line", async () => {
    const text = fc
      .array(fc.constantFrom("alpha()", "  beta(1)", "", "账单 = 1", "x\u2028y()"))
      .map((lines) => [...lines, ""].join("\n"));
    await fc.assert(
      fc.property(
        text,
        text,
        fc.nat(12),
        fc.constantFrom("alpha()", "beta(1)\nalpha()", "账单 = 1", "gamma"),
        (before, after, line, quote) => {
          const file = fileChange("f", before, after);
          const anchor = ground(file, line, quote);
          if (squeeze(after).includes(squeeze(quote))) expect(anchor).not.toBeNull();
          if (!anchor) return;
          const found = linesOf(textOf(file, anchor.side)).slice(anchor.line - 1, anchor.endLine);
          expect(squeeze(found.join(""))).toContain(squeeze(quote));
        },
      ),
    );
  });

  test("a path may lose or gain folders while it stays unambiguous", () => {
    const files = ["src/a/index.ts", "src/b/index.ts", "src/cart.ts"].map((path) => fileChange(path, null, "x\n"));
    expect(fileNamed(files, "b/src/cart.ts")?.path).toBe("src/cart.ts");
    expect(fileNamed(files, "cart.ts")?.path).toBe("src/cart.ts");
    expect(fileNamed(files, "index.ts")).toBeNull();
  });
});

describe("suggestions", () => {
  const file = fileChange("a.ts", null, "function f(a) {\n  log(a);\n  return a[a.length];\n}\n");
  const suggest = (fix) => checkedSuggestion(file, { line: 3, endLine: 3 }, fix);

  test.each([
    ["return a.at(-1);", "  return a.at(-1);"],
    ["if (!a) return;\nreturn a.at(-1);", "  if (!a) return;\n  return a.at(-1);"],
    ["if (!a) return;\r\n  return a.at(-1);", "  if (!a) return;\n  return a.at(-1);"],
    ["if (a) {\n  return a.at(-1);\n}", "  if (a) {\n    return a.at(-1);\n  }"],
    ["", ""],
  ])("%j keeps the line's indentation", async (fix, expected) => {
    expect(await suggest(fix)).toBe(expected);
  });

  test.each([
    ["repeats the line above", "log(a);\nreturn a.at(-1);"],
    ["is a part of the line", "a[0]"],
    ["is a longer part of the line", "a[Math.max(0, a.length - 1)]"],
    ["is set in backticks, and so parses as a string", "`return a.at(-1);`"],
    ["would write back a byte that was not decoded", 'return a.at(-1) + "\uFFFD";'],
    ["adds a brace", "return a.at(-1);\n}"],
    ["changes nothing", "return a[a.length];"],
  ])("one that %s is dropped", async (_, fix) => {
    expect(await suggest(fix)).toBeNull();
  });

  test.each(["step(0);\nstep(4);\nstep(5);", "step(1);\nstep(2);\nstep(0);"])(
    "%j repeats two neighbours",
    async (fix) => {
      expect(await checkedSuggestion(fileChange("a.ts", null, numbered(6)), { line: 3, endLine: 3 }, fix)).toBeNull();
    },
  );
});
