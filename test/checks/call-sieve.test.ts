import * as fc from "fast-check";
import { expect, test } from "vitest";
import { callSieveOf } from "../../src/checks/call-sieve.ts";
import { touchedMatches } from "../../src/checks/patterns.ts";
import { fileChange } from "../support/records.ts";

const pattern = "db.query($$$)";
const passes = (file) => callSieveOf(pattern)(file, "new");
const edited = (path, text) => fileChange(path, text.replace("NEW", "OLD"), text);

test.each([
  ["a.ts", "db.query(a, ')');\nNEW();\n"],
  ["a.ts", "NEW();\ndb.query(`a`);\n"],
  ["a.ts", "import db from './db/query';\nNEW(db, query);\n"],
  ["a.py", "db.query(\n  f(a),\n)\nNEW()\n"],
  ["a.go", "func f() {\n  db.queryAll(NEW)\n}\n"],
])("%s needs no parse where the change leaves the call alone: %j", (path, text) => {
  expect(passes(edited(path, text))).toBe(false);
});

test.each([
  ["a.ts", "db\n  // NEW\n  ?.query(a);\n"],
  ["a.ts", "db.query(/\\)/,\n  NEW);\n"],
  ["a.tsx", "db.query(<p>:)\n  NEW</p>);\n"],
  ["a.py", 'db.query("""a")\n  NEW""")\n'],
  ["a.py", 'db.query(f"{x(")")}",\n  NEW)\n'],
  ["a.rb", "db.query(a) do\n  NEW\nend\n"],
  ["a.kt", "fun f() {\n  db.query(a) {\n    NEW\n  }\n}\n"],
])("%s is parsed where only a parser sees the call's end: %j", (path, text) => {
  expect(passes(edited(path, text))).toBe(true);
});

test("every call that the parser finds touched gets through", async () => {
  const gap = fc.constantFrom("", "", " ", "\n", " /* ) */ ", " // )\n");
  const argument = fc.constantFrom(
    "a",
    "f(\nb)",
    "')'",
    '"\\")"',
    "`)\n`",
    "/[)]/",
    "a < b",
    "() => {\n}",
    "db.query(\n)",
  );
  const call = fc
    .tuple(gap, fc.constantFrom(".", "?."), gap, gap, fc.array(fc.tuple(gap, argument), { maxLength: 3 }))
    .map(([a, dot, b, c, list]) => `db${a}${dot}${b}query${c}(${list.map((each) => each.join("")).join(",\n")});`);
  const spec = { pattern };
  let touched = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.oneof(call, fc.constant("other();")), { minLength: 1 }),
      fc.nat(),
      async (calls, at) => {
        const lines = calls.join("\n").split("\n");
        const file = fileChange(
          "a.ts",
          `${lines.with(at % lines.length, "old").join("\n")}\n`,
          `${lines.join("\n")}\n`,
        );
        if ((await touchedMatches(file, "new", [spec])).length === 0) return;
        touched++;
        expect(passes(file)).toBe(true);
      },
    ),
    { numRuns: 300 },
  );
  expect(touched).toBeGreaterThan(50);
});
