import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadPolicy } from "../../src/app/policy.ts";
import { PlumblineError } from "../../src/core/error.ts";
import { policyFromText } from "../../src/policy/policy.ts";
import { rulesJsonSchema } from "../../src/policy/rules-file.ts";
import { scopeOf } from "../../src/policy/scope.ts";
import { snapshot } from "../support/records.ts";
import { repository } from "../support/repository.ts";
import { rulesText } from "../support/rules.ts";

const rule = (id, more = "") => `  - id: ${id}\n    triggers: [{ type: regex, pattern: x }]\n${more}`;
const load = (files) => loadPolicy({ policySource: snapshot(files), root: null }, {}, null);
const own = (policy) => policy.rules.filter(({ builtIn }) => !builtIn);
const refusal = (promise) =>
  promise.then(
    () => "accepted",
    (error) => `${error.message} | ${error.advice}`,
  );

describe("a bad file names file, line and cause", () => {
  test.each([
    ["settings:\n  exlude: [a]", ':2: unknown key "exlude" | Did you mean "exclude"?'],
    ["exclude: [a]", ':1: unknown key "exclude" | Use one of: settings, rules'],
    ["settings:\n  model: http://example.invalid", ':2: unknown key "model"'],
    [`rules:\n${rule("a", "    priorty: P0")}`, ':4: unknown key "priorty" | Did you mean "priority"?'],
    [`rules:\n${rule("a", "    priority: urgent")}`, ':4: "priority" cannot be "urgent" | Use one of: P0'],
    [
      `rules:\n${rule("a", "    priority: L2\n    actions:\n      - type: block")}`,
      ":6: an `info` (L2) rule cannot block",
    ],
    [
      `rules:\n${rule("a", "    actions:\n      - type: comment\n        content: '{{symbl}}'")}`,
      ':6: unknown variable {{symbl}} | Did you mean "symbol"?',
    ],
    [
      `rules:\n${rule("a", "    actions:\n      - type: comment\n        content: '{{suggestion}}'")}`,
      ":6: unknown variable",
    ],
    [
      `rules:\n${rule("a", "    actions: [{ type: http-context, as: x, url: 'https://{{match}}/a' }]")}`,
      "a host with no variable",
    ],
    [
      `rules:\n${rule("a", "    actions: [{ type: llm-query, prompt: q, choices: [a, b] }]")}`,
      "`choices` and `flag` go together",
    ],
    [`rules:\n${rule("a", "    languages: [go, pyton]")}`, ':4: unknown language "pyton" | Did you mean "python"?'],
    [`rules:\n${rule("a", "    scope:\n      - src\n      - 3")}`, ':6: an item of "scope" must be text'],
    [`rules:\n${rule("a", "    scope: []\n    scope: []")}`, ":5: not valid YAML: duplicated mapping key"],
    [`rules:\n${rule("a", "    scope:\n      - !**/*.ts")}`, "starts with ! or * in quotes"],
    [`rules:\n${rule("a")}${rule("a")}`, ':4: duplicate rule id "a", first used at .review-rules.yaml:2'],
    ["rules:\n  - id: a\n    triggers:\n      - type: regexp", ':4: "type" cannot be "regexp" | Did you mean "regex"?'],
    ["rules:\n  - id: a\n    triggers:\n      - type: regex\n        patern: x", ':5: unknown key "patern"'],
    ["rules:\n  - name: a", ':2: "id" is missing'],
    ["rules:\n  - id: a", ":2: rule a can never fire"],
    ["rules:\n  id: a", ':1: "rules" must be a list'],
    ["rules:\n  - id: a\n    name: !include a.md", ":3: !include cannot stand here"],
    ["rules:\n  - !include gone.yaml", ":2: cannot read the included file gone.yaml"],
    ["rules:\n  - !include ../up.yaml", ':2: "../up.yaml" is outside'],
    ["rules:\n  - !include .review-rules.yaml", ":2: the includes form a cycle"],
    ["rules: !!js/function x", ":1: not valid YAML: unknown tag"],
    ["definitions:\n  - &d\n    priorty: P0\nrules:\n  - <<: *d\n    id: a", ':3: unknown key "priorty"'],
    [
      "settings:\n  built-in:\n    secrets: off",
      ':3: unknown built-in rule "secrets" | Did you mean "builtin/secret"?',
    ],
    ["settings:\n  packs: [nope]", ':2: unknown pack "nope"'],
    ["rules: []\n---\nrules: []", ":2: not valid YAML"],
    ["```yaml\nrules: []\n```", ":1: a Markdown fence"],
    ["settings:\n  language:\u00a0en\n  exclude: [a]", ":2: a no-break"],
    ["settings:\n  language: 中文", ':2: "language" must be a language tag'],
    ["settings:\n  exclude: docs/**, gen/**", ':2: "exclude" holds several globs'],
    ["settings:\n  exclude: src\\gen", ':2: "exclude" has a backslash'],
    ["just words", ":1: not a rules file"],
  ])("%j", async (text, expected) => {
    expect(await refusal(policyFromText(text))).toContain(expected);
  });

  test("in an included file", async () => {
    const files = {
      ".review-rules.yaml": "rules:\n  - !include a/b.yaml",
      "a/b.yaml": "- !include ../c.yaml",
      "c.yaml": `rules:\n${rule("a", "    mode: loud")}`,
    };
    expect(await refusal(load(files))).toMatch(/^c\.yaml:4: "mode" cannot be "loud"/);
  });

  test("past the limits on aliases, nesting and size", async () => {
    const levels = Array.from({ length: 12 }, (_, i) => `  - &a${i + 1} [${Array(9).fill(`*a${i}`)}]`);
    expect(await refusal(policyFromText(`definitions:\n  - &a0 x\n${levels.join("\n")}`))).toContain(
      "aliases are expanded",
    );
    expect(await refusal(policyFromText("definitions: &a [*a]"))).toContain("nested more than 50 deep");
    expect(await refusal(policyFromText(`definitions: ${"[".repeat(20_000)}`))).toContain("Flatten");
    expect(await refusal(policyFromText("#".repeat(2_000_001)))).toContain("larger than 2 MB");
  });

  test("any value in any place is taken or refused with a line", async () => {
    const keys = ["id", "priority", "scope", "triggers", "actions", "examples", "source", "languages", "mode"];
    const valid = { triggers: [{ type: "regex", pattern: "x" }] };
    await fc.assert(
      fc.property(fc.constantFrom(...keys), fc.jsonValue({ maxDepth: 2 }), async (key, value) => {
        const error = await policyFromText(rulesText([{ ...valid, [key]: value }])).then(
          () => null,
          (thrown) => thrown,
        );
        expect(
          error === null || (error instanceof PlumblineError && /^\.review-rules\.yaml:\d+: /.test(error.message)),
        ).toBe(true);
      }),
    );
  });
});

