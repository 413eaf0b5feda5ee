import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { policyFromText } from "../../src/policy/policy.ts";
import { scopeDrafts } from "../../src/service/learning/false-alarms.ts";
import { isApplied, patchFor } from "../../src/service/learning/patch.ts";
import { findingRow } from "../support/history.ts";
import { repository, scratch } from "../support/repository.ts";
import { ruleOf, TOKEN } from "../support/rules.ts";

const MAIN = ".review-rules.yaml";
const TRIGGERS = "triggers: [{ type: regex, pattern: TODO }]";
const EDITS = [
  { kind: "narrower-scope", rule: "todo", glob: "*.test.js" },
  { kind: "allowed-example", rule: "todo", path: "src/a.js", code: "// TODO(ann): 'soon'\n\nrun();\n" },
  { kind: "new-rule", rule: "new", written: { id: "new", triggers: [{ type: "regex", pattern: "\\bx: #" }] } },
];
const BLOCK = `# Our rules
rules:
  # First
  - id: todo   # keep
    ${TRIGGERS}
    scope:
      - 'src/**'   # only here
    examples:
      allowed:
        - |
          done();

  # Second
  - id: other
    ${TRIGGERS}

# Settings follow
settings: { language: en }
`;
const FILES = {
  "block lists": { [MAIN]: BLOCK },
  "CRLF and a BOM": { [MAIN]: `\uFEFF${BLOCK.replaceAll("\n", "\r\n")}` },
  "a bare list with no final newline": { [MAIN]: `- id: todo\n  ${TRIGGERS}` },
  "one glob, and flagged examples only": {
    [MAIN]: `rules:\n- id: todo\n  scope: src/** # here\n  examples:\n    flagged: [TODO]\n  ${TRIGGERS}\n`,
  },
  "flow lists with a final comma": {
    [MAIN]: `rules: [\n  {id: todo, scope: [src, ], examples: {allowed: []}, ${TRIGGERS}}, # one\n]\n`,
  },
  JSON: { [MAIN]: JSON.stringify({ rules: [{ id: "todo", triggers: [{ type: "regex", pattern: "x" }] }] }, null, 2) },
  "an alias": { [MAIN]: `definitions: [&code [src, lib]]\nrules:\n  - id: todo\n    scope: *code\n    ${TRIGGERS}\n` },
  "a merge key": {
    [MAIN]: `definitions: [&base {scope: src, examples: {flagged: [TODO]}}]\nrules:\n  - <<: *base\n    id: todo\n    ${TRIGGERS}\n`,
  },
  "an included file with an odd name": {
    [MAIN]: "rules: !include rules/我们的 rules.yaml\n",
    "rules/我们的 rules.yaml": BLOCK,
  },
};

async function bookOf(files) {
  const included = new Map(Object.entries(files).map(([path, text]) => [path, text.replace(/^\uFEFF/, "")]));
  return {
    policy: await policyFromText(included.get(MAIN) ?? "", { included }),
    texts: new Map(Object.entries(files)),
  };
}

async function applied(files, edits) {
  const { dir, git, host } = repository(files);
  const paths = Object.keys({ [MAIN]: "", ...files });
  let now = files;
  for (const edit of edits) {
    const file = join(scratch(), "proposal.patch");
    writeFileSync(file, (await patchFor(edit, await bookOf(now), host)).patch);
    git("apply", file);
    now = Object.fromEntries(paths.map((path) => [path, readFileSync(join(dir, path), "utf8")]));
    expect(isApplied(edit, (await bookOf(now)).policy)).toBe(true);
  }
  return now;
}

test.each(Object.entries(FILES))("git applies each kind of edit to %s, and the comments stay", async (_, files) => {
  const after = Object.values(await applied(files, EDITS)).join("\n");
  for (const comment of Object.values(files)
    .join("\n")
    .match(/ *# .*/g) ?? [])
    expect(after).toContain(comment);
  if (files[MAIN].includes("\r")) expect(after).not.toMatch(/[^\r]\n/);
});

test("an edit adds its lines where a person would", async () => {
  const after = await applied({ [MAIN]: BLOCK }, [EDITS[0]]);
  expect(after[MAIN]).toBe(BLOCK.replace("# only here\n", "# only here\n      - '!*.test.js'\n"));
});

test.each([{}, { [MAIN]: "# Soon\n" }, { [MAIN]: "rules: # none\nsettings: {}\n" }, { [MAIN]: "settings: {}\n" }])(
  "a first rule goes into %j",
  async (files) => expect((await applied(files, [EDITS[2]]))[MAIN]).toContain("rules:"),
);

test("no patch changes a second rule through an anchor, or shows a secret", async () => {
  const shared = `- id: todo\n  scope: &code [src]\n  ${TRIGGERS}\n- id: other\n  scope: *code\n  ${TRIGGERS}\n`;
  expect(await patchFor(EDITS[0], await bookOf({ [MAIN]: shared }), { env: {} })).toBeNull();
  const leaky = `- id: todo\n  description: ${TOKEN}\n  ${TRIGGERS}\n`;
  expect((await patchFor(EDITS[0], await bookOf({ [MAIN]: leaky }), { env: {} })).patch).not.toContain(TOKEN);
});

test("any code becomes that very example", async () => {
  const books = await Promise.all(Object.values(FILES).map(bookOf));
  const line = fc.string({ unit: fc.constantFrom(..." \t#:-|>'\"{}[]&*!\\é中ab") });
  await fc.assert(
    fc.property(fc.constantFrom(...books), fc.array(line, { maxLength: 4 }), async (book, lines) => {
      const edit = { ...EDITS[1], code: `${["x", ...lines, "y"].join("\n")}\n` };
      expect(isApplied(edit, (await patchFor(edit, book, { env: {} })).policy)).toBe(true);
    }),
    { numRuns: 60 },
  );
});

test.each([
  [["a/x.test.js", "b/y.test.js", "z.test.js"], [], ["*.test.js"]],
  [["scripts/a.js", "scripts/ci/b.js", "scripts/c.js"], ["src/a.js"], ["/scripts"]],
  [["scripts/a.js", "scripts/ci/b.js", "scripts/c.js"], ["scripts/d.js"], []],
  [["src/cli/out.js", "src/cli/out.js", "src/cli/out.js"], [], ["/src/cli/out.js"]],
  [["src/a.js", "src/b.js", "src/c.js"], [], []],
  [["scripts/a.js", "scripts/b.js"], [], []],
])("false alarms in %j, with findings accepted in %j, take out %j", async (paths, accepted, globs) => {
  const rule = await ruleOf({ triggers: [{ type: "regex", pattern: "x" }] });
  const alarms = paths.map((path) => findingRow({ path }));
  expect(scopeDrafts(rule, alarms, accepted).map(({ edit }) => edit.glob)).toEqual(globs);
});
