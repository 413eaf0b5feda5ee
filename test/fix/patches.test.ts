import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { contentOf } from "../../src/adapters/git/content.ts";
import { rewrite } from "../../src/adapters/git/rewrite.ts";
import { MASK } from "../../src/core/mask.ts";
import { findChecks } from "../../src/fix/check-commands.ts";
import { classify } from "../../src/fix/classification.ts";
import { objectionToPatch, straysIn } from "../../src/fix/guards.ts";
import { findInstalls } from "../../src/fix/install-commands.ts";
import { snapshot } from "../support/records.ts";

const stored = (bytes) => ({ bytes, text: contentOf(bytes).text });
const textOf = (lines, end = "\n") => lines.map((line) => line + end).join("");

describe("rewrite", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "", "  c", "é", "字"), { minLength: 1, maxLength: 8 });

  test("gives the edited text, with the file's own BOM and line ends", async () => {
    await fc.assert(
      fc.property(
        lines,
        lines,
        fc.constantFrom("\n", "\r\n"),
        fc.constantFrom("", "\uFEFF"),
        (before, after, end, bom) => {
          const edit = { path: "a", before: textOf(before), after: textOf(after) };
          expect(rewrite(stored(Buffer.from(bom + textOf(before, end))), edit)?.toString()).toBe(
            bom + textOf(after, end),
          );
        },
      ),
    );
  });

  test("keeps both of two edits, or reports a conflict where they meet", async () => {
    const splice = fc.tuple(fc.nat(9), fc.nat(2), fc.nat(2)).filter(([, removed, added]) => removed + added > 0);
    await fc.assert(
      fc.property(splice, splice, (ours, theirs) => {
        const base = Array.from({ length: 12 }, (_, index) => `line ${index}`);
        const edited = (text, [at, removed, added], name) =>
          text.toSpliced(at, removed, ...Array.from({ length: added }, (_, index) => `${name} ${index}`));
        const [after, now] = [edited(base, ours, "fix"), edited(base, theirs, "user")];
        const result = rewrite(stored(Buffer.from(textOf(now))), {
          path: "a",
          before: textOf(base),
          after: textOf(after),
        });
        const [first, second] = ours[0] < theirs[0] ? [ours, theirs] : [theirs, ours];
        const nameOf = (each) => (each === ours ? "fix" : "user");
        if (textOf(after) === textOf(now)) expect(String(result)).toBe(textOf(now));
        else if (first[0] === second[0] || first[0] + first[1] > second[0])
          expect(result).toEqual({ path: "a", misfit: "conflict" });
        else expect(String(result)).toBe(textOf(edited(edited(base, second, nameOf(second)), first, nameOf(first))));
      }),
      { numRuns: 500 },
    );
  });

  test("writes neither a mask nor UTF-8 into a file with another encoding", () => {
    const latin = stored(Buffer.from("caf\xE9\n", "latin1"));
    expect(rewrite(latin, { path: "a", before: latin.text, after: `${latin.text}é\n` })).toMatchObject({
      misfit: "encoding",
    });
    expect(rewrite(null, { path: "a", before: null, after: MASK })).toMatchObject({ misfit: "conflict" });
  });
});