test("includes join rules in order and settings by kind, and rules keep their place", async () => {
  const policy = await load({
    ".review-rules.yaml": `settings: { language: ja, exclude: docs }\nrules:\n  - !include r/a.yaml\n  - !include r/b.yaml\n${rule("own", "    priority: l0")}`,
    "r/a.yaml": `settings: { language: zh, exclude: [gen], max-inline: 3 }\nrules:\n  - !include b.yaml\n${rule("a")}`,
    "r/b.yaml": `# Shared\n\n${rule("b", "    priority: p2")}`,
  });
  expect(own(policy).map(({ id, priority, place }) => `${id} ${priority} ${place.path}:${place.line}`)).toEqual([
    "b P2 r/b.yaml:3",
    "a P1 r/a.yaml:4",
    "own P0 .review-rules.yaml:5",
  ]);
  expect(policy.settings).toMatchObject({ language: "ja", exclude: ["gen", "docs"], maxInline: 3 });
  expect(policy.files).toEqual([".review-rules.yaml", "r/a.yaml", "r/b.yaml"]);
  expect(["docs/a.md", "src/a.md"].map(policy.excluded)).toEqual([true, false]);
});

test("the file is found by its other names, and a near miss is named", async () => {
  for (const name of [".review-rules.yml", ".Review-Rules.YAML"])
    expect(own(await load({ [name]: `rules:\n${rule("a")}` }))).toHaveLength(1);
  expect((await load({ "review_rules.yaml": "" })).notices[0]).toContain("review_rules.yaml was not read");
  expect(await refusal(load({ ".review-rules.yml": "", ".review-rules.yaml": "" }))).toContain("Both");
  for (const empty of ["", "# Nothing yet\n", "settings:\nrules:\n"])
    expect(own(await load({ ".review-rules.yaml": empty }))).toEqual([]);
});

