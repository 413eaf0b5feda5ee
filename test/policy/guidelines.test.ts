import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { loadGuidelines } from "../../src/policy/guidelines.ts";
import { fileChange, snapshot } from "../support/records.ts";

async function load(documents, paths = ["src/a.ts"], settings = {}, budget = 10_000) {
  const files = paths.map((path) => fileChange(path, null, "x\n"));
  const guidelines = await loadGuidelines(
    snapshot(documents),
    { guidelines: [], instructions: [], ...settings },
    files,
  );
  const { passages, omitted } = guidelines.passagesFor(files, budget);
  return { guidelines, passages, omitted, texts: passages.map((passage) => passage.text) };
}

describe("finding documents", () => {
  it.each([
    ["AGENTS.md", "", true],
    ["src/CLAUDE.md", "", true],
    ["lib/GEMINI.md", "", false],
    ["Review.md", "", true],
    [".cursorrules", "", true],
    [".github/copilot-instructions.md", "", true],
    [".cursor/rules/a.mdc", "globs: *.py,*.{ts,tsx}", true],
    [".cursor/rules/a.mdc", 'globs: ["*.py"]\nalwaysApply: false', false],
    [".cursor/rules/a.mdc", "globs: *.py\nalwaysApply: true", true],
    [".cursor/rules/a.mdc", "globs:\nalwaysApply: false", true],
    [".claude/rules/a.md", 'paths:\n  - "lib/**"\n  - "src/**"', true],
    [".github/instructions/a.instructions.md", 'applyTo: "lib/**"', false],
    [".github/instructions/a.instructions.md", 'applyTo: "**/*.ts"', true],
    [".agents/skills/code-review/SKILL.md", "name: code-review", true],
    [".claude/skills/deploy/SKILL.md", "description: Deploys a preview", false],
    [".agents/skills/plumbline-review/SKILL.md", "name: plumbline-review", false],
  ])("%s with %j", async (path, frontMatter, applies) => {
    const { texts } = await load({ [path]: `${frontMatter && `---\n${frontMatter}\n---\n`}Never use var.\n` });
    expect(texts).toEqual(applies ? ["Never use var."] : []);
  });

  it("follows imports, but not into code, secrets or a cycle", async () => {
    const { guidelines } = await load({
      "CLAUDE.md": "See @docs/a.md, `@b.md`, @.env and @../c.md.",
      "docs/a.md": "Never use var. @../CLAUDE.md",
      "b.md": "No.",
      ".env": "A=1",
    });
    expect(guidelines.paths).toEqual(["CLAUDE.md", "docs/a.md"]);
  });

  it("reads a style guide that a guideline names, and no other document", async () => {
    const { guidelines } = await load({
      "AGENTS.md": "Follow `docs/go-style.md`. See [the tour](docs/tour.md).",
      "docs/go-style.md": "Never use var.",
      "docs/tour.md": "Welcome.",
    });
    expect(guidelines.paths).toEqual(["AGENTS.md", "docs/go-style.md"]);
  });

  it("counts copies once, and knows where each applies", async () => {
    const rule = "- Never use var.\n";
    const { passages, guidelines } = await load({ "a/AGENTS.md": rule, "a/CLAUDE.md": rule, "b/AGENTS.md": rule }, [
      "a/x.ts",
      "b/x.ts",
      "x.ts",
    ]);
    expect(passages).toMatchObject([{ path: "a/AGENTS.md", scope: "a/; b/" }]);
    expect(["a/x.ts", "b/x.ts", "x.ts"].map((path) => guidelines.appliesTo(passages[0], path))).toEqual([
      true,
      true,
      false,
    ]);
  });

  it("takes files and instructions from the settings", async () => {
    const documents = {
      "docs/style.md": "Avoid globals.",
      ".review-rules.yaml": "settings:\n  instructions: Check rounding.\n",
    };
    const instructions = [
      { text: "Check rounding.", scope: [] },
      { text: "Other.", scope: ["*.py"] },
    ];
    const { passages, guidelines } = await load(documents, undefined, {
      guidelines: ["docs/style.md", "gone.md"],
      instructions,
    });
    expect(passages).toMatchObject([
      { path: ".review-rules.yaml", line: 2 },
      { path: "docs/style.md", line: 1 },
    ]);
    expect(guidelines.notices).toEqual([expect.stringContaining("gone.md")]);
    expect((await load({ "AGENTS.md": "Avoid globals." }, undefined, { guidelines: false })).texts).toEqual([]);
  });
});

