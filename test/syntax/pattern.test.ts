import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { LANGUAGES, languageNamed } from "../../src/syntax/languages.ts";
import { literalsOf, mayMatch } from "../../src/syntax/literals.ts";
import { findMatches } from "../../src/syntax/matching.ts";
import { compilePattern, PatternError } from "../../src/syntax/pattern.ts";

function matches(name, spec, text) {
  const language = languageNamed(name);
  const pattern = compilePattern(typeof spec === "string" ? { pattern: spec } : spec, language);
  return findMatches({ language, text }, [pattern])[0];
}

describe("a pattern matches as written", () => {
  it.each([
    ["go", "http.Get($$$)", "func f() { http.Get(u); r, e := http.Get(v); http.Post(u) }", 2],
    ["go", "http.Get($A)", "func f() { http.Get(u) }", 1],
    ["go", "panic($A)", "func f() { panic(u) }", 1],
    ["go", "InsecureSkipVerify: true", "var c = tls.Config{A: 1, InsecureSkipVerify: true}", 1],
    ["go", "if err != nil { }", "func f() { if err != nil { }\n if err != nil { g() } }", 1],
    ["go", "func $F($$$) error { $$$ }", "func f(a int) error { g(); return nil }\nfunc g() {}", 1],
    ["go", "$_, _ = $F($$$)", "func f() { a, _ = g(1) }", 1],
    ["go", 'import "unsafe"', 'package a\nimport "unsafe"\n', 1],
    ["c", "gets($A)", "void f() { gets(a); if (gets(b)) {} }", 2],
    ["c", "strcpy($$$)", "void f() { strcpy(a, b); }", 1],
    ["c", "goto $L", "void f() { goto out; }", 1],
    ["cpp", "std::system($A)", "void f() { int r = std::system(a); }", 1],
    ["cpp", "catch (...) {}", "void f() { try { g(); } catch (...) {} }", 1],
    ["php", "eval($A)", "<?php eval($code); $a = eval('1' . $b);", 2],
    ["php", "$this->db->query($$$)", "<?php $this->db->query($a, 1); $that->db->query(1);", 1],
    ["php", "$_GET[$K]", "<?php echo $_GET['a'] . $other['b'];", 1],
    ["php", "f('a')", "<?php f(\"a\"); f('a');", 2],
    ["php", "$A", "<?php", 2],
    [
      "python",
      "f($$$, shell=True, $$$)",
      "f(shell=True)\nf(a, shell=True)\nf(shell=True, b=1)\nf(a, c, shell=True, b=1,)\nf(a, shell=False)",
      4,
    ],
    ["python", "f($$$, shell=True, $$$)", "f(\n  a,  # why\n  shell=True,  # so\n)", 1],
    ["python", "verify=False", "get(u, verify=False)\nverify = False", 2],
    ["python", "open($P, 'w')", 'open(p, "w")\nopen(p, "r")', 1],
    ["python", "except $E:\n  pass", "try:\n  f()\nexcept A:\n  pass\n", 1],
    ["python", "@skip($$$)", "@skip('x')\ndef f(): pass", 1],
    ["ts", "f('a', \"b\")", "f(\"a\", 'b'); f('a', 'b'); f('a', 'c')", 2],
    ["ts", "a.b($A)", "a?.b(1); a.b(2); a.c(3)", 2],
    ["ts", "f($A, $$$)", "f(); f(1); f(1, 2)", 2],
    ["ts", "f($A)", "f(/* why */ 1); f(1, 2); interface I { f(a): void }", 1],
    ["ts", "rejectUnauthorized: false", "g({ a, rejectUnauthorized: false })", 1],
    ["ts", "catch ($E) {}", "try { f() } catch (e) {}\ntry { f() } catch (e) { g() }", 1],
    ["ts", "$A as any", "f(x as any)", 1],
    ["ts", "debugger", "function f() { debugger; }", 1],
    ["ts", "import $A from 'lodash'", 'import _ from "lodash";', 1],
    ["tsx", "dangerouslySetInnerHTML={$A}", "const a = <p dangerouslySetInnerHTML={x} />", 1],
    ["js", "$('a').html($A)", "$('a').html(x)", 1],
    ["java", "System.out.println($$$)", "class A { void f() { System.out.println(1); } }", 1],
    ["java", "new Random()", "class A { Random r = new Random(); }", 1],
    ["java", "catch ($T $E) { }", "class A { void f() { try { g(); } catch (E e) { } } }", 1],
    ["java", "try { $$$ } catch ($T $E) { }", "class A { void f() { try { g(); h(); } catch (E e) { } } }", 1],
    ["java", "return null", "class A { A f() { return null; } }", 1],
    ["java", "@Autowired", "class A { @Autowired B b; }", 1],
    ["java", "$A == $B", "class A { boolean b = x == y, c = x != y; }", 1],
    ["kotlin", "println($$$)", "fun f() { println(1) }", 1],
    ["kotlin", "$A!!", "fun f() { g(a!!) }", 1],
    ["rust", "$A.unwrap()", "fn f() { let a = b.unwrap(); c().unwrap(); }", 2],
    ["rust", "println!($$$)", 'fn f() { println!("{}", a); }', 1],
    ["rust", "unsafe { $$$ }", "fn f() { let a = unsafe { g() }; }", 1],
    ["csharp", "Console.WriteLine($$$)", "class A { void F() { Console.WriteLine(1, 2); } }", 1],
    ["csharp", "Thread.Sleep($A)", "class A { void F() { Thread.Sleep(1); } }", 1],
    ["csharp", "async void $F($$$) { $$$ }", "class A { async void F(int a) { G(); } }", 1],
    ["ruby", "system($A)", 'system "ls"\nsystem(a)\nsystem(a, b)', 2],
    ["ruby", "$A.where($$$)", "User.where(a: 1)", 1],
    ["swift", "print($$$)", "func f() { print(1, 2) }", 1],
    ["swift", "try! $A", "func f() { let a = try! g() }", 1],
    ["bash", "eval $A", 'eval "$x"', 1],
    ["bash", "rm -rf $$$", "rm -rf a b\nrm a", 1],
    ["bash", "cd $dir", "cd $dir\ncd $other", 1],
  ])("%s: %s", (language, pattern, text, count) => {
    expect(matches(language, pattern, text)).toHaveLength(count);
  });
});

