import { expect, it, vi } from "vitest";
import { openSubject } from "../../src/app/subject.ts";
import { relatedCode } from "../../src/context/related-code.ts";
import { repository } from "../support/repository.ts";

const skip = (path) => path.startsWith("vendor/");

async function subjectOf(before, after) {
  const repo = repository(before);
  return openSubject({ kind: "commit", rev: repo.commit(after) }, repo.host);
}

async function related(before, after) {
  const subject = await subjectOf(before, after);
  return relatedCode(subject.change.files, subject, { skip });
}

const labels = (snippets) => snippets.map(({ kind, name, path }) => `${kind} ${name} ${path}`);

it.each([
  [
    "a.ts",
    'import { parsePrice } from "@shop/lib/price";\nparsePrice(x);\n',
    "lib/price.ts",
    "export const parsePrice = (x) => 1;\n",
  ],
  ["a.py", "from lib.price import parsePrice\nparsePrice(x)\n", "lib/price.py", "def parsePrice(x):\n  pass\n"],
  [
    "a.go",
    'package a\nimport "example.com/shop/lib"\nfunc f() { lib.parsePrice(x) }\n',
    "lib/p.go",
    "package lib\nfunc parsePrice(x int) {}\n",
  ],
  [
    "A.java",
    "import shop.lib.Price;\nclass A { void f() { Price.parsePrice(x); } }\n",
    "shop/lib/Price.java",
    "class Price {\n  static int parsePrice(int x) { return g(x); }\n}\n",
  ],
  [
    "a.rs",
    "use crate::lib::price::parsePrice;\nfn f() { parsePrice(x); }\n",
    "lib/price.rs",
    "pub fn parsePrice(x: i32) {}\n",
  ],
  ["a.rb", "Price.parsePrice(x)\n", "lib/price.rb", "class Price\n  def self.parsePrice(x)\n  end\nend\n"],
  [
    "a.c",
    '#include "lib/price.h"\nvoid f() { parsePrice(x); }\n',
    "lib/price.c",
    "int parsePrice(int x) {\n  return 1;\n}\n",
  ],
])("finds the definition that %s means, and not its namesakes", async (path, text, home, definition) => {
  const other = `other/cost.${home.split(".").at(-1)}`;
  const namesake = definition.replace("class Price", "class Cost");
  const snippets = await related(
    { [home]: definition, [other]: namesake, [`vendor/${home}`]: definition },
    { [path]: text },
  );
  expect(labels(snippets)).toEqual([`definition parsePrice ${home}`]);
  expect(snippets[0].forPaths).toEqual([path]);
});

it("leaves out library names, generated files and common words", async () => {
  const snippets = await related(
    {
      "local.ts": "export function readFileSync() {}\nexport class Box {\n  save() {}\n}\n",
      "api.ts": "// @generated\nexport function fetchUser() {}\n",
    },
    {
      "a.ts":
        'import { readFileSync } from "node:fs";\nimport { fetchUser } from "./api";\nreadFileSync(fetchUser()).save();\n',
    },
  );
  expect(snippets).toEqual([]);
});

it("cuts a long definition to its head", async () => {
  const long = `/** Why. */\nexport function longOne() {\n${"  step();\n".repeat(100)}}\n`;
  const [snippet] = await related({ "long.ts": long }, { "a.ts": 'import { longOne } from "./long";\nlongOne();\n' });
  expect(snippet).toMatchObject({ line: 1, endLine: 21, cut: true });
  expect(snippet.text.split("\n")).toEqual(long.split("\n").slice(0, 21));
});

it.each([
  ["a signature", "export async function load(id) {\n  log();\n  return 1;\n}\n", ["caller load page.ts"]],
  ["a return value", "export function load(id) {\n  log();\n  return null;\n}\n", ["caller load page.ts"]],
  ["only the inside", "export function load(id) {\n  return 1;\n}\n", []],
  [
    "the name",
    "export function fetchOne(id) {\n  log();\n  return 1;\n}\n",
    ["leftover load page.ts", "leftover load page.ts"],
  ],
])("finds the users that matter when %s changes", async (_, after, expected) => {
  const snippets = await related(
    {
      "store.ts": "export function load(id) {\n  log();\n  return 1;\n}\n",
      "page.ts": `import { load } from "./store";\n\nfunction render(user) {\n${"  step();\n".repeat(20)}  load(1);\n}\n`,
      "unrelated.ts": 'import { load } from "js-yaml";\nload(text);\n',
    },
    { "store.ts": after },
  );
  expect(labels(snippets)).toEqual(expected);
  if (expected.length > 0)
    expect(snippets[0]).toMatchObject({ within: "function render(user)", text: expect.stringContaining("load(1)") });
});

it("does not take the users of a moved function for leftovers", async () => {
  const definition = "def parse_price(x):\n  pass\n";
  const snippets = await related(
    {
      "shop/old.py": `${definition}\nX = 1\n`,
      "shop/a.py": "from shop.old import parse_price\n",
      "shop/b.py": "from shop.new import parse_price\nparse_price(1)\n",
    },
    { "shop/old.py": "X = 1\n", "shop/new.py": definition },
  );
  expect(labels(snippets)).toEqual(["leftover parse_price shop/a.py"]);
});

const store = (name, parameters = "") =>
  `class ${name} implements Store {\n  public void saveAll(${parameters}) { g(); }\n}\n`;
const STORES = {
  "Store.java": "interface Store {\n  void saveAll();\n}\n",
  "Disk.java": store("Disk"),
  "Memory.java": store("Memory"),
  "Editor.java": "class Editor {\n  public void saveAll() { g(); }\n}\n",
};

it("finds the declaration and the other implementations of a changed method", async () => {
  expect(labels(await related(STORES, { "Disk.java": store("Disk", "int n") }))).toEqual([
    "sibling saveAll Store.java",
    "sibling saveAll Memory.java",
  ]);
});

it("finds the types that lack a method that their interface gains", async () => {
  const snippets = await related(STORES, {
    "Store.java": "interface Store {\n  void saveAll();\n  void dropAll();\n}\n",
  });
  expect(labels(snippets)).toEqual(["sibling Store Disk.java", "sibling Store Memory.java"]);
});

it("searches once, within bounds, whatever the order of the hits", async () => {
  const callers = Array.from({ length: 60 }, (_, at) => [`c${at}.py`, "from a import parse_price\n\nparse_price(1)\n"]);
  const subject = await subjectOf(
    { ...Object.fromEntries(callers), "a.py": "def parse_price(x):\n  pass\n" },
    { "a.py": "def parse_price(x, y):\n  pass\n", "b.go": "package b\nfunc f() { otherThing() }\n" },
  );
  const search = vi.fn(async (...query) => (await subject.after.search(...query)).toReversed());
  const snippets = await relatedCode(subject.change.files, { after: { ...subject.after, search } }, { skip });
  expect(search.mock.calls).toEqual([
    [
      ["otherThing", "parse_price"],
      ["py", "pyi", "pyw", "go"],
    ],
  ]);
  expect(snippets).toHaveLength(5);
  expect(snippets).toEqual(await relatedCode(subject.change.files, subject, { skip }));
});