test("--rules reads a Windows file from disk, and keeps includes inside its folder", async () => {
  const { dir, host, write } = repository();
  write({
    "team/main.yaml": "\uFEFFrules:\r\n  - !include more\\a.yaml\r\n",
    "team/more/a.yaml": `rules:\n${rule("a")}`,
    "b.yaml": `rules:\n${rule("b")}`,
  });
  write({ "team/up.yaml": "- !include ../b.yaml", "team/linked.yaml": "- !include link.yaml" });
  symlinkSync(join(dir, "b.yaml"), join(dir, "team/link.yaml"));
  const open = (rules, root = null) => loadPolicy({ policySource: null, root }, { rules }, host);
  expect(own(await open("team/main.yaml"))[0].place).toEqual({ path: "team/more/a.yaml", line: 2 });
  expect(await refusal(open("team/up.yaml"))).toContain("is outside");
  expect(await refusal(open("team/linked.yaml"))).toContain("cannot read the included file");
  expect(own(await open("team/up.yaml", dir))[0].id).toBe("b");
  expect(await refusal(open("gone.yaml"))).toContain("there is no such file");
});

test("built-in rules can be switched off and re-prioritised", async () => {
  const { rules } = await policyFromText(
    "settings:\n  built-in: { secret: off, builtin/secret-file: l2, conflict-marker: P1 }",
  );
  const byId = Object.fromEntries(rules.map(({ id, priority, blocks }) => [id, [priority, blocks]]));
  expect(byId).toMatchObject({ "builtin/secret-file": ["info", false], "builtin/conflict-marker": ["P1", true] });
  expect(byId).not.toHaveProperty("builtin/secret");
});

test("the JSON Schema takes the documented example and refuses a misspelt key", async () => {
  const { load: parse } = await import("js-yaml");
  const example = parse(readFileSync("test/policy/fixtures/review-rules.yaml", "utf8").replace("!include ", ""));
  const valid = new Ajv({ strict: false }).compile(rulesJsonSchema());
  expect(valid(example), JSON.stringify(valid.errors)).toBe(true);
  expect(valid({ rules: [{ id: "a", priorty: "P0" }] })).toBe(false);
});

test.each([
  [["*.ts"], ["a.ts", "src/deep/a.ts", ".config/.a.ts"], ["a.tsx"]],
  [["docs"], ["docs/a.md", "pkg/docs/b/c.md"], ["mydocs/a.md"]],
  [["docs/"], ["docs/a.md"], ["docs.md"]],
  [
    ["./src/api", "/lib"],
    ["src/api/a/b.ts", "lib/a.ts"],
    ["x/src/api/a.ts", "x/lib/a.ts"],
  ],
  [["src/*"], ["src/a.ts"], ["src/a/b.ts"]],
  [
    ["service/**/*.go", "!**/*_test.go"],
    ["service/a.go", "service/a/b.go"],
    ["service/a_test.go", "a.go"],
  ],
  [["!*.test.ts", "*.ts"], ["a.ts"], ["a.test.ts", "a.js"]],
  [["!vendor"], ["a.go"], ["vendor/a.go"]],
  [["src", "!src/old", "src/old/keep.ts"], ["src/old/keep.ts"], ["src/old/a.ts"]],
  [["app/(shop)/**", "app/[id]/**"], ["app/(shop)/page.tsx", "app/[id]/page.tsx"], ["app/shop/page.tsx"]],
  [["**"], [".github/ci.yml", "账单.ts"], []],
])("the scope %j", (globs, covered, others) => {
  expect([...covered, ...others].filter(scopeOf(globs))).toEqual(covered);
});