describe("a bad pattern is an error", () => {
  it.each(LANGUAGES.flatMap(({ id }) => ["f(((", "", "f(a"].map((pattern) => [id, pattern])))(
    "%s: %s",
    (id, pattern) => {
      expect(() => matches(id, pattern, "")).toThrow(/does not parse/);
    },
  );

  it.each([
    [{ pattern: "f(); g();" }, /one piece of TypeScript/],
    [{ rule: { kind: "no_such_kind" } }, /no_such_kind/],
    [{ rule: { kind: "string", insid: { kind: "pair" } } }, /no key `insid`/],
    [{ rule: { kind: "string", not: { inside: { pattern: "f((" } } } }, /does not parse/],
    [{ rule: { kind: "string", regex: "(" } }, /not valid/],
    [{ pattern: "f($A)", constraints: { B: { regex: "x" } } }, /\$B names no metavariable/],
  ])("%j", (spec, message) => {
    expect(() => matches("ts", spec, "")).toThrow(message);
    expect(() => matches("ts", spec, "")).toThrow(PatternError);
  });
});

it("gives lines, string offsets, captures and whether a function is around", () => {
  const text = 'log("😀 好", 1)\nfunction f() {\n  log(a,\n    b, c);\n  log(z);\n}';
  const found = matches("ts", "log($FIRST, $$$REST)", text);
  expect(found).toMatchObject([
    { line: 1, endLine: 1, captures: { FIRST: '"😀 好"', REST: "1" }, withinFunction: false },
    { line: 3, endLine: 4, captures: { FIRST: "a", REST: "b, c" }, withinFunction: true },
    { line: 5, captures: { FIRST: "z", REST: "" } },
  ]);
  expect(text.slice(found[1].start, found[1].end)).toBe("log(a,\n    b, c)");
});

it("compiles the patterns inside a whole rule, its constraints and its utilities", () => {
  const spec = {
    rule: { pattern: "db.Query($Q)", inside: { matches: "loop", stopBy: "end" }, not: { pattern: 'db.Query("ok")' } },
    utils: { loop: { kind: "for_statement" } },
    constraints: { $Q: { not: { pattern: "safe($$$)" } } },
  };
  const text = 'func f() { db.Query(a)\n for { db.Query(b); db.Query("ok"); db.Query(safe(c)) } }';
  expect(matches("go", spec, text).map((match) => match.captures.Q)).toEqual(["b"]);
});

it("rules a text out by the words that a match needs", () => {
  const literals = literalsOf({
    rule: { any: [{ pattern: "http.Get($URL)" }, { pattern: "fetch($$$)" }], not: { pattern: "x" } },
  });
  expect(literals).toEqual([["http", "Get"], ["fetch"]]);
  expect(["http.Post(u)", "prefetch(u)", "http\n.Get(u)"].map((text) => mayMatch(literals, text))).toEqual([
    false,
    false,
    true,
  ]);
  expect(mayMatch(literalsOf({ rule: { kind: "comment" } }), "")).toBe(true);
});

it("finds with many patterns at once what each finds alone", async () => {
  const language = languageNamed("python");
  const names = ["a", "b", "c"];
  const patterns = names
    .flatMap((name) => [`${name}($$$)`, `${name}($X)`, `$F($$$, ${name}, $$$)`])
    .map((pattern) => compilePattern({ pattern }, language));
  const call = fc.tuple(fc.constantFrom(...names), fc.array(fc.constantFrom(...names, "a()", "1"), { maxLength: 3 }));
  await fc.assert(
    fc.property(fc.array(call, { maxLength: 4 }), (calls) => {
      const source = { language, text: calls.map(([name, args]) => `${name}(${args.join(", ")})`).join("\n") };
      const together = findMatches(source, patterns);
      expect(together).toEqual(patterns.map((pattern) => findMatches(source, [pattern])[0]));
      expect(together[2]).toHaveLength(calls.filter(([, args]) => args.includes("a")).length);
    }),
    { numRuns: 40 },
  );
});

it("refuses another language's pattern", () => {
  expect(() => matches("python", "defer $F.Close()", "")).toThrow(/does not parse as one piece of Python/);
});

it("gives only the matches on wanted lines", () => {
  const language = languageNamed("python");
  const patterns = [..."abcd"].map((name) => compilePattern({ pattern: `${name}($$$)` }, language));
  const found = findMatches({ language, text: "a()\nb(c())\nb()\nd()" }, patterns, ({ line }) => line === 2);
  expect(found.map((each) => each.map(({ text }) => text))).toEqual([[], ["b(c())"], ["c()"], []]);
});