const GUIDE = `# Shop

## Commands

- Install: \`npm ci\`
- Always run \`npm test\` before pushing.
- Never import from \`dist/\`.

## Style

Money is exact. Amounts are **integer cents**, e.g. \`total.cents\`,
and never floats. Ask if unsure.

\`\`\`ts
const price = 199;
\`\`\`

Never:

- log request bodies

<!-- Avoid this retired rule. -->

### Python

- Use tabs.

## 规范

- 金额使用整数。禁止在循环中查询数据库。
- 提交前运行 \`npm test\`。
- 例外を握りつぶさないこと。
`;

describe("passages", () => {
  it("keeps rules with their examples, and drops commands and other languages", async () => {
    const { passages } = await load({ "AGENTS.md": GUIDE });
    expect(passages.map((passage) => passage.line)).toEqual([7, 11, 20, 30, 32]);
    expect(passages[1].text).toContain("const price");
    expect(passages[2].heading).toBe("Shop > Style > Never:");
    expect((await load({ "AGENTS.md": GUIDE }, ["a.py"])).texts).toContain("- Use tabs.");
  });

  it("cuts description before rules when over budget", async () => {
    const text = "# A\n\n## Overview\n\nThe shop sells hats.\n\n## Rules\n\nNever use var.\n";
    expect(await load({ "AGENTS.md": text }, undefined, {}, 22)).toMatchObject({
      texts: ["Never use var."],
      omitted: 1,
    });
  });

  it.each([
    [1, "amounts are integer cents", 11, "Amounts are **integer cents**, e.g. `total.cents`, and never floats."],
    [1, "Amounts are … never floats", 11, "Amounts are **integer cents**, e.g. `total.cents`, and never floats."],
    [1, "Ask if unsure", 12, "Ask if unsure."],
    [2, "Never log request bodies", 20, "Never: log request bodies"],
    [3, "禁止在循环中查询数据库.", 30, "禁止在循环中查询数据库。"],
    [4, "例外を握りつぶさない", 32, "例外を握りつぶさないこと。"],
  ])("cites passage %i for %j", async (index, quote, line, sentence) => {
    const { guidelines, passages } = await load({ "AGENTS.md": GUIDE });
    expect(guidelines.cite(passages[index], quote)).toEqual({ path: "AGENTS.md", line, sentence });
  });

  it("cites nothing for words that are not there", async () => {
    const { guidelines, passages } = await load({ "AGENTS.md": GUIDE });
    for (const quote of ["Amounts are decimal", "", "...", "Shop"])
      expect(guidelines.cite(passages[1], quote)).toBeNull();
  });

  it("gives every passage its real lines", async () => {
    const line = fc.constantFrom(
      "",
      "# Title",
      "- Never do it.",
      "  - Avoid this:",
      "```",
      "> Must hold.",
      "<rules>",
      "| a | b |",
      "1. 禁止",
      "---",
    );
    await fc.assert(
      fc.property(fc.array(line, { maxLength: 30 }), async (lines) => {
        for (const passage of (await load({ "AGENTS.md": lines.join("\n") })).passages) {
          expect(
            lines
              .slice(passage.line - 1)
              .join("\n")
              .startsWith(passage.text),
          ).toBe(true);
        }
      }),
    );
  });
});
