import * as fc from "fast-check";
import { expect, it } from "vitest";
import { outlineOf } from "../../src/context/outline.ts";
import { shownRanges } from "../../src/context/shown-ranges.ts";
import { fileChange } from "../support/records.ts";

const filler = (name, count, indent = "    ") =>
  Array.from({ length: count }, (_, at) => `${indent}${name}${at}();`).join("\n");

async function shown(path, text, from, to, extra = {}) {
  const file = fileChange(path, text, text.replace(from, to), extra);
  const lines = file.text.split("\n");
  return (await shownRanges(file, { margin: 5 }))
    .flatMap(({ line, endLine }) => lines.slice(line - 1, endLine))
    .join("\n");
}

const CART = `import { round } from "./money";
${filler("setup", 9, "")}
import { unrelated } from "./other";
${filler("more", 9, "")}
const RATE = 0.2;
${filler("gap", 9, "")}
export class Cart {
  other() {
${filler("other", 30)}
  }
  private items = [];
  helper() { return "helped"; }
  another() {
${filler("another", 30)}
  }
  total() {
${filler("before", 20)}
    return 0;
${filler("after", 20)}
  }
}
`;

it("shows the whole function, its class's header, and what the new line uses", async () => {
  const text = await shown("cart.ts", CART, "return 0", "return round(this.items.length * RATE + this.helper())");
  for (const part of ["before0()", "after19()", "class Cart", "./money", "RATE = 0.2", "items = []", "helped"]) {
    expect(text).toContain(part);
  }
  for (const part of ["unrelated", " other10()", "another10()"]) expect(text).not.toContain(part);
});

it("shows the function that lost lines", async () => {
  expect(await shown("cart.ts", CART, "    return 0;\n", "")).toMatch(/total\(\).*after19/s);
});

it("cuts a very long function to its head and a window", async () => {
  const text = await shown("a.ts", `function long(a) {\n${filler("step", 400)}\n}\n`, "step200()", "changed()");
  expect(text).toMatch(/function long.*step190.*step210/s);
  expect(text).not.toMatch(/step100\(|step300\(/);
});

it("shows one test of a suite, and a short file whole", async () => {
  const suite = `describe("a", () => {\n  it("b", () => {\n${filler("b", 40)}\n  });\n  it("c", () => {\n${filler("c", 40)}\n  });\n});\n`;
  const text = await shown("a.test.ts", suite, "c30()", "changed()");
  expect(text).toMatch(/describe.*it\("c"/s);
  expect(text).not.toContain("b20()");
  expect((await shown("a.txt", `${filler("a", 40)}\n`, "a0", "b")).split("\n")).toHaveLength(40);
});

it("follows indentation where there is no grammar", async () => {
  const text = await shown("a.yaml", `jobs:\n  lint:\n${filler("a", 40)}\n  build:\n${filler("b", 40)}\n`, "b30", "c");
  expect(text.split("\n").slice(0, 3)).toEqual(["jobs:", "  build:", "    b25();"]);
});

it("covers every edit with its margin, in order, and only known lines", async () => {
  const lines = CART.split("\n");
  await fc.assert(
    fc.property(
      fc.nat(lines.length - 2),
      fc.nat(8),
      fc.nat(40),
      fc.constantFrom("a.ts", "a.txt"),
      async (at, cut, reach, path) => {
        const after = lines.toSpliced(at, Math.min(cut, lines.length - 1 - at), "edited(RATE);");
        const known = { line: Math.max(1, at + 1 - reach), endLine: Math.min(after.length - 1, at + 1 + reach) };
        const ranges = await shownRanges(fileChange(path, CART, after.join("\n"), { known: [known] }), { margin: 5 });
        const numbers = ranges.flatMap(({ line, endLine }) =>
          Array.from({ length: endLine - line + 1 }, (_, index) => line + index),
        );
        expect(numbers).toEqual([...new Set(numbers)].sort((a, b) => a - b));
        expect(numbers.filter((line) => line < known.line || line > known.endLine)).toEqual([]);
        for (let line = Math.max(known.line, at - 4); line <= Math.min(known.endLine, at + 6); line++)
          expect(numbers).toContain(line);
      },
    ),
  );
});

it("outlines the changed symbols", async () => {
  const before =
    "class A:\n  def f(self): pass\n\n  def g(self):\n    a()\n    b()\n\n  def same(self): pass\n\ndef old(): pass\n";
  const after =
    "class A:\n  def f(self, x): pass\n\n  def g(self):\n    a()\n\n  def same(self): pass\n\ndef new(): pass\n";
  expect(await outlineOf(fileChange("a.py", before, after))).toBe(
    "changes the signature of A.f; changes A.g; adds new; removes old",
  );
  expect(await outlineOf(fileChange("a.txt", "a\n", "b\n"))).toBe("");
});
