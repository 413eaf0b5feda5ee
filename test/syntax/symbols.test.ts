import * as fc from "fast-check";
import { expect, it } from "vitest";
import { familyOf, LANGUAGES, languageNamed, languageOf } from "../../src/syntax/languages.ts";
import { metricsOf } from "../../src/syntax/metrics.ts";
import { commentsOf, parseSide, parseSource, stillParses } from "../../src/syntax/parse.ts";
import { symbolAt, symbolsOf } from "../../src/syntax/symbols.ts";
import { treeOf } from "../../src/syntax/trees.ts";
import { fileChange } from "../support/records.ts";

// Each has a comment, and a function `f` with two parameters that nests two deep.
const BRACES = "if (a) { while (b) { g(); } } else if (b) { if (a) { g(); } }";
const SAMPLES = [
  [
    "a.ts",
    `import x from "x"; // c\nconst K = 1; interface I { g(): void } class A { n = 1; f(a, b) { const l = 1; ${BRACES} } }`,
    "K I I.g A A.n A.f",
  ],
  [
    "a.tsx",
    `import x from "x"; // c\nexport const f = (a, b) => { ${BRACES}; return <p /> }; const C = memo(() => 1);`,
    "f C",
  ],
  [
    "a.js",
    `import x from "x"; // c\nconst o = { f(a, b) { ${BRACES} }, h: () => 1 }; exports.k = function () {}; class A { p = () => 1 }`,
    "o o.f o.h k A A.p",
  ],
  [
    "a.py",
    "import x # c\nK = 1\nclass A:\n  def f(self, a, *, b):\n    l = 1\n    if a:\n      pass\n    elif b:\n      for x in b: pass\n",
    "K A A.f",
  ],
  [
    "a.go",
    'package a\nimport "x" // c\nconst K = 1\ntype A struct { n int }\nfunc (r *A[T]) f(a, b int) { if a { } else if b { for { } } }\n',
    "K A A.n A.f",
  ],
  ["A.java", `import x.Y; // c\nclass A { int n; A() {} void f(int a, int b) { ${BRACES} } }`, "A A.n A.A A.f"],
  [
    "a.kt",
    `import x.Y\n// c\nclass A {\n val n = 1\n fun String.f(a: Int = 1, b: Int) { ${BRACES} }\n}\n`,
    "A A.n A.f",
  ],
  [
    "a.rs",
    "use x::Y; // c\nmod m; const K: i32 = 1; impl<U> T for A<U> { fn f(&self, a: i32, b: i32) { if a {} else if b { loop {} } } }",
    "K A A.f",
  ],
  [
    "a.c",
    `#include <x.h>\n// c\n#define K 1\ntypedef struct s { int n; } A; struct s *f(int a, char *b) { ${BRACES} }`,
    "K A A.n f",
  ],
  [
    "a.cpp",
    `#include <x>\n// c\nclass A { int n; }; template <class T> int &A::f(int a, T b) { ${BRACES} }`,
    "A A.n A.f",
  ],
  [
    "a.cs",
    `using X; // c\nnamespace N; class A { int n; int P { get; } void f(int a, int b) { ${BRACES} } }`,
    "A A.n A.P A.f",
  ],
  [
    "a.rb",
    "# c\nmodule M\n class A\n  K = 1\n  def self.f(a, b)\n   if a\n   elsif b\n    while a do g end\n   end\n  end\n end\nend",
    "M M.A M.A.K M.A.f",
  ],
  [
    "a.php",
    `<?php use X\\Y; // c\nclass A { const K = 1; private $n; function f($a, $b) { ${BRACES} } }`,
    "A A.K A.n A.f",
  ],
  [
    "a.swift",
    "import X // c\nstruct A {\n let n = 1\n init() {}\n func f(_ a: Int, b: Int) { if a { } else if b { while a { } } }\n}",
    "A A.n A.init A.f",
  ],
  ["a.sh", "# c\nK=1\nf() { l=1; if a; then while b; do g; done; fi; }", "K f"],
];

it("has a sample of every language", () => {
  expect(SAMPLES.map(([path]) => languageOf(path))).toEqual(LANGUAGES);
});