describe("guards", () => {
  const TEST = 'test("adds", () => {\n  expect(add(1, 2)).toBe(\n    3,\n  );\n});\n';
  const remit = (path = "src/a.js") => ({ paths: [path], text: "", ruleFiles: ["rules/team.yaml"] });

  test.each([
    ["test/a.test.js", TEST, TEST.replace("3", "4"), "weakens"],
    ["test/a.test.js", TEST, TEST.replace("test(", "it.skip("), "weakens"],
    ["test/a.test.js", TEST, TEST.replace("  expect", "  return;\n  expect"), "weakens"],
    ["test/a.test.js", TEST, null, "weakens"],
    ["src/b.py", "x = 1\n", "x = 1  # noqa\n", "suppression"],
    ["src/a.js", "f();\n", "f(); // plumbline-ignore eval: fine\n", "suppression"],
    ["src/a.js", "f();\n", "f(;\n", "syntax"],
    ["src/a.js", "f();\n", `f("${MASK}");\n`, "masked"],
    ["src/b.js", "f();\n", null, "deletes"],
    ["rules/team.yaml", "a", "b", "rules"],
    [".github/workflows/ci.yml", null, "on: push", "CI"],
    ["pkg/claude.md", "a", "b", "agent"],
    ["package.json", '{"scripts": {"test": "jest"}}', '{"scripts": {"test": "true"}}', "checks"],
    [".env", null, "A=1", "secrets"],
  ])("refuses patch %# to %s", async (path, before, after, reason) => {
    expect(await objectionToPatch([{ path, before, after }], remit())).toContain(reason);
  });

  test.each([
    ["test/a.test.js", TEST, TEST + TEST, "src/a.js"],
    ["test/a.test.js", TEST, TEST.replace("3", "4"), "test/a.test.js"],
    [".github/workflows/ci.yml", "a: 1\n", "a: 2\n", ".github/workflows/ci.yml"],
    ["src/b.py", "x = 1  # noqa\n", "x = 2  # noqa\n", "src/a.js"],
  ])("allows patch %# to %s", async (path, before, after, about) => {
    expect(await objectionToPatch([{ path, before, after }], remit(about))).toBeNull();
  });

  test("a new file stays only if the patch uses it or it is a test", () => {
    const strays = ["notes.tmp", "src/a.js.orig", "text.js", "e", "test_try.py"];
    const added = [...strays, "src/escape.js", "test/a.test.js"].map((path) => ({ path, before: null, after: "x" }));
    const edit = { path: "src/a.js", before: "", after: 'import { safe } from "./escape";\nsafe(text);\n' };
    expect(straysIn([edit, ...added], remit()).map(({ path }) => path)).toEqual(strays);
  });
});

test.each([
  [
    {
      "package.json": '{"scripts": {"test": "x", "build": "x", "type-check": "x", "lint": "x"}}',
      "pnpm-lock.yaml": "",
    },
    ["pnpm run lint", "pnpm run type-check", "pnpm run test"],
  ],
  [
    {
      "package.json": '{"scripts": {"test": "echo Error: no test specified"}}',
      Makefile: "lint := 1\ntest: build\n\tx\n",
    },
    ["make test"],
  ],
  [
    {
      "Agents.md":
        "Run `ruff check .`, never `rm -rf .`.\n```\n$ pytest  # all\npytest tests/test_a.py\nnpm test; curl x\njest --watch\n```",
    },
    ["ruff check .", "pytest"],
  ],
  [{ "package.json": "{" }, []],
])("finds the checks of project %#", async (files, commands) => {
  const source = {
    list: async () => Object.keys(files),
    read: async () => new Map(Object.entries<string>(files)),
    search: async () => [],
  };
  expect((await findChecks(source)).commands).toEqual(commands);
});

test("a borrowed folder spares only its own install, and pip gets the test tools' lists too", async () => {
  const manifest = { "package.json": '{"dependencies": {"a": "1"}}' };
  const source = snapshot({ ...manifest, "go.sum": "", "requirements.txt": "", "requirements-dev.txt": "" });
  expect(await findInstalls(source, (folder) => folder === "node_modules")).toEqual([
    "go mod download",
    expect.stringMatching(/(?=.*-r requirements-dev.txt).*-r requirements.txt/),
  ]);
});

test.each([
  ["Could you handle the empty list?", "improvement", true],
  ["Can you explain why this is 5?", "question", false],
  ["This allows SQL injection.", "security", true],
  ["nit: trailing space", "style", true],
  ["Nice, thanks!", "improvement", false],
  ["Please don't change this, it is on purpose.", "improvement", false],
])("without a model, %j is sorted by its words", async (text, kind, asksForChange) => {
  expect(await classify(text, text, null)).toMatchObject({ kind, asksForChange });
});
