import { expect, it } from "vitest";
import { importCycles } from "../../src/context/import-cycles.ts";
import { referencesBetween } from "../../src/context/references.ts";
import { fileChange, snapshot } from "../support/records.ts";

function cycles(path, before, after, others) {
  return importCycles([fileChange(path, before, after)], { after: snapshot({ ...others, [path]: after }) });
}

const SCRIPTS = { "lib/index.ts": 'export * from "./b.js";\n', "lib/b.ts": 'import {\n  a,\n} from "../a";\n' };
const PACKAGE = { "src/shop/__init__.py": "", "src/shop/b.py": "from shop.a import f\n" };

it("finds the cycle that an added import closes", async () => {
  expect(await cycles("a.ts", "// a\n", '// a\nimport { b } from "./lib";\n', SCRIPTS)).toEqual([
    { path: "a.ts", line: 2, chain: ["a.ts", "lib/index.ts", "lib/b.ts", "a.ts"] },
  ]);
  expect(await cycles("src/shop/a.py", "", "from . import b\n", PACKAGE)).toMatchObject([
    { chain: ["src/shop/a.py", "src/shop/b.py", "src/shop/a.py"] },
  ]);
});

it.each([
  ["a.ts", "", 'import type { B } from "./lib";\n'],
  ["a.ts", "", 'import { type B, type C } from "./lib";\n'],
  ["a.ts", "", '// import { b } from "./lib";\n'],
  ["a.ts", "", 'const b = () => import("./lib");\n'],
  ["a.ts", 'import { b } from "./lib";\n', 'import { b, c } from "./lib";\n'],
  ["src/shop/a.py", "", "if TYPE_CHECKING:\n  from .b import B\n"],
  ["src/shop/a.py", "", "def f():\n  from .b import g\n"],
])("sees no new cycle in %s from %j to %j", async (path, before, after) => {
  expect(await cycles(path, before, after, { ...SCRIPTS, ...PACKAGE })).toEqual([]);
});

it("pairs tests with subjects, and users with what they use", async () => {
  const files = Object.entries({
    "src/cart.ts": "export function cartTotal() {}\n",
    "src/page.ts": 'import { cartTotal } from "./cart";\ncartTotal();\n',
    "src/alone.ts": "export const other = 1;\n",
    "test/cart.test.ts": 'it("adds", () => {});\n',
  }).map(([path, text]) => fileChange(path, null, text));
  expect(await referencesBetween(files)).toEqual([
    { a: "src/cart.ts", b: "test/cart.test.ts", weight: 5 },
    { a: "src/cart.ts", b: "src/page.ts", weight: 3 },
  ]);
});