it.each(SAMPLES)("reads the symbols, metrics and comments of %s", async (path, text, names) => {
  const source = await parseSource(path, text);
  expect(
    symbolsOf(source)
      .map(({ name }) => name)
      .join(" "),
  ).toBe(names);
  expect(metricsOf(source).findLast(({ name }) => /\bf$/.test(name))).toMatchObject({
    parameters: path === "a.sh" ? 0 : 2,
    nesting: 2,
  });
  expect(commentsOf(source).map(({ start, end }) => text.slice(start, end).trim())).toEqual([
    expect.stringMatching(/^(#|\/\/) c$/),
  ]);
  expect(await stillParses(path, "", text)).toBe(true);
  expect(await stillParses(path, text, `${text}\nf(((`)).toBe(false);
});

it.each([
  ["a.py", "x = 1\n@route('/a')\n@login\ndef f(a):\n  # why\n  pass\n", "def f(a):"],
  ["a.ts", "class A {\n  @Get('/a')\n  @Auth()\n  f(a) {\n  }\n}", "f(a)"],
  ["A.java", 'class A {\n  @Get(path = "/a")\n  @Auth\n  void f(int a) {\n  }\n}', "void f(int a)"],
  ["a.rs", "use a;\n#[test]\n#[cfg(unix)]\nfn f() {\n}", "fn f()"],
  ["a.cs", 'class A {\n  [Get("/a")]\n  [Auth]\n  void f() {\n  }\n}', "void f()"],
])("counts decorators in the range but not the header in %s", async (path, text, header) => {
  const symbol = symbolAt(await parseSource(path, text), 2);
  expect(symbol).toMatchObject({ shortName: "f", line: 2, header: { line: 4, endLine: 4 } });
  expect(text.slice(symbol.header.start, symbol.header.end)).toBe(header);
});

it.each([
  [
    "a.test.ts",
    'describe("cart", () => {\n  it("adds", async () => {\n    xs.map((x) => x);\n  });\n});',
    'describe("cart").it("adds")',
  ],
  ["a_spec.rb", 'describe Cart do\n  it "adds" do\n    f\n  end\nend', 'describe("Cart").it("adds")'],
  ["a_test.go", 'func TestA(t *T) {\n  t.Run("adds", func(t *T) {\n    f()\n  })\n}', 'TestA.t.Run("adds")'],
  ["app.js", 'use(a);\napp.get("/cart", (req, res) => {\n  f();\n});', 'app.get("/cart")'],
])("names callbacks in %s", async (path, text, name) => {
  const source = await parseSource(path, text);
  expect(symbolAt(source, 3).name).toBe(name);
  expect(metricsOf(source).filter((each) => /^describe\("\w+"\)$/.test(each.name))).toEqual([]);
});

it("reads deleted code from the old file", async () => {
  const file = fileChange("b.py", "def gone():\n  pass\n\ndef kept():\n  pass\n", "def kept():\n  pass\n");
  expect(symbolAt(await parseSide(file, "old"), 2).name).toBe("gone");
  expect(symbolAt(await parseSide(file, "old"), 3)).toBeNull();
  expect(symbolAt(await parseSide(file, "new"), 2).name).toBe("kept");
  expect(await parseSide(fileChange("a.py", null, "x = 1\n"), "old")).toBeNull();
});

it("parses a file once, and again only after its tree has made way", async () => {
  const file = fileChange("a.ts", null, "function f() {}\n");
  const source = await parseSide(file, "new");
  const root = treeOf(source);
  expect(treeOf(await parseSide({ ...file }, "new"))).toBe(root);
  for (const mark of "abc") await parseSource("b.ts", `// ${mark.repeat(600_000)}`);
  expect(treeOf(source)).not.toBe(root);
  expect(symbolAt(source, 1).name).toBe("f");
});

it.each([
  ["src/A.PY", "", "python"],
  ["Gemfile", "", "ruby"],
  ["bin/run", "#!/usr/bin/env -S python3.11 -u\n", "python"],
  ["bin/run", "#! /bin/bash -e\r\n", "bash"],
  ["go", "", undefined],
  ["a.ts/notes.txt", "", undefined],
])("tells the language of %s", (path, text, id) => {
  expect(languageOf(path, text)?.id).toBe(id);
});

it("puts TypeScript, TSX and JavaScript in one family", () => {
  expect(familyOf(languageNamed("TypeScript")).map(({ id }) => id)).toEqual(["typescript", "tsx", "javascript"]);
});

it("sees a missing bracket, and tolerates errors that were there before", async () => {
  expect(await stillParses("a.ts", "function f() {}", "function f() {")).toBe(false);
  expect(await stillParses("a.ts", "f(a;\ng(1);", "f(a;\ng(2);")).toBe(true);
  expect(await stillParses("a.txt", "", "(((")).toBe(true);
});

it("keeps symbols inside the file and their parents, however the code is broken", async () => {
  await fc.assert(
    fc.property(fc.constantFrom(...SAMPLES), fc.nat(150), fc.nat(30), async ([path, whole], at, cut) => {
      const text = `${whole.slice(0, at)}😀${whole.slice(at + cut)}`;
      const source = await parseSource(path, text);
      for (const symbol of symbolsOf(source)) {
        expect(symbol.end).toBeLessThanOrEqual(symbol.parent?.end ?? text.length);
        expect(symbol.line).toBe(text.slice(0, symbol.start).split("\n").length);
      }
      for (const { length } of metricsOf(source)) expect(length).toBeGreaterThan(0);
    }),
  );
});

it.each([
  ["a.ts", "f(, 1)", false],
  ["a.js", "f(1,, 2)", false],
  ["a.tsx", "x = { a,, b }", false],
  ["a.ts", "const { , a } = x", false],
  ["a.py", "f(,)", false],
  ["a.ts", "const [, a,, b] = f(1, ',', ',',)", true],
])("a comma with nothing before it: %s %s", async (path, text, parses) => {
  expect(await stillParses(path, "", text)).toBe(parses);
});
